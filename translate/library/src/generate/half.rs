//! Conversions to and from the bits of a `half`. They work on any device, and keep denormals.

use scoria_interface::{Features, FloatTraits, Target};
use scoria_signatures::{Base, Rounding};

use super::convert::rounds_outwards;
use super::relational::magnitude;
use crate::term::Term;

const SIGN: i128 = 0x8000;
const INFINITY: i128 = 0x7c00;
const QUIET_NAN: i128 = 0x7e00;
const LEAST_NORMAL: i128 = 0x400;

/// Whether the device converts between `half` and `float` as IEEE 754 says.
pub(super) fn is_native(target: &Target) -> bool {
    let needed = FloatTraits::ROUND_TO_NEAREST_MODE | FloatTraits::PRESERVE_SPECIALS_MODE | FloatTraits::DENORMALS;
    target.has(Features::FLOAT16) && target.half.contains(needed)
}

/// From a `ushort` to a `float`.
pub(super) fn widen(bits: Term<'_>) -> Term<'_> {
    if is_native(bits.code.target()) {
        return bits.reinterpret(Base::Half).cast(Base::Float);
    }
    let bits = bits.cast(Base::UInt);
    let magnitude = bits & (SIGN - 1);
    let wide = ((magnitude << 13) + ((127 - 15) << 23))
        .unless(magnitude.at_least(INFINITY), (magnitude << 13) | 0x7f80_0000)
        .unless(magnitude.less(LEAST_NORMAL), (magnitude.cast(Base::Float) * (1.0 / f64::from(1 << 24))).unsigned());
    (wide | ((bits & SIGN) << 16)).reinterpret(Base::Float)
}

/// From a `float` or a `double` to a `ushort`.
pub(super) fn narrow(x: Term<'_>, rounding: Rounding) -> Term<'_> {
    if x.ty.base == Base::Double {
        // The low word matters only by being zero or not.
        let bits = x.unsigned();
        let word = (bits >> 32).cast(Base::UInt) | bits.cast(Base::UInt).min(1);
        narrow_word(word, 20, 1023, rounding)
    } else if rounding == Rounding::NearestEven && is_native(x.code.target()) {
        x.cast(Base::Half).unsigned()
    } else {
        narrow_word(x.unsigned(), 23, 127, rounding)
    }
}

/// From 32 bits that hold a sign, an exponent with `bias`, and a fraction.
fn narrow_word(word: Term<'_>, fraction_bits: i128, bias: i128, rounding: Rounding) -> Term<'_> {
    let magnitude = magnitude(word);
    let exponent = magnitude >> fraction_bits;
    let significand = (magnitude & ((1 << fraction_bits) - 1)) | (exponent.min(1) << fraction_bits);
    // The leading one of a normal result adds one to its exponent, and a carry out of the fraction another.
    let above_least = exponent.signed() - (bias - 14);
    let shift = ((-above_least).max(0) + (fraction_bits - 10)).min(31).unsigned();
    let lost_bits = (word.like(1) << shift) - 1;
    let (increment, greatest) = if rounding == Rounding::NearestEven {
        ((lost_bits >> 1) + ((significand >> shift) & 1), word.like(INFINITY))
    } else {
        let outwards = rounds_outwards(word.is_negative(), rounding);
        (outwards.select(lost_bits, 0), outwards.select(word.like(INFINITY), INFINITY - 1))
    };
    let finite = (((significand + increment) >> shift) + (above_least.max(0) << 10)).min(greatest);
    let infinite = (2 * bias + 1) << fraction_bits;
    let result = finite.unless(magnitude.equals(infinite), INFINITY).unless(magnitude.greater(infinite), QUIET_NAN);
    (result | ((word >> 16) & SIGN)).cast(Base::UShort)
}
