//! Leaves loads and stores of numbers as the only plain accesses: no copies, no zeroing, and no pointer as data.

use scoria_ir::{Access, Alu, Body, Builder, Op, Type, Value};

use crate::Kernel;
use crate::build::bits::alignment_at;
use crate::build::control::repeat;

/// More pieces than this make a loop.
const MAX_UNROLLED: u32 = 32;

pub fn run(body: &mut Body, _: &mut Kernel) {
    body.rewrite(|builder, value| {
        let (op, ty, args) = (builder.body[value].op, builder.ty(value), builder.body[value].args.clone());
        match op {
            Op::Copy { size, access } => transfer(builder, args[0], Some(args[1]), size, access),
            Op::Zero { size, access } => transfer(builder, args[0], None, size, access),
            Op::Load(access) if ty.is_pointer() => {
                let bits = builder.load(Type::I64, args[0], access);
                return Some(builder.push(Alu::IntToPointer, ty, &[bits]));
            }
            Op::Store(access) if builder.ty(args[1]).is_pointer() => {
                let bits = builder.push(Alu::PointerToInt, Type::I64, &args[1..]);
                builder.store(args[0], bits, access);
            }
            _ => return None,
        }
        Some(value)
    });
}

/// Writes zeros if there is no source.
fn transfer(builder: &mut Builder<'_>, to: Value, from: Option<Value>, size: u32, access: Access) {
    let piece = |builder: &mut Builder<'_>, offset: Value, bytes: u32| {
        let ty = Type::integer(8 * bytes.min(4)).with_lanes(bytes.div_ceil(4) as u8);
        let access = Access { align: bytes, ..access };
        let data = match from {
            Some(from) => {
                let source = builder.offset(from, offset);
                builder.load(ty, source, access)
            }
            None => builder.constant(ty, 0),
        };
        let target = builder.offset(to, offset);
        builder.store(target, data, access);
    };
    let widest = access.align.min(16);
    let mut done = 0;
    if size / widest > MAX_UNROLLED {
        let (zero, count) = (builder.constant(Type::I32, 0), size / widest);
        repeat(builder, [zero], |builder, [index]| {
            let wide = builder.resize(Type::I64, index, false);
            let offset = builder.alu_constant(Alu::Shl, wide, widest.ilog2().into());
            piece(builder, offset, widest);
            let next = builder.alu_constant(Alu::Add, index, 1);
            ([next], builder.alu_constant(Alu::ULt, next, count.into()))
        });
        done = count * widest;
    }
    while done < size {
        let bytes = alignment_at(widest, done).min(1 << (size - done).ilog2());
        let offset = builder.constant(Type::I64, done.into());
        piece(builder, offset, bytes);
        done += bytes;
    }
}
