//! What an image is, and whether a device can have it.

use opencl_sys::*;
use scoria_translate::ImageShape as ParameterShape;
use scoria_vk_backend::{self as backend, FormatUses, ImageShape, Layout};

use super::Format;
use crate::error::Result;
use crate::runtime::Device;
use crate::runtime::region::Region;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Shape {
    Line = CL_MEM_OBJECT_IMAGE1D,
    LineBuffer = CL_MEM_OBJECT_IMAGE1D_BUFFER,
    LineArray = CL_MEM_OBJECT_IMAGE1D_ARRAY,
    Plane = CL_MEM_OBJECT_IMAGE2D,
    PlaneArray = CL_MEM_OBJECT_IMAGE2D_ARRAY,
    Volume = CL_MEM_OBJECT_IMAGE3D,
}

impl Shape {
    pub fn from_code(code: cl_mem_object_type) -> Option<Self> {
        let all = [Self::Line, Self::LineBuffer, Self::LineArray, Self::Plane, Self::PlaneArray, Self::Volume];
        all.into_iter().find(|&shape| shape as cl_mem_object_type == code)
    }

    /// Depth images are colour images to Vulkan, so a parameter of either kind takes both.
    pub fn of_parameter(shape: ParameterShape) -> Self {
        match shape {
            ParameterShape::Line => Self::Line,
            ParameterShape::LineBuffer => Self::LineBuffer,
            ParameterShape::LineArray => Self::LineArray,
            ParameterShape::Plane | ParameterShape::PlaneDepth => Self::Plane,
            ParameterShape::PlaneArray | ParameterShape::PlaneArrayDepth => Self::PlaneArray,
            ParameterShape::Volume => Self::Volume,
        }
    }

    pub fn has_slices(self) -> bool {
        matches!(self, Self::LineArray | Self::PlaneArray | Self::Volume)
    }

    /// The largest extent on `device`.
    pub fn limit(self, device: &Device) -> [u64; 3] {
        let limits = &device.description().limits;
        // OpenCL has one limit for the width of lines and of planes.
        let side = limits.image_1d.min(limits.image_2d);
        let limit = match self {
            Self::Line => [side, 1, 1],
            Self::LineBuffer => [limits.texel_buffer_elements.min(i32::MAX as u32), 1, 1],
            Self::LineArray => [side, limits.image_layers, 1],
            Self::Plane => [side, side, 1],
            Self::PlaneArray => [side, side, limits.image_layers],
            Self::Volume => [limits.image_3d; 3],
        };
        limit.map(u64::from)
    }

    /// Whether kernels on `device` can use such images as `flags` say.
    pub fn supports(self, device: &Device, format: Format, flags: cl_mem_flags) -> bool {
        let is_buffer = self == Self::LineBuffer;
        let needs =
            if is_buffer { FormatUses::UNIFORM_TEXELS | FormatUses::STORAGE_TEXELS } else { kernel_uses(flags) };
        // A buffer of texels has no swizzle either, so reading one is like reading a storage image.
        let reads_storage = is_buffer || flags & CL_MEM_KERNEL_READ_AND_WRITE != 0;
        let uses = device.format_uses(format.vulkan);
        uses.contains(needs)
            && (needs == FormatUses::SAMPLED || format.declaration(uses, reads_storage).is_some())
            && (!format.is_depth() || matches!(self, Self::Plane | Self::PlaneArray))
    }

    /// The layout that a pair of OpenCL's pitches stands for. The rows of a line array are its slices.
    pub fn layout(self, [row_pitch, slice_pitch]: [u64; 2]) -> Layout {
        Layout { offset: 0, row_pitch: if self == Self::LineArray { slice_pitch } else { row_pitch }, slice_pitch }
    }

    /// The pitches of a layout as OpenCL reports them.
    pub fn pitches(self, layout: Layout) -> [u64; 2] {
        match self {
            Self::LineArray => [layout.row_pitch; 2],
            _ => [layout.row_pitch, if self.has_slices() { layout.slice_pitch } else { 0 }],
        }
    }
}

fn kernel_uses(flags: cl_mem_flags) -> FormatUses {
    match flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) {
        CL_MEM_READ_ONLY => FormatUses::SAMPLED,
        CL_MEM_WRITE_ONLY => FormatUses::STORAGE,
        _ => FormatUses::SAMPLED | FormatUses::STORAGE,
    }
}

#[derive(Clone, Copy)]
pub struct Description {
    pub shape: Shape,
    pub format: Format,
    /// In texels. The layers of an array are the axis after its last dimension.
    pub extent: [u64; 3],
    /// Of rows and of slices, in the host memory or the buffer that the image was made from. Else without gaps.
    pub pitches: [u64; 2],
}

impl Description {
    pub fn check_for(&self, device: &Device, flags: cl_mem_flags) -> Result<()> {
        let (Self { shape, format, extent, .. }, name) = (self, &device.description().name);
        let limit = shape.limit(device);
        let fits = (0..3).all(|axis| extent[axis] <= limit[axis]);
        ensure!(fits, CL_INVALID_IMAGE_SIZE, "the size {extent:?} is beyond {limit:?}, the limit of {name}");
        ensure!(
            shape.supports(device, *format, flags),
            CL_IMAGE_FORMAT_NOT_SUPPORTED,
            "the device {name} has no {format} images of this type for the memory flags {flags:#x}"
        );
        Ok(())
    }

    /// An origin or an extent, with its first axis in bytes.
    pub fn in_bytes(&self, [x, y, z]: [u64; 3]) -> [u64; 3] {
        [x * self.format.texel_bytes(), y, z]
    }

    /// All of the image, in the memory that it was made from.
    pub fn region(&self) -> Region {
        Region { layout: self.shape.layout(self.pitches), extent: self.in_bytes(self.extent) }
    }

    /// `None` for a line in a buffer, which is no image to Vulkan.
    pub fn for_backend(&self, flags: cl_mem_flags) -> Option<backend::ImageDescription> {
        let shape = match self.shape {
            Shape::Line => ImageShape::Line,
            Shape::LineBuffer => return None,
            Shape::LineArray => ImageShape::LineArray,
            Shape::Plane => ImageShape::Plane,
            Shape::PlaneArray => ImageShape::PlaneArray,
            Shape::Volume => ImageShape::Volume,
        };
        Some(backend::ImageDescription {
            shape,
            extent: self.extent,
            format: self.format.vulkan,
            texel_bytes: self.format.texel_bytes(),
            swizzle: self.format.swizzle(),
            uses: kernel_uses(flags),
        })
    }
}
