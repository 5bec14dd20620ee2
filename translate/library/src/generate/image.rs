//! The image functions.
//!
//! Only linear filtering uses a Vulkan sampler, where that is good enough. Other reads work out their texels by the
//! specification's formulas, which Vulkan's samplers follow only roughly. Every format holds its channels in the order
//! of memory: the view of a sampled image puts them in their places, and for storage images and texel buffers the code
//! here does.

use scoria_interface::{Faults, Features, sampler_bits};
use scoria_ir::{Alu, ImageAccess, ImageOp, ImageShape, Op};
use scoria_signatures::{Base, CType};

use super::Call;
use crate::term::{Term, range};

/// Stand for constants among the sources of a texel's components.
const ZERO: u8 = 4;
const ONE: u8 = 5;

/// The channel orders whose channels are out of place, each with the channel that red, green, blue and alpha come from.
const SWIZZLES: [(i128, [u8; 4]); 7] = [
    (0x10b1, [ZERO, ZERO, ZERO, 0]), // A
    (0x10b3, [0, ZERO, ZERO, 1]),    // RA
    (0x10b6, [2, 1, 0, 3]),          // BGRA
    (0x10b7, [1, 2, 3, 0]),          // ARGB
    (0x10b8, [0, 0, 0, 0]),          // INTENSITY
    (0x10b9, [0, 0, 0, ONE]),        // LUMINANCE
    (0x10c3, [3, 2, 1, 0]),          // ABGR
];

/// R, RG, RGB, LUMINANCE and sRGB, whose border is opaque.
const WITHOUT_ALPHA: [i128; 5] = [0x10b0, 0x10b2, 0x10b4, 0x10b9, 0x10bf];

/// The channel data types that are narrower than the integers written to them.
const NARROW_INTEGERS: [(i128, Base); 4] =
    [(0x10d7, Base::Char), (0x10d8, Base::Short), (0x10da, Base::UChar), (0x10db, Base::UShort)];

/// `CLK_*` codes of channel orders and data types.
const SRGBA: i128 = 0x10c1;
const SBGRA: i128 = 0x10c2;
const SNORM_INT8: i128 = 0x10d0;
const SNORM_INT16: i128 = 0x10d1;
const UNORM_INT8: i128 = 0x10d2;
const UNORM_INT16: i128 = 0x10d3;
const HALF_FLOAT: i128 = 0x10dd;
const FLOAT: i128 = 0x10de;

#[derive(Clone, Copy)]
struct Image<'a> {
    handle: Term<'a>,
    shape: ImageShape,
    access: ImageAccess,
}

pub(super) fn generate<'a>(&Call { code, name, args, result }: &Call<'a>) -> Option<Term<'a>> {
    let (&handle, args) = args.split_first()?;
    let Base::Image(ty) = handle.ty.base else { return None };
    let image = Image { handle, shape: ty.shape, access: ty.access };
    let (base, widened) = match name {
        "read_imagei" => (Base::Int, Base::Int),
        "read_imageui" => (Base::UInt, Base::UInt),
        "read_imageh" => (Base::Half, Base::Float),
        _ => (Base::Float, Base::Float),
    };
    let size = |lane| image.size().lane(lane);
    Some(match (name, args) {
        ("get_image_width", _) => size(0),
        ("get_image_height", _) => size(1),
        ("get_image_depth", _) => size(2),
        ("get_image_array_size", _) => size(image.dimensions()).unsigned().cast(Base::ULong),
        ("get_image_dim", _) if result.lanes == 2 => image.size().pick(0..2),
        ("get_image_dim", _) => code.build(image.size().lanes().chain([code.constant(Base::Int, 0)])),
        ("get_image_channel_order", _) => image.query(ImageOp::ChannelOrder),
        ("get_image_channel_data_type", _) => image.query(ImageOp::ChannelDataType),
        (_, &[at]) => image.fetch(image.used(at), widened).pick(0..result.lanes).cast(base),
        (_, &[sampler, at]) if sampler.ty.base == Base::Sampler => {
            image.read(sampler, image.used(at), widened).pick(0..result.lanes).cast(base)
        }
        (_, &[at, texel]) => image.write(image.used(at), texel.splat(4)),
        _ => return None,
    })
}

impl<'a> Image<'a> {
    /// Without the layer.
    fn dimensions(self) -> u8 {
        match self.shape {
            ImageShape::Line | ImageShape::LineBuffer | ImageShape::LineArray => 1,
            ImageShape::Volume => 3,
            _ => 2,
        }
    }

    fn is_array(self) -> bool {
        matches!(self.shape, ImageShape::LineArray | ImageShape::PlaneArray | ImageShape::PlaneArrayDepth)
    }

    fn coordinates(self) -> u8 {
        self.dimensions() + u8::from(self.is_array())
    }

    fn used(self, at: Term<'a>) -> Term<'a> {
        at.pick(0..self.coordinates())
    }

    fn size(self) -> Term<'a> {
        self.handle.code.push(Op::Image(ImageOp::Size), CType::new(Base::Int, self.coordinates()), &[self.handle])
    }

    fn query(self, op: ImageOp) -> Term<'a> {
        self.handle.code.push(Op::Image(op), Base::Int, &[self.handle])
    }

    fn access(self, op: ImageOp, at: Term<'a>, base: Base, last: Option<Term<'a>>) -> Term<'a> {
        let code = self.handle.code;
        let signed = code.constant(Base::Bool, base.is_signed().into());
        let result = if op == ImageOp::Write { Base::Void.into() } else { CType::new(base, 4) };
        code.push(Op::Image(op), result, &[self.handle, at, signed].into_iter().chain(last).collect::<Vec<_>>())
    }

    /// Rearranges a texel by the image's channel order. `sources` says where each lane comes from, given a swizzle.
    fn permute(self, texel: Term<'a>, sources: impl Fn([u8; 4]) -> [u8; 4]) -> Term<'a> {
        let order = self.query(ImageOp::ChannelOrder);
        let source = |source| match source {
            ZERO => texel.lane(0).like(0),
            ONE => texel.code.constant(Base::Int, 1).cast(texel.ty.base),
            lane => texel.lane(lane),
        };
        SWIZZLES.iter().fold(texel, |result, &(code, swizzle)| {
            result.unless(order.equals(code), texel.code.build(sources(swizzle).map(source)))
        })
    }

    fn fetch(self, at: Term<'a>, base: Base) -> Term<'a> {
        let texel = self.access(ImageOp::Fetch, at, base, None);
        let has_view = self.access == ImageAccess::ReadOnly && self.shape != ImageShape::LineBuffer;
        if has_view { texel } else { self.permute(texel, |swizzle| swizzle) }
    }

    fn write(self, at: Term<'a>, texel: Term<'a>) -> Term<'a> {
        let texel = if texel.ty.base.is_float() { texel.cast(Base::Float) } else { self.saturate(texel) };
        let inverse = |swizzle: [u8; 4]| {
            [0, 1, 2, 3].map(|channel| (0..4).find(|&lane| swizzle[usize::from(lane)] == channel).unwrap_or(channel))
        };
        self.access(ImageOp::Write, at, texel.ty.base, Some(self.permute(texel, inverse)))
    }

    /// Vulkan leaves undefined what becomes of an integer that does not fit its channel.
    fn saturate(self, texel: Term<'a>) -> Term<'a> {
        let (base, data_type) = (texel.ty.base, self.query(ImageOp::ChannelDataType));
        let narrow = NARROW_INTEGERS.iter().filter(|(_, narrow)| narrow.is_signed() == base.is_signed());
        let greatest = narrow.fold(texel.lane(0).like(range(base).1), |greatest, &(code, narrow)| {
            greatest.unless(data_type.equals(code), range(narrow).1)
        });
        if base.is_signed() { texel.clamp(!greatest, greatest) } else { texel.min(greatest) }
    }

    fn read(self, sampler: Term<'a>, at: Term<'a>, base: Base) -> Term<'a> {
        let code = sampler.code;
        let bits = code.push(Op::Image(ImageOp::SamplerBits), Base::UInt, &[sampler]);
        let has = |flag: u32| (bits & i128::from(flag)).differs(0);
        let addresses = |mode: u32| (bits & i128::from(sampler_bits::ADDRESS_MASK)).equals(i128::from(mode));
        let (position, size) = (at.pick(0..self.dimensions()), self.size().pick(0..self.dimensions()));
        let layer = self.is_array().then(|| self.layer(at.lane(self.dimensions())));
        let nearest = |index: Term<'a>| {
            let inside = index.clamp(0, size - 1);
            let outside = index.differs(inside).reduce(|any, lane| any | lane);
            let texel = self.fetch(code.build(inside.lanes().chain(layer)), base);
            texel.unless(outside & addresses(sampler_bits::ADDRESS_CLAMP), self.border(base))
        };
        if !at.ty.base.is_float() {
            return nearest(position);
        }

        let (extent, normalized) = (size.cast(Base::Float), has(sampler_bits::NORMALIZED_COORDS));
        let repeats = addresses(sampler_bits::ADDRESS_REPEAT);
        let in_texels = || {
            let mirrored = (position - (position * 0.5).unary(Alu::RoundEven) * 2.0).abs();
            let wrapped = position
                .unless(repeats, position - position.unary(Alu::Floor))
                .unless(addresses(sampler_bits::ADDRESS_MIRRORED_REPEAT), mirrored);
            position.unless(normalized, wrapped * extent)
        };
        let index_at = |whole: Term<'a>| {
            let index = whole.clamp(-1.0, extent).cast(Base::Int);
            index.unless(index.equals(size) & repeats, 0)
        };
        let unfiltered = || nearest(index_at(in_texels().unary(Alu::Floor)));
        if !base.is_float() {
            return unfiltered();
        }
        let sampled = || {
            let position = normalized.select(position, position / extent);
            let at = code.build(position.lanes().chain(layer.map(|layer| layer.cast(Base::Float))));
            self.access(ImageOp::Sample, at, base, Some(sampler))
        };
        let blended = || {
            let centred = in_texels() - 0.5;
            let first = centred.unary(Alu::Floor);
            let (low, fraction) = (index_at(first), centred - first);
            let indices = [low.unless(low.is_negative() & repeats, size - 1), index_at(first + 1.0)];
            let corner = |corner: usize| {
                nearest(code.build((0..self.dimensions()).map(|axis| indices[corner >> axis & 1].lane(axis))))
            };
            // In this form, a channel that is the same at all corners keeps its exact value.
            let blend = |corners: Vec<Term<'a>>, fraction: Term<'a>| {
                corners.chunks(2).map(|pair| pair[0] + (pair[1] - pair[0]) * fraction).collect()
            };
            fraction.lanes().fold((0..1 << self.dimensions()).map(corner).collect(), blend)[0]
        };
        let filtered = || match self.defeats_the_sampler(normalized) {
            Some(condition) => code.branch(condition, blended, sampled),
            None => sampled(),
        };
        code.branch(has(sampler_bits::FILTER_LINEAR), filtered, unfiltered)
    }

    /// Whether the device would filter this read badly or not at all, if it can come to that.
    fn defeats_the_sampler(self, normalized: Term<'a>) -> Option<Term<'a>> {
        let (target, data_type) = (self.handle.code.target(), self.query(ImageOp::ChannelDataType));
        let is_among = |codes: &[i128]| {
            codes[1..].iter().fold(data_type.equals(codes[0]), |any, &code| any | data_type.equals(code))
        };
        let order = self.query(ImageOp::ChannelOrder);
        let cases = [
            (!target.has(Features::WIDE_FILTERS), is_among(&[SNORM_INT16, UNORM_INT16, FLOAT])),
            (target.faults.contains(Faults::COARSE_BYTE_FILTER), is_among(&[UNORM_INT8])),
            (target.faults.contains(Faults::UNCLAMPED_FILTER), is_among(&[SNORM_INT8])),
            (target.faults.contains(Faults::COARSE_SRGB_FILTER), order.equals(SRGBA) | order.equals(SBGRA)),
            // Only a float can be so much larger than its neighbour that a trace of it shows.
            (target.faults.contains(Faults::UNROUNDED_FILTER), is_among(&[HALF_FLOAT, FLOAT]) & !normalized),
        ];
        cases.into_iter().filter(|case| case.0).map(|case| case.1).reduce(|any, is| any | is)
    }

    fn layer(self, coordinate: Term<'a>) -> Term<'a> {
        let last = self.size().lane(self.dimensions()) - 1;
        let rounded = if coordinate.ty.base.is_float() { coordinate.unary(Alu::RoundEven) } else { coordinate };
        rounded.clamp(0, last.cast(rounded.ty.base)).cast(Base::Int)
    }

    fn border(self, base: Base) -> Term<'a> {
        let (code, order) = (self.handle.code, self.query(ImageOp::ChannelOrder));
        let opaque = code.build(WITHOUT_ALPHA.map(|code| order.equals(code)).into_iter().reduce(|any, is| any | is));
        let zero = code.constant(base, 0);
        code.build([zero, zero, zero, opaque.cast(Base::Int).cast(base)])
    }
}
