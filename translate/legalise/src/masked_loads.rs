//! A workaround for drivers that load from an address which all lanes share even when no lane is active.
//!
//! `if (p) x = *p` would crash the host there. An address that seems to differ between lanes is loaded under the mask,
//! so each one that a branch guards gains a zero that the driver cannot see through.

use scoria_interface::Faults;
use scoria_ir::{Alu, Body, Builder, BuiltIn, Memory, Op, ShaderOp, SubgroupOp, Type, Value};

use crate::Kernel;
use crate::build::control::at_entry;

pub fn run(body: &mut Body, kernel: &mut Kernel) {
    if !kernel.context.target.faults.contains(Faults::UNMASKED_LOADS) {
        return;
    }
    let zero = at_entry(body, hidden_zero);
    body.rewrite(|builder, value| {
        if let Op::Shader(ShaderOp::Load(Memory::Buffer { .. } | Memory::Narrow { .. }, _)) = builder.body[value].op
            && builder.block != builder.body.entry
        {
            let address = builder.body[value].args[0];
            builder.body[value].args[0] = builder.alu(Alu::Add, &[address, zero]);
        }
        None
    });
}

fn hidden_zero(builder: &mut Builder<'_>) -> Value {
    let lane = builder.push(Op::Subgroup(SubgroupOp::Lane), Type::I32, &[]);
    let group = builder.push(Op::Shader(ShaderOp::BuiltIn(BuiltIn::WorkgroupId, 0)), Type::I32, &[]);
    // A dispatch has at most `u32::MAX` groups, so none has that number.
    let never = builder.alu_constant(Alu::Eq, group, u32::MAX.into());
    let mask = builder.resize(Type::I32, never, true);
    let zero = builder.alu(Alu::And, &[lane, mask]);
    builder.resize(Type::I64, zero, false)
}
