//! The built-in function library, linked into programs by need.
//!
//! The math functions are OpenCL C under `cl/`, compiled to IR when this crate is built. All the others differ only by
//! type, width or rounding mode, and are generated for the overloads that a program calls.

#![forbid(unsafe_code)]

mod code;
mod compiled;
mod generate;
mod linker;
mod primitives;
mod term;

pub use linker::link;
pub use term::ir_type;
