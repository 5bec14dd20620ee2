//! What all objects share: errors, reference counts and info queries.

use std::ffi::c_void;
use std::fmt;
use std::ptr::null_mut;

use bytemuck::Pod;
use opencl_sys::{CL_SUCCESS, cl_int, cl_uint};

#[derive(Clone, PartialEq, Eq)]
pub struct Error {
    pub call: &'static str,
    pub code: cl_int,
    /// A build log, or why the loader did not open.
    pub detail: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} failed with code {}", self.call, self.code)?;
        if self.detail.is_empty() { Ok(()) } else { write!(f, ":\n{}", self.detail) }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

pub fn check(call: &'static str, code: cl_int) -> Result<()> {
    if code == CL_SUCCESS { Ok(()) } else { Err(Error { call, code, detail: String::new() }) }
}

/// For an entry point that returns an object, and its code through a pointer.
pub fn create<T>(call: &'static str, function: impl FnOnce(*mut cl_int) -> T) -> Result<T> {
    let mut code = CL_SUCCESS;
    let object = function(&raw mut code);
    check(call, code).map(|()| object)
}

/// Calls an entry point that returns a code. Needs an `unsafe` block.
macro_rules! call {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::check(stringify!($name), ($crate::api().$name)($($argument),*))
    };
}

/// Calls an entry point that returns an object; the last argument is left out. Needs an `unsafe` block.
macro_rules! make {
    ($name:ident($($argument:expr),* $(,)?)) => {
        $crate::create(stringify!($name), |code| ($crate::api().$name)($($argument),*, code))
    };
}

/// The answer to an info query: a number, an array, a `Vec` of them or a `String`.
pub trait Info: Sized {
    fn from_bytes(bytes: &[u8]) -> Self;
}

macro_rules! plain_info {
    ($($ty:ty),*) => {$(
        impl Info for $ty {
            fn from_bytes(bytes: &[u8]) -> Self {
                bytemuck::pod_read_unaligned(bytes)
            }
        }
    )*};
}

plain_info!(i32, u32, u64, usize, [usize; 3]);

impl<T: Pod> Info for Vec<T> {
    fn from_bytes(bytes: &[u8]) -> Self {
        bytes.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }
}

impl Info for String {
    fn from_bytes(bytes: &[u8]) -> Self {
        String::from_utf8_lossy(bytes).trim_end_matches('\0').into()
    }
}

/// Asks for the size, and then for the value.
pub(crate) fn query<T: Info>(get: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<T> {
    let mut size = 0;
    get(0, null_mut(), &raw mut size)?;
    let mut bytes = vec![0u8; size];
    if size > 0 {
        get(size, bytes.as_mut_ptr().cast(), null_mut())?;
    }
    Ok(T::from_bytes(&bytes))
}

/// A list as OpenCL takes it: an empty one is null.
pub(crate) fn list<T>(items: &[T]) -> (cl_uint, *const T) {
    (items.len() as cl_uint, if items.is_empty() { std::ptr::null() } else { items.as_ptr() })
}

/// Declares an object with its info query, and with its reference counting if it has any.
macro_rules! object {
    ($(#[$attribute:meta])* $name:ident($handle:ty), $info:ident $(, $retain:ident, $release:ident)?) => {
        $(#[$attribute])*
        #[derive(Debug, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name($handle);

        // SAFETY: OpenCL's objects may be used from any thread.
        unsafe impl Send for $name {}
        // SAFETY: as above.
        unsafe impl Sync for $name {}

        impl $name {
            /// # Safety
            /// The handle is valid, and the caller hands over one reference to it.
            pub unsafe fn from_raw(handle: $handle) -> Self {
                Self(handle)
            }

            pub fn raw(&self) -> $handle {
                self.0
            }

            pub fn info<T: $crate::Info>(&self, name: opencl_sys::cl_uint) -> $crate::Result<T> {
                // SAFETY: `query` gives room for the size that it names.
                $crate::object::query(|size, value, needed| unsafe { call!($info(self.0, name, size, value, needed)) })
            }
        }

        $(
            impl Clone for $name {
                fn clone(&self) -> Self {
                    // SAFETY: the handle is valid.
                    unsafe { ($crate::api().$retain)(self.0) };
                    Self(self.0)
                }
            }

            impl Drop for $name {
                fn drop(&mut self) {
                    // SAFETY: this value holds one reference.
                    unsafe { ($crate::api().$release)(self.0) };
                }
            }
        )?
    };
}

pub(crate) use {call, make, object};
