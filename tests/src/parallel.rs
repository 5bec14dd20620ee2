//! Spreads long jobs over the cores.

use std::sync::Mutex;
use std::thread;

/// Starts the items in order, `jobs` at a time, or one for each core.
pub fn for_each_parallel<T: Send>(items: Vec<T>, jobs: Option<usize>, work: impl Fn(T) + Sync) {
    let items = Mutex::new(items.into_iter());
    let next = || items.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..jobs.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from)) {
            scope.spawn(|| std::iter::from_fn(next).for_each(&work));
        }
    });
}
