//! Contexts.

use std::ptr::{null, null_mut};

use opencl_sys::*;

use crate::object::{call, list, make, object};
use crate::{Device, Result};

object!(Context(cl_context), clGetContextInfo, clRetainContext, clReleaseContext);

impl Context {
    pub fn new(devices: &[Device]) -> Result<Self> {
        let (count, devices) = list(devices);
        // SAFETY: a `Device` is a transparent handle.
        unsafe { make!(clCreateContext(null(), count, devices.cast(), None, null_mut())).map(Self) }
    }
}
