//! Pieces of IR that several stages build.

pub mod bits;
pub mod control;
pub mod retype;
