//! Runs the Khronos OpenCL CTS one test to a process, and keeps a ledger of the results for each device.

mod ledger;
mod suite;

pub use ledger::{Entry, Ledger, Status};
pub use suite::{Test, list_tests};
