//! Clients of the built driver, through the ICD loader.

pub mod conformance;
pub mod differential;
mod fixture;
mod parallel;
pub mod program_test;
pub mod spirv;
pub mod stress;

pub use fixture::{Fixture, driver_path, isolated, isolated_output, platform, use_built_driver};
pub use parallel::for_each_parallel;
