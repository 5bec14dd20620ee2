//! The OpenCL C preprocessor, with source positions and diagnostics.

#![forbid(unsafe_code)]
