//! Turns slots that are only loaded and stored whole into SSA values, with parameters at dominance frontiers.

use scoria_ir::analysis::{Dominators, Graph};
use scoria_ir::{Block, Body, IdMap, Op, Replacements, Type, Value};

struct Variable {
    ty: Type,
    /// The blocks that store to it.
    definitions: Vec<Block>,
    /// The first block to access it. While `is_scoped`, that begins with a store and dominates all other accesses.
    first: Option<Block>,
    is_scoped: bool,
    /// Some block loads it before storing to it.
    crosses_blocks: bool,
    /// The values that it was given, with their blocks, each of which dominates the next.
    values: Vec<(Block, Value)>,
}

/// Each variable is a slot's address and the one type that the slot is accessed as.
pub fn run(body: &mut Body, variables: &[(Value, Type)]) {
    if variables.is_empty() {
        return;
    }
    let mut numbers = IdMap::<Value, Option<u32>>::default();
    for (&(address, _), number) in variables.iter().zip(0..) {
        numbers[address] = Some(number);
    }
    let variable = |&(_, ty): &(Value, Type)| Variable {
        ty,
        definitions: Vec::new(),
        first: None,
        is_scoped: false,
        crosses_blocks: false,
        values: Vec::new(),
    };
    let graph = Graph::new(body);
    let dominators = Dominators::new(&graph);
    let mut promoter =
        Promoter { body, dominators: &dominators, numbers, variables: variables.iter().map(variable).collect() };
    promoter.survey();
    let params = promoter.place_params(&graph);
    promoter.rename(&params);
}

struct Promoter<'a> {
    body: &'a mut Body,
    dominators: &'a Dominators,
    numbers: IdMap<Value, Option<u32>>,
    variables: Vec<Variable>,
}

impl Promoter<'_> {
    /// The variable that an instruction accesses, and what it stores.
    fn access(&self, value: Value) -> Option<(usize, Option<Value>)> {
        let instruction = &self.body[value];
        let is_access = matches!(instruction.op, Op::Load(_) | Op::Store(_));
        let number = self.numbers[*instruction.args.first().filter(|_| is_access)?]?;
        Some((number as usize, instruction.args.get(1).copied()))
    }

    fn survey(&mut self) {
        for &block in &self.dominators.preorder {
            for &value in &self.body[block].instructions {
                let Some((number, stored)) = self.access(value) else { continue };
                let variable = &mut self.variables[number];
                match variable.first {
                    None => (variable.first, variable.is_scoped) = (Some(block), stored.is_some()),
                    Some(first) => variable.is_scoped &= self.dominators.dominates(first, block),
                }
                if variable.definitions.last() != Some(&block) {
                    match stored {
                        Some(_) => variable.definitions.push(block),
                        None => variable.crosses_blocks = true,
                    }
                }
            }
        }
    }

    fn frontiers(&self, graph: &Graph) -> IdMap<Block, Vec<Block>> {
        let mut frontiers = IdMap::<Block, Vec<Block>>::default();
        for &join in &graph.order {
            for &from in graph.predecessors(join) {
                let mut runner = Some(from);
                while let Some(block) = runner
                    && runner != self.dominators.parent(join)
                    && frontiers[block].last() != Some(&join)
                {
                    frontiers[block].push(join);
                    runner = self.dominators.parent(block);
                }
            }
        }
        frontiers
    }

    /// Gives each block's new parameters, with their variables.
    fn place_params(&mut self, graph: &Graph) -> IdMap<Block, Vec<(usize, Value)>> {
        let frontiers = self.frontiers(graph);
        let mut params = IdMap::<Block, Vec<(usize, Value)>>::default();
        for (number, variable) in self.variables.iter_mut().enumerate().filter(|entry| entry.1.crosses_blocks) {
            let scope = variable.first.filter(|_| variable.is_scoped);
            while let Some(block) = variable.definitions.pop() {
                for &join in &frontiers[block] {
                    let is_inside = scope.is_none_or(|scope| scope != join && self.dominators.dominates(scope, join));
                    if is_inside && params[join].last().is_none_or(|last| last.0 != number) {
                        params[join].push((number, self.body.add_param(join, variable.ty)));
                        variable.definitions.push(join);
                    }
                }
            }
        }
        params
    }

    /// Blocks come in preorder, so a value whose block does not dominate this one is never needed again.
    fn current(&mut self, number: usize, block: Block) -> Value {
        let variable = &mut self.variables[number];
        while variable.values.pop_if(|(home, _)| !self.dominators.dominates(*home, block)).is_some() {}
        variable.values.last().map_or_else(|| self.body.undef(variable.ty), |entry| entry.1)
    }

    fn define(&mut self, number: usize, block: Block, value: Value) {
        let values = &mut self.variables[number].values;
        while values.pop_if(|(home, _)| *home == block || !self.dominators.dominates(*home, block)).is_some() {}
        values.push((block, value));
    }

    fn rename(&mut self, params: &IdMap<Block, Vec<(usize, Value)>>) {
        let mut replacements = Replacements::default();
        for &block in &self.dominators.preorder {
            for &(number, param) in &params[block] {
                self.define(number, block, param);
            }
            let mut instructions = std::mem::take(&mut self.body[block].instructions);
            instructions.retain(|&value| {
                let Some((number, stored)) = self.access(value) else { return true };
                match stored {
                    Some(stored) => self.define(number, block, stored),
                    None => replacements.set(value, self.current(number, block)),
                }
                false
            });
            self.body[block].instructions = instructions;
            let mut terminator = std::mem::take(&mut self.body[block].terminator);
            for edge in terminator.edges_mut() {
                edge.args.extend(params[edge.block].iter().map(|&(number, _)| self.current(number, block)));
            }
            self.body[block].terminator = terminator;
        }
        replacements.apply(self.body);
    }
}
