//! Many threads on shared contexts and queues, with every result checked and the process's growth watched.

mod chain;

use std::fs;
use std::sync::atomic::{AtomicU64, Ordering};

use scoria_client::sys::{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_PROFILING_ENABLE};
use scoria_client::{Context, Device, Queue, Result};

pub use chain::Chain;

const CHAIN_COMMANDS: u32 = 250;
const SHARED_CONTEXTS: usize = 2;

/// A context with a queue of each kind.
pub fn open(device: Device) -> Result<(Context, Vec<Queue>)> {
    let context = Context::new(&[device])?;
    let kinds = [0, CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE];
    let queues = kinds.into_iter().map(|kind| Queue::new(&context, device, kind)).collect::<Result<_>>()?;
    Ok((context, queues))
}

/// Runs at least `commands` commands in chains, which the threads draw. Each chain builds a program of its own.
pub fn run_threads(device: Device, threads: u32, commands: u64, seed: u64) -> Result<()> {
    let contexts = (0..SHARED_CONTEXTS).map(|_| open(device)).collect::<Result<Vec<_>>>()?;
    let drawn = AtomicU64::new(0);
    let work = || loop {
        let index = drawn.fetch_add(1, Ordering::Relaxed);
        if index * u64::from(CHAIN_COMMANDS) >= commands {
            return Ok(());
        }
        let mut random = fastrand::Rng::with_seed(seed.wrapping_add(index));
        let (context, queues) = &contexts[random.usize(..SHARED_CONTEXTS)];
        let chain = Chain { seed: random.u64(..), commands: CHAIN_COMMANDS, words: 32 << random.u32(..8) };
        chain.check(context, &queues[..random.usize(1..=queues.len())])?;
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("every result is right"))
    })
}

/// Makes, uses and releases contexts.
pub fn run_contexts(device: Device, count: u64, seed: u64) -> Result<()> {
    (0..count).try_for_each(|index| {
        let (context, queues) = open(device)?;
        Chain { seed: seed.wrapping_add(index), commands: 12, words: 32 }.check(&context, &queues)
    })
}

/// What the process holds.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub resident_mebibytes: u64,
    pub threads: u64,
    pub descriptors: u64,
}

impl Footprint {
    /// Needs Linux's `/proc`.
    pub fn measure() -> Option<Self> {
        // Free memory that the C library keeps for each of its arenas says nothing of a leak.
        #[cfg(target_env = "gnu")]
        // SAFETY: the call has no preconditions.
        unsafe {
            libc::malloc_trim(0)
        };
        let status = fs::read_to_string("/proc/self/status").ok()?;
        let field = |name| status.split_once(name)?.1.split_whitespace().next()?.parse::<u64>().ok();
        let descriptors = fs::read_dir("/proc/self/fd").ok()?.count() as u64;
        Some(Self { resident_mebibytes: field("VmRSS:")? >> 10, threads: field("Threads:")?, descriptors })
    }

    /// Pools and the C library's heap settle slowly, and a thread or two may be about to end.
    pub fn is_level_with(self, warm: Self) -> bool {
        self.resident_mebibytes <= warm.resident_mebibytes * 5 / 4 + 32
            && self.threads <= warm.threads + 2
            && self.descriptors <= warm.descriptors + 2
    }
}
