//! A command's place among events: the last three parameters of every `clEnqueue*`.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Handle, List, Out};
use crate::api::event;
use crate::error::{Error, Result};
use crate::runtime::command_buffer::RepeatableWork;
use crate::runtime::{Command, CommandBuffer, Event, Queue, Work};

pub struct Order {
    wait_list: List<Handle<Event>>,
    event: Out<Handle<Event>>,
    /// The command buffer that takes the command in place of the queue, and where its sync point goes.
    recorded: Option<(Arc<CommandBuffer>, Out<u32>)>,
}

impl Order {
    pub fn new(wait_list: List<Handle<Event>>, event: Out<Handle<Event>>) -> Self {
        Self { wait_list, event, recorded: None }
    }

    pub fn within(buffer: Arc<CommandBuffer>, sync_point: Out<u32>) -> Self {
        Self { wait_list: List::EMPTY, event: Out::NULL, recorded: Some((buffer, sync_point)) }
    }

    pub fn enqueue(self, queue: &Arc<Queue>, command: Command<impl Work>) -> Result<()> {
        self.enqueue_and_wait(queue, false, command)
    }

    /// Waits for the command if `blocking`.
    pub fn enqueue_and_wait(self, queue: &Arc<Queue>, blocking: bool, command: Command<impl Work>) -> Result<()> {
        if let Some((buffer, sync_point)) = self.recorded {
            return buffer.add(command).map(|point| sync_point.write(point));
        }
        let event = queue.enqueue(command, &self.events(queue)?, blocking || !self.event.is_null())?;
        let Some(event) = event else { return Ok(()) };
        if blocking {
            event.wait()?;
        }
        self.publish(event);
        Ok(())
    }

    /// The same for a command that a command buffer cannot capture.
    pub fn enqueue_with_host_steps(
        self,
        queue: &Arc<Queue>,
        kind: u32,
        blocking: bool,
        work: impl RepeatableWork,
    ) -> Result<()> {
        match self.recorded {
            Some((buffer, sync_point)) => buffer.add_repeated(work).map(|point| sync_point.write(point)),
            None => self.enqueue_and_wait(queue, blocking, Command::new(kind, [], work)),
        }
    }

    /// Gives the command's event to the application, if it wants it.
    pub fn publish(self, event: Arc<Event>) {
        if !self.event.is_null() {
            self.event.write(Handle::publish(event));
        }
    }

    pub fn events(&self, queue: &Queue) -> Result<SmallVec<[Arc<Event>; 4]>> {
        let as_bad_list = |error: Error| match error.code {
            opencl_sys::CL_INVALID_CONTEXT => error,
            _ => error!(CL_INVALID_EVENT_WAIT_LIST, "{}", error.reason),
        };
        self.wait_list.get().and_then(|handles| event::all_in(handles, &queue.context)).map_err(as_bad_list)
    }
}
