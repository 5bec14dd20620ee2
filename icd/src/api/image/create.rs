//! Making images.

use super::pitches;
use crate::api::prelude::*;
use crate::api::{external, memory};
use crate::runtime::MemoryRequest;
use crate::runtime::image::{Description, Format, Shape};

/// `cl_image_desc`, with a handle that can be checked.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Descriptor {
    kind: cl_mem_object_type,
    size: [usize; 3],
    layers: usize,
    pitches: [usize; 2],
    mip_levels: cl_uint,
    samples: cl_uint,
    parent: Handle<Memory>,
}

const _: () = assert!(size_of::<Descriptor>() == size_of::<cl_image_desc>());

fn invalid(reason: String) -> Error {
    error!(CL_INVALID_IMAGE_DESCRIPTOR, "{reason}")
}

impl Descriptor {
    fn plain(shape: Shape, size: [usize; 3], pitches: [usize; 2]) -> Self {
        let (kind, parent) = (shape as cl_mem_object_type, Handle::of_optional(None));
        Self { kind, size, layers: 0, pitches, mip_levels: 0, samples: 0, parent }
    }

    /// The description without pitches.
    fn describe(&self, format: Format) -> Result<Description> {
        let Self { kind, size: [width, height, depth], layers, .. } = *self;
        let shape = Shape::from_code(kind).ok_or_else(|| invalid(format!("{kind:#x} is not a type of image")))?;
        let extent = match shape {
            Shape::Line | Shape::LineBuffer => [width, 1, 1],
            Shape::LineArray => [width, layers, 1],
            Shape::Plane => [width, height, 1],
            Shape::PlaneArray => [width, height, layers],
            Shape::Volume => [width, height, depth],
        };
        ensure!(!extent.contains(&0), CL_INVALID_IMAGE_DESCRIPTOR, "the size {extent:?} is empty");
        ensure!(self.mip_levels | self.samples == 0, CL_INVALID_IMAGE_DESCRIPTOR, "mip levels or samples are given");
        Ok(Description { shape, format, extent: extent.map(|length| length as u64), pitches: [0; 2] })
    }

    /// The buffer or image whose bytes the new image shares.
    fn parent(&self, context: &Context, new: &Description) -> Result<Option<Arc<Memory>>> {
        if self.parent.is_null() && new.shape != Shape::LineBuffer {
            return Ok(None);
        }
        let parent = self.parent.get_in(context).map_err(|error| invalid(error.reason))?;
        match (new.shape, parent.image().map(|image| &image.description)) {
            (Shape::LineBuffer | Shape::Plane, None) => {}
            (Shape::Plane, Some(old)) if old.shape == Shape::Plane => {
                let is_alike = old.extent == new.extent && [0, old.pitches[0]].contains(&(self.pitches[0] as u64));
                ensure!(is_alike, CL_INVALID_IMAGE_DESCRIPTOR, "the size or the pitch is not that of the other image");
                let (new, old) = (new.format, old.format);
                ensure!(new.can_view(old), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "an image of {old} cannot show {new}");
            }
            _ => return Err(invalid("an image of this type cannot be made from that memory object".into())),
        }
        Ok(Some(parent.clone()))
    }

    /// Gives `description` its pitches, and returns the bytes that they cover.
    fn lay_out(&self, description: &mut Description, parent: Option<&Memory>, has_memory: bool) -> Result<usize> {
        let Description { shape, format, extent, .. } = *description;
        let given = match parent.map(Memory::image) {
            Some(Some(image)) => image.description.pitches.map(|pitch| pitch as usize),
            Some(None) if shape == Shape::LineBuffer => [0; 2],
            None if !has_memory && self.pitches != [0; 2] => {
                return Err(invalid("pitches are given without a host pointer or a buffer".into()));
            }
            _ => self.pitches,
        };
        let ([row, slice], size) = pitches(shape, description.in_bytes(extent), given).map_err(invalid)?;
        if !row.is_multiple_of(format.texel_bytes()) {
            let reason = format!("the row pitch {row} is not a number of texels of {format}");
            return Err(if parent.is_some() {
                error!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "{reason}")
            } else {
                invalid(reason)
            });
        }
        ensure!(
            slice.is_multiple_of(row),
            CL_INVALID_IMAGE_DESCRIPTOR,
            "the slice pitch {slice} is not a number of rows"
        );
        description.pitches = [row, slice];
        let room = parent.map_or(size, |parent| parent.size);
        ensure!(size <= room, CL_INVALID_IMAGE_DESCRIPTOR, "the image has {size} bytes, and its buffer only {room}");
        Ok(size)
    }
}

fn create_with(
    context: Handle<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    descriptor: Option<Descriptor>,
    pointer: *mut c_void,
) -> Result<Arc<Memory>> {
    let context = context.get()?.clone();
    let (properties, import) = external::memory_properties(&context, properties, flags, &[])?;
    // The flag is for queries of formats, and some applications pass it here as well.
    let given_flags = flags & !CL_MEM_KERNEL_READ_AND_WRITE;
    memory::check_flags(given_flags)?;
    let format = format.read().ok_or_else(|| error!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is null"))?;
    let format = Format::from_codes(format)?;
    let descriptor = descriptor.ok_or_else(|| invalid("image_desc is null".into()))?;
    let mut description = descriptor.describe(format)?;
    let parent = descriptor.parent(&context, &description)?;
    ensure!(parent.is_none() || import.is_none(), CL_INVALID_IMAGE_DESCRIPTOR, "an imported image has no mem_object");
    let flags = parent.as_ref().map_or(Ok(flags), |parent| memory::inherit_flags(given_flags, parent.flags))?;
    // Where no device can have the image, the first one's reason stands for all.
    let checks =
        context.devices.iter().enumerate().map(|(home, device)| description.check_for(device, flags).map(|()| home));
    let home = checks.reduce(|first, next| if first.is_err() && next.is_ok() { next } else { first });
    let home = home.expect("a context has a device")?;
    memory::initial_contents(given_flags, pointer, 0)?;
    let size = descriptor.lay_out(&mut description, parent.as_deref(), !pointer.is_null() || import.is_some())?;
    let contents = match &parent {
        Some(parent) => parent.host_memory.as_ref().map(|memory| memory.slice(0, size)),
        None => memory::initial_contents(flags, pointer, size)?,
    };
    let request = MemoryRequest { context, flags, size, properties, contents };
    match import {
        Some(import) => import.finish(request, Some(description)),
        None => Memory::new_image(request, description, parent, home),
    }
}

pub fn image(
    context: Handle<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    descriptor: In<Descriptor>,
    pointer: *mut c_void,
) -> Result<Arc<Memory>> {
    create_with(context, In::NULL, flags, format, descriptor.read(), pointer)
}

pub fn image_with_properties(
    context: Handle<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    descriptor: In<Descriptor>,
    pointer: *mut c_void,
) -> Result<Arc<Memory>> {
    create_with(context, properties, flags, format, descriptor.read(), pointer)
}

/// OpenCL 1.1 has no descriptors, and calls whatever is wrong with one a wrong size.
fn as_wrong_size(error: Error) -> Error {
    if error.code == CL_INVALID_IMAGE_DESCRIPTOR { error!(CL_INVALID_IMAGE_SIZE, "{}", error.reason) } else { error }
}

pub fn plane(
    context: Handle<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    row_pitch: usize,
    pointer: *mut c_void,
) -> Result<Arc<Memory>> {
    let descriptor = Descriptor::plain(Shape::Plane, [width, height, 1], [row_pitch, 0]);
    create_with(context, In::NULL, flags, format, Some(descriptor), pointer).map_err(as_wrong_size)
}

#[allow(clippy::too_many_arguments, reason = "the entry point's parameters are the specification's")]
pub fn volume(
    context: Handle<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    depth: usize,
    pitches: [usize; 2],
    pointer: *mut c_void,
) -> Result<Arc<Memory>> {
    context.get()?;
    ensure!(depth > 1, CL_INVALID_IMAGE_SIZE, "the depth {depth} is less than 2");
    let descriptor = Descriptor::plain(Shape::Volume, [width, height, depth], pitches);
    create_with(context, In::NULL, flags, format, Some(descriptor), pointer).map_err(as_wrong_size)
}
