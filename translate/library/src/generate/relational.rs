//! The relational functions and shuffles.

use scoria_ir::Alu;
use scoria_signatures::Base;

use super::{Call, fraction_bits};
use crate::term::Term;

pub(super) fn generate<'a>(call: &Call<'a>) -> Option<Term<'a>> {
    if let Some(holds) = test(call) {
        let lane = Base::integer(call.result.bits() / 8, true);
        return Some(holds.convert(if call.result.is_vector() { Alu::SignExtend } else { Alu::ZeroExtend }, lane));
    }
    Some(match (call.name, call.args) {
        ("bitselect", &[a, b, mask]) => {
            (a.unsigned() ^ ((a.unsigned() ^ b.unsigned()) & mask.unsigned())).reinterpret(a.ty.base)
        }
        ("select", &[a, b, c]) if c.ty.lanes == 1 => c.differs(0).select(b, a),
        ("select", &[a, b, c]) => c.is_negative().select(b, a),
        ("shuffle", &[x, mask]) => call.code.build(mask.cast(Base::UInt).lanes().map(|lane| wrapped_lane(x, lane))),
        ("shuffle2", &[x, y, mask]) => call.code.build(mask.cast(Base::UInt).lanes().map(|lane| {
            (lane & i128::from(x.ty.lanes)).equals(0).select(wrapped_lane(x, lane), wrapped_lane(y, lane))
        })),
        _ => return None,
    })
}

/// Classes are told from the bits, since a Vulkan driver may assume that there are no NaNs or infinities.
fn test<'a>(call: &Call<'a>) -> Option<Term<'a>> {
    Some(match (call.name, call.args) {
        ("isequal", &[x, y]) => x.equals(y),
        ("isnotequal", &[x, y]) => x.differs(y),
        ("isgreater", &[x, y]) => x.greater(y),
        ("isgreaterequal", &[x, y]) => x.at_least(y),
        ("isless", &[x, y]) => x.less(y),
        ("islessequal", &[x, y]) => x.at_most(y),
        ("islessgreater", &[x, y]) => x.less(y) | x.greater(y),
        ("isordered", &[x, y]) => !(is_nan(x) | is_nan(y)),
        ("isunordered", &[x, y]) => is_nan(x) | is_nan(y),
        ("isfinite", &[x]) => magnitude(x).less(infinity(x)),
        ("isinf", &[x]) => magnitude(x).equals(infinity(x)),
        ("isnan", &[x]) => is_nan(x),
        ("isnormal", &[x]) => {
            let least = 1 << fraction_bits(x.ty.base);
            (magnitude(x) - least).less(infinity(x) - least)
        }
        ("signbit", &[x]) => x.is_negative(),
        ("any", &[x]) => x.reduce(|any, lane| any | lane).is_negative(),
        ("all", &[x]) => x.reduce(|all, lane| all & lane).is_negative(),
        _ => return None,
    })
}

/// The bits of a float without its sign.
pub(super) fn magnitude(x: Term<'_>) -> Term<'_> {
    x.unsigned() & ((1 << (x.bits() - 1)) - 1)
}

/// The bits of infinity in the type of `x`.
pub(super) fn infinity(x: Term<'_>) -> i128 {
    (1 << (x.bits() - 1)) - (1 << fraction_bits(x.ty.base))
}

pub(super) fn is_nan(x: Term<'_>) -> Term<'_> {
    magnitude(x).greater(infinity(x))
}

fn wrapped_lane<'a>(vector: Term<'a>, lane: Term<'a>) -> Term<'a> {
    vector.lane_at(lane & i128::from(vector.ty.lanes - 1))
}
