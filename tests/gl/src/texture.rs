//! Textures of any target.

use glow::{HasContext, PixelPackData, PixelUnpackData};
use scoria_client::sys::CL_MEM_READ_WRITE;
use scoria_client::{Memory, Result};

use crate::Session;

/// The internal format, then the format and the type of a transfer, and the bytes of its texels.
#[derive(Clone, Copy, Debug)]
pub struct PixelFormat(pub u32, pub u32, pub u32, pub usize);

pub const RGBA8: PixelFormat = PixelFormat(glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE, 4);

#[derive(Clone, Copy)]
pub struct Texture<'a> {
    session: &'a Session,
    pub name: glow::Texture,
    pub target: u32,
}

impl Session {
    /// A texture without images, which needs no mipmaps. It stays bound.
    pub fn texture(&self, target: u32) -> Texture<'_> {
        // SAFETY: these take no pointers.
        unsafe {
            let name = self.gl.create_texture().unwrap();
            self.gl.bind_texture(target, Some(name));
            let texture = Texture { session: self, name, target };
            if target != glow::TEXTURE_BUFFER {
                texture.set(glow::TEXTURE_MIN_FILTER, glow::NEAREST);
                texture.set(glow::TEXTURE_MAG_FILTER, glow::NEAREST);
            }
            texture
        }
    }

    /// A two-dimensional texture of one level, with the image that is made from it.
    pub fn shared_plane(
        &self,
        format: PixelFormat,
        [width, height]: [usize; 2],
        bytes: &[u8],
    ) -> (Texture<'_>, Memory) {
        let texture = self.texture(glow::TEXTURE_2D);
        texture.define(glow::TEXTURE_2D, 0, format, [width, height, 1], bytes);
        (texture, texture.share(glow::TEXTURE_2D, 0).unwrap())
    }
}

impl Texture<'_> {
    /// The texture is bound, here and below.
    pub fn set(self, parameter: u32, value: u32) {
        // SAFETY: it takes no pointers.
        unsafe { self.session.gl.tex_parameter_i32(self.target, parameter, value as i32) }
    }

    /// `image` is the texture's target, or a face of a cube.
    pub fn define(self, image: u32, level: i32, format: PixelFormat, size: [usize; 3], bytes: &[u8]) {
        let PixelFormat(internal, layout, kind, texel_bytes) = format;
        assert_eq!(bytes.len(), size.iter().product::<usize>() * texel_bytes);
        let (gl, internal, data) = (&self.session.gl, internal as i32, PixelUnpackData::Slice(Some(bytes)));
        let [width, height, depth] = size.map(|length| length as i32);
        // SAFETY: the bytes cover the packed image.
        unsafe {
            match image {
                glow::TEXTURE_1D => gl.tex_image_1d(image, level, internal, width, 0, layout, kind, data),
                glow::TEXTURE_3D | glow::TEXTURE_2D_ARRAY => {
                    gl.tex_image_3d(image, level, internal, width, height, depth, 0, layout, kind, data);
                }
                _ => gl.tex_image_2d(image, level, internal, width, height, 0, layout, kind, data),
            }
            assert_eq!(gl.get_error(), 0, "defining an image of {format:#x?}");
        }
    }

    pub fn share(self, image: u32, level: i32) -> Result<Memory> {
        Memory::from_gl_texture(&self.session.cl.context, CL_MEM_READ_WRITE, image, level, self.name.0.get())
    }

    /// Reads the first level of a two-dimensional texture through a framebuffer, as every version of GL can.
    pub fn read(self, PixelFormat(_, layout, kind, texel_bytes): PixelFormat, [width, height]: [usize; 2]) -> Vec<u8> {
        let (gl, mut bytes) = (&self.session.gl, vec![0; width * height * texel_bytes]);
        let attachment =
            if layout == glow::DEPTH_STENCIL { glow::DEPTH_STENCIL_ATTACHMENT } else { glow::COLOR_ATTACHMENT0 };
        // SAFETY: the bytes cover the packed image.
        unsafe {
            let framebuffer = gl.create_framebuffer().unwrap();
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            gl.framebuffer_texture_2d(glow::FRAMEBUFFER, attachment, self.target, Some(self.name), 0);
            gl.read_pixels(0, 0, width as i32, height as i32, layout, kind, PixelPackData::Slice(Some(&mut bytes)));
            gl.delete_framebuffer(framebuffer);
            assert_eq!(gl.get_error(), 0, "reading a texture");
        }
        bytes
    }
}
