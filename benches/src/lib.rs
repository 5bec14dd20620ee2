//! Benchmarks of the driver beside other OpenCL platforms.

mod side;

pub use side::Side;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
