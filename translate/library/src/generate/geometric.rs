//! The geometric functions.

use scoria_interface::Switches;
use scoria_ir::Alu;
use scoria_signatures::Base;

use super::{Call, common, in_float};
use crate::term::Term;

pub(super) fn generate<'a>(call: &Call<'a>) -> Option<Term<'a>> {
    Some(match (call.name, call.args) {
        ("dot", &[p, q]) => in_float([p, q], |[p, q]| dot(p, q)),
        ("cross", &[p, q]) => in_float([p, q], |[p, q]| cross(p, q)),
        ("length", &[p]) => in_float([p], |[p]| length(p)),
        ("distance", &[p, q]) => in_float([p, q], |[p, q]| length(p - q)),
        ("normalize", &[p]) => in_float([p], |[p]| normalize(p)),
        ("fast_length", &[p]) => fast_length(p),
        ("fast_distance", &[p, q]) => fast_length(p - q),
        ("fast_normalize", &[p]) => {
            let square = dot(p, p);
            p * square.unary(Alu::Rsqrt).unless(square.less(f64::from(f32::MIN_POSITIVE)), 1.0)
        }
        _ => return None,
    })
}

fn dot<'a>(p: Term<'a>, q: Term<'a>) -> Term<'a> {
    (p * q).reduce(|sum, product| sum + product)
}

fn cross<'a>(p: Term<'a>, q: Term<'a>) -> Term<'a> {
    let product = p.pick([1, 2, 0]) * q.pick([2, 0, 1]) - p.pick([2, 0, 1]) * q.pick([1, 2, 0]);
    let fourth = (p.ty.lanes == 4).then(|| p.code.constant(p.ty.base, 0));
    p.code.build(product.lanes().chain(fourth))
}

fn fast_length(p: Term<'_>) -> Term<'_> {
    if p.ty.lanes == 1 { p.abs() } else { dot(p, p).unary(Alu::Sqrt) }
}

/// Powers of two for one type: the least sum of squares that has lost nothing to underflow, and the factors that bring
/// a vector with a smaller or an infinite sum into range.
struct Scaling {
    tiny: f64,
    up: f64,
    down: f64,
}

impl Scaling {
    fn of(base: Base) -> Self {
        let exponents = if base == Base::Float { [-100, 100, -70] } else { [-900, 700, -600] };
        let [tiny, up, down] = exponents.map(|exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52));
        Self { tiny, up, down }
    }

    /// Gives `usual` of the sum of the squares of `p` where that is in range, else `rare` of whether it is too small.
    fn branch<'a>(
        &self,
        p: Term<'a>,
        usual: impl Fn(Term<'a>) -> Term<'a>,
        rare: impl Fn(Term<'a>) -> Term<'a>,
    ) -> Term<'a> {
        let square = dot(p, p);
        let small = square.less(self.tiny);
        p.code.branch(small | square.equals(f64::INFINITY), || rare(small), || usual(square))
    }

    fn factor<'a>(&self, p: Term<'a>, small: Term<'a>, power: i32) -> Term<'a> {
        small.select(p.lane(0).like(self.up.powi(power)), self.down.powi(power))
    }
}

fn length<'a>(p: Term<'a>) -> Term<'a> {
    if p.ty.lanes == 1 {
        return p.abs();
    }
    let root = |square: Term<'a>| p.code.call("sqrt", square.ty, &[square]);
    if p.code.options().has(Switches::FAST_RELAXED_MATH) {
        return root(dot(p, p));
    }
    let scaling = Scaling::of(p.ty.base);
    scaling.branch(p, root, |small| {
        let scaled = p * scaling.factor(p, small, 1);
        root(dot(scaled, scaled)) * scaling.factor(p, small, -1)
    })
}

fn normalize<'a>(p: Term<'a>) -> Term<'a> {
    if p.ty.lanes == 1 {
        return common::sign(p);
    }
    let inverse_root = |square: Term<'a>| p.code.call("rsqrt", square.ty, &[square]);
    let scaling = Scaling::of(p.ty.base);
    let rare = |small: Term<'a>| {
        // Infinite lanes count as one, and beside them the others as zero.
        let infinite = p.abs().equals(f64::INFINITY);
        let directions = infinite.select(common::sign(p), p * 0.0);
        let any_infinite = infinite.reduce(|any, lane| any | lane);
        let scaled = any_infinite.select(directions, p * scaling.factor(p, small, 1));
        let square = dot(scaled, scaled);
        let inverse = inverse_root(square).unless(square.equals(0.0), 1.0);
        // Scaling down comes last, or a small lane beside a large one would underflow.
        (small | any_infinite).select(scaled * inverse, p * inverse * scaling.down)
    };
    scaling.branch(p, |square| p * inverse_root(square), rare)
}
