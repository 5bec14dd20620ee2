//! Asks GL about an object, and checks that it can be shared.

use crate::ErrorKind::{self, MipLevel, Unsupported};
use crate::gl::{self, Gl, queried};
use crate::{Contents, Format, Object, Result, Target};

const BAD_OBJECT: ErrorKind = ErrorKind::Object;

pub fn contents(gl: &Gl, object: Object) -> Result<Contents> {
    let Object { target, name, .. } = object;
    BAD_OBJECT.unless(object.exists(gl), format!("GL has no {target:?} named {name}"))?;
    let contents = object.bound(gl, || {
        gl.check(BAD_OBJECT, &format!("bind the object {name} as a {target:?}"))?;
        match target {
            Target::Buffer => {
                let size = queried(|size| gl.GetBufferParameteri64v(target.value(), gl::BUFFER_SIZE, size));
                Ok(Contents::Bytes { buffer: name, offset: 0, size: size as usize, format: None })
            }
            Target::Renderbuffer => renderbuffer(gl),
            Target::TextureBuffer => buffer_texture(gl, object),
            _ => texture(gl, object),
        }
    })?;
    BAD_OBJECT.unless(contents.size() > 0, format!("the {target:?} {name} has no storage"))?;
    Ok(contents)
}

fn format(internal: i32, red_bits: i32) -> Result<Format> {
    let unknown = || ErrorKind::Format.because(format!("the internal format {internal:#06x} has no OpenCL equivalent"));
    Format::of(internal as u32, red_bits).ok_or_else(unknown)
}

fn renderbuffer(gl: &Gl) -> Result<Contents> {
    let ask = |name| queried(|value| gl.GetRenderbufferParameteriv(gl::RENDERBUFFER, name, value));
    let extent = [ask(gl::RENDERBUFFER_WIDTH), ask(gl::RENDERBUFFER_HEIGHT), 1];
    BAD_OBJECT.unless(!extent.contains(&0), "the renderbuffer has no storage")?;
    Unsupported.unless(ask(gl::RENDERBUFFER_SAMPLES) == 0, "the renderbuffer has several samples")?;
    let format = format(ask(gl::RENDERBUFFER_INTERNAL_FORMAT), ask(gl::RENDERBUFFER_RED_SIZE))?;
    Ok(Contents::Texels { format, extent })
}

/// One image of the bound texture.
#[derive(Clone, Copy)]
struct Level<'a>(&'a Gl, Target, i32);

impl Level<'_> {
    fn ask(self, name: u32) -> i32 {
        queried(|value| self.0.GetTexLevelParameteriv(self.1.value(), self.2, name, value))
    }

    fn extent(self) -> [i32; 3] {
        let [width, height, depth] = [gl::TEXTURE_WIDTH, gl::TEXTURE_HEIGHT, gl::TEXTURE_DEPTH].map(|n| self.ask(n));
        if self.1 == Target::Texture1DArray { [width, 1, height] } else { [width, height, depth] }
    }

    fn format(self) -> Result<Format> {
        format(self.ask(gl::TEXTURE_INTERNAL_FORMAT), self.ask(gl::TEXTURE_RED_SIZE))
    }
}

fn buffer_texture(gl: &Gl, object: Object) -> Result<Contents> {
    MipLevel.unless(object.level == 0, "a buffer texture has only level 0")?;
    let level = Level(gl, object.target, 0);
    let buffer = level.ask(gl::TEXTURE_BUFFER_DATA_STORE_BINDING) as u32;
    BAD_OBJECT.unless(gl.IsBuffer(buffer) != 0, "the buffer texture has no buffer")?;
    let format = level.format()?;
    let size = level.ask(gl::TEXTURE_WIDTH) as usize * format.texel_bytes();
    Ok(Contents::Bytes { buffer, offset: level.ask(gl::TEXTURE_BUFFER_OFFSET) as usize, size, format: Some(format) })
}

fn texture(gl: &Gl, Object { target, level, .. }: Object) -> Result<Contents> {
    let ask = |name| queried(|value| gl.GetTexParameteriv(target.within_object().0, name, value));
    let last_stored = match ask(gl::TEXTURE_IMMUTABLE_LEVELS) {
        0 => i32::MAX,
        count => count - 1,
    };
    let base = ask(gl::TEXTURE_BASE_LEVEL).min(last_stored);
    let base_level = Level(gl, target, base);
    let full = base_level.extent();
    BAD_OBJECT.unless(!full.contains(&0), "the texture has no base level")?;
    Unsupported.unless(base_level.ask(gl::TEXTURE_BORDER) == 0, "the texture has a border")?;

    let shrinking = match target {
        Target::Rectangle => 0,
        Target::Texture3D => 3,
        _ => 2,
    };
    let steps = full[..shrinking].iter().map(|length| length.ilog2() as i32).max().unwrap_or(0);
    let last = ask(gl::TEXTURE_MAX_LEVEL).min(last_stored).clamp(base, base + steps);
    let first = if gl.is_embedded() { 0 } else { base };
    MipLevel.unless((first..=last).contains(&level), format!("level {level} is not within {first} to {last}"))?;

    let is_mipmapped = !matches!(ask(gl::TEXTURE_MIN_FILTER) as u32, gl::NEAREST | gl::LINEAR);
    let faces = if let Target::CubeFace(_) = target { (0..6).map(Target::CubeFace).collect() } else { vec![target] };
    for number in base..=if is_mipmapped { last } else { base } {
        let shrunk = |axis: usize| if axis < shrinking { (full[axis] >> (number - base)).max(1) } else { full[axis] };
        let fits = |face: &Target| {
            let (image, internal) = (Level(gl, *face, number), gl::TEXTURE_INTERNAL_FORMAT);
            image.extent() == [0, 1, 2].map(shrunk) && image.ask(internal) == base_level.ask(internal)
        };
        let reason =
            format!("the texture is incomplete: with its minifying filter, it needs a matching level {number}");
        BAD_OBJECT.unless(faces.iter().all(fits), reason)?;
    }

    let image = Level(gl, target, level);
    BAD_OBJECT.unless(!image.extent().contains(&0), format!("level {level} of the texture is not defined"))?;
    Ok(Contents::Texels { format: image.format()?, extent: image.extent() })
}
