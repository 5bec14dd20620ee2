//! Replaces pointers by integers, once no access uses them.
//!
//! A private or local pointer is an `i32` offset into its array. Its bits, as the program sees them, are that offset
//! plus [`BIAS`], so that offset zero is not null and null is an offset below all others.

use rustc_hash::FxHashMap;
use scoria_ir::{AddressSpace, Alu, Body, Builder, Op, Type, Value};

use super::index::low_word;
use crate::build::retype::retype;

const BIAS: u64 = 1 << 30;

fn is_offset(ty: Type) -> bool {
    matches!(ty.space(), Some(AddressSpace::Private | AddressSpace::Local))
}

pub fn replace(body: &mut Body, addresses: &FxHashMap<Value, Value>) {
    let integer = |ty: Type| ty.is_pointer().then(|| if is_offset(ty) { Type::I32 } else { Type::I64 });
    let constant = |builder: &mut Builder<'_>, value: Value, ty: Type| match builder.body.as_constant(value) {
        Some(bits) => builder.constant(ty, if ty == Type::I32 { bits.wrapping_sub(BIAS) } else { bits }),
        None => addresses.get(&value).copied().unwrap_or_else(|| builder.body.undef(ty)),
    };
    let Some(before) = retype(body, integer, constant) else { return };
    body.map_uses(|value| addresses.get(&value).copied().unwrap_or(value));
    body.rewrite(|builder, value| {
        let (op, ty, args) = (builder.body[value].op, builder.ty(value), builder.body[value].args.clone());
        let alu = match op {
            Op::LifetimeStart | Op::LifetimeEnd => return Some(value),
            Op::Offset => {
                let bytes = if ty == Type::I32 { low_word(builder, args[1]) } else { args[1] };
                return Some(builder.alu(Alu::Add, &[args[0], bytes]));
            }
            Op::Alu(alu, _) => alu,
            _ => return None,
        };
        Some(match alu {
            Alu::PointerToInt | Alu::IntToPointer if builder.ty(args[0]) == ty => args[0],
            Alu::PointerToInt => {
                let bits = builder.alu_constant(Alu::Add, args[0], BIAS);
                builder.resize(ty, bits, false)
            }
            Alu::IntToPointer => {
                let bits = low_word(builder, args[0]);
                builder.alu_constant(Alu::Sub, bits, BIAS)
            }
            Alu::ULt if is_offset(before.operand(value)) => builder.alu(Alu::SLt, &args),
            Alu::ULe if is_offset(before.operand(value)) => builder.alu(Alu::SLe, &args),
            _ => return None,
        })
    });
}
