//! The life of a stream's batches: open, held, running, retired. Whichever thread waits for one also moves them on.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use ash::vk;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{Batch, Point};
use crate::queue::{Queue, Ticket};
use crate::{Device, DeviceKind, Error, Result};

/// Waking from a blocking wait takes tens of microseconds, which is little beside work that lasts longer than this.
const SPIN: Duration = Duration::from_millis(2);

pub(super) type Notification = Box<dyn FnOnce(Result<()>) + Send>;

pub(super) struct Timeline {
    pub device: Device,
    pub queue: usize,
    pub state: Mutex<State>,
    /// Signals that a batch has started or retired.
    progress: Condvar,
    /// The numbers of the last batch that was closed and the last that retired. Batches count from one.
    closed: AtomicU64,
    retired: AtomicU64,
    first_failed: AtomicU64,
    error: OnceLock<Error>,
    /// Apart from `state`, so that it can be used while recording.
    notifications: Mutex<Notifications>,
}

#[derive(Default)]
pub(super) struct State {
    pub open: Option<Box<Batch>>,
    /// Present in a capture, whose closed batches gather here.
    #[expect(clippy::vec_box, reason = "batches move between lists")]
    pub captured: Option<Vec<Box<Batch>>>,
    held: VecDeque<Box<Batch>>,
    running: VecDeque<Box<Batch>>,
    /// A thread has taken the oldest running batch, and is retiring it without the lock.
    retiring: bool,
    /// The last batch that has host steps or waits for another stream's.
    pub last_host_batch: u64,
    /// New batches are held until this one has retired.
    pub hold_until: u64,
    latest_timestamp: u64,
}

#[derive(Default)]
struct Notifications {
    /// Sorted by batch.
    waiting: VecDeque<(u64, Notification)>,
    passed: u64,
}

/// How another stream can wait for a point.
pub(super) enum Dependency {
    OnDevice(Option<Ticket>),
    OnHost,
}

impl Timeline {
    pub fn new(device: &Device, queue: usize) -> Self {
        let (state, progress, closed, retired, error, notifications) = Default::default();
        let first_failed = AtomicU64::new(u64::MAX);
        Self { device: device.clone(), queue, state, progress, closed, retired, first_failed, error, notifications }
    }

    pub fn queue(&self) -> &Queue {
        self.device.queue(self.queue)
    }

    pub fn closed(&self) -> u64 {
        self.closed.load(Ordering::Acquire)
    }

    pub fn retired(&self) -> u64 {
        self.retired.load(Ordering::Acquire)
    }

    pub fn status(&self, batch: u64) -> Option<Result<()>> {
        (self.retired() >= batch).then(|| self.outcome(batch))
    }

    fn outcome(&self, batch: u64) -> Result<()> {
        let has_failed = self.first_failed.load(Ordering::Acquire) <= batch;
        self.error.get().filter(|_| has_failed).map_or(Ok(()), |error| Err(error.clone()))
    }

    /// Fails a batch that has not retired, and all later ones.
    fn fail(&self, batch: u64, error: Error) {
        self.error.get_or_init(|| error);
        self.first_failed.fetch_min(batch, Ordering::Release);
    }

    pub fn open<'a>(&self, state: &'a mut State) -> Result<&'a mut Batch> {
        let batch = match state.open.take() {
            Some(batch) => batch,
            None => {
                self.outcome(u64::MAX)?;
                self.queue().retire_thread.start()?;
                let is_reusable = state.captured.is_some();
                let spare = if is_reusable { None } else { self.queue().batches.take() };
                let mut batch = spare.map_or_else(|| Batch::new(self.device.raw()), Ok)?;
                batch.is_reusable = is_reusable;
                (batch.number, batch.after_batch) = (self.closed() + 1, state.hold_until);
                batch
            }
        };
        Ok(state.open.insert(batch))
    }

    pub fn close(self: &Arc<Self>, state: &mut State) {
        if let Some(batch) = state.open.take() {
            self.closed.store(batch.number, Ordering::Release);
            match &mut state.captured {
                Some(captured) => captured.push(batch),
                None => state.held.push_back(batch),
            }
        }
        self.start_ready(state);
    }

    /// Closes the open batch if it is `batch` or an earlier one.
    pub fn flush(self: &Arc<Self>, batch: u64) {
        if self.closed() < batch {
            let mut state = self.state.lock();
            if self.closed() < batch {
                self.close(&mut state);
            }
        }
    }

    pub fn start_ready(self: &Arc<Self>, state: &mut State) {
        let is_ready = |batch: &Batch| {
            batch.after_batch <= self.retired() && batch.host_waits.iter().all(|point| point.status().is_some())
        };
        while state.held.front().is_some_and(|batch| is_ready(batch))
            && let Some(mut batch) = state.held.pop_front()
        {
            let started = self
                .outcome(batch.number)
                .and_then(|()| batch.host_waits.iter().filter_map(Point::status).collect())
                .and_then(|()| batch.submit(self.queue()));
            if let Err(error) = started {
                self.fail(batch.number, error);
            }
            let point = Point { timeline: self.clone(), batch: batch.number };
            state.running.push_back(batch);
            self.queue().retire_thread.watch(point);
            self.progress.notify_all();
        }
    }

    /// The batch is closed.
    pub fn dependency(&self, batch: u64) -> Dependency {
        let state = self.state.lock();
        if state.last_host_batch > self.retired() || self.error.get().is_some() {
            return Dependency::OnHost;
        }
        let end = state.running.partition_point(|running| running.number <= batch);
        Dependency::OnDevice(state.running.range(..end).rev().find_map(|running| running.ticket.clone()))
    }

    /// Retires batches up to `batch`, which is closed, or waits while another thread does.
    pub fn wait(self: &Arc<Self>, batch: u64, spin: bool) -> Result<()> {
        if let Some(outcome) = self.status(batch) {
            return outcome;
        }
        self.queue().batches.refresh();
        // On a CPU device, spinning would take a core from the work that it waits for.
        let spin = spin && self.device.description().kind != DeviceKind::Cpu;
        if spin {
            self.queue().retire_thread.note_waiter();
        }
        let deadline = spin.then(|| Instant::now() + SPIN);
        let spinning = || deadline.is_some_and(|deadline| Instant::now() < deadline);
        let mut state = self.state.lock();
        while self.retired() < batch {
            let Some(oldest) = state.running.front().filter(|_| !state.retiring) else {
                if spinning() {
                    let seen = self.retired();
                    MutexGuard::unlocked(&mut state, || {
                        while self.retired() == seen && spinning() {
                            std::thread::yield_now();
                        }
                    });
                } else {
                    self.progress.wait(&mut state);
                }
                continue;
            };
            let number = oldest.number;
            if let Some(ticket) = oldest.ticket.clone()
                && let Err(error) = MutexGuard::unlocked(&mut state, || self.await_ticket(&ticket, spinning))
            {
                self.fail(number.max(self.retired() + 1), error);
            }
            if state.running.front().is_some_and(|oldest| oldest.number == number) {
                self.retire_oldest(&mut state);
            }
        }
        self.outcome(batch)
    }

    fn await_ticket(&self, ticket: &Ticket, spinning: impl Fn() -> bool) -> Result<()> {
        let queue = self.queue();
        while !queue.is_known_finished(ticket) {
            let polled = if spinning() { queue.poll(ticket).map(drop) } else { queue.wait(ticket) };
            match polled {
                // Only the device's loss means that it has let go of the batch, so a lack of memory is waited out.
                Err(Error::OutOfHostMemory | Error::OutOfDeviceMemory) => std::thread::sleep(SPIN),
                polled => polled?,
            }
        }
        Ok(())
    }

    fn retire_oldest(self: &Arc<Self>, state: &mut MutexGuard<'_, State>) {
        let Some(mut batch) = state.running.pop_front() else { return };
        let (number, mut latest_timestamp) = (batch.number, state.latest_timestamp);
        state.retiring = true;
        if state.running.is_empty() {
            self.close(state);
        }
        MutexGuard::unlocked(state, || {
            let finish = || {
                self.outcome(number)?;
                batch.predecessors.iter().try_for_each(Point::wait)?;
                batch.read_timestamps(&self.device, &mut latest_timestamp)?;
                batch.host_steps.drain(..).try_for_each(|step| step())
            };
            let panicked = Error::Failed(vk::Result::ERROR_UNKNOWN);
            if let Err(error) = catch_unwind(AssertUnwindSafe(finish)).unwrap_or(Err(panicked)) {
                self.fail(number, error);
            }
            // Before the batch counts as retired, so that memory is free again when a wait returns.
            self.queue().batches.give(batch);
        });
        (state.retiring, state.latest_timestamp) = (false, latest_timestamp);
        self.retired.store(number, Ordering::Release);
        self.start_ready(state);
        if state.is_idle() {
            self.close(state);
        }
        self.progress.notify_all();
    }

    pub fn on_complete(&self, batch: u64, notify: Notification) {
        let mut notifications = self.notifications.lock();
        if batch <= notifications.passed {
            drop(notifications);
            return notify(self.outcome(batch));
        }
        let place = notifications.waiting.partition_point(|(earlier, _)| *earlier <= batch);
        notifications.waiting.insert(place, (batch, notify));
        self.queue().retire_thread.hurry();
    }

    /// Runs the notifications up to `batch`, which has retired, and says whether any are left.
    pub fn notify(&self, batch: u64) -> bool {
        let mut notifications = self.notifications.lock();
        while notifications.waiting.front().is_some_and(|(number, _)| *number <= batch)
            && let Some((number, notify)) = notifications.waiting.pop_front()
        {
            // The panic has been reported, and must not end the thread that all later work depends on.
            let call = AssertUnwindSafe(|| notify(self.outcome(number)));
            MutexGuard::unlocked(&mut notifications, || catch_unwind(call).ok());
        }
        notifications.passed = batch;
        !notifications.waiting.is_empty()
    }
}

impl State {
    /// No closed batch is left whose retirement would close the open one.
    pub fn is_idle(&self) -> bool {
        self.running.is_empty() && self.held.is_empty()
    }
}
