//! Runs the Khronos OpenCL CTS and keeps a ledger of the results for each device.

mod ledger;
mod suite;

pub use ledger::{Entry, Ledger, Status};
pub use suite::{Test, batches, list_tests, run_batch};
