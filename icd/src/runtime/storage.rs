//! The bytes behind a memory object: a copy on each device that uses it, and which of those are current.

use std::sync::OnceLock;

use parking_lot::Mutex;
use scoria_translate::BUFFER_ALIGNMENT;
use scoria_vk_backend::{self as backend, Access, Buffer, Placement, Point};

use super::Context;
use super::host_memory::{Direction, HostMemory};
use crate::error::Result;

pub struct Storage {
    size: usize,
    /// One for each device of the context.
    copies: Box<[(backend::Device, OnceLock<Buffer>)]>,
    /// Only kept up in a context with several devices.
    residence: Mutex<Residence>,
}

#[derive(Default)]
struct Residence {
    /// The copies that hold the latest contents, each with the point at which they arrive if they had to move.
    current: Vec<(usize, Option<Point>)>,
    /// The last command of each queue that used the object. A move waits for them.
    uses: Vec<(usize, Point)>,
}

impl Storage {
    /// Allocates on the context's first device, so that a lack of memory shows when the object is made. If the
    /// application `lends` the contents, they become the storage where that costs kernels no speed.
    pub fn new(context: &Context, size: usize, contents: Option<&HostMemory>, lends: bool) -> Result<Self> {
        let copies = context.devices.iter().map(|device| (context.backend(device).clone(), OnceLock::new())).collect();
        let mut storage = Self { size, copies, residence: Mutex::default() };
        let Some(contents) = contents else {
            storage.copy(0)?;
            return Ok(storage);
        };
        let device = context.backend(&context.devices[0]);
        if lends
            && device.description().unified_memory
            && !context.has_several_devices()
            && contents.pointer().addr().is_multiple_of(BUFFER_ALIGNMENT as usize)
            && let Some(buffer) = contents.import(device)
        {
            storage.copies[0].1 = buffer.into();
        } else {
            contents.upload(device, storage.copy(0)?)?;
        }
        storage.residence.get_mut().current.push((0, None));
        Ok(storage)
    }

    /// The copy on the context's device `index`. Its address never changes, so a command can take it before its
    /// contents are there.
    pub fn copy(&self, index: usize) -> Result<&Buffer> {
        let (device, slot) = &self.copies[index];
        if let Some(buffer) = slot.get() {
            return Ok(buffer);
        }
        let size = self.size;
        let buffer = device.buffer(size as u64, Placement::Device).map_err(|error| match error {
            backend::Error::OutOfDeviceMemory => error!(CL_MEM_OBJECT_ALLOCATION_FAILURE, "no room for {size} bytes"),
            other => other.into(),
        })?;
        Ok(slot.get_or_init(|| buffer))
    }

    /// Makes the copy on the device `index` current for a command, and returns the point that the command must wait for.
    pub fn bring_to(&self, index: usize, access: Access) -> Result<Option<Point>> {
        let mut residence = self.residence.lock();
        let arrival = match residence.current.iter().find(|(copy, _)| *copy == index) {
            Some((_, arrival)) => arrival.clone(),
            None => {
                let arrival = self.record_move(&residence, index)?;
                residence.current.push((index, arrival.clone()));
                arrival
            }
        };
        if access == Access::Write {
            residence.current.retain(|(copy, _)| *copy == index);
        }
        Ok(arrival)
    }

    pub fn note_use(&self, queue: usize, point: &Point) {
        let uses = &mut self.residence.lock().uses;
        uses.retain(|(user, point)| *user != queue && point.status().is_none());
        uses.push((queue, point.clone()));
    }

    /// Moves the contents through host memory, unless there are none yet.
    fn record_move(&self, residence: &Residence, target: usize) -> Result<Option<Point>> {
        let Some((source, arrival)) = residence.current.first() else { return Ok(None) };
        let host = HostMemory::pinned(&self.copies[*source].0, self.size)?;
        let transfer = |index: usize, direction, inputs: &mut dyn Iterator<Item = &Point>| -> Result<Point> {
            let stream = self.copies[index].0.stream();
            let mut recorder = stream.record();
            for point in inputs {
                recorder.wait_for(point)?;
            }
            host.transfer_all(&mut recorder, direction, self.copy(index)?)?;
            Ok(recorder.finish())
        };
        let read =
            transfer(*source, Direction::ToHost, &mut residence.uses.iter().map(|(_, point)| point).chain(arrival))?;
        transfer(target, Direction::ToDevice, &mut [&read].into_iter()).map(Some)
    }
}
