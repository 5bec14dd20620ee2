//! Turns a private or local pointer into an index, without first multiplying by the element's size to divide by it.

use rustc_hash::FxHashMap;
use scoria_ir::{Alu, Builder, Flags, Op, Type, Value};

/// How far into an expression the search goes.
const MAX_DEPTH: u32 = 6;

/// An offset in bytes, as a number of whole elements and the bytes beside those. Both are `i32`.
#[derive(Clone, Copy)]
pub struct Split {
    pub elements: Value,
    pub bytes: Value,
}

struct Sum<'a, 'b> {
    builder: &'a mut Builder<'b>,
    addresses: &'a FxHashMap<Value, Value>,
    shift: u32,
    elements: Option<Value>,
    bytes: Option<Value>,
    constant: u32,
}

/// Elements have `1 << shift` bytes.
pub fn split(builder: &mut Builder<'_>, addresses: &FxHashMap<Value, Value>, pointer: Value, shift: u32) -> Split {
    let mut sum = Sum { builder, addresses, shift, elements: None, bytes: None, constant: 0 };
    sum.add(pointer, MAX_DEPTH);
    let Sum { elements, bytes, constant, .. } = sum;
    let mut total = |terms: Option<Value>, constant: u32| {
        let constant = builder.constant(Type::I32, constant.into());
        terms.map_or(constant, |terms| builder.alu(Alu::Add, &[terms, constant]))
    };
    Split { elements: total(elements, (constant as i32 >> shift) as u32), bytes: total(bytes, constant % (1 << shift)) }
}

impl Sum<'_, '_> {
    fn add(&mut self, value: Value, depth: u32) {
        let value = self.addresses.get(&value).copied().unwrap_or(value);
        let (op, ty, args) =
            (self.builder.body[value].op, self.builder.ty(value), self.builder.body[value].args.clone());
        // A 32-bit expression that may wrap is not the sum or product of its parts.
        let is_exact = |flags: Flags| ty == Type::I64 || (ty == Type::I32 && flags.intersects(Flags::NSW | Flags::NUW));
        let factor = match (op, args.get(1).and_then(|&arg| self.builder.body.as_constant(arg))) {
            (Op::Alu(Alu::Mul, flags), Some(factor)) if is_exact(flags) => Some(factor as u32),
            (Op::Alu(Alu::Shl, flags), Some(count)) if is_exact(flags) && count < 31 => Some(1 << count),
            _ => None,
        };
        match op {
            Op::Const(bits) if !ty.is_pointer() => self.constant = self.constant.wrapping_add(bits as u32),
            _ if factor.is_some_and(|factor| factor.trailing_zeros() >= self.shift) => {
                let (count, factor) =
                    (low_word(self.builder, args[0]), factor.unwrap_or_default() as i32 >> self.shift);
                let term = self.builder.alu_constant(Alu::Mul, count, factor as u64);
                self.elements = self.plus(self.elements, term);
            }
            Op::Offset if depth > 0 => args.iter().for_each(|&arg| self.add(arg, depth - 1)),
            Op::Alu(Alu::Add, flags) if depth > 0 && is_exact(flags) => {
                args.iter().for_each(|&arg| self.add(arg, depth - 1));
            }
            Op::Alu(Alu::ZeroExtend | Alu::SignExtend, _) if self.builder.ty(args[0]) == Type::I32 => {
                self.add(args[0], depth);
            }
            _ => {
                let term = if ty.is_pointer() { offset_of(self.builder, value) } else { low_word(self.builder, value) };
                self.bytes = self.plus(self.bytes, term);
            }
        }
    }

    fn plus(&mut self, sum: Option<Value>, term: Value) -> Option<Value> {
        Some(sum.map_or(term, |sum| self.builder.alu(Alu::Add, &[sum, term])))
    }
}

/// The `i32` that will stand for a pointer, by a conversion that exists only until pointers are replaced.
fn offset_of(builder: &mut Builder<'_>, pointer: Value) -> Value {
    builder.push(Alu::PointerToInt, Type::I32, &[pointer])
}

/// An integer's low word, computed in 32 bits as far as the high ones cannot matter.
pub fn low_word(builder: &mut Builder<'_>, value: Value) -> Value {
    narrowed(builder, value, MAX_DEPTH / 2)
}

fn narrowed(builder: &mut Builder<'_>, value: Value, depth: u32) -> Value {
    if let Some((alu, &[a, b])) = builder.body.as_alu(value).filter(|_| depth > 0 && builder.ty(value) == Type::I64) {
        let is_short_shift = alu == Alu::Shl && builder.body.as_constant(b).is_some_and(|count| count < 32);
        if is_short_shift || matches!(alu, Alu::Add | Alu::Sub | Alu::Mul | Alu::And | Alu::Or | Alu::Xor) {
            let operands = [a, b].map(|operand| narrowed(builder, operand, depth - 1));
            return builder.alu(alu, &operands);
        }
    }
    builder.resize(Type::I32, value, false)
}
