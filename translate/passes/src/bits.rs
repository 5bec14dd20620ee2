//! Moves bytes between scalars that lie at different places in the same memory.

use scoria_ir::{Alu, Builder, Type, Value};

/// Reads a scalar's bits as another type of the same size. Neither may be opaque, unless they are the same.
pub fn reinterpret(builder: &mut Builder<'_>, ty: Type, value: Value) -> Value {
    let from = builder.ty(value);
    if from == ty {
        value
    } else if from.is_pointer() {
        let integer = builder.convert(Alu::PointerToInt, Type::I64, value);
        reinterpret(builder, ty, integer)
    } else if ty.is_pointer() {
        let integer = reinterpret(builder, Type::I64, value);
        builder.convert(Alu::IntToPointer, ty, integer)
    } else {
        builder.convert(Alu::Bitcast, ty, value)
    }
}

/// The scalar of type `ty` at byte `start`, out of disjoint `parts` that each give a byte position and what lies there.
/// Bytes that no part covers are zero.
pub fn assemble(builder: &mut Builder<'_>, ty: Type, start: i64, parts: &[(i64, Value)]) -> Value {
    let mut result = None;
    for &(position, part) in parts {
        let part_type = builder.ty(part);
        if position == start && part_type.bytes() == ty.bytes() {
            return reinterpret(builder, ty, part);
        }
        if position >= start + i64::from(ty.bytes()) || position + i64::from(part_type.bytes()) <= start {
            continue;
        }
        let mut bits = reinterpret(builder, part_type.as_integer(), part);
        if position < start {
            bits = builder.alu_constant(Alu::LShr, bits, 8 * start.abs_diff(position));
        }
        bits = builder.resize(ty.as_integer(), bits, false);
        if position > start {
            bits = builder.alu_constant(Alu::Shl, bits, 8 * start.abs_diff(position));
        }
        result = Some(result.map_or(bits, |earlier| builder.alu(Alu::Or, &[earlier, bits])));
    }
    let bits = result.unwrap_or_else(|| builder.constant(ty.as_integer(), 0));
    reinterpret(builder, ty, bits)
}
