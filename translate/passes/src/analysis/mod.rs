//! What passes find out about values, addresses and loops.

pub mod address;
pub mod facts;
pub mod knowledge;
pub mod objects;
pub mod slots;

use scoria_ir::analysis::Graph;
use scoria_ir::{Block, Body, IdMap, Op, Value};

/// A pointer as another one and a constant number of bytes.
pub fn base_and_offset(body: &Body, pointer: Value) -> (Value, i64) {
    let instruction = &body[pointer];
    match (instruction.op, &*instruction.args) {
        (Op::Offset, &[base, bytes]) => body.as_constant(bytes).map_or((pointer, 0), |bytes| (base, bytes as i64)),
        _ => (pointer, 0),
    }
}

/// The alignment of an address that is `offset` bytes from one with the alignment `align`.
pub fn alignment_at(align: u32, offset: u64) -> u32 {
    1 << (u64::from(align) | offset).trailing_zeros()
}

/// The block of each value that stands in one.
pub fn homes(body: &Body, graph: &Graph) -> IdMap<Value, Option<Block>> {
    let mut homes = IdMap::default();
    for &block in &graph.order {
        body[block].params.iter().chain(&body[block].instructions).for_each(|&value| homes[value] = Some(block));
    }
    homes
}

pub fn use_counts(body: &Body) -> IdMap<Value, u32> {
    let mut counts = IdMap::default();
    for block in body.reverse_postorder() {
        let operands = body[block].instructions.iter().flat_map(|&value| body[value].args.iter().copied());
        operands.chain(body[block].terminator.uses()).for_each(|value| counts[value] += 1);
    }
    counts
}
