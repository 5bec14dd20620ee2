//! The thread that retires a queue's batches when nobody waits for them, and runs their notifications.
//!
//! Each Vulkan queue in use has its own. A queue finishes its work in order, so the thread always blocks on a single
//! submission; drivers that emulate timeline semaphores can wait for any one of several only by spinning.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Once, OnceLock};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use super::Point;
use crate::{Error, Result};

/// How long the end of the process waits for work in flight.
const EXIT_PATIENCE: Duration = Duration::from_secs(5);

/// Batches of all devices that have started, and that a retire thread has not finished with.
static IN_FLIGHT: AtomicUsize = AtomicUsize::new(0);

/// The thread ends when this is dropped with its device.
#[derive(Default)]
pub(crate) struct RetireThread(OnceLock<Sender<Point>>);

impl RetireThread {
    pub(super) fn start(&self) -> Result<()> {
        if self.0.get().is_none() {
            let (sender, receiver) = crossbeam_channel::unbounded();
            let builder = std::thread::Builder::new().name("scoria-retire".into());
            builder.spawn(move || retire(&receiver)).map_err(|_| Error::OutOfHostMemory)?;
            // The loser of a race drops its sender here, which ends its thread.
            self.0.get_or_init(|| sender);

            static REGISTER: Once = Once::new();
            // SAFETY: the handler takes no argument and does not unwind.
            REGISTER.call_once(|| _ = unsafe { libc::atexit(drain) });
        }
        Ok(())
    }

    /// The thread has been started, and so has the point's batch.
    pub(super) fn watch(&self, point: Point) {
        IN_FLIGHT.fetch_add(1, Ordering::Relaxed);
        if self.0.get().is_none_or(|sender| sender.send(point).is_err()) {
            IN_FLIGHT.fetch_sub(1, Ordering::Relaxed);
        }
    }
}

fn retire(points: &Receiver<Point>) {
    for Point { timeline, batch } in points {
        // An error reaches its listeners through the timeline.
        _ = timeline.wait(batch, false);
        timeline.notify(batch);
        drop(timeline);
        IN_FLIGHT.fetch_sub(1, Ordering::Release);
    }
}

/// Runs at exit before the Vulkan driver's own handlers, which were registered earlier and pull its state from under
/// any thread still inside it. Streams keep working afterwards, for the application's static destructors.
extern "C" fn drain() {
    let deadline = Instant::now() + EXIT_PATIENCE;
    while IN_FLIGHT.load(Ordering::Acquire) > 0 && Instant::now() < deadline {
        std::thread::sleep(Duration::from_micros(200));
    }
}
