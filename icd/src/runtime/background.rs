//! Runs the Vulkan driver's compiler beside the application, so that the first launches of several kernels overlap.

use std::cell::RefCell;
use std::num::NonZero;
use std::sync::LazyLock;
use std::time::Duration;

use crossbeam_channel::{Receiver, Select, TryRecvError};

use crate::error::Result;

/// The compiler is a library of the application's process, written for a main thread's stack.
const STACK_BYTES: usize = 16 << 20;

/// How long a thread that ends waits for each job that it started.
const EXIT_PATIENCE: Duration = Duration::from_secs(60);

/// The jobs that one thread started. Each channel closes when its job ends.
struct Jobs(Vec<Receiver<()>>);

thread_local! {
    /// `exit` drops it before it runs any handler, and so before it pulls the compiler's state from under a job.
    static JOBS: RefCell<Jobs> = const { RefCell::new(Jobs(Vec::new())) };
}

pub fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

/// Whether [`start`] would return at once.
pub fn has_room() -> bool {
    JOBS.try_with(|jobs| jobs.borrow_mut().has_room()).unwrap_or(false)
}

/// Starts `job` on a thread of its own, once the caller has fewer running than there are cores.
pub fn start(job: impl FnOnce() + Send + 'static) -> Result<()> {
    let (running, ended) = crossbeam_channel::bounded(0);
    let _ = JOBS.try_with(|jobs| jobs.borrow_mut().add(ended));
    let thread = std::thread::Builder::new().name("scoria-pipeline".into()).stack_size(STACK_BYTES);
    let started = thread.spawn(move || {
        job();
        drop(running);
    });
    started.map(drop).map_err(|error| error!(CL_OUT_OF_HOST_MEMORY, "cannot start a thread: {error}"))
}

impl Jobs {
    fn has_room(&mut self) -> bool {
        self.0.retain(|job| job.try_recv() == Err(TryRecvError::Empty));
        self.0.len() < cores()
    }

    fn add(&mut self, ended: Receiver<()>) {
        if !self.has_room() {
            let mut any = Select::new();
            self.0.iter().for_each(|job| _ = any.recv(job));
            any.ready();
        }
        self.0.push(ended);
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        self.0.iter().for_each(|job| _ = job.recv_timeout(EXIT_PATIENCE));
    }
}
