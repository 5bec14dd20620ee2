//! The signatures of OpenCL C's built-in functions.

#![forbid(unsafe_code)]
