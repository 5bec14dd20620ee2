//! What all memory objects share: flags, queries, destructor callbacks and migration.

use scoria_vk_backend::Access;

use super::prelude::*;
use crate::runtime::Command;
use crate::runtime::host_memory::{Direction, HostMemory};

const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_POINTER: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

pub fn check_flags(flags: cl_mem_flags) -> Result<()> {
    let unknown = flags & !(KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER);
    ensure!(unknown == 0, CL_INVALID_VALUE, "the memory flags {unknown:#x} are unknown");
    let exclusive_sets =
        [KERNEL_ACCESS, HOST_ACCESS, HOST_POINTER & !CL_MEM_ALLOC_HOST_PTR, HOST_POINTER & !CL_MEM_COPY_HOST_PTR];
    for given in exclusive_sets.map(|set| flags & set) {
        ensure!(given.count_ones() <= 1, CL_INVALID_VALUE, "the memory flags {given:#x} exclude each other");
    }
    Ok(())
}

/// The flags of an object made from another: it may allow less than its parent, and inherits what it does not say.
pub fn inherit_flags(flags: cl_mem_flags, parent: cl_mem_flags) -> Result<cl_mem_flags> {
    check_flags(flags)?;
    ensure!(flags & HOST_POINTER == 0, CL_INVALID_VALUE, "flags for the host pointer are inherited, not given");
    let mut combined = parent & HOST_POINTER;
    for (set, widest, narrowest) in [(KERNEL_ACCESS, CL_MEM_READ_WRITE, 0), (HOST_ACCESS, 0, CL_MEM_HOST_NO_ACCESS)] {
        let (own, inherited) = (flags & set, parent & set);
        let is_allowed = [0, inherited, narrowest].contains(&own) || [0, widest].contains(&inherited);
        ensure!(is_allowed, CL_INVALID_VALUE, "the flag {own:#x} allows what the parent's {inherited:#x} does not");
        combined |= if own == 0 { inherited } else { own };
    }
    Ok(combined)
}

/// The `host_ptr` of a new object, which must be given exactly if the flags speak of it.
pub fn initial_contents(flags: cl_mem_flags, pointer: *mut c_void, size: usize) -> Result<Option<HostMemory>> {
    match (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0, pointer.is_null()) {
        (true, true) => Err(error!(CL_INVALID_HOST_PTR, "the flags need a host pointer")),
        (false, false) => Err(error!(CL_INVALID_HOST_PTR, "a host pointer is given, and no flag to use or copy it")),
        // SAFETY: the application keeps it for the call if it is copied, and for the object's life if it is used.
        _ => Ok(unsafe { HostMemory::borrowed(pointer, size) }),
    }
}

pub fn check_host_access(memory: &Memory, direction: Direction) -> Result<()> {
    let (forbidding, verb) = match direction {
        Direction::ToHost => (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS, "read"),
        Direction::ToDevice => (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, "write"),
    };
    ensure!(memory.flags & forbidding == 0, CL_INVALID_OPERATION, "the object's flags forbid the host to {verb} it");
    Ok(())
}

pub fn info(memory: Handle<Memory>, name: cl_mem_info, answer: Answer) -> Result<()> {
    let memory = memory.get()?;
    match name {
        CL_MEM_TYPE => answer.write::<cl_mem_object_type>(
            memory.image().map_or(CL_MEM_OBJECT_BUFFER, |image| image.description.shape as _),
        ),
        CL_MEM_FLAGS => answer.write::<cl_mem_flags>(memory.flags),
        CL_MEM_SIZE => answer.write::<usize>(memory.size),
        CL_MEM_HOST_PTR => answer.write(memory.host_memory.as_ref().map(HostMemory::pointer).unwrap_or_default()),
        CL_MEM_MAP_COUNT => answer.write::<cl_uint>(memory.mappings.count() as cl_uint),
        CL_MEM_REFERENCE_COUNT => answer.write::<cl_uint>(memory.reference_count()),
        CL_MEM_CONTEXT => answer.write(Handle::of(&memory.context)),
        CL_MEM_ASSOCIATED_MEMOBJECT => answer.write(Handle::of_optional(memory.parent().map(|(parent, _)| parent))),
        CL_MEM_OFFSET => answer.write::<usize>(memory.parent().map_or(0, |(_, origin)| origin)),
        CL_MEM_USES_SVM_POINTER => answer.flag(memory.is_over_shared_memory()),
        CL_MEM_DEVICE_ADDRESS_EXT if memory.tells_addresses() => answer.array::<cl_ulong>(&memory.device_addresses()?),
        CL_MEM_DEVICE_ADDRESS_EXT => {
            Err(error!(CL_INVALID_OPERATION, "the object lacks CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT"))
        }
        CL_MEM_PROPERTIES => answer.array::<cl_mem_properties>(&memory.properties),
        _ => Err(unknown_query(name)),
    }
}

pub fn on_destruction(memory: Handle<Memory>, callback: Callback<ObjectFunction>) -> Result<()> {
    memory.get()?.destructors.add(callback.bound_to(memory)?);
    Ok(())
}

pub fn check_migration_flags(flags: cl_mem_migration_flags) -> Result<()> {
    let unknown = flags & !(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
    ensure!(unknown == 0, CL_INVALID_VALUE, "the migration flags {unknown:#x} are unknown");
    Ok(())
}

/// Using an object brings it to the queue's device. Objects have no home on the host, so a move there only orders.
pub fn migrate(
    queue: Handle<Queue>,
    objects: List<Handle<Memory>>,
    flags: cl_mem_migration_flags,
    order: Order,
) -> Result<()> {
    let queue = queue.get()?;
    let objects = objects.non_empty()?.iter().map(|handle| Ok((handle.get_in(&queue.context)?.clone(), Access::Read)));
    let mut uses = objects.collect::<Result<Vec<_>>>()?;
    check_migration_flags(flags)?;
    if flags & CL_MIGRATE_MEM_OBJECT_HOST != 0 {
        uses.clear();
    }
    order.enqueue(&queue, Command::new(CL_COMMAND_MIGRATE_MEM_OBJECTS, uses, |_| Ok(())))
}
