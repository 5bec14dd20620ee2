//! Events and profiling.

use smallvec::SmallVec;

use super::prelude::*;

pub fn all_in(handles: &[Handle<Event>], context: &Context) -> Result<SmallVec<[Arc<Event>; 4]>> {
    handles.iter().map(|handle| Ok(handle.get_in(context)?.clone())).collect()
}

pub fn create(context: Handle<Context>) -> Result<Arc<Event>> {
    Ok(Event::user(context.get()?.clone()))
}

pub fn set_status(event: Handle<Event>, status: cl_int) -> Result<()> {
    // A callback may release the event as soon as it has its status.
    let event = event.get()?.clone();
    ensure!(event.kind == CL_COMMAND_USER, CL_INVALID_EVENT, "the event is not a user event");
    ensure!(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status {status} is neither CL_COMPLETE nor an error");
    event.set_status(status)
}

/// Waits for all, also when one has failed.
pub fn wait(events: List<Handle<Event>>) -> Result<()> {
    let handles = events.non_empty()?;
    let events = all_in(handles, &handles[0].get()?.context)?;
    let mut outcome = Ok(());
    for event in events {
        outcome = outcome.and(event.wait());
    }
    outcome
}

pub fn set_callback(event: Handle<Event>, status: cl_int, callback: Callback<EventFunction>) -> Result<()> {
    let event = event.get()?;
    let is_known = matches!(status, CL_SUBMITTED | CL_RUNNING | CL_COMPLETE);
    ensure!(is_known, CL_INVALID_VALUE, "{status} is not a status that has callbacks");
    event.observe(status, Box::new(callback.observer()?));
    Ok(())
}

pub fn info(event: Handle<Event>, name: cl_event_info, answer: Answer) -> Result<()> {
    let event = event.get()?;
    match name {
        CL_EVENT_COMMAND_QUEUE => answer.write(Handle::of_optional(event.queue.as_ref())),
        CL_EVENT_CONTEXT => answer.write(Handle::of(&event.context)),
        CL_EVENT_COMMAND_TYPE => answer.write::<cl_command_type>(event.kind),
        CL_EVENT_COMMAND_EXECUTION_STATUS => answer.write::<cl_int>(event.status()),
        CL_EVENT_REFERENCE_COUNT => answer.write::<cl_uint>(event.reference_count()),
        _ => Err(unknown_query(name)),
    }
}

pub fn profiling_info(event: Handle<Event>, name: cl_profiling_info, answer: Answer) -> Result<()> {
    let [queued, submitted, started, ended] = event.get()?.profile().ok_or_else(|| {
        error!(CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not a complete command of a queue with profiling")
    })?;
    match name {
        CL_PROFILING_COMMAND_QUEUED => answer.write::<cl_ulong>(queued),
        CL_PROFILING_COMMAND_SUBMIT => answer.write::<cl_ulong>(submitted),
        CL_PROFILING_COMMAND_START => answer.write::<cl_ulong>(started),
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => answer.write::<cl_ulong>(ended),
        _ => Err(unknown_query(name)),
    }
}
