//! Command queues, markers and barriers.

use super::prelude::*;
use super::{device, event};
use crate::runtime::{Command, Work};

pub const HOST_PROPERTIES: cl_command_queue_properties =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

fn check_host_properties(properties: cl_command_queue_properties) -> Result<()> {
    ensure!(properties & !HOST_PROPERTIES == 0, CL_INVALID_VALUE, "{properties:#x} has unknown queue properties");
    Ok(())
}

fn parse_properties(list: &[cl_queue_properties]) -> Result<cl_command_queue_properties> {
    let (mut properties, mut size) = (None, None);
    for &[name, value] in list.as_chunks().0 {
        let slot = match cl_uint::try_from(name) {
            Ok(CL_QUEUE_PROPERTIES) => &mut properties,
            Ok(CL_QUEUE_SIZE) => &mut size,
            _ => return Err(error!(CL_INVALID_VALUE, "{name:#x} is not a supported queue property")),
        };
        ensure!(slot.replace(value).is_none(), CL_INVALID_VALUE, "the property {name:#x} is given twice");
    }
    let properties = properties.unwrap_or(0);
    let on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    ensure!(properties & on_device != on_device, CL_INVALID_QUEUE_PROPERTIES, "no device supports on-device queues");
    ensure!(size.is_none(), CL_INVALID_VALUE, "CL_QUEUE_SIZE is only for on-device queues");
    Ok(properties)
}

fn create_with(
    context: Handle<Context>,
    device: Handle<Device>,
    properties: Result<cl_command_queue_properties>,
    list: &[cl_queue_properties],
) -> Result<Arc<Queue>> {
    let (context, device) = (context.get()?, device.get()?);
    device::check_among(&device, &context.devices, "context")?;
    let properties = properties?;
    check_host_properties(properties)?;
    Ok(Queue::new(context.clone(), device.clone(), properties, list.to_vec()))
}

pub fn create(
    context: Handle<Context>,
    device: Handle<Device>,
    properties: cl_command_queue_properties,
) -> Result<Arc<Queue>> {
    create_with(context, device, Ok(properties), &[])
}

pub fn create_with_properties(
    context: Handle<Context>,
    device: Handle<Device>,
    list: In<cl_queue_properties>,
) -> Result<Arc<Queue>> {
    create_with(context, device, parse_properties(list.properties()), list.properties())
}

pub fn flush_and_release(queue: Handle<Queue>) -> Result<()> {
    flush(queue)?;
    release(queue)
}

pub fn info(queue: Handle<Queue>, name: cl_command_queue_info, answer: Answer) -> Result<()> {
    let queue = queue.get()?;
    match name {
        CL_QUEUE_CONTEXT => answer.write(Handle::of(&queue.context)),
        CL_QUEUE_DEVICE => answer.write(Handle::of(&queue.device)),
        CL_QUEUE_REFERENCE_COUNT => answer.write::<cl_uint>(queue.reference_count()),
        CL_QUEUE_PROPERTIES => answer.write::<cl_command_queue_properties>(queue.properties()),
        CL_QUEUE_PROPERTIES_ARRAY => answer.array::<cl_queue_properties>(&queue.property_list),
        CL_QUEUE_DEVICE_DEFAULT => answer.write(Handle::<Queue>::of_optional(None)),
        CL_QUEUE_SIZE => Err(error!(CL_INVALID_COMMAND_QUEUE, "only an on-device queue has a size")),
        _ => Err(unknown_query(name)),
    }
}

pub fn set_property(
    queue: Handle<Queue>,
    properties: cl_command_queue_properties,
    enable: cl_bool,
    old: Out<cl_command_queue_properties>,
) -> Result<()> {
    let queue = queue.get()?;
    check_host_properties(properties)?;
    let before = queue.properties();
    old.write(before);
    queue.set_properties(if enable == CL_FALSE { before & !properties } else { before | properties })
}

pub fn flush(queue: Handle<Queue>) -> Result<()> {
    queue.get()?.flush();
    Ok(())
}

pub fn finish(queue: Handle<Queue>) -> Result<()> {
    queue.get()?.finish()
}

fn empty_command(kind: cl_command_type) -> Command<impl Work> {
    Command::new(kind, [], |_| Ok(()))
}

pub fn marker(queue: Handle<Queue>, order: Order) -> Result<()> {
    order.enqueue(&*queue.get()?, empty_command(CL_COMMAND_MARKER))
}

pub fn barrier(queue: Handle<Queue>, order: Order) -> Result<()> {
    order.enqueue(&*queue.get()?, empty_command(CL_COMMAND_BARRIER))
}

pub fn marker_after_all(queue: Handle<Queue>, event: Out<Handle<Event>>) -> Result<()> {
    let queue = queue.get()?;
    ensure!(!event.is_null(), CL_INVALID_VALUE, "event is null");
    Order::new(List::EMPTY, event).enqueue(&queue, empty_command(CL_COMMAND_MARKER))
}

pub fn barrier_after_all(queue: Handle<Queue>) -> Result<()> {
    queue.get()?.enqueue(empty_command(CL_COMMAND_BARRIER), &[], false).map(drop)
}

pub fn barrier_after(queue: Handle<Queue>, events: List<Handle<Event>>) -> Result<()> {
    let queue = queue.get()?;
    let events = event::all_in(events.non_empty()?, &queue.context)?;
    queue.enqueue(empty_command(CL_COMMAND_BARRIER), &events, false).map(drop)
}
