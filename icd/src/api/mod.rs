//! The OpenCL entry points. Each checks its arguments as the specification says and calls the runtime.

#[macro_use]
mod boundary;

mod absent;
mod buffer;
mod command_buffer;
mod context;
mod device;
mod device_info;
mod entry_points;
mod event;
mod external;
mod gl;
mod image;
mod kernel;
mod launch;
mod mapping;
mod memory;
mod platform;
mod program;
mod program_build;
mod queue;
mod sampler;
mod semaphore;
mod sub_group;
mod svm;
mod transfer;

/// What every group of entry points needs.
mod prelude {
    pub use std::ffi::c_void;
    pub use std::sync::Arc;

    pub use opencl_sys::*;

    pub use super::boundary::*;
    pub use crate::error::{Error, Result};
    pub use crate::runtime::{Context, Device, Event, Kernel, Memory, Platform, Program, Queue, Sampler};
}
