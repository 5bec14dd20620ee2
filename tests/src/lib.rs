//! Clients of the built driver, through the ICD loader.

mod fixture;
pub mod program_test;

pub use fixture::{Fixture, driver_path, isolated, platform, use_built_driver};
