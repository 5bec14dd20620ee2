//! Benchmarks of the driver beside other OpenCL platforms.
