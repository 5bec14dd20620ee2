//! Joins the runs of blocks that nesting leaves, which are most of a body's blocks.

use scoria_ir::{Block, Body, Construct, IdMap, Terminator};

/// A block takes in the one that only it jumps to, unless that one has a part in a construct other than heading a
/// selection.
pub fn join(body: &mut Body) {
    let order = body.structured_order();
    let mut mentions = IdMap::<Block, u32>::default();
    for &block in &order {
        let named = match body[block].construct {
            None => Vec::new(),
            Some(Construct::Selection { merge }) => vec![merge; 2],
            Some(Construct::Loop { merge, latch }) => [block, merge, latch].repeat(2),
        };
        for mentioned in body[block].terminator.successors().chain(named) {
            mentions[mentioned] += 1;
        }
    }
    for block in order {
        while let Terminator::Jump(edge) = &body[block].terminator
            && body[block].construct.is_none()
            && edge.args.is_empty()
            && mentions[edge.block] == 1
        {
            let next = edge.block;
            let taken = std::mem::take(&mut body[next]);
            body[block].instructions.extend(taken.instructions);
            (body[block].terminator, body[block].construct) = (taken.terminator, taken.construct);
        }
    }
}
