//! Copies, fills and transfers of images. Origins and extents count texels; layouts count bytes.

use std::sync::Arc;

use ash::vk;

use super::hazards::EVERYTHING;
use super::staging::{Direction, HostBox};
use super::timeline::Dependency;
use super::{Access, Recorder, Stream};
use crate::image::{Backing, WHOLE_IMAGE};
use crate::layout::{pieces, volume};
use crate::queue::Ticket;
use crate::{Buffer, Faults, Image, ImageShape, Layout, Placement, Result};

const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;
const TRANSFER: vk::PipelineStageFlags = vk::PipelineStageFlags::TRANSFER;

/// What Vulkan cannot copy directly passes through a buffer of at most this size.
const SCRATCH_BYTES: u64 = 64 << 20;

impl Stream {
    /// Moves a new image to the general layout, on a stream that has nothing else.
    pub(crate) fn initialise_image(&self, backing: &Arc<Backing>) -> Result<Option<Ticket>> {
        let mut recorder = self.record();
        recorder.keep_alive(backing.clone())?;
        let commands = recorder.batch()?.command(TRANSFER, [EVERYTHING].into_iter())?;
        let barrier = vk::ImageMemoryBarrier::default()
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
            .new_layout(GENERAL)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(backing.image.handle)
            .subresource_range(WHOLE_IMAGE);
        let (device, all) = (recorder.device().raw(), vk::PipelineStageFlags::ALL_COMMANDS);
        // SAFETY: the command buffer is recording, and keeps the image.
        unsafe { device.cmd_pipeline_barrier(commands, all, all, vk::DependencyFlags::empty(), &[], &[], &[barrier]) };
        let point = recorder.finish();
        match self.0.dependency(point.batch) {
            Dependency::OnDevice(ticket) => Ok(ticket),
            Dependency::OnHost => point.wait().map(|()| None),
        }
    }
}

impl Recorder<'_> {
    pub(super) fn use_image(&mut self, image: &Image) -> Result<()> {
        let device = self.device();
        let ready = image.0.ready.as_ref().filter(|ticket| !device.queue(ticket.queue).is_known_finished(ticket));
        self.batch()?.device_waits.extend(ready.cloned());
        self.keep_alive(image.0.clone())
    }

    pub fn copy_buffer_to_image(
        &mut self,
        buffer: &Buffer,
        layout: Layout,
        image: &Image,
        origin: [u64; 3],
        extent: [u64; 3],
    ) -> Result<()> {
        if is_addressable(image, buffer, layout, extent) {
            return self.copy_texels(Direction::ToDevice, image, origin, extent, buffer, layout);
        }
        self.through_scratch(Direction::ToDevice, image, origin, extent, |recorder, scratch, at, bytes| {
            recorder.copy(buffer, layout.advanced(at), scratch, Layout::packed(bytes), bytes)
        })
    }

    pub fn copy_image_to_buffer(
        &mut self,
        image: &Image,
        origin: [u64; 3],
        buffer: &Buffer,
        layout: Layout,
        extent: [u64; 3],
    ) -> Result<()> {
        if is_addressable(image, buffer, layout, extent) {
            return self.copy_texels(Direction::ToHost, image, origin, extent, buffer, layout);
        }
        self.through_scratch(Direction::ToHost, image, origin, extent, |recorder, scratch, at, bytes| {
            recorder.copy(scratch, Layout::packed(bytes), buffer, layout.advanced(at), bytes)
        })
    }

    /// The texels have one size, and the two boxes do not overlap.
    pub fn copy_image(
        &mut self,
        source: &Image,
        from: [u64; 3],
        target: &Image,
        to: [u64; 3],
        extent: [u64; 3],
    ) -> Result<()> {
        let texel_bytes = source.description().texel_bytes;
        assert_eq!(texel_bytes, target.description().texel_bytes);
        let has_layers = locate(source, from, extent).0.layer_count > 1;
        let is_faulty = has_layers && self.device().description().faults.contains(Faults::LAYERED_COPIES);
        if is_faulty || source.description().shape.types().0 != target.description().shape.types().0 {
            return self.through_scratch(Direction::ToHost, source, from, extent, |recorder, scratch, at, bytes| {
                let texels = |[x, y, z]: [u64; 3]| [x / texel_bytes, y, z];
                recorder.copy_buffer_to_image(
                    scratch,
                    Layout::packed(bytes),
                    target,
                    sum(to, texels(at)),
                    texels(bytes),
                )
            });
        }
        let (src_subresource, src_offset, _) = locate(source, from, extent);
        let (dst_subresource, dst_offset, extent) = locate(target, to, extent);
        let region = vk::ImageCopy { src_subresource, src_offset, dst_subresource, dst_offset, extent };
        self.use_image(source)?;
        self.use_image(target)?;
        let touches = [(source.extent(), Access::Read), (target.extent(), Access::Write)];
        let commands = self.batch()?.command(TRANSFER, touches.into_iter())?;
        // SAFETY: the command buffer is recording, and the region lies within images that it keeps.
        unsafe {
            self.device().raw().cmd_copy_image(commands, source.raw(), GENERAL, target.raw(), GENERAL, &[region])
        };
        Ok(())
    }

    /// Sets each texel of a box to these bytes.
    pub fn fill_image(&mut self, image: &Image, origin: [u64; 3], extent: [u64; 3], texel: &[u8]) -> Result<()> {
        assert_eq!(texel.len() as u64, image.description().texel_bytes);
        let mut is_filled = false;
        self.through_scratch(Direction::ToDevice, image, origin, extent, |recorder, scratch, _, _| {
            if std::mem::replace(&mut is_filled, true) {
                Ok(())
            } else {
                recorder.fill(scratch, 0, scratch.size(), texel)
            }
        })
    }

    /// # Safety
    /// As for [`Self::write`].
    pub unsafe fn write_image(
        &mut self,
        image: &Image,
        origin: [u64; 3],
        pointer: *const u8,
        layout: Layout,
        extent: [u64; 3],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        let host = unsafe { HostBox::new(pointer.cast_mut(), layout) };
        self.transfer_image(Direction::ToDevice, image, origin, extent, host)
    }

    /// # Safety
    /// As for [`Self::read`].
    pub unsafe fn read_image(
        &mut self,
        image: &Image,
        origin: [u64; 3],
        pointer: *mut u8,
        layout: Layout,
        extent: [u64; 3],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        let host = unsafe { HostBox::new(pointer, layout) };
        self.transfer_image(Direction::ToHost, image, origin, extent, host)
    }

    fn transfer_image(
        &mut self,
        direction: Direction,
        image: &Image,
        origin: [u64; 3],
        extent: [u64; 3],
        host: HostBox,
    ) -> Result<()> {
        self.through_scratch(direction, image, origin, extent, |recorder, scratch, at, bytes| {
            recorder.transfer(direction, scratch, Layout::packed(bytes), host.advanced(at), bytes)
        })
    }

    /// Moves a box into or out of an image piece by piece. `other_side` fills or empties a buffer with each packed
    /// piece, whose origin in the box and extent it gets with their widths in bytes.
    fn through_scratch(
        &mut self,
        direction: Direction,
        image: &Image,
        origin: [u64; 3],
        extent: [u64; 3],
        mut other_side: impl FnMut(&mut Self, &Buffer, [u64; 3], [u64; 3]) -> Result<()>,
    ) -> Result<()> {
        let texel_bytes = image.description().texel_bytes;
        let scratch =
            self.device().scratch_buffer(SCRATCH_BYTES.min(volume(extent) * texel_bytes), Placement::Device)?;
        for (at, piece) in pieces(extent, SCRATCH_BYTES / texel_bytes) {
            let bytes = in_bytes(image, piece);
            if direction == Direction::ToDevice {
                other_side(self, &scratch, in_bytes(image, at), bytes)?;
            }
            self.copy_texels(direction, image, sum(origin, at), piece, &scratch, Layout::packed(bytes))?;
            if direction == Direction::ToHost {
                other_side(self, &scratch, in_bytes(image, at), bytes)?;
            }
        }
        Ok(())
    }

    /// The image is the device's side of `direction`, and the layout is addressable.
    fn copy_texels(
        &mut self,
        direction: Direction,
        image: &Image,
        origin: [u64; 3],
        extent: [u64; 3],
        buffer: &Buffer,
        layout: Layout,
    ) -> Result<()> {
        let bytes = in_bytes(image, extent);
        let (buffer, layout) = (buffer.slice(layout.offset, layout.span(bytes)), with_both_pitches(layout, bytes));
        let (image_subresource, image_offset, image_extent) = locate(image, origin, extent);
        // To Vulkan, each line of an array is a slice of one row.
        let is_line_array = image.description().shape == ImageShape::LineArray;
        let region = [vk::BufferImageCopy {
            buffer_offset: buffer.raw_offset(),
            buffer_row_length: (layout.row_pitch / image.description().texel_bytes) as u32,
            buffer_image_height: if is_line_array { 1 } else { (layout.slice_pitch / layout.row_pitch) as u32 },
            image_subresource,
            image_offset,
            image_extent,
        }];
        self.use_image(image)?;
        self.keep_alive(buffer.owner())?;
        let (read, written) = match direction {
            Direction::ToDevice => (buffer.extent(), image.extent()),
            Direction::ToHost => (image.extent(), buffer.extent()),
        };
        let commands = self.batch()?.command(TRANSFER, [(read, Access::Read), (written, Access::Write)].into_iter())?;
        let device = self.device().raw();
        // SAFETY: the command buffer is recording, and the region lies within the image and the buffer, which it keeps.
        unsafe {
            match direction {
                Direction::ToDevice => {
                    device.cmd_copy_buffer_to_image(commands, buffer.raw(), image.raw(), GENERAL, &region)
                }
                Direction::ToHost => {
                    device.cmd_copy_image_to_buffer(commands, image.raw(), GENERAL, buffer.raw(), &region)
                }
            }
        }
        Ok(())
    }
}

fn locate(
    image: &Image,
    origin: [u64; 3],
    extent: [u64; 3],
) -> (vk::ImageSubresourceLayers, vk::Offset3D, vk::Extent3D) {
    let whole = image.description().extent;
    let fits = (0..3).all(|axis| extent[axis] > 0 && origin[axis] + extent[axis] <= whole[axis]);
    assert!(fits, "{extent:?} at {origin:?} of {whole:?}");
    image.description().shape.locate(origin, extent)
}

fn sum(left: [u64; 3], right: [u64; 3]) -> [u64; 3] {
    std::array::from_fn(|axis| left[axis] + right[axis])
}

fn in_bytes(image: &Image, [x, y, z]: [u64; 3]) -> [u64; 3] {
    [x * image.description().texel_bytes, y, z]
}

/// Replaces the pitches that a box of one row or one slice does not use with ones that Vulkan accepts.
fn with_both_pitches(layout: Layout, [width, rows, slices]: [u64; 3]) -> Layout {
    let row_pitch = match (rows, slices) {
        (1, 1) => width,
        (1, _) => layout.slice_pitch,
        _ => layout.row_pitch,
    };
    Layout {
        offset: layout.offset,
        row_pitch,
        slice_pitch: if slices == 1 { row_pitch * rows } else { layout.slice_pitch },
    }
}

/// Vulkan wants an aligned offset, and counts a row's pitch in texels and a slice's in rows.
fn is_addressable(image: &Image, buffer: &Buffer, layout: Layout, extent: [u64; 3]) -> bool {
    let texel_bytes = image.description().texel_bytes;
    let Layout { offset, row_pitch, slice_pitch } = with_both_pitches(layout, in_bytes(image, extent));
    (buffer.raw_offset() + offset).is_multiple_of(texel_bytes.max(4))
        && row_pitch.is_multiple_of(texel_bytes)
        && row_pitch <= i32::MAX as u64
        && slice_pitch.is_multiple_of(row_pitch)
}
