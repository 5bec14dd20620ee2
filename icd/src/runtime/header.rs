//! The start of every object that the application has a handle to.

use std::ffi::c_void;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};

/// The C boundary fills it in when it first gives out the handle.
#[derive(Default)]
#[repr(C)]
pub struct Header {
    /// First, as the ICD loader requires.
    pub dispatch: AtomicPtr<c_void>,
    /// Says which type the object has.
    pub tag: AtomicU32,
    /// The references that the application holds. Other objects' references do not count.
    pub references: AtomicU32,
}

impl Drop for Header {
    /// Until its memory is used again, a stale handle is refused.
    fn drop(&mut self) {
        self.tag.store(0, Ordering::SeqCst);
    }
}
