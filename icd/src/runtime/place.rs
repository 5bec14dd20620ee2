//! Where a box of bytes starts in a device's memory, be that a buffer or an image.

use scoria_vk_backend::{Buffer, Image, Layout, Recorder};

use crate::error::Result;

/// As in a [`super::region::Region`], the first axis of an extent counts bytes.
#[derive(Clone)]
pub enum Place {
    Buffer(Buffer, Layout),
    /// With an origin in texels.
    Image(Image, [u64; 3]),
}

pub(super) fn in_texels(image: &Image, [bytes, rows, slices]: [u64; 3]) -> [u64; 3] {
    [bytes / image.description().texel_bytes, rows, slices]
}

impl From<Buffer> for Place {
    fn from(buffer: Buffer) -> Self {
        Self::Buffer(buffer, Layout::at(0))
    }
}

impl From<Image> for Place {
    fn from(image: Image) -> Self {
        Self::Image(image, [0; 3])
    }
}

impl Place {
    pub fn buffer(&self) -> Option<&Buffer> {
        if let Self::Buffer(buffer, _) = self { Some(buffer) } else { None }
    }

    /// The two boxes share no byte.
    pub fn copy_to(&self, recorder: &mut Recorder<'_>, target: &Self, extent: [u64; 3]) -> Result<()> {
        Ok(match (self, target) {
            (Self::Buffer(source, from), Self::Buffer(target, to)) => recorder.copy(source, *from, target, *to, extent),
            (Self::Buffer(source, from), Self::Image(target, to)) => {
                recorder.copy_buffer_to_image(source, *from, target, *to, in_texels(target, extent))
            }
            (Self::Image(source, from), Self::Buffer(target, to)) => {
                recorder.copy_image_to_buffer(source, *from, target, *to, in_texels(source, extent))
            }
            (Self::Image(source, from), Self::Image(target, to)) => {
                recorder.copy_image(source, *from, target, *to, in_texels(source, extent))
            }
        }?)
    }

    /// Sets every texel of a box, which in a buffer has one slice.
    pub fn fill(&self, recorder: &mut Recorder<'_>, extent: [u64; 3], texel: &[u8]) -> Result<()> {
        Ok(match self {
            Self::Image(image, origin) => recorder.fill_image(image, *origin, in_texels(image, extent), texel),
            Self::Buffer(buffer, layout) => {
                let [bytes, rows, _] = extent;
                recorder.fill(buffer, layout.offset, bytes, texel)?;
                // Without a pitch, the first row is the source of all others.
                recorder.copy(
                    buffer,
                    Layout::at(layout.offset),
                    buffer,
                    layout.advanced([0, 1, 0]),
                    [bytes, rows - 1, 1],
                )
            }
        }?)
    }
}
