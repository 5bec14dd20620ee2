//! Ordering a stream against another API: semaphores, and the ownership of shared memory.

use ash::vk;
use smallvec::SmallVec;

use super::Recorder;
use super::batch::HostStep;
use super::hazards::EVERYTHING;
use crate::image::WHOLE_IMAGE;
use crate::{Buffer, Image, Result, Semaphore};

/// What a batch's submission has to do with other APIs.
#[derive(Default)]
pub(super) struct Handover {
    pub before: Vec<HostStep>,
    pub waits: SmallVec<[vk::Semaphore; 1]>,
    pub signals: SmallVec<[vk::Semaphore; 1]>,
    pub after: Vec<HostStep>,
}

/// A buffer or an image whose memory another API has too.
#[derive(Clone)]
pub enum Shared {
    Buffer(Buffer),
    Image(Image),
}

impl Recorder<'_> {
    /// Makes later commands wait for `semaphore`. `before` runs just before they are submitted, and on its return
    /// the signal must have been. It has the stream locked, on any thread, so it must not wait for the stream.
    pub fn wait_semaphore(
        &mut self,
        semaphore: &Semaphore,
        before: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.close();
        self.keep_alive(semaphore.0.clone())?;
        let handover = &mut self.batch()?.handover;
        handover.waits.push(semaphore.0.handle);
        handover.before.push(Box::new(before));
        Ok(())
    }

    /// Signals `semaphore` when the earlier commands on the device have finished. `after` runs once the signal is
    /// submitted, so that a wait may be, under the same terms as `before` above.
    pub fn signal_semaphore(
        &mut self,
        semaphore: &Semaphore,
        after: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.keep_alive(semaphore.0.clone())?;
        let handover = &mut self.batch()?.handover;
        handover.signals.push(semaphore.0.handle);
        handover.after.push(Box::new(after));
        self.close();
        Ok(())
    }

    /// Ends the batch, and keeps `token` until that has been submitted or has failed.
    pub fn keep_until_submitted(&mut self, token: impl Send + 'static) -> Result<()> {
        self.batch()?.handover.after.push(Box::new(move || {
            drop(token);
            Ok(())
        }));
        self.close();
        Ok(())
    }

    /// Takes the memory from the other API, with what it wrote there.
    pub fn acquire_shared(&mut self, shared: &Shared) -> Result<()> {
        self.pass_ownership(shared, vk::QUEUE_FAMILY_EXTERNAL, self.device().raw().physical.family.index)
    }

    /// Gives the memory to the other API. An image stays in the general layout.
    pub fn release_shared(&mut self, shared: &Shared) -> Result<()> {
        self.pass_ownership(shared, self.device().raw().physical.family.index, vk::QUEUE_FAMILY_EXTERNAL)
    }

    fn pass_ownership(&mut self, shared: &Shared, from: u32, to: u32) -> Result<()> {
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        let (mut buffers, mut images) = (None, None);
        match shared {
            Shared::Buffer(buffer) => {
                self.keep_alive(buffer.owner())?;
                let barrier = vk::BufferMemoryBarrier::default().buffer(buffer.raw()).size(vk::WHOLE_SIZE);
                let barrier = barrier.src_access_mask(access).dst_access_mask(access);
                buffers = Some(barrier.src_queue_family_index(from).dst_queue_family_index(to));
            }
            Shared::Image(image) => {
                self.use_image(image)?;
                let barrier = vk::ImageMemoryBarrier::default().image(image.raw()).subresource_range(WHOLE_IMAGE);
                let barrier = barrier.old_layout(vk::ImageLayout::GENERAL).new_layout(vk::ImageLayout::GENERAL);
                let barrier = barrier.src_access_mask(access).dst_access_mask(access);
                images = Some(barrier.src_queue_family_index(from).dst_queue_family_index(to));
            }
        }
        let commands = self.batch()?.command(vk::PipelineStageFlags::TRANSFER, [EVERYTHING].into_iter())?;
        let (device, all, flags) = (self.device().raw(), vk::PipelineStageFlags::ALL_COMMANDS, Default::default());
        // SAFETY: the command buffer is recording, and keeps the buffer or the image.
        unsafe { device.cmd_pipeline_barrier(commands, all, all, flags, &[], buffers.as_slice(), images.as_slice()) };
        Ok(())
    }
}
