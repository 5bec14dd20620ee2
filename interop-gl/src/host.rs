//! Moves the packed contents of a staging twin to and from the host.

use crate::copy::Framebuffer;
use crate::gl::{self, Gl};
use crate::{Channels, Component, Contents, Description, Format, Object};

const LARGEST_DEPTH_24: f64 = 16_777_215.0;

/// How GL lays out the texels of a transfer.
#[derive(Clone, Copy)]
struct Packing {
    layout: u32,
    data_type: u32,
    texel_bytes: usize,
}

impl Packing {
    /// OpenGL ES moves depth only together with its stencil, and reads integers only as four channels of 32 bits.
    fn of(format: Format, is_embedded_read: bool) -> Self {
        let (layout, data_type, texel_bytes) = match (format.channels, format.data_type().0) {
            (Channels::DepthStencil, _) if format.component == Component::Unorm24 => {
                (gl::DEPTH_STENCIL, gl::UNSIGNED_INT_24_8, 4)
            }
            (Channels::DepthStencil, _) => (gl::DEPTH_STENCIL, gl::FLOAT_32_UNSIGNED_INT_24_8_REV, 8),
            (_, own) if !(is_embedded_read && format.is_integer()) => (format.layout(), own, format.texel_bytes()),
            (_, gl::BYTE | gl::SHORT | gl::INT) => (gl::RGBA_INTEGER, gl::INT, 16),
            _ => (gl::RGBA_INTEGER, gl::UNSIGNED_INT, 16),
        };
        Self { layout, data_type, texel_bytes }
    }

    fn is_plain(self, format: Format) -> bool {
        self.texel_bytes == format.texel_bytes() && format.channels != Channels::DepthStencil
    }
}

fn word(bytes: &[u8]) -> [u8; 4] {
    std::array::from_fn(|index| bytes[index])
}

pub fn read(gl: &Gl, Description { object, contents }: Description, bytes: &mut [u8]) {
    assert_eq!(bytes.len(), contents.size());
    let Contents::Texels { format, extent } = contents else { return read_buffer(gl, object, bytes) };
    let packing = Packing::of(format, gl.is_embedded());
    if packing.is_plain(format) {
        return read_texels(gl, object, format, extent, packing, bytes);
    }
    let mut wide = vec![0; bytes.len() / format.texel_bytes() * packing.texel_bytes];
    read_texels(gl, object, format, extent, packing, &mut wide);
    for (texel, wide) in bytes.chunks_mut(format.texel_bytes()).zip(wide.chunks(packing.texel_bytes)) {
        if format.component == Component::Unorm24 {
            let depth = f64::from(u32::from_le_bytes(word(wide)) >> 8) / LARGEST_DEPTH_24;
            texel.copy_from_slice(&(depth as f32).to_le_bytes());
            continue;
        }
        for (component, word) in texel.chunks_mut(format.data_type().1).zip(wide.chunks(4)) {
            component.copy_from_slice(&word[..component.len()]);
        }
    }
}

fn read_buffer(gl: &Gl, buffer: Object, bytes: &mut [u8]) {
    buffer.bound(gl, || {
        let mapped = gl.MapBufferRange(buffer.target.value(), 0, bytes.len() as isize, gl::MAP_READ_BIT);
        if !mapped.is_null() {
            // SAFETY: GL has mapped this many bytes.
            bytes.copy_from_slice(unsafe { std::slice::from_raw_parts(mapped, bytes.len()) });
            gl.UnmapBuffer(buffer.target.value());
        }
    });
}

/// `bytes` has room for the extent, which on OpenGL is that of the whole texture.
fn read_texels(gl: &Gl, texture: Object, format: Format, extent: [i32; 3], packing: Packing, bytes: &mut [u8]) {
    let (Packing { layout, data_type, .. }, [width, height, depth]) = (packing, extent);
    if !gl.is_embedded() {
        // SAFETY: there is room for the texture, which only this crate can change.
        let read = || unsafe { gl.GetTexImage(texture.target.value(), 0, layout, data_type, bytes.as_mut_ptr()) };
        return texture.bound(gl, read);
    }
    let framebuffer = Framebuffer::new(gl, gl::READ_FRAMEBUFFER, format);
    let layer_bytes = bytes.len() / depth as usize;
    for (layer, bytes) in (0..).zip(bytes.chunks_mut(layer_bytes)) {
        framebuffer.attach(texture, layer);
        // SAFETY: there is room for the layer.
        unsafe { gl.ReadPixels(0, 0, width, height, layout, data_type, bytes.as_mut_ptr()) };
    }
}

pub fn write(gl: &Gl, Description { object, contents }: Description, bytes: &[u8]) {
    assert_eq!(bytes.len(), contents.size());
    let target = object.target.value();
    let Contents::Texels { format, extent: [width, height, depth] } = contents else {
        // SAFETY: there are this many bytes.
        return object.bound(gl, || unsafe { gl.BufferSubData(target, 0, bytes.len() as isize, bytes.as_ptr()) });
    };
    let packing @ Packing { layout, data_type, texel_bytes } = Packing::of(format, false);
    // The twin's stencil is never copied to the original, so any will do.
    let with_stencil = |depth: &[u8]| {
        let depth = f32::from_le_bytes(word(depth));
        let fixed = ((f64::from(depth).clamp(0.0, 1.0) * LARGEST_DEPTH_24).round() as u32) << 8;
        let first = if format.component == Component::Unorm24 { fixed } else { depth.to_bits() };
        u64::from(first).to_le_bytes().into_iter().take(texel_bytes)
    };
    let wide: Option<Vec<u8>> = (!packing.is_plain(format)).then(|| bytes.chunks(4).flat_map(with_stencil).collect());
    let data = wide.as_deref().unwrap_or(bytes).as_ptr();
    // SAFETY: the data covers the extent in this packing.
    object.bound(gl, || unsafe { gl.TexSubImage3D(target, 0, 0, 0, 0, width, height, depth, layout, data_type, data) });
}
