//! Events.
//!
//! An event is *settled* once its fate no longer depends on the application: its command is recorded for the device or
//! has failed, or it is a user event with a status. Until then it keeps those who wait for it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use opencl_sys::{CL_COMMAND_USER, CL_COMPLETE, CL_QUEUED, CL_SUBMITTED, cl_command_type, cl_int};
use parking_lot::Mutex;
use scoria_vk_backend::{Point, Timestamp};

use super::held::{self, HeldCommand};
use super::{Context, Header, Queue, notify};
use crate::error::{Error, Result};

type Observer = Box<dyn FnOnce(&Arc<Event>, cl_int) + Send>;

#[repr(C)]
pub struct Event {
    pub header: Header,
    pub context: Arc<Context>,
    /// A user event has none.
    pub queue: Option<Arc<Queue>>,
    pub kind: cl_command_type,
    /// When the command was enqueued, if it is profiled.
    pub(super) queued_at: Option<u64>,
    /// It is a user event, or was held behind one.
    awaits_application: AtomicBool,
    fate: OnceLock<Fate>,
    waiting: Mutex<Waiting>,
}

pub(super) enum Fate {
    Recorded(Point, Option<Times>),
    /// `CL_COMPLETE` or an error code.
    Ended(cl_int),
}

pub(super) struct Times {
    pub submitted: u64,
    pub start: Timestamp,
    pub end: Timestamp,
}

#[derive(Default)]
struct Waiting {
    commands: Vec<Arc<HeldCommand>>,
    /// Each with the status that it waits for.
    observers: Vec<(cl_int, Observer)>,
}

impl Event {
    pub fn user(context: Arc<Context>) -> Arc<Self> {
        let event = Self::for_driver(context);
        event.awaits_application.store(true, Ordering::Relaxed);
        event
    }

    /// Like a user event, but the driver sets it, whatever the application does.
    pub(super) fn for_driver(context: Arc<Context>) -> Arc<Self> {
        Self::new(context, None, CL_COMMAND_USER, None, None)
    }

    pub(super) fn new(
        context: Arc<Context>,
        queue: Option<Arc<Queue>>,
        kind: cl_command_type,
        queued_at: Option<u64>,
        fate: Option<Fate>,
    ) -> Arc<Self> {
        let fate = fate.map_or_else(OnceLock::new, OnceLock::from);
        Arc::new(Self {
            header: Header::default(),
            context,
            queue,
            kind,
            queued_at,
            awaits_application: false.into(),
            fate,
            waiting: Mutex::default(),
        })
    }

    pub fn status(&self) -> cl_int {
        match self.fate.get() {
            None if self.queue.is_some() => CL_QUEUED,
            None => CL_SUBMITTED,
            Some(Fate::Recorded(point, _)) => point.status().map_or(CL_SUBMITTED, final_status),
            Some(Fate::Ended(status)) => *status,
        }
    }

    pub fn wait(&self) -> Result<()> {
        let reason = match self.wait_until_settled() {
            Fate::Ended(CL_COMPLETE) => return Ok(()),
            Fate::Ended(status) => match self.queue.as_ref().and_then(|queue| queue.replace_failure(None)) {
                Some(cause) => cause.to_string(),
                None => format!("its status is {status}"),
            },
            Fate::Recorded(point, _) => match point.wait() {
                Ok(()) => return Ok(()),
                Err(error) => error.to_string(),
            },
        };
        Err(error!(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event failed: {reason}"))
    }

    /// Ends a user event, and records the commands that waited only for it.
    pub fn set_status(self: &Arc<Self>, status: cl_int) -> Result<()> {
        let commands = self.settle(Fate::Ended(status));
        held::release(
            commands.ok_or_else(|| error!(CL_INVALID_OPERATION, "the event's status is already set"))?,
            status,
        );
        Ok(())
    }

    /// Has `observer` called on the callback thread when the event reaches or passes `status`, or fails.
    pub fn observe(self: &Arc<Self>, status: cl_int, observer: Observer) {
        let mut waiting = self.waiting.lock();
        if self.fate.get().is_none() && self.status() > status {
            waiting.observers.push((status, observer));
            return;
        }
        drop(waiting);
        let event = self.clone();
        let deliver = move |reached: cl_int| {
            notify::post(move || observer(&event, if reached < 0 { reached } else { status }));
        };
        match self.fate.get() {
            // The device does not tell when a command starts, so `CL_RUNNING` is announced when it has ended.
            Some(Fate::Recorded(point, _)) if status < CL_SUBMITTED => {
                point.on_complete(move |result| deliver(final_status(result)));
            }
            _ => deliver(self.status()),
        }
    }

    /// When the command was queued, submitted, started and ended, if it was profiled and is complete.
    pub fn profile(&self) -> Option<[u64; 4]> {
        let Some(Fate::Recorded(point, Some(times))) = self.fate.get() else { return None };
        point.status()?.ok()?;
        // The device's clock is matched to the host's only so closely, and the order must hold.
        let start = times.start.nanoseconds()?.max(times.submitted);
        Some([self.queued_at?, times.submitted, start, times.end.nanoseconds()?.max(start)])
    }

    pub(super) fn fate(&self) -> Option<&Fate> {
        self.fate.get()
    }

    pub(super) fn wait_until_settled(&self) -> &Fate {
        self.fate.wait()
    }

    /// Waits until the event is settled, unless that is up to the application. Returns whether it is.
    pub fn settle_if_possible(&self) -> bool {
        if !self.awaits_application.load(Ordering::Relaxed) {
            self.wait_until_settled();
        }
        self.fate().is_some()
    }

    /// Notes that the event's command is held behind `dependency`.
    pub(super) fn follow(&self, dependency: &Self) {
        self.awaits_application.fetch_or(dependency.awaits_application.load(Ordering::Relaxed), Ordering::Relaxed);
    }

    /// Keeps `command` until the event settles, or returns the fate that it already has.
    pub(super) fn hold(&self, command: &Arc<HeldCommand>) -> Option<&Fate> {
        let mut waiting = self.waiting.lock();
        let fate = self.fate.get();
        if fate.is_none() {
            waiting.commands.push(command.clone());
        }
        fate
    }

    /// Returns the commands that the event held, or nothing if it was settled before.
    pub(super) fn settle(self: &Arc<Self>, fate: Fate) -> Option<Vec<Arc<HeldCommand>>> {
        self.fate.set(fate).ok()?;
        let waiting = std::mem::take(&mut *self.waiting.lock());
        for (status, observer) in waiting.observers {
            self.observe(status, observer);
        }
        Some(waiting.commands)
    }
}

impl Drop for Event {
    /// Nobody can set a user event that is gone, so its commands fail rather than wait for ever.
    fn drop(&mut self) {
        let commands = std::mem::take(&mut self.waiting.get_mut().commands);
        if !commands.is_empty() {
            log!("a user event was released without a status, so the commands that wait for it fail");
            held::release(commands, opencl_sys::CL_INVALID_EVENT);
        }
    }
}

fn final_status(result: std::result::Result<(), scoria_vk_backend::Error>) -> cl_int {
    result.map_or_else(|error| Error::from(error).code, |()| CL_COMPLETE)
}
