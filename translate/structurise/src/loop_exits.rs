//! A workaround for drivers that lose what a loop has loaded in the lanes that left it before the others.
//!
//! They keep only phis under the mask of active lanes, and drop a phi that has one value. So each value that leaves
//! such a loop becomes a parameter of its merge block, and the loop gains an exit, never taken, with other values.

use rustc_hash::FxHashMap;
use scoria_ir::analysis::Graph;
use scoria_ir::{Alu, Block, Body, Builder, BuiltIn, Construct, Edge, Effect, IdMap, Op, ShaderOp, Type, Value};

struct Loop {
    header: Block,
    merge: Block,
    parent: Option<usize>,
    /// Arithmetic alone gives a lane that has left the same values again.
    reads_memory: bool,
    has_ended: bool,
}

struct Exits {
    graph: Graph,
    loops: Vec<Loop>,
    /// The innermost loop around each definition.
    homes: IdMap<Value, Option<usize>>,
    /// What stands for a value after its loop.
    outside: FxHashMap<Value, Value>,
}

/// `body` has been structurised, and stays so.
pub fn pin_loop_results(body: &mut Body) {
    let mut exits =
        Exits { graph: Graph::new(body), loops: Vec::new(), homes: IdMap::default(), outside: FxHashMap::default() };
    let mut current: Option<usize> = None;
    // In this order a loop's blocks are those from its header up to its merge block.
    for block in body.structured_order() {
        if let Some(ended) = current.filter(|&index| exits.loops[index].merge == block) {
            exits.loops[ended].has_ended = true;
            current = exits.loops[ended].parent;
            if let Some(parent) = current {
                exits.loops[parent].reads_memory |= exits.loops[ended].reads_memory;
            }
        }
        if let Some(Construct::Loop { merge, .. }) = body[block].construct {
            exits.loops.push(Loop { header: block, merge, parent: current, reads_memory: false, has_ended: false });
            current = Some(exits.loops.len() - 1);
        }
        for value in [body[block].params.clone(), body[block].instructions.clone()].concat() {
            body[value].args = body[value].args.clone().into_iter().map(|arg| exits.visible(body, arg)).collect();
            exits.homes[value] = current;
            if let Some(index) = current {
                exits.loops[index].reads_memory |=
                    body[value].op.effect() != Effect::Pure && body.ty(value) != Type::VOID;
            }
        }
        let mut terminator = std::mem::take(&mut body[block].terminator);
        terminator.map_uses(|value| exits.visible(body, value));
        body[block].terminator = terminator;
    }
    for Loop { header, merge, reads_memory, .. } in exits.loops {
        if reads_memory && !body[merge].params.is_empty() {
            add_exit(body, header, merge);
        }
    }
}

impl Exits {
    /// The value as it is seen after the loops that have ended.
    fn visible(&mut self, body: &mut Body, mut value: Value) -> Value {
        let mut home = self.homes[value];
        while let Some(left) = home.map(|index| &self.loops[index]).filter(|left| left.has_ended) {
            home = left.parent;
            if left.reads_memory {
                value = *self.outside.entry(value).or_insert_with(|| {
                    for &from in self.graph.predecessors(left.merge) {
                        let edges = body[from].terminator.edges_mut().iter_mut();
                        edges.filter(|edge| edge.block == left.merge).for_each(|edge| edge.args.push(value));
                    }
                    body.add_param(left.merge, body.ty(value))
                });
            }
        }
        value
    }
}

fn add_exit(body: &mut Body, header: Block, merge: Block) {
    let test = body.add_block();
    let onward = std::mem::replace(&mut body[header].terminator.edges_mut()[0], test.into());
    let args = body[merge].params.clone().into_iter().map(|param| body.constant(body.ty(param), 0)).collect();
    let mut builder = Builder::new(body, test);
    // A dispatch has at most `u32::MAX` groups, so none has that number.
    let group = builder.push(Op::Shader(ShaderOp::BuiltIn(BuiltIn::WorkgroupId, 0)), Type::I32, &[]);
    let never = builder.alu_constant(Alu::Eq, group, u32::MAX.into());
    builder.branch(never, Edge { block: merge, args }, onward);
}
