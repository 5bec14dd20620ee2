//! The OpenCL C front end: parses, checks and lowers to IR.

#![forbid(unsafe_code)]
