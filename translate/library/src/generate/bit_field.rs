//! The extended bit operations and the integer dot products.

use scoria_ir::Alu;
use scoria_signatures::{Base, CType};

use super::Call;
use crate::term::Term;

pub(super) fn generate<'a>(&Call { code, name, args, .. }: &Call<'a>) -> Option<Term<'a>> {
    // A field without bits may start at the width of its type, which is too far to shift.
    let amount = |x: Term<'a>, bits: Term<'a>| bits.cast(x.ty.base) & (x.bits() - 1);
    let extract = |x: Term<'a>, offset: Term<'a>, count: Term<'a>| {
        (x << amount(x, -(offset + count)) >> amount(x, -count)).unless(count.equals(0), 0)
    };
    Some(match (name, args) {
        ("bit_reverse", &[x]) => reverse(x.unsigned()),
        ("bitfield_extract_signed", &[x, offset, count]) => extract(x.signed(), offset, count),
        ("bitfield_extract_unsigned", &[x, offset, count]) => extract(x.unsigned(), offset, count),
        ("bitfield_insert", &[base, inserted, offset, count]) => {
            let mask = extract(base.lane(0).unsigned().like(-1), offset.like(0), count) << amount(base, offset);
            (base & !mask) | ((inserted << amount(base, offset)) & mask)
        }
        ("dot" | "dot_acc_sat", &[a, b, ref sum @ ..]) if a.ty.base.is_integer() => dot(a, b, sum),
        (_, &[a, b, ref sum @ ..]) => {
            let signs = name.split_once("_4x8packed_")?.1.as_bytes();
            let bytes = |word, sign| code.push(Alu::Bitcast, CType::new(Base::integer(1, sign == b's'), 4), &[word]);
            dot(bytes(a, signs[0]), bytes(b, signs[1]), sum)
        }
        _ => return None,
    })
}

/// Swaps neighbouring bits, then pairs of them, and so on up to the two halves.
fn reverse(x: Term<'_>) -> Term<'_> {
    (0..x.bits().ilog2()).map(|power| 1 << power).fold(x, |x, width: i128| {
        let low_halves = i128::from(u64::MAX) / ((1 << width) + 1);
        ((x >> width) & low_halves) | ((x & low_halves) << width)
    })
}

fn dot<'a>(a: Term<'a>, b: Term<'a>, accumulator: &[Term<'a>]) -> Term<'a> {
    let product = (a.cast(Base::Int) * b.cast(Base::Int)).reduce(|sum, product| sum + product);
    match *accumulator {
        [sum] => sum.code.call("add_sat", sum.ty, &[sum, product.reinterpret(sum.ty.base)]),
        _ => product,
    }
}
