//! The block of arguments and implicit values: what the kernel reads of it, and where each part lies.

use rustc_hash::FxHashMap;
use scoria_interface::{Binding, Implicit, ParameterKind};
use scoria_ir::{Alu, Body, Builder, Memory, Op, ShaderOp, Sharing, Type, Value};

use crate::Kernel;
use crate::build::bits::{low_bits, regroup};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    Argument(u32),
    Implicit(Implicit),
}

/// What the numbers of [`ShaderOp::Input`] mean: a source, and an offset in it.
#[derive(Default)]
pub struct Inputs {
    parts: Vec<(Source, u32)>,
    numbers: FxHashMap<(Source, u32), u32>,
}

impl Inputs {
    /// A scalar, which lies within one word or starts at one.
    pub fn read(&mut self, builder: &mut Builder<'_>, source: Source, offset: u32, ty: Type) -> Value {
        let number = *self.numbers.entry((source, offset)).or_insert_with(|| {
            self.parts.push((source, offset));
            self.parts.len() as u32 - 1
        });
        builder.push(Op::Shader(ShaderOp::Input(number)), ty, &[])
    }

    /// What `value` reads, if it is an input.
    pub fn part(&self, body: &Body, value: Value) -> Option<(Source, u32)> {
        match body[value].op {
            Op::Shader(ShaderOp::Input(number)) => Some(self.parts[number as usize]),
            _ => None,
        }
    }
}

/// A larger argument goes last, so that it is the one to leave the push constants.
const SMALL_BYTES: u32 = 16;

pub fn run(body: &mut Body, kernel: &mut Kernel) {
    let offsets = lay_out(body, kernel);
    let pushed_bytes = kernel.layout.interface.pushed_bytes;
    body.rewrite(|builder, value| {
        let (source, offset) = kernel.inputs.part(builder.body, value)?;
        let (ty, at) = (builder.ty(value), offsets[&source] + offset);
        let words: Vec<_> =
            (0..ty.bytes().div_ceil(4)).map(|index| word(builder, at / 4 + index, pushed_bytes)).collect();
        if ty.bytes() >= 4 {
            return Some(regroup(builder, &words, ty)[0]);
        }
        let shifted = builder.alu_constant(Alu::LShr, words[0], u64::from(at % 4 * 8));
        Some(low_bits(builder, ty, shifted))
    });
}

fn word(builder: &mut Builder<'_>, index: u32, pushed_bytes: u32) -> Value {
    if 4 * index < pushed_bytes {
        return builder.push(Op::Shader(ShaderOp::PushedWord(index)), Type::I32, &[]);
    }
    let halves = [0, 1].map(|index| word(builder, index, pushed_bytes));
    let block = regroup(builder, &halves, Type::I64)[0];
    let address = builder.alu_constant(Alu::Add, block, (4 * index).into());
    builder.push(Op::Shader(ShaderOp::Load(Memory::Buffer { align: 4 }, Sharing::ReadOnly)), Type::I32, &[address])
}

/// Gives a place to the sources that are still read. The block's own address, if it is needed, comes first.
fn lay_out(body: &Body, kernel: &mut Kernel) -> FxHashMap<Source, u32> {
    let parameters = &kernel.context.signature.parameters;
    let size = |source| match source {
        Source::Implicit(implicit) => implicit.size(),
        Source::Argument(index) => match parameters[index as usize].kind {
            ParameterKind::Value { size, .. } => size.next_multiple_of(4),
            _ => 8,
        },
    };
    let mut offsets = FxHashMap::default();
    let read = body.instructions().filter_map(|value| kernel.inputs.part(body, value)).map(|part| part.0);
    let mut sources: Vec<_> = read.filter(|&source| offsets.insert(source, 0).is_none()).collect();
    // Whole pairs of words before the others, so that 64-bit values are aligned without padding.
    sources.sort_by_key(|&source| (size(source) > SMALL_BYTES, size(source) % 8));
    let limit = kernel.context.target.push_constant_bytes;
    if sources.iter().map(|&source| size(source)).sum::<u32>() > limit {
        sources.insert(0, Source::Implicit(Implicit::BlockAddress));
    }

    let interface = &mut kernel.layout.interface;
    for source in sources {
        let at = interface.block_bytes;
        interface.block_bytes += size(source);
        offsets.insert(source, at);
        match source {
            Source::Implicit(implicit) => interface.implicit.push((implicit, at)),
            Source::Argument(index) => match &mut interface.arguments[index as usize] {
                Binding::Buffer { offset, .. } => *offset = at,
                binding => *binding = Binding::Value { offset: at },
            },
        }
    }
    interface.pushed_bytes = interface.block_bytes.min(limit);
    for (binding, index) in interface.arguments.iter_mut().zip(0..) {
        if matches!(binding, Binding::Buffer { .. }) && !offsets.contains_key(&Source::Argument(index)) {
            *binding = Binding::Unused;
        }
    }
    offsets
}
