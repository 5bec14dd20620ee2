//! The built-in function library, linked into programs by need.

#![forbid(unsafe_code)]
