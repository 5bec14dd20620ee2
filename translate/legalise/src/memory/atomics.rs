//! Atomic operations that are not one of Vulkan's: those on private memory, and those on half of a 64-bit element.

use scoria_ir::{Alu, AtomicOp, Builder, Memory, Op, Order, Scope, ShaderOp, Type, Value};

use super::access::Field;
use crate::build::control::repeat;

/// What memory holds after the operation, if it held `old`.
pub fn apply(builder: &mut Builder<'_>, op: AtomicOp, old: Value, operands: &[Value]) -> Value {
    let alu = match op {
        AtomicOp::Load => return old,
        AtomicOp::Store | AtomicOp::Exchange => return operands[0],
        AtomicOp::CompareExchange => {
            let is_expected = builder.alu(Alu::Eq, &[old, operands[0]]);
            return builder.select(is_expected, operands[1], old);
        }
        AtomicOp::Add => Alu::Add,
        AtomicOp::Sub => Alu::Sub,
        AtomicOp::SMin => Alu::SMin,
        AtomicOp::SMax => Alu::SMax,
        AtomicOp::UMin => Alu::UMin,
        AtomicOp::UMax => Alu::UMax,
        AtomicOp::And => Alu::And,
        AtomicOp::Or => Alu::Or,
        AtomicOp::Xor => Alu::Xor,
    };
    builder.alu(alu, &[old, operands[0]])
}

/// Exchanges the whole element until nobody has come between. Gives the field's old value.
pub fn on_field(
    builder: &mut Builder<'_>,
    (memory, at): (Memory, Value),
    field: Field,
    (op, order, scope): (AtomicOp, Order, Scope),
    operands: &[Value],
) -> Value {
    let atomic = |op, order| Op::Shader(ShaderOp::Atomic(memory, op, order, scope));
    let first = builder.push(atomic(AtomicOp::Load, Order::Relaxed), Type::I64, &[at]);
    let [found] = repeat(builder, [first], |builder, [expected]| {
        let old = field.read(builder, expected);
        let new = apply(builder, op, old, operands);
        let wanted = field.write(builder, expected, new);
        let found = builder.push(atomic(AtomicOp::CompareExchange, order), Type::I64, &[at, expected, wanted]);
        ([found], builder.alu(Alu::Ne, &[found, expected]))
    });
    field.read(builder, found)
}
