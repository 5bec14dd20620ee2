//! Recording into a stream: ordering, host steps and timestamps, and when the open batch is submitted.

use std::sync::Arc;

use parking_lot::MutexGuard;

use super::Point;
use super::batch::{Batch, MAX_TIMESTAMPS};
use super::timeline::{Dependency, State, Timeline};
use crate::{Device, Result, Timestamp, host_time};

/// A busy stream submits after this many commands, so that the GPU has the next batch before it ends the last.
const BATCH_LENGTH: usize = 64;

/// Sole use of a stream. Offsets and extents must lie within their buffers and images: a method panics if they do not.
pub struct Recorder<'a> {
    pub(super) timeline: &'a Arc<Timeline>,
    state: MutexGuard<'a, State>,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(timeline: &'a Arc<Timeline>) -> Self {
        Self { timeline, state: timeline.state.lock() }
    }

    pub fn device(&self) -> &'a Device {
        &self.timeline.device
    }

    /// The point after all that has been recorded.
    pub fn finish(self) -> Point {
        Point { timeline: self.timeline.clone(), batch: self.timeline.closed() + u64::from(self.state.open.is_some()) }
    }

    /// Orders later commands after a point of any stream on any device, without blocking. If the point fails, so do
    /// they. This unlocks the stream for a moment, so it comes first among commands that belong together.
    pub fn wait_for(&mut self, point: &Point) -> Result<()> {
        if Arc::ptr_eq(&point.timeline, self.timeline) {
            return Ok(());
        }
        if let Some(outcome) = point.status() {
            return outcome;
        }
        let timeline = self.timeline;
        // Two streams may wait for each other's points at once, so only one is ever locked.
        let dependency = MutexGuard::unlocked(&mut self.state, || {
            point.timeline.flush(point.batch);
            let same_device = point.timeline.device == timeline.device;
            let dependency = if same_device { point.timeline.dependency(point.batch) } else { Dependency::OnHost };
            if let Dependency::OnHost = dependency {
                let timeline = timeline.clone();
                point.on_complete(move |_| timeline.start_ready(&mut timeline.state.lock()));
            }
            dependency
        });
        // The wait holds back a whole batch, and earlier commands must not depend on it.
        if self.state.open.as_ref().is_some_and(|batch| batch.length > 0 || !batch.timestamps.is_empty()) {
            self.close();
        }
        match dependency {
            Dependency::OnDevice(ticket) => {
                let batch = self.batch()?;
                batch.device_waits.extend(ticket);
                batch.predecessors.push(point.clone());
            }
            Dependency::OnHost => self.host_batch()?.host_waits.push(point.clone()),
        }
        Ok(())
    }

    /// Takes the time when all earlier commands and host steps have ended, and no later one has begun.
    pub fn timestamp(&mut self) -> Result<Timestamp> {
        if self.device().raw().physical.family.timestamp_bits == 0 {
            let timestamp = Timestamp::default();
            let result = timestamp.clone();
            self.after(move || timestamp.set(host_time()))?;
            self.join_host_steps();
            return Ok(result);
        }
        self.join_host_steps();
        if self.batch()?.timestamps.len() == MAX_TIMESTAMPS {
            self.close();
        }
        self.batch()?.timestamp()
    }

    /// Runs `step` on the host once the earlier commands have finished. Later commands on the device do not wait for
    /// it, but later points do.
    pub fn after(&mut self, step: impl FnOnce() + Send + 'static) -> Result<()> {
        self.push_host_step(|| {
            step();
            Ok(())
        })
    }

    /// Runs `task` on the host after all earlier commands and before all later ones.
    pub fn host_task(&mut self, task: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
        self.push_host_step(task)?;
        self.join_host_steps();
        Ok(())
    }

    /// Makes later commands wait for the host steps so far, as they must if those write memory that the device reads.
    pub fn join_host_steps(&mut self) {
        if !self.has_host_work() {
            return;
        }
        let state = &mut *self.state;
        // Waits for other streams hold the open batch already.
        let last = match &state.open {
            Some(open) if open.number == state.last_host_batch && open.host_steps.is_empty() => open.number - 1,
            _ => state.last_host_batch,
        };
        if last > state.hold_until {
            state.hold_until = last;
            self.close();
        }
    }

    /// Keeps `value` until the commands so far have completed. It is dropped on a retire thread or within a wait.
    pub fn keep_alive(&mut self, value: Arc<dyn Send + Sync>) -> Result<()> {
        self.batch()?.retained.push(value);
        Ok(())
    }

    fn push_host_step(&mut self, step: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
        let batch = self.host_batch()?;
        batch.host_steps.push(Box::new(step));
        batch.length += 1;
        Ok(())
    }

    /// Some host step that precedes new commands, here or in another stream, may still have to run.
    pub(super) fn has_host_work(&self) -> bool {
        self.state.last_host_batch > self.timeline.retired()
    }

    /// Every command so far has completed.
    pub(super) fn is_drained(&self) -> bool {
        self.state.open.is_none() && self.timeline.retired() == self.timeline.closed()
    }

    pub(super) fn batch(&mut self) -> Result<&mut Batch> {
        self.timeline.open(&mut self.state)
    }

    fn host_batch(&mut self) -> Result<&mut Batch> {
        self.state.last_host_batch = self.batch()?.number;
        self.batch()
    }

    pub(super) fn close(&mut self) {
        self.timeline.close(&mut self.state);
    }
}

impl Drop for Recorder<'_> {
    /// An idle device gets the commands at once. For a busy one they gather until it has finished, or they are many.
    fn drop(&mut self) {
        let is_full = self.state.open.as_ref().is_some_and(|batch| batch.length >= BATCH_LENGTH);
        if self.state.captured.is_none() && (is_full || self.state.is_idle()) {
            self.close();
        }
    }
}
