//! The common functions.

use std::f64::consts::PI;

use super::{Call, in_float, relational};
use crate::term::Term;

pub(super) fn generate<'a>(call: &Call<'a>) -> Option<Term<'a>> {
    Some(match (call.name, call.args) {
        ("min", &[x, y]) => x.min(y),
        ("max", &[x, y]) => x.max(y),
        ("clamp", &[x, least, greatest]) => x.clamp(least, greatest),
        ("step", &[edge, x]) => x.less(edge).select(x.like(0.0), 1.0),
        ("sign", &[x]) => sign(x).unless(relational::is_nan(x), 0.0),
        ("degrees", &[x]) => in_float([x], |[x]| x * (180.0 / PI)),
        ("radians", &[x]) => in_float([x], |[x]| x * (PI / 180.0)),
        ("mix", &[x, y, part]) => in_float([x, y, part], |[x, y, part]| x + (y - x) * part),
        ("smoothstep", &[start, end, x]) => in_float([start, end, x], |[start, end, x]| {
            let t = ((x - start) / (end - start)).clamp(0.0, 1.0);
            t * t * (t * -2.0 + 3.0)
        }),
        _ => return None,
    })
}

/// One with the sign of `x`, except that zeros and NaNs stay. It looks at the bits, since a device may take a
/// denormal for zero in a comparison and still pass it on.
pub(super) fn sign(x: Term<'_>) -> Term<'_> {
    let magnitude = relational::magnitude(x);
    let one = (x.unsigned() ^ magnitude) | x.like(1.0).unsigned();
    x.unless((magnitude - 1).less(relational::infinity(x)), one.reinterpret(x.ty.base))
}
