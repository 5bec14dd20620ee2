//! `cl_khr_command_buffer`. A command is checked and made by the function that would enqueue it.

use super::prelude::*;
use crate::runtime::CommandBuffer;

pub fn create(queues: List<Handle<Queue>>, properties: In<cl_properties>) -> Result<Arc<CommandBuffer>> {
    let [queue] = queues.get()? else { return Err(error!(CL_INVALID_VALUE, "a command buffer has one queue")) };
    let (queue, properties) = (queue.get()?, properties.properties());
    let is_valid = matches!(properties, [] | [0] | [CL_COMMAND_BUFFER_FLAGS_KHR, 0, 0]);
    ensure!(is_valid, CL_INVALID_VALUE, "the only property is CL_COMMAND_BUFFER_FLAGS_KHR, without a flag");
    Ok(CommandBuffer::new(queue.clone(), properties.to_vec()))
}

pub fn finalise(buffer: Handle<CommandBuffer>) -> Result<()> {
    buffer.get()?.finalise()
}

pub fn enqueue(queues: List<Handle<Queue>>, buffer: Handle<CommandBuffer>, order: Order) -> Result<()> {
    let buffer = buffer.get()?;
    let command = buffer.replay()?;
    let queue = match queues.get()? {
        [] => buffer.queue.clone(),
        [queue] => queue.get_in(&buffer.queue.context)?.clone(),
        _ => return Err(error!(CL_INVALID_VALUE, "a command buffer has one queue")),
    };
    let is_same_device = Arc::ptr_eq(&queue.device, &buffer.queue.device);
    ensure!(is_same_device, CL_INVALID_DEVICE, "the command buffer was recorded for another device");
    order.enqueue(&queue, command)
}

/// The parameters that every `clCommand*KHR` has around its own.
pub struct Recorded {
    pub buffer: Handle<CommandBuffer>,
    pub queue: Handle<Queue>,
    pub properties: In<cl_properties>,
    pub waits: List<cl_sync_point_khr>,
    pub sync_point: Out<cl_sync_point_khr>,
    pub mutable_handle: *mut c_void,
}

impl Recorded {
    pub fn add(self, enqueue: impl FnOnce(Handle<Queue>, Order) -> Result<()>) -> Result<()> {
        let buffer = self.buffer.get()?;
        ensure!(self.queue.is_null(), CL_INVALID_COMMAND_QUEUE, "a command takes the command buffer's queue");
        let last = buffer.last_sync_point()?;
        ensure!(self.properties.read().unwrap_or(0) == 0, CL_INVALID_VALUE, "a command has no properties");
        ensure!(self.mutable_handle.is_null(), CL_INVALID_VALUE, "commands are not mutable");
        let is_valid = self.waits.get().is_ok_and(|waits| waits.iter().all(|point| (1..=last).contains(point)));
        ensure!(is_valid, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "the list is not of this command buffer's sync points");
        enqueue(Handle::of(&buffer.queue), Order::within(buffer.clone(), self.sync_point))
    }
}

pub fn info(buffer: Handle<CommandBuffer>, name: cl_command_buffer_info_khr, answer: Answer) -> Result<()> {
    let buffer = buffer.get()?;
    match name {
        CL_COMMAND_BUFFER_QUEUES_KHR => answer.write(Handle::of(&buffer.queue)),
        CL_COMMAND_BUFFER_NUM_QUEUES_KHR => answer.write::<cl_uint>(1),
        CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR => answer.write::<cl_uint>(buffer.reference_count()),
        CL_COMMAND_BUFFER_STATE_KHR => answer.write::<cl_command_buffer_state_khr>(match buffer.is_finalised() {
            true => CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR,
            false => CL_COMMAND_BUFFER_STATE_RECORDING_KHR,
        }),
        CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR => answer.array::<cl_properties>(&buffer.properties),
        CL_COMMAND_BUFFER_CONTEXT_KHR => answer.write(Handle::of(&buffer.queue.context)),
        _ => Err(unknown_query(name)),
    }
}
