//! A layer for `OPENCL_LAYERS`. It appends the microseconds of each `clBuildProgram`, `clCompileProgram` and
//! `clLinkProgram` to the file that `BUILD_TIMES_FILE` names, one on a line, whatever the platform.

use std::ffi::{c_char, c_void};
use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;
use std::time::Instant;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_layer::{CL_LAYER_API_VERSION, CL_LAYER_API_VERSION_100, cl_layer_api_version};
use opencl_sys::*;

type Callback = Option<unsafe extern "C" fn(cl_program, *mut c_void)>;

/// Defines a function that times the next layer's, for each entry point, and `intercept`, which installs them.
macro_rules! timed {
    ($($name:ident($($parameter:ident: $type:ty),*) -> $result:ty;)*) => {
        fn intercept(next: &cl_icd_dispatch, own: &mut cl_icd_dispatch) {
            $({
                static NEXT: OnceLock<unsafe extern "C" fn($($type),*) -> $result> = OnceLock::new();
                unsafe extern "C" fn timed($($parameter: $type),*) -> $result {
                    let start = Instant::now();
                    // SAFETY: the arguments are the caller's, for this same entry point.
                    let result = unsafe { NEXT.wait()($($parameter),*) };
                    record(start);
                    result
                }
                if next.$name.is_some_and(|function| NEXT.set(function).is_ok()) {
                    own.$name = Some(timed);
                }
            })*
        }
    };
}

timed! {
    clBuildProgram(
        program: cl_program, count: cl_uint, devices: *const cl_device_id, options: *const c_char, notify: Callback,
        data: *mut c_void
    ) -> cl_int;
    clCompileProgram(
        program: cl_program, count: cl_uint, devices: *const cl_device_id, options: *const c_char,
        header_count: cl_uint, headers: *const cl_program, names: *mut *const c_char, notify: Callback,
        data: *mut c_void
    ) -> cl_int;
    clLinkProgram(
        context: cl_context, count: cl_uint, devices: *const cl_device_id, options: *const c_char,
        input_count: cl_uint, inputs: *const cl_program, notify: Callback, data: *mut c_void, status: *mut cl_int
    ) -> cl_program;
}

fn record(start: Instant) {
    let line = format!("{}\n", start.elapsed().as_micros());
    let Some(path) = std::env::var_os("BUILD_TIMES_FILE") else { return };
    if let Err(error) =
        File::options().append(true).create(true).open(path).and_then(|mut file| file.write_all(line.as_bytes()))
    {
        eprintln!("cannot write to BUILD_TIMES_FILE: {error}");
    }
}

/// # Safety
/// The pointers are null or valid, as `cl_loader_layers` says.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn clGetLayerInfo(
    name: cl_uint,
    room: usize,
    value: *mut cl_layer_api_version,
    needed: *mut usize,
) -> cl_int {
    let size = size_of::<cl_layer_api_version>();
    if name != CL_LAYER_API_VERSION || (!value.is_null() && room < size) {
        return CL_INVALID_VALUE;
    }
    // SAFETY: the caller's promise.
    let (value, needed) = unsafe { (value.as_mut(), needed.as_mut()) };
    value.into_iter().for_each(|value| *value = CL_LAYER_API_VERSION_100);
    needed.into_iter().for_each(|needed| *needed = size);
    CL_SUCCESS
}

/// # Safety
/// `next` has `entries` functions, and the other pointers can be written, as `cl_loader_layers` says.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn clInitLayer(
    entries: cl_uint,
    next: *const usize,
    own_entries: *mut cl_uint,
    own: *mut *const cl_icd_dispatch,
) -> cl_int {
    let entries = (entries as usize).min(size_of::<cl_icd_dispatch>() / size_of::<usize>());
    // SAFETY: a table is all nullable function pointers, and the rest is the caller's promise. The loader passes over
    // the null entries of ours.
    unsafe {
        let (mut following, mut table): (cl_icd_dispatch, cl_icd_dispatch) = std::mem::zeroed();
        next.copy_to_nonoverlapping((&raw mut following).cast(), entries);
        intercept(&following, &mut table);
        own_entries.write(entries as cl_uint);
        own.write(Box::leak(Box::new(table)));
    }
    CL_SUCCESS
}
