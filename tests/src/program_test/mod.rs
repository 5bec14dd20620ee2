//! Kernel tests in piglit's program-test format, which `docs/testing.md` describes.

mod argument;
mod file;
mod number;
mod run;

pub use run::{Verdict, run_file};
