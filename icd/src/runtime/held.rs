//! The command graph on the host. It holds the commands that wait, directly or not, for a user event or a pipeline.
//!
//! Everything else is recorded at once: the backend orders recorded work, across queues and devices too.

use std::collections::VecDeque;
use std::sync::Arc;

use opencl_sys::{CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, cl_int};
use parking_lot::Mutex;
use scoria_vk_backend::Point;
use smallvec::SmallVec;

use super::event::Fate;
use super::{Command, Event, Queue, Work, notify};
use crate::error::contain_panic;

pub type Points = SmallVec<[Point; 4]>;

/// What the settled events that a command waits for come to.
#[derive(Default)]
pub struct Inputs {
    pub points: Points,
    pub has_failure: bool,
}

impl Inputs {
    pub fn add(&mut self, fate: &Fate) {
        match fate {
            Fate::Recorded(point, _) => {
                self.has_failure |= matches!(point.status(), Some(Err(_)));
                self.points.push(point.clone());
            }
            Fate::Ended(status) => self.has_failure |= *status < 0,
        }
    }
}

/// The events that it waits for own it.
pub struct HeldCommand {
    queue: Arc<Queue>,
    event: Arc<Event>,
    state: Mutex<State>,
}

struct State {
    unsettled: usize,
    inputs: Inputs,
    command: Option<Command<Box<dyn Work>>>,
}

/// Records `command`, and settles its `event`, once all of `dependencies` have settled.
pub fn hold(queue: Arc<Queue>, event: Arc<Event>, command: Command<Box<dyn Work>>, dependencies: &[Arc<Event>]) {
    // One more than there are, so that the command stays until all are linked.
    let state = State { unsettled: dependencies.len() + 1, inputs: Inputs::default(), command: Some(command) };
    let held = Arc::new(HeldCommand { queue, event, state: Mutex::new(state) });
    for dependency in dependencies {
        match dependency.hold(&held) {
            Some(fate) => _ = held.receive(fate),
            None => held.event.follow(dependency),
        }
    }
    release(vec![held], opencl_sys::CL_COMPLETE);
}

/// Tells `commands` that an event that they wait for has ended with `status`, and records all that this frees.
pub fn release(commands: Vec<Arc<HeldCommand>>, status: cl_int) {
    // A list and no recursion, since a chain can be as long as a queue.
    let mut ready: VecDeque<_> = commands.into_iter().filter(|held| held.receive(&Fate::Ended(status))).collect();
    while let Some(held) = ready.pop_front() {
        let dependents = held.event.settle(held.record()).unwrap_or_default();
        let fate = held.event.wait_until_settled();
        ready.extend(dependents.into_iter().filter(|dependent| dependent.receive(fate)));
    }
}

impl HeldCommand {
    /// Returns whether that was the last event that it waited for.
    fn receive(&self, fate: &Fate) -> bool {
        let mut state = self.state.lock();
        state.inputs.add(fate);
        state.unsettled -= 1;
        state.unsettled == 0
    }

    fn record(&self) -> Fate {
        let mut state = self.state.lock();
        let Some(command) = state.command.take().filter(|_| !state.inputs.has_failure) else {
            return Fate::Ended(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        };
        let (is_profiled, waits) = (self.event.queued_at.is_some(), std::mem::take(&mut state.inputs.points));
        contain_panic(|| self.queue.record(command, waits, is_profiled)).unwrap_or_else(|error| {
            let (context, message) = (self.queue.context.clone(), format!("a command failed: {error}"));
            log!("{message}");
            notify::post(move || context.report(&message));
            let fate = Fate::Ended(error.code);
            self.queue.replace_failure(Some(error));
            fate
        })
    }
}
