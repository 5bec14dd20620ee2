//! Making buffers and sub-buffers.

use scoria_translate::BUFFER_ALIGNMENT;

use super::prelude::*;
use super::{external, memory};
use crate::runtime::{MemoryKind, MemoryRequest};

/// The buffer or sub-buffer behind `handle`, for a command of `queue`.
pub fn get<'a>(handle: &'a Handle<Memory>, queue: &Queue) -> Result<Borrowed<'a, Memory>> {
    let memory = handle.get_in(&queue.context)?;
    ensure!(memory.is_buffer(), CL_INVALID_MEM_OBJECT, "the memory object is not a buffer");
    Ok(memory)
}

pub fn check_range(buffer: &Memory, offset: usize, size: usize) -> Result<()> {
    let fits = offset.checked_add(size).is_some_and(|end| end <= buffer.size);
    ensure!(fits, CL_INVALID_VALUE, "{size} bytes at offset {offset} do not fit a buffer of {}", buffer.size);
    Ok(())
}

pub fn create_with_properties(
    context: Handle<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    size: usize,
    pointer: *mut c_void,
) -> Result<Arc<Memory>> {
    let context = context.get()?.clone();
    let (properties, import) =
        external::memory_properties(&context, properties, flags, &[CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT])?;
    memory::check_flags(flags)?;
    let limit = context.devices.iter().map(|device| device.max_allocation()).max().unwrap_or(0);
    ensure!((1..=limit).contains(&(size as u64)), CL_INVALID_BUFFER_SIZE, "the size {size} is not from 1 to {limit}");
    let contents = memory::initial_contents(flags, pointer, size)?;
    let request = MemoryRequest { context, flags, size, properties, contents };
    let buffer = match import {
        Some(import) => import.finish(request, None),
        None => Memory::new_buffer(request),
    }?;
    if buffer.tells_addresses() {
        buffer.context.addresses.add_object(&buffer)?;
    }
    Ok(buffer)
}

pub fn create(context: Handle<Context>, flags: cl_mem_flags, size: usize, pointer: *mut c_void) -> Result<Arc<Memory>> {
    create_with_properties(context, In::NULL, flags, size, pointer)
}

pub fn create_sub_buffer(
    parent: Handle<Memory>,
    flags: cl_mem_flags,
    kind: cl_buffer_create_type,
    region: In<cl_buffer_region>,
) -> Result<Arc<Memory>> {
    let parent = parent.get()?;
    ensure!(matches!(parent.kind, MemoryKind::Buffer), CL_INVALID_MEM_OBJECT, "the parent is not a whole buffer");
    let flags = memory::inherit_flags(flags, parent.flags)?;
    ensure!(kind == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE, "{kind:#x} is not a kind of sub-buffer");
    let cl_buffer_region { origin, size } = region.required("buffer_create_info")?;
    check_range(&parent, origin, size)?;
    ensure!(size > 0, CL_INVALID_BUFFER_SIZE, "the size is zero");
    ensure!(
        origin.is_multiple_of(BUFFER_ALIGNMENT as usize),
        CL_MISALIGNED_SUB_BUFFER_OFFSET,
        "the origin {origin} is not a multiple of {BUFFER_ALIGNMENT}"
    );
    Ok(Memory::new_sub_buffer(parent.clone(), flags, origin, size))
}
