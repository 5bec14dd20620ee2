//! The values of `arg_in` and `arg_out`.

use std::iter::Peekable;
use std::str::SplitWhitespace;

use scoria_client::sys::*;

use super::number::{Tolerance, Type};

/// The words that may follow each of an image's or a sampler's keys.
const ENUMERATIONS: [(&str, u32); 40] = [
    ("1d", CL_MEM_OBJECT_IMAGE1D),
    ("1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY),
    ("2d", CL_MEM_OBJECT_IMAGE2D),
    ("2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY),
    ("3d", CL_MEM_OBJECT_IMAGE3D),
    ("R", CL_R),
    ("A", CL_A),
    ("RG", CL_RG),
    ("RA", CL_RA),
    ("RGB", CL_RGB),
    ("RGBA", CL_RGBA),
    ("BGRA", CL_BGRA),
    ("ARGB", CL_ARGB),
    ("sRGBA", CL_sRGBA),
    ("INTENSITY", CL_INTENSITY),
    ("LUMINANCE", CL_LUMINANCE),
    ("DEPTH", CL_DEPTH),
    ("SNORM_INT8", CL_SNORM_INT8),
    ("SNORM_INT16", CL_SNORM_INT16),
    ("UNORM_INT8", CL_UNORM_INT8),
    ("UNORM_INT16", CL_UNORM_INT16),
    ("SIGNED_INT8", CL_SIGNED_INT8),
    ("SIGNED_INT16", CL_SIGNED_INT16),
    ("SIGNED_INT32", CL_SIGNED_INT32),
    ("UNSIGNED_INT8", CL_UNSIGNED_INT8),
    ("UNSIGNED_INT16", CL_UNSIGNED_INT16),
    ("UNSIGNED_INT32", CL_UNSIGNED_INT32),
    ("HALF_FLOAT", CL_HALF_FLOAT),
    ("FLOAT", CL_FLOAT),
    ("UNORM_SHORT_565", CL_UNORM_SHORT_565),
    ("UNORM_SHORT_555", CL_UNORM_SHORT_555),
    ("NONE", CL_ADDRESS_NONE),
    ("CLAMP_TO_EDGE", CL_ADDRESS_CLAMP_TO_EDGE),
    ("CLAMP", CL_ADDRESS_CLAMP),
    ("REPEAT", CL_ADDRESS_REPEAT),
    ("MIRRORED_REPEAT", CL_ADDRESS_MIRRORED_REPEAT),
    ("NEAREST", CL_FILTER_NEAREST),
    ("LINEAR", CL_FILTER_LINEAR),
    ("false", 0),
    ("true", 1),
];

#[derive(Clone, Copy)]
pub enum Kind {
    Value,
    Buffer,
    /// A null pointer, or local memory of the data's size.
    Null,
    Image {
        kind: cl_mem_object_type,
        format: cl_image_format,
        region: [usize; 3],
    },
}

pub enum Argument {
    Data(Kind, Data),
    Sampler { normalised: bool, addressing: cl_addressing_mode, filter: cl_filter_mode },
}

pub struct Data {
    ty: Type,
    elements: usize,
    /// Repeated until the elements are filled.
    numbers: Vec<u64>,
    tolerance: Tolerance,
}

impl Data {
    pub fn size(&self) -> usize {
        self.elements * self.ty.size()
    }

    fn lanes(&self) -> impl Iterator<Item = (std::ops::Range<usize>, u64)> {
        let offsets = (0..self.elements * self.ty.lanes).map(|index| self.ty.offset(index));
        offsets.map(|offset| offset..offset + self.ty.bytes).zip(self.numbers.iter().copied().cycle())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.size()];
        for (range, bits) in self.lanes() {
            bytes[range].copy_from_slice(&bits.to_le_bytes()[..self.ty.bytes]);
        }
        bytes
    }

    /// Names the first few numbers that are wrong.
    pub fn compare(&self, bytes: &[u8]) -> Result<(), String> {
        let wrong = self.lanes().enumerate().filter_map(|(index, (range, expected))| {
            let got = bytes[range].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let message = || format!("[{index}] is {}, not {}", self.ty.show(got), self.ty.show(expected));
            (!self.ty.agrees(got, expected, self.tolerance)).then(message)
        });
        let wrong: Vec<_> = wrong.take(4).collect();
        if wrong.is_empty() { Ok(()) } else { Err(wrong.join("; ")) }
    }
}

type Words<'a> = Peekable<SplitWhitespace<'a>>;

/// Gives the argument's index too.
pub fn parse(text: &str) -> Result<(u32, Argument), String> {
    let mut words = text.split_whitespace().peekable();
    let parsed = words.next().and_then(|index| index.parse().ok()).zip(argument(&mut words));
    parsed.filter(|_| words.next().is_none()).ok_or_else(|| format!("cannot read the argument `{text}`"))
}

fn field(words: &mut Words<'_>, key: &str) -> Option<u32> {
    words.next_if_eq(&key)?;
    let word = words.next()?;
    ENUMERATIONS.iter().find(|entry| entry.0 == word).map(|entry| entry.1).or_else(|| word.parse().ok())
}

fn argument(words: &mut Words<'_>) -> Option<Argument> {
    let (mut kind, ty, mut elements) = match words.next()? {
        "sampler" => {
            let normalised = field(words, "normalized_coords")? != 0;
            let (addressing, filter) = (field(words, "addressing_mode")?, field(words, "filter_mode")?);
            return Some(Argument::Sampler { normalised, addressing, filter });
        }
        "buffer" => {
            let (ty, length) = words.next()?.strip_suffix(']')?.split_once('[')?;
            (
                Some(if words.next_if_eq(&"NULL").is_some() { Kind::Null } else { Kind::Buffer }),
                ty,
                length.parse().ok()?,
            )
        }
        "image" => (None, words.next()?, 0),
        ty => (Some(Kind::Value), ty, 1),
    };
    let ty = Type::parse(ty)?;
    let repeats = words.next_if_eq(&"repeat").is_some();
    let mut numbers = Vec::new();
    while let Some(number) = words.peek().and_then(|word| ty.parse_number(word)) {
        numbers.push(number);
        words.next();
    }
    if kind.is_none() {
        let image = field(words, "image_type")?;
        let region = ["image_width", "image_height", "image_depth"].map(|key| field(words, key).unwrap_or(1) as usize);
        let format = cl_image_format {
            image_channel_order: field(words, "image_channel_order")?,
            image_channel_data_type: field(words, "image_channel_data_type")?,
        };
        (kind, elements) = (Some(Kind::Image { kind: image, format, region }), region.iter().product());
    }
    let mut tolerance = Tolerance::Absolute(0.0);
    if words.next_if_eq(&"tolerance").is_some() {
        let bound = words.next()?.parse().ok()?;
        tolerance = if words.next_if_eq(&"ulp").is_some() { Tolerance::Ulp(bound) } else { Tolerance::Absolute(bound) };
    }
    let complete = match kind? {
        Kind::Null => numbers.is_empty(),
        _ if repeats => !numbers.is_empty(),
        _ => numbers.len() == elements * ty.lanes,
    };
    complete.then_some(Argument::Data(kind?, Data { ty, elements, numbers, tolerance }))
}
