//! Keeps the compiler off its caller's stack, and its faults out of the caller's process.

use std::thread;

use scoria_opencl_c::STACK_BYTES;

pub fn guarded<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, String> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().name("scoria-compiler".into()).stack_size(STACK_BYTES);
        let handle = thread.spawn_scoped(scope, work).map_err(|error| format!("cannot start the compiler: {error}"))?;
        handle.join().map_err(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("internal compiler error: {}", message.unwrap_or("no message"))
        })
    })
}
