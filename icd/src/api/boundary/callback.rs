//! The application's callbacks, as closures.

use std::ffi::{CString, c_char, c_void};

use opencl_sys::{cl_int, cl_uint};

use super::{Handle, Object};
use crate::error::Result;
use crate::runtime::{Event, Queue};

pub type ErrorFunction = unsafe extern "system" fn(*const c_char, *const c_void, usize, *mut c_void);
pub type EventFunction = unsafe extern "system" fn(Handle<Event>, cl_int, *mut c_void);
pub type FreeFunction = unsafe extern "system" fn(Handle<Queue>, cl_uint, *mut usize, *mut c_void);
pub type ObjectFunction = unsafe extern "system" fn(*mut c_void, *mut c_void);

/// A pointer that only goes back to the application.
#[derive(Clone, Copy)]
struct Opaque(*mut c_void);

// SAFETY: the driver never follows it, and the specification makes callbacks answer for their own thread safety.
unsafe impl Send for Opaque {}
// SAFETY: as above.
unsafe impl Sync for Opaque {}

impl Opaque {
    fn pointer(self) -> *mut c_void {
        self.0
    }
}

/// A `pfn_notify` and its `user_data`.
pub struct Callback<F> {
    function: Option<F>,
    data: Opaque,
}

impl<F: Copy> Callback<F> {
    /// # Safety
    ///
    /// `function` must be callable with `data` from any thread, for as long as the specification lets the driver.
    pub unsafe fn new(function: Option<F>, data: *mut c_void) -> Self {
        Self { function, data: Opaque(data) }
    }

    /// The rule for a callback that is optional.
    pub fn check(&self) -> Result<()> {
        let has_stray_data = self.function.is_none() && !self.data.0.is_null();
        ensure!(!has_stray_data, CL_INVALID_VALUE, "user_data is given without pfn_notify");
        Ok(())
    }

    fn required(&self) -> Result<(F, Opaque)> {
        Ok((self.function.ok_or_else(|| error!(CL_INVALID_VALUE, "pfn_notify is null"))?, self.data))
    }
}

impl Callback<ErrorFunction> {
    pub fn reporter(self) -> Option<impl Fn(&str) + Send + Sync> {
        let (function, data) = (self.function?, self.data);
        Some(move |message: &str| {
            let message = CString::new(message.replace('\0', "")).unwrap_or_default();
            // SAFETY: promised to `new`.
            unsafe { function(message.as_ptr(), std::ptr::null(), 0, data.pointer()) }
        })
    }
}

impl Callback<EventFunction> {
    pub fn observer(self) -> Result<impl FnOnce(&std::sync::Arc<Event>, cl_int) + Send> {
        let (function, data) = self.required()?;
        // SAFETY: promised to `new`.
        Ok(move |event: &_, status| unsafe { function(Handle::of(event), status, data.pointer()) })
    }
}

impl Callback<FreeFunction> {
    pub fn releaser(self) -> Option<impl FnOnce(&std::sync::Arc<Queue>, Vec<usize>) + Send> {
        let (function, data) = (self.function?, self.data);
        Some(move |queue: &_, mut pointers: Vec<usize>| {
            // SAFETY: promised to `new`.
            unsafe { function(Handle::of(queue), pointers.len() as cl_uint, pointers.as_mut_ptr(), data.pointer()) }
        })
    }
}

impl Callback<ObjectFunction> {
    /// Calls the function with `handle`, which by then may only name an object that is gone.
    pub fn bound_to<T: Object>(self, handle: Handle<T>) -> Result<impl FnOnce() + Send + use<T>> {
        let ((function, data), handle) = (self.required()?, Opaque(handle.as_pointer()));
        // SAFETY: promised to `new`.
        Ok(move || unsafe { function(handle.pointer(), data.pointer()) })
    }
}
