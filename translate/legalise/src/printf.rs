//! Turns a `printf` call into a record in the launch's buffer, which the host formats.

use scoria_interface::{Implicit, PRINTF_BUFFER_BYTES, PRINTF_HEADER_BYTES, PrintfArgument};
use scoria_ir::{Access, AddressSpace, Alu, AtomicOp, Body, Builder, Op, Order, Scope, Type, Value};

use crate::Kernel;
use crate::block::Source;
use crate::build::bits::{alignment_at, lanes};
use crate::build::control::choose;

const CAPACITY: u32 = PRINTF_BUFFER_BYTES - PRINTF_HEADER_BYTES;

pub fn run(body: &mut Body, kernel: &mut Kernel) {
    body.rewrite(|builder, value| {
        let Op::Printf(index) = builder.body[value].op else { return None };
        let arguments = &kernel.context.module.printf_formats[index as usize].arguments;
        let size = 4 + arguments.iter().map(|argument| argument.size()).sum::<u32>();
        let source = Source::Implicit(Implicit::PrintfBuffer);
        let buffer = kernel.inputs.read(builder, source, 0, Type::pointer(AddressSpace::Global));
        let update_count = |builder: &mut Builder<'_>, op, operand: u32| {
            let operand = builder.constant(Type::I32, operand.into());
            builder.push(Op::Atomic { op, order: Order::Relaxed, scope: Scope::Device }, Type::I32, &[buffer, operand])
        };
        let start = update_count(builder, AtomicOp::Add, size);
        let fits = builder.alu_constant(Alu::ULt, start, (CAPACITY + 1).saturating_sub(size).into());
        Some(choose(builder, &[fits], Type::I32, |builder, arm| {
            if arm == 0 {
                let start = builder.resize(Type::I64, start, false);
                let record = builder.offset(buffer, start);
                write_record(builder, record, index, arguments, value);
                builder.constant(Type::I32, 0)
            } else {
                // The count must not wrap around, however many calls fail.
                update_count(builder, AtomicOp::UMin, CAPACITY);
                builder.constant(Type::I32, u64::MAX)
            }
        }))
    });
}

fn write_record(builder: &mut Builder<'_>, record: Value, index: u32, arguments: &[PrintfArgument], call: Value) {
    let write = |builder: &mut Builder<'_>, offset: u32, data: Value| {
        let pointer = builder.offset_constant(record, (PRINTF_HEADER_BYTES + offset).into());
        builder.store(pointer, data, Access::aligned(alignment_at(4, offset)));
    };
    let number = builder.constant(Type::I32, u64::from(index) + 1);
    write(builder, 0, number);
    let mut offset = 4;
    for (argument, mut data) in arguments.iter().zip(builder.body[call].args.clone()) {
        if builder.ty(data).is_pointer() {
            data = builder.push(Alu::PointerToInt, Type::I64, &[data]);
        }
        for (lane, position) in lanes(builder, data).into_iter().zip(0..) {
            write(builder, offset + position * builder.ty(lane).bytes(), lane);
        }
        offset += argument.size();
    }
}
