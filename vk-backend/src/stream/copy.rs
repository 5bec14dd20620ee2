//! Copies, fills and small updates of buffers, on the device.

use ash::vk;
use smallvec::SmallVec;

use super::{Access, Recorder};
use crate::layout::{runs, volume};
use crate::{Buffer, Layout, Placement, Result};

/// Vulkan takes 64 KiB in a command buffer, but drivers are slow to parse that much.
pub(super) const MAX_INLINE_BYTES: usize = 4096;

/// The regions of one copy command.
const MAX_REGIONS: usize = 64;

impl Recorder<'_> {
    /// The two boxes may interleave, but share no byte.
    pub fn copy(&mut self, source: &Buffer, from: Layout, target: &Buffer, to: Layout, extent: [u64; 3]) -> Result<()> {
        if volume(extent) == 0 {
            return Ok(());
        }
        let (read, written) = (source.slice(from.offset, from.span(extent)), target.slice(to.offset, to.span(extent)));
        let commands = self.transfer_command(&[(&read, Access::Read), (&written, Access::Write)])?;
        let mut regions = runs(from, to, extent).map(|(from, to, size)| vk::BufferCopy {
            src_offset: source.raw_offset() + from,
            dst_offset: target.raw_offset() + to,
            size,
        });
        loop {
            let some: SmallVec<[_; MAX_REGIONS]> = regions.by_ref().take(MAX_REGIONS).collect();
            if some.is_empty() {
                return Ok(());
            }
            // SAFETY: the command buffer is recording, and the regions lie within buffers that it keeps.
            unsafe { self.device().raw().cmd_copy_buffer(commands, source.raw(), target.raw(), &some) };
        }
    }

    /// Writes bytes that are copied at once.
    pub fn update(&mut self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        let target = buffer.slice(offset, bytes.len() as u64);
        if bytes.is_empty() {
            return Ok(());
        }
        if bytes.len() <= MAX_INLINE_BYTES && (target.raw_offset() | target.size()).is_multiple_of(4) {
            let commands = self.transfer_command(&[(&target, Access::Write)])?;
            // SAFETY: the command buffer is recording, and the range is aligned and small enough.
            unsafe { self.device().raw().cmd_update_buffer(commands, target.raw(), target.raw_offset(), bytes) };
            return Ok(());
        }
        let staging = self.device().scratch_buffer(target.size(), Placement::Host)?;
        // SAFETY: the staging buffer is new, and as long as `bytes`.
        unsafe { super::staging::address(&staging).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        self.copy(&staging, Layout::at(0), &target, Layout::at(0), [target.size(), 1, 1])
    }

    /// Repeats a pattern of any length from `offset` on. The last repeat may be cut short.
    pub fn fill(&mut self, buffer: &Buffer, offset: u64, size: u64, pattern: &[u8]) -> Result<()> {
        let target = buffer.slice(offset, size);
        let repeated = |skip: u64, length: u64| -> Vec<u8> {
            let phase = (skip % pattern.len() as u64) as usize;
            pattern.iter().copied().cycle().skip(phase).take(length as usize).collect()
        };
        let is_one_word = (0..pattern.len()).all(|at| pattern[at] == pattern[(at + 4) % pattern.len()]);
        if is_one_word {
            let head = size.min(target.raw_offset().wrapping_neg() % 4);
            let words = target.slice(head, (size - head) / 4 * 4);
            if words.size() > 0 {
                let word = u32::from_ne_bytes(std::array::from_fn(|at| pattern[(head as usize + at) % pattern.len()]));
                let commands = self.transfer_command(&[(&words, Access::Write)])?;
                let device = self.device().raw();
                // SAFETY: the command buffer is recording, and the range is aligned.
                unsafe { device.cmd_fill_buffer(commands, words.raw(), words.raw_offset(), words.size(), word) };
            }
            let tail = head + words.size();
            self.update(&target, 0, &repeated(0, head))?;
            return self.update(&target, tail, &repeated(tail, size - tail));
        }
        // Vulkan repeats only a word. A longer pattern is seeded, and then what is filled is doubled.
        let mut filled = size.min(((MAX_INLINE_BYTES / pattern.len()).max(1) * pattern.len()) as u64);
        self.update(&target, 0, &repeated(0, filled))?;
        while filled < size {
            let more = filled.min(size - filled);
            self.copy(&target, Layout::at(0), &target, Layout::at(filled), [more, 1, 1])?;
            filled += more;
        }
        Ok(())
    }

    fn transfer_command(&mut self, buffers: &[(&Buffer, Access)]) -> Result<vk::CommandBuffer> {
        let batch = self.batch()?;
        batch.retained.extend(buffers.iter().map(|(buffer, _)| buffer.owner()));
        batch.command(
            vk::PipelineStageFlags::TRANSFER,
            buffers.iter().map(|(buffer, access)| (buffer.extent(), *access)),
        )
    }
}
