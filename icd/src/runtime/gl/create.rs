//! Makes the memory object for a GL object, in memory that GL imports if it can.

use std::sync::Arc;

use opencl_sys::*;
use scoria_interop_gl::{self as gl, Channels, Component, Contents, Link, Object, Target};
use scoria_vk_backend::{ImageDescription, Shared};

use super::Sharing;
use crate::error::Result;
use crate::runtime::image::{Description, Format, Image, Shape};
use crate::runtime::place::Place;
use crate::runtime::storage::Storage;
use crate::runtime::{Context, Memory, MemoryKind, MemoryRequest};
use crate::settings::{self, GlPath};

/// From `cl_khr_gl_depth_images`.
const CL_UNORM_INT24: cl_channel_type = 0x10DF;

pub fn share(context: Arc<Context>, flags: cl_mem_flags, object: Object) -> Result<Arc<Memory>> {
    let original = context.share_group()?.describe(object)?;
    let size = original.contents.size();
    let image = describe_image(original)?;
    for (image, device) in image.iter().flat_map(|image| context.devices.iter().map(move |device| (image, device))) {
        image
            .check_for(device, flags)
            .map_err(|error| error!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "{}", error.reason))?;
    }
    let own_image = image.and_then(|image| image.for_backend(flags));
    let extent = image.filter(|_| own_image.is_some()).map_or([size as u64, 1, 1], |image| image.region().extent);

    let mut storage = Storage::empty(&context, extent, own_image);
    let Object { target, name, .. } = object;
    let link = match import(&context, original, own_image) {
        Ok((link, place)) => {
            let has_semaphores = context.share_group()?.has_semaphores(context.backend(&context.devices[0]));
            let order = if has_semaphores { "semaphores" } else { "fences" };
            log!("GL {target:?} {name} takes the GPU path, ordered by {order}");
            storage.adopt(place);
            link
        }
        Err(error) if settings::get().gl_path == Some(GlPath::Gpu) => {
            return Err(error!(CL_OUT_OF_RESOURCES, "SCORIA_GL_PATH rules out the host path, and {}", error.reason));
        }
        Err(error) => {
            log!("GL {target:?} {name} takes the host path, since {}", error.reason);
            storage.copy(0)?;
            Link::through_host(context.share_group()?, original)?
        }
    };
    storage.gl = Some(Sharing { link, is_acquired: false.into(), is_written: false.into() });

    let request = || MemoryRequest { context: context.clone(), flags, size, properties: Vec::new(), contents: None };
    let kind = image.filter(|_| own_image.is_some()).map(|image| MemoryKind::Image(Image::new(&context, image, None)));
    let memory = Memory::new(request(), kind.unwrap_or(MemoryKind::Buffer), Some(storage));
    match image.filter(|_| own_image.is_none()) {
        Some(line) => Memory::new_image(request(), line, Some(memory), 0),
        None => Ok(memory),
    }
}

fn import(context: &Context, original: gl::Description, image: Option<ImageDescription>) -> Result<(Arc<Link>, Place)> {
    let (group, device) = (context.share_group()?, context.backend(&context.devices[0]));
    let is_depth = matches!(original.contents, Contents::Texels { format, .. } if format.is_depth());
    ensure!(settings::get().gl_path != Some(GlPath::Host), CL_INVALID_OPERATION, "SCORIA_GL_PATH asks for it");
    ensure!(!context.has_several_devices(), CL_INVALID_OPERATION, "the context has several devices");
    ensure!(!is_depth, CL_INVALID_OPERATION, "GL cannot copy depth into a colour image");
    group.check_import(device.description())?;
    let (storage, place, memory) = match image {
        Some(image) => {
            let (image, memory) = device.exported_image(&image)?;
            (Shared::Image(image.clone()), image.into(), memory)
        }
        None => {
            let (buffer, memory) = device.exported_buffer(original.contents.size() as u64)?;
            (Shared::Buffer(buffer.clone()), buffer.into(), memory)
        }
    };
    Ok((Link::imported(group, original, device, &storage, memory)?, place))
}

fn describe_image(original: gl::Description) -> Result<Option<Description>> {
    let (format, [width, height, layers]) = match original.contents {
        Contents::Bytes { format: None, .. } => return Ok(None),
        Contents::Bytes { format: Some(format), size, .. } => (format, [(size / format.texel_bytes()) as u64, 1, 1]),
        Contents::Texels { format, extent } => (format, extent.map(|length| length as u64)),
    };
    let shape = match original.object.target {
        Target::Buffer | Target::TextureBuffer => Shape::LineBuffer,
        Target::Texture1D => Shape::Line,
        Target::Texture1DArray => Shape::LineArray,
        Target::Renderbuffer | Target::Texture2D | Target::Rectangle | Target::CubeFace(_) => Shape::Plane,
        Target::Texture2DArray => Shape::PlaneArray,
        Target::Texture3D => Shape::Volume,
    };
    let extent = if shape == Shape::LineArray { [width, layers, 1] } else { [width, height, layers] };
    let row_pitch = width * format.texel_bytes() as u64;
    let format = image_format(format.channels, format.component)?;
    Ok(Some(Description { shape, format, extent, pitches: [row_pitch, row_pitch * height] }))
}

fn image_format(channels: Channels, component: Component) -> Result<Format> {
    let data_type = match component {
        Component::Unorm8 => CL_UNORM_INT8,
        Component::Unorm16 => CL_UNORM_INT16,
        Component::Unorm24 => CL_UNORM_INT24,
        Component::Snorm8 => CL_SNORM_INT8,
        Component::Snorm16 => CL_SNORM_INT16,
        Component::Signed8 => CL_SIGNED_INT8,
        Component::Signed16 => CL_SIGNED_INT16,
        Component::Signed32 => CL_SIGNED_INT32,
        Component::Unsigned8 => CL_UNSIGNED_INT8,
        Component::Unsigned16 => CL_UNSIGNED_INT16,
        Component::Unsigned32 => CL_UNSIGNED_INT32,
        Component::Half => CL_HALF_FLOAT,
        Component::Float => CL_FLOAT,
    };
    let order = match channels {
        Channels::R => CL_R,
        Channels::Rg => CL_RG,
        Channels::Rgba => CL_RGBA,
        Channels::Srgba => CL_sRGBA,
        Channels::Depth => CL_DEPTH,
        Channels::DepthStencil => return Ok(Format::depth_stencil(data_type)),
    };
    Format::from_codes(cl_image_format { image_channel_order: order, image_channel_data_type: data_type })
}

/// Only GL can make images of these, so only a context that shares with it lists them.
pub fn depth_stencil_formats(context: &Context) -> impl Iterator<Item = Format> {
    context.gl.iter().flat_map(|_| [CL_UNORM_INT24, CL_FLOAT].map(Format::depth_stencil))
}
