//! Mapping and unmapping.

use super::prelude::*;
use super::{buffer, memory};
use crate::runtime::host_memory::Direction;
use crate::runtime::mapping::Mapping;

pub fn check_known_flags(flags: cl_map_flags) -> Result<()> {
    let is_valid = flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION;
    ensure!(is_valid, CL_INVALID_VALUE, "the map flags {flags:#x} are unknown or exclude each other");
    Ok(())
}

pub fn check_flags(memory: &Memory, flags: cl_map_flags) -> Result<()> {
    check_known_flags(flags)?;
    for (bits, direction) in [(CL_MAP_READ, Direction::ToHost), (!CL_MAP_READ, Direction::ToDevice)] {
        if flags & bits != 0 {
            memory::check_host_access(memory, direction)?;
        }
    }
    Ok(())
}

pub fn map_buffer(
    queue: Handle<Queue>,
    memory: Handle<Memory>,
    blocking: cl_bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    order: Order,
) -> Result<*mut c_void> {
    let queue = queue.get()?;
    let memory = buffer::get(&memory, &queue)?;
    buffer::check_range(&memory, offset, size)?;
    ensure!(size > 0, CL_INVALID_VALUE, "the size is zero");
    check_flags(&memory, flags)?;
    let mapping = Mapping::new(&memory, &queue.device, flags, [offset as u64, 0, 0], [size as u64, 1, 1])?;
    enqueue(&queue, &memory, mapping, blocking, order)
}

pub fn enqueue(
    queue: &Arc<Queue>,
    memory: &Arc<Memory>,
    mapping: Mapping,
    blocking: cl_bool,
    order: Order,
) -> Result<*mut c_void> {
    order.enqueue_and_wait(queue, blocking != CL_FALSE, mapping.map_command(memory, &queue.device)?)?;
    let pointer = mapping.host.pointer();
    memory.mappings.add(mapping);
    Ok(pointer)
}

pub fn unmap(queue: Handle<Queue>, memory: Handle<Memory>, pointer: *mut c_void, order: Order) -> Result<()> {
    let queue = queue.get()?;
    let memory = memory.get_in(&queue.context)?;
    let mapping = memory.mappings.take(pointer);
    let mapping = mapping.ok_or_else(|| error!(CL_INVALID_VALUE, "the object is not mapped at {pointer:p}"))?;
    let outcome = mapping.unmap_command(&memory, &queue.device).and_then(|command| order.enqueue(&queue, command));
    // A refused call leaves the map, and what was written to it, as it was.
    outcome.inspect_err(|_| memory.mappings.add(mapping))
}
