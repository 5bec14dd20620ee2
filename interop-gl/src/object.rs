//! The application's objects, and what is known of them.

use crate::Format;
use crate::gl::{self, Gl};

/// What an object is bound as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Buffer,
    Renderbuffer,
    Texture1D,
    Texture1DArray,
    TextureBuffer,
    Texture2D,
    Rectangle,
    /// Counted from positive x, in GL's order.
    CubeFace(u32),
    Texture2DArray,
    Texture3D,
}

#[derive(Clone, Copy, Debug)]
pub struct Object {
    pub target: Target,
    pub name: u32,
    pub level: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub object: Object,
    pub contents: Contents,
}

#[derive(Clone, Copy, Debug)]
pub enum Contents {
    /// A range of a buffer, which has a format if a texture views it.
    Bytes { buffer: u32, offset: usize, size: usize, format: Option<Format> },
    /// The layers of any array are the third axis.
    Texels { format: Format, extent: [i32; 3] },
}

impl Target {
    /// From the `GL_TEXTURE_*` value that names one image of a texture.
    pub fn of_texture(value: u32) -> Option<Self> {
        use Target::*;
        let whole = [Texture1D, Texture1DArray, TextureBuffer, Texture2D, Rectangle, Texture2DArray, Texture3D];
        whole.into_iter().chain((0..6).map(CubeFace)).find(|target| target.value() == value)
    }

    pub fn value(self) -> u32 {
        match self {
            Self::Buffer => gl::COPY_READ_BUFFER,
            Self::Renderbuffer => gl::RENDERBUFFER,
            Self::Texture1D => gl::TEXTURE_1D,
            Self::Texture1DArray => gl::TEXTURE_1D_ARRAY,
            Self::TextureBuffer => gl::TEXTURE_BUFFER,
            Self::Texture2D => gl::TEXTURE_2D,
            Self::Rectangle => gl::TEXTURE_RECTANGLE,
            Self::CubeFace(face) => gl::TEXTURE_CUBE_MAP_POSITIVE_X + face,
            Self::Texture2DArray => gl::TEXTURE_2D_ARRAY,
            Self::Texture3D => gl::TEXTURE_3D,
        }
    }

    /// The target of the whole object, and the layer at which this image starts.
    pub(crate) fn within_object(self) -> (u32, i32) {
        match self {
            Self::CubeFace(face) => (gl::TEXTURE_CUBE_MAP, face as i32),
            _ => (self.value(), 0),
        }
    }
}

impl Object {
    /// It changes no state, so it may be asked in the application's context.
    pub(crate) fn exists(self, gl: &Gl) -> bool {
        0 != match self.target {
            Target::Buffer => gl.IsBuffer(self.name),
            Target::Renderbuffer => gl.IsRenderbuffer(self.name),
            _ => gl.IsTexture(self.name),
        }
    }

    /// Unbinds it afterwards, since a binding would keep it alive after the application has deleted it.
    pub(crate) fn bound<T>(self, gl: &Gl, work: impl FnOnce() -> T) -> T {
        let bind = match self.target {
            Target::Buffer => Gl::BindBuffer,
            Target::Renderbuffer => Gl::BindRenderbuffer,
            _ => Gl::BindTexture,
        };
        bind(gl, self.target.within_object().0, self.name);
        let result = work();
        bind(gl, self.target.within_object().0, 0);
        result
    }
}

impl Contents {
    /// In bytes, with texels packed.
    pub fn size(self) -> usize {
        match self {
            Self::Bytes { size, .. } => size,
            Self::Texels { format, extent } => extent.iter().fold(format.texel_bytes(), |size, n| size * *n as usize),
        }
    }
}
