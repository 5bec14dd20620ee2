//! The same bits as other types.

use scoria_ir::{Alu, Builder, Op, Type, Value};

/// A 64-bit number's words, the low one first.
pub const WORD_PAIR: Type = Type::I32.with_lanes(2);

/// A scalar is its own only lane.
pub fn lanes(builder: &mut Builder<'_>, value: Value) -> Vec<Value> {
    let (op, ty) = (builder.body[value].op, builder.ty(value));
    match op {
        Op::Build => builder.body[value].args.to_vec(),
        Op::Const(_) | Op::Undef => vec![builder.body.floating(op, ty.element()); ty.lanes.into()],
        _ => (0..ty.lanes).map(|lane| builder.extract(value, lane)).collect(),
    }
}

/// The scalars of the type `to` that have the bits of `parts`, which are scalars of one type.
pub fn regroup(builder: &mut Builder<'_>, parts: &[Value], to: Type) -> Vec<Value> {
    let from = builder.ty(parts[0]);
    let mut result = Vec::new();
    if from.bits() == to.bits() {
        result.extend(parts.iter().map(|&part| builder.convert(Alu::Bitcast, to, part)));
    } else if from.bits() == 64 {
        for &part in parts {
            let pair = builder.push(Alu::Bitcast, WORD_PAIR, &[part]);
            let words = lanes(builder, pair);
            result.extend(regroup(builder, &words, to));
        }
    } else if to.bits() == 64 {
        for words in regroup(builder, parts, Type::I32).chunks(2) {
            let pair = builder.build(words);
            result.push(builder.push(Alu::Bitcast, to, &[pair]));
        }
    } else if from.bits() > to.bits() {
        for &part in parts {
            let word = widen(builder, Type::I32, part);
            for position in (0..from.bits()).step_by(to.bits() as usize) {
                let shifted = builder.alu_constant(Alu::LShr, word, position.into());
                result.push(low_bits(builder, to, shifted));
            }
        }
    } else {
        for group in parts.chunks((to.bits() / from.bits()) as usize) {
            let mut word = widen(builder, Type::I32, group[0]);
            for (&part, index) in group[1..].iter().zip(1..) {
                let wide = widen(builder, Type::I32, part);
                let placed = builder.alu_constant(Alu::Shl, wide, (index * from.bits()).into());
                word = builder.alu(Alu::Or, &[word, placed]);
            }
            result.push(low_bits(builder, to, word));
        }
    }
    result
}

/// A scalar's bits as the low ones of an integer.
pub fn widen(builder: &mut Builder<'_>, ty: Type, value: Value) -> Value {
    let bits = builder.convert(Alu::Bitcast, builder.ty(value).as_integer(), value);
    builder.resize(ty, bits, false)
}

/// The scalar in an integer's low bits.
pub fn low_bits(builder: &mut Builder<'_>, ty: Type, value: Value) -> Value {
    let bits = builder.resize(ty.as_integer(), value, false);
    builder.convert(Alu::Bitcast, ty, bits)
}

/// The alignment of an address that is `offset` bytes from one with the alignment `align`.
pub fn alignment_at(align: u32, offset: u32) -> u32 {
    1 << (align | offset).trailing_zeros()
}
