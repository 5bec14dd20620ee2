//! Fuses products into the sums that use them, where the source allows it. A device that does not fuse loses nothing.

use scoria_ir::{Alu, Block, Body, Flags, IdMap, Op, Value};

use crate::Context;
use crate::analysis::use_counts;

pub fn run(body: &mut Body, _: &Context) {
    let uses = use_counts(body);
    let mut homes = IdMap::<Value, Option<Block>>::default();
    body.rewrite(|builder, value| {
        homes[value] = Some(builder.block);
        let body = &*builder.body;
        let (Op::Alu(alu @ (Alu::FAdd | Alu::FSub), flags), &[a, b]) = (body[value].op, &*body[value].args) else {
            return None;
        };
        // Programs expect `x * y - x * y` to be zero.
        if !flags.contains(Flags::CONTRACT) || a == b {
            return None;
        }
        let product = |side: usize| {
            let term = [a, b][side];
            let (Op::Alu(Alu::FMul, own), &[x, y]) = (body[term].op, &*body[term].args) else { return None };
            let is_near = uses[term] == 1 || homes[term] == homes[value];
            (own.contains(Flags::CONTRACT) && is_near).then_some((uses[term], side, [x, y, [b, a][side]], flags & own))
        };
        let (_, side, mut operands, flags) = (0..2).filter_map(product).min_by_key(|candidate| candidate.0)?;
        if alu == Alu::FSub {
            let negated = &mut operands[if side == 0 { 2 } else { 0 }];
            *negated = builder.alu_with(Alu::FNeg, flags, &[*negated]);
        }
        Some(builder.alu_with(Alu::Fma, flags, &operands))
    });
}
