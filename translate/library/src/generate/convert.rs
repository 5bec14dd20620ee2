//! The `convert_` functions. Vulkan converts in one rounding mode only, and leaves values out of range undefined.

use scoria_interface::{FloatTraits, Target};
use scoria_ir::Alu;
use scoria_signatures::{Base, Conversion, Rounding};

use super::{Call, fraction_bits, half, relational, traits};
use crate::term::{Term, range};

pub(super) fn generate<'a>(call: &Call<'a>) -> Option<Term<'a>> {
    let Conversion { to, saturate, rounding } = Conversion::parse(call.name)?;
    let (mut x, to) = (call.args[0], to.base);
    if x.ty.base == to {
        return Some(x);
    }
    if x.ty.base == Base::Half {
        x = half::widen(x.unsigned());
    }
    Some(match (x.ty.base.is_float(), to.is_float()) {
        (false, false) if saturate => saturate_integer(x, to),
        (false, false) => x.cast(to),
        (true, false) if saturate => saturate_float(round_to_integer(x, rounding), to),
        (true, false) => round_to_integer(x, rounding).cast(to),
        // Rounding an integer twice is harmless: one that is inexact in float is far beyond the range of half.
        (false, true) if to == Base::Half => half::narrow(x.cast(Base::Float), rounding).reinterpret(to),
        (false, true) => integer_to_float(x, to, rounding),
        (true, true) if to == Base::Half => half::narrow(x, rounding).reinterpret(to),
        (true, true) if to.bytes() < x.ty.base.bytes() => double_to_float(x, rounding),
        (true, true) => x.cast(to),
    })
}

/// Whether the device's conversion between two floating-point types gives the nearest number. A driver may reach half
/// from double by way of float, which rounds twice.
pub(crate) fn converts_exactly(target: &Target, from: Base, to: Base) -> bool {
    match (from, to) {
        (Base::Double, Base::Half) | (Base::Half, Base::Double) => false,
        (Base::Half, _) | (_, Base::Half) => half::is_native(target),
        _ => true,
    }
}

/// Where a directed rounding makes the magnitude of an inexact result greater.
pub(super) fn rounds_outwards(negative: Term<'_>, rounding: Rounding) -> Term<'_> {
    match rounding {
        Rounding::Up => !negative,
        Rounding::Down => negative,
        Rounding::NearestEven | Rounding::TowardZero => negative.like(0),
    }
}

fn saturate_integer(x: Term<'_>, to: Base) -> Term<'_> {
    let (source, target) = (range(x.ty.base), range(to));
    let x = if source.0 < target.0 { x.max(target.0) } else { x };
    let x = if source.1 > target.1 { x.min(target.1) } else { x };
    x.cast(to)
}

/// Leaves rounding towards zero to the conversion.
fn round_to_integer(x: Term<'_>, rounding: Rounding) -> Term<'_> {
    match rounding {
        Rounding::TowardZero => x,
        Rounding::NearestEven => x.unary(Alu::RoundEven),
        Rounding::Up => without_denormals(x).unary(Alu::Ceil),
        Rounding::Down => without_denormals(x).unary(Alu::Floor),
    }
}

/// OpenCL lets no device take a denormal `double` for zero. Where one would, it gets a normal number just as tiny.
fn without_denormals(x: Term<'_>) -> Term<'_> {
    if x.ty.base != Base::Double || x.code.target().double.contains(FloatTraits::DENORMALS) {
        return x;
    }
    let least_normal = 1 << fraction_bits(Base::Double);
    x.unless(
        (relational::magnitude(x) - 1).less(least_normal - 1),
        (x.unsigned() | least_normal).reinterpret(Base::Double),
    )
}

fn saturate_float(x: Term<'_>, to: Base) -> Term<'_> {
    let (least, greatest) = range(to);
    let above_least = x.max(least as f64);
    let converted = if greatest >> (fraction_bits(x.ty.base) + 1) == 0 {
        above_least.min(greatest as f64).cast(to)
    } else {
        above_least.cast(to).unless(x.at_least((greatest + 1) as f64), greatest)
    };
    // For an unsigned type, the maximum has already turned a NaN into zero.
    if to.is_signed() { converted.unless(relational::is_nan(x), 0) } else { converted }
}

/// A directed rounding clears the bits that do not fit, so that the device's conversion is exact.
fn integer_to_float(x: Term<'_>, to: Base, rounding: Rounding) -> Term<'_> {
    let precision = fraction_bits(to) + 1;
    if rounding == Rounding::NearestEven || x.bits() <= precision {
        return x.cast(to);
    }
    let magnitude = x.abs();
    let negative = x.less(0);
    let lost = magnitude & (magnitude.like(-1) >> precision >> (magnitude | 1).unary(Alu::LeadingZeros));
    let truncated = (magnitude - lost).cast(to).unsigned();
    let step = lost.differs(0) & rounds_outwards(negative, rounding);
    let rounded = (truncated + step.cast(truncated.ty.base)).reinterpret(to);
    rounded.unless(negative, -rounded)
}

/// A directed rounding takes the nearest float, or its neighbour if that lies on the wrong side.
fn double_to_float(x: Term<'_>, rounding: Rounding) -> Term<'_> {
    let nearest = x.cast(Base::Float);
    if rounding == Rounding::NearestEven {
        return nearest;
    }
    let (exact, rounded) = (x.abs(), nearest.cast(Base::Double).abs());
    let outwards = rounds_outwards(nearest.is_negative(), rounding);
    let (grow, shrink) = (outwards & rounded.less(exact), !outwards & rounded.greater(exact));
    let bits = nearest.unsigned() + grow.cast(Base::UInt) - shrink.cast(Base::UInt);
    if traits(x.code.target(), Base::Float).contains(FloatTraits::DENORMALS) {
        return bits.reinterpret(Base::Float);
    }
    // Of the numbers that the device has flushed, only those above the greatest denormal round to a normal one.
    let is_normal = outwards & exact.greater(f64::from(f32::MIN_POSITIVE.next_down()));
    let flushed = (bits & 0x8000_0000) | (is_normal.cast(Base::UInt) << 23);
    bits.unless((bits & 0x7f80_0000).equals(0), flushed).reinterpret(Base::Float)
}
