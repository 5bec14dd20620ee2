//! Commands that are recorded once and run many times.

use std::sync::Arc;

use ash::vk;
use parking_lot::Mutex;

use super::timeline::Timeline;
use super::{Batch, Recorder};
use crate::queue::Ticket;
use crate::{Device, Result};

/// Takes commands as a stream does, and runs none. They must not wait, take the time or involve host memory.
pub struct Capture(Arc<Timeline>);

/// It keeps all that its commands use.
#[derive(Clone)]
pub struct Recording(Arc<[Arc<Part>]>);

/// What one submission runs.
struct Part {
    commands: vk::CommandBuffer,
    waits: Vec<Ticket>,
    _owner: Mutex<Box<Batch>>,
}

impl Device {
    pub fn capture(&self) -> Capture {
        let timeline = Timeline::new(self, 0);
        timeline.state.lock().captured = Some(Vec::new());
        Capture(Arc::new(timeline))
    }
}

impl Capture {
    pub fn record(&self) -> Recorder<'_> {
        Recorder::new(&self.0)
    }

    /// Takes out the commands so far.
    pub fn cut(&self) -> Result<Recording> {
        let mut state = self.0.state.lock();
        self.0.close(&mut state);
        let mut parts = Vec::new();
        for mut batch in state.captured.replace(Vec::new()).unwrap_or_default() {
            assert!(batch.host_steps.is_empty() && batch.timestamps.is_empty(), "only the device's work is captured");
            if let Some(commands) = batch.end()? {
                let waits = std::mem::take(&mut batch.device_waits);
                parts.push(Arc::new(Part { commands, waits, _owner: Mutex::new(batch) }));
            }
        }
        Ok(Recording(parts.into()))
    }
}

impl Recorder<'_> {
    /// Runs a recording of this device after all earlier commands and before all later ones.
    pub fn replay(&mut self, recording: &Recording) -> Result<()> {
        for part in recording.0.iter() {
            self.close();
            let batch = self.batch()?;
            batch.replayed = Some(part.commands);
            batch.device_waits.extend_from_slice(&part.waits);
            batch.retained.push(part.clone());
            self.close();
        }
        Ok(())
    }
}
