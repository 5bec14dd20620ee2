//! Finds the driver, and points the ICD loader at it.

use std::env;
use std::ffi::{CStr, c_char};
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use libloading::Library;
use scoria_client::sys::*;

use crate::Result;

const ADVICE: &str = "\
Scoria needs a Vulkan 1.1 driver with bufferDeviceAddress. Install your GPU's, or Mesa's, which also runs on the CPU
(on Debian and Ubuntu: libvulkan1 and mesa-vulkan-drivers).";

/// Makes Scoria the only platform of this process and its children. Call it before any thread starts.
pub fn select() -> Result<()> {
    let path = find()?;
    // ocl-icd takes a library in the first variable. The Khronos loader takes one in the second, and finds no other
    // driver if the first is not a folder.
    for variable in ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"] {
        // SAFETY: there is no other thread.
        unsafe { env::set_var(variable, &path) };
    }
    match missing_device(&path).map_err(|error| format!("cannot load the driver: {error}"))? {
        Some(reasons) => Err(format!("no usable device\n{reasons}\n{ADVICE}").into()),
        None => Ok(()),
    }
}

/// Beside this program, as Cargo builds them, or in the `lib` beside its folder, as they are installed.
fn find() -> Result<PathBuf> {
    let name = libloading::library_filename("scoria");
    let program = env::current_exe()?;
    let folder = program.parent().ok_or("this program is in no folder")?;
    let found = [folder.join(&name), folder.with_file_name("lib").join(&name)].into_iter().find(|path| path.is_file());
    Ok(found.ok_or_else(|| format!("{} is not in {} or in ../lib", name.display(), folder.display()))?)
}

/// Why there is no device, if there is none. It asks the driver itself, since a program may bring its own loader.
fn missing_device(path: &Path) -> std::result::Result<Option<String>, libloading::Error> {
    type GetDevices =
        unsafe extern "system" fn(cl_platform_id, cl_device_type, cl_uint, *mut cl_device_id, *mut cl_uint) -> cl_int;
    type GetReasons = unsafe extern "system" fn() -> *const c_char;
    // SAFETY: the library is Scoria, whose functions have these types and whose reasons are a static string. It stays
    // loaded, since it may have started threads.
    unsafe {
        let library = Box::leak(Box::new(Library::new(path)?));
        let get_devices = library.get::<GetDevices>(b"clGetDeviceIDs")?;
        if get_devices(null_mut(), CL_DEVICE_TYPE_ALL, 0, null_mut(), &mut 0) == CL_SUCCESS {
            return Ok(None);
        }
        let get_reasons = library.get::<GetReasons>(b"scoriaGetUnusableDevices")?;
        Ok(Some(CStr::from_ptr(get_reasons()).to_string_lossy().into_owned()))
    }
}
