//! The image entry points, as they answer on devices without images.

use super::prelude::*;

pub fn create(context: Handle<Context>) -> Result<*mut c_void> {
    super::absent::object("images")(context)
}

pub fn formats(context: Handle<Context>, formats: Results<cl_image_format>) -> Result<()> {
    context.get()?;
    formats.check_capacity()?;
    formats.write(std::iter::empty());
    Ok(())
}

pub fn info(_: Handle<Memory>) -> Result<()> {
    Err(error!(CL_INVALID_MEM_OBJECT, "the object is not an image"))
}

pub fn enqueue<R>(queue: Handle<Queue>, _: Order) -> Result<R> {
    queue.get()?;
    Err(error!(CL_INVALID_OPERATION, "the queue's device does not support images"))
}
