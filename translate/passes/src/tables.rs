//! Reads a table where it lies, instead of from the private copy that the source makes of it.

use scoria_ir::{AddressSpace, Body, IdMap, Op, Slot, Value};

use crate::Context;
use crate::analysis::slots::SlotUses;
use crate::analysis::{alignment_at, base_and_offset};

/// Replaces each slot that is written only by one whole copy from a constant variable or from an argument by value.
pub fn run(body: &mut Body, context: &Context) {
    let uses = SlotUses::new(body);
    let mut sources = IdMap::<Slot, Option<(Value, i64, u32)>>::default();
    for (slot, data) in body.slots.iter() {
        let usage = &uses.usage[slot];
        let source = |&copy: &Value| {
            let (Op::Copy { size, access }, &[to, from]) = (body[copy].op, &*body[copy].args) else { return None };
            let (base, offset) = base_and_offset(body, from);
            let align = match body[base].op {
                Op::GlobalAddress(id) if context.module.globals[id].space == AddressSpace::Constant => {
                    alignment_at(context.module.globals[id].align, offset as u64)
                }
                Op::Param if body.ty(base).space() == Some(AddressSpace::Private) && body.params().contains(&base) => 1,
                _ => return None,
            };
            (body[to].op == Op::SlotAddress(slot) && size == data.size).then_some((
                base,
                offset,
                align.max(access.align),
            ))
        };
        if !usage.escapes && usage.write_count == 1 {
            sources[slot] = usage.transfers.iter().find_map(source);
        }
    }
    let source_of = |pointer: Value| sources[uses.places[pointer]?.slot];
    body.rewrite(|builder, value| {
        let op = builder.body[value].op;
        for (index, pointer) in builder.body[value].args.clone().into_iter().enumerate() {
            let Some((base, offset, align)) = source_of(pointer) else { continue };
            if index == 0 && matches!(op, Op::Copy { .. } | Op::LifetimeStart | Op::LifetimeEnd) {
                return Some(value);
            }
            if builder.body[pointer].op.is_floating() {
                builder.body[value].args[index] = builder.offset_constant(base, offset);
            }
            let ty = builder.ty(base);
            match &mut builder.body[value].op {
                Op::Load(access) | Op::Copy { access, .. } => access.align = access.align.min(align),
                _ => builder.body[value].ty = ty,
            }
        }
        None
    });
}
