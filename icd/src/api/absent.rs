//! Optional features that no device has. They answer as the OpenCL 3.0 specification says for that case.

use super::prelude::*;

fn refuse<T: Object, R>(handle: Handle<T>, feature: &str) -> Result<R> {
    handle.get()?;
    Err(error!(CL_INVALID_OPERATION, "no device supports {feature}"))
}

pub fn feature<T: Object>(feature: &str) -> impl Fn(Handle<T>) -> Result<()> {
    move |handle| refuse(handle, feature)
}

pub fn object(feature: &str) -> impl Fn(Handle<Context>) -> Result<*mut c_void> {
    move |context| refuse(context, feature)
}

pub fn pipe(_: Handle<Memory>) -> Result<()> {
    Err(error!(CL_INVALID_MEM_OBJECT, "the object is not a pipe"))
}

pub fn sharing<R>() -> Result<R> {
    Err(error!(CL_INVALID_OPERATION, "no device shares objects with this graphics API"))
}
