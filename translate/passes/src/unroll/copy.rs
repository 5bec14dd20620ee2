//! Copies a loop's blocks.

use rustc_hash::FxHashMap;
use scoria_ir::analysis::{Loop, LoopId};
use scoria_ir::{Access, Block, Body, Builder, IdMap, Type, Value};

use super::Survey;

/// Makes what the loops define and other blocks use go through slots, so that any copy can define it. The loops must be
/// disjoint. Gives the slots, to be promoted once the copies are made.
pub fn through_slots(body: &mut Body, survey: &Survey, loops: impl Iterator<Item = LoopId>) -> Vec<(Value, Type)> {
    let mut owners = IdMap::<Block, Option<LoopId>>::default();
    for id in loops {
        survey.loops.all[id].blocks.iter().for_each(|&block| owners[block] = Some(id));
    }
    let mut slots = IdMap::<Value, Option<Value>>::default();
    let mut variables = Vec::new();
    for &block in &survey.graph.order {
        let mut reload = |body: &mut Body, value: Value| {
            let owner = survey.homes[value].and_then(|home| owners[home]);
            if owner.is_none() || owner == owners[block] {
                return value;
            }
            let ty = body.ty(value);
            let slot = *slots[value].get_or_insert_with(|| {
                variables.push((body.add_slot(ty.bytes(), 1), ty));
                variables[variables.len() - 1].0
            });
            Builder::new(body, block).load(ty, slot, Access::aligned(1))
        };
        for value in std::mem::take(&mut body[block].instructions) {
            for index in 0..body[value].args.len() {
                body[value].args[index] = reload(body, body[value].args[index]);
            }
            body[block].instructions.push(value);
        }
        let mut terminator = std::mem::take(&mut body[block].terminator);
        terminator.map_uses(|value| reload(body, value));
        body[block].terminator = terminator;
    }
    for &block in survey.graph.order.iter().filter(|&&block| owners[block].is_some()) {
        for value in [&body[block].params[..], &body[block].instructions].concat() {
            if let Some(slot) = slots[value] {
                Builder::new(body, block).store(slot, value, Access::aligned(1));
            }
        }
    }
    variables
}

pub struct Copier<'a> {
    source: &'a Loop,
    /// Both are of the latest copy.
    pub values: FxHashMap<Value, Value>,
    pub blocks: FxHashMap<Block, Block>,
}

impl<'a> Copier<'a> {
    pub fn new(source: &'a Loop) -> Self {
        Self { source, values: FxHashMap::default(), blocks: FxHashMap::default() }
    }

    /// Makes one trip, which goes on to `next` where the loop goes back to its header. Gives the trip's first block.
    pub fn copy(&mut self, body: &mut Body, next: Block) -> Block {
        for &block in &self.source.blocks {
            self.blocks.insert(block, body.add_block());
        }
        for &block in &self.source.blocks {
            let mut data = body[block].clone();
            for value in data.params.iter_mut().chain(&mut data.instructions) {
                let mut instruction = body[*value].clone();
                instruction.args.iter_mut().for_each(|arg| *arg = self.current(*arg));
                let copy = body.values.push(instruction);
                self.values.insert(std::mem::replace(value, copy), copy);
            }
            data.terminator.map_uses(|value| self.current(value));
            for edge in data.terminator.edges_mut() {
                let inside = self.blocks.get(&edge.block).copied();
                edge.block = if edge.block == self.source.header { next } else { inside.unwrap_or(edge.block) };
            }
            data.unroll = data.unroll.filter(|_| block != self.source.header);
            body[self.blocks[&block]] = data;
        }
        self.blocks[&self.source.header]
    }

    fn current(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }
}
