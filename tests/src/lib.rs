//! Clients of the built driver, through the ICD loader.

pub mod conformance;
mod fixture;
mod parallel;
pub mod program_test;

pub use fixture::{Fixture, driver_path, isolated, platform, use_built_driver};
pub use parallel::for_each_parallel;
