//! Blocks, branches and phis.

use rustc_hash::FxHashMap;
use scoria_ir::{Block, Edge, Terminator, Unroll, Value};
use spirv::{LoopControl, Op, Word};

use super::{Operand, Translator};
use crate::Result;
use crate::binary::Instruction;

#[derive(Default)]
pub(super) struct Phis {
    /// The block parameter of each phi. For an aggregate it is a slot, which the edges fill and the phi copies.
    inputs: FxHashMap<Word, Operand>,
    /// For the labels at the two ends of an edge: each phi, and the value that it takes.
    edges: FxHashMap<[Word; 2], Vec<[Word; 2]>>,
}

impl Translator<'_, '_> {
    /// Takes the blocks as edges reach them. That puts each after its dominators, which `llvm-spirv` does not always do.
    pub(super) fn blocks(&mut self, code: &[Instruction<'_>]) -> Result<()> {
        let mut waiting = FxHashMap::default();
        for instructions in code.chunk_by(|_, next| next.op != Op::Label) {
            let (label, block) = (instructions[0].located(|mut label| label.word())?, self.builder.body.add_block());
            if self.blocks.insert(label, block).is_some() {
                fail!("%{label} is declared twice");
            }
            for phi in instructions.iter().filter(|instruction| instruction.op == Op::Phi) {
                phi.located(|phi| self.declare_phi(phi, (label, block)))?;
            }
            waiting.insert(label, &instructions[1..]);
        }
        let first = self.edge(code[0].operands[0])?;
        self.builder.terminate(Terminator::Jump(first));
        while let Some(label) = self.reached.pop_front() {
            let Some(instructions) = waiting.remove(&label) else { continue };
            (self.label, self.builder.block) = (Some(label), self.blocks[&label]);
            for instruction in instructions {
                instruction.located(|instruction| self.instruction(instruction))?;
            }
            if self.label.is_some() {
                fail!("the block %{label} has no end");
            }
        }
        Ok(())
    }

    fn declare_phi(&mut self, mut instruction: Instruction<'_>, (label, block): (Word, Block)) -> Result<()> {
        let (ty, id) = (self.unit.types.get(instruction.word()?)?, instruction.word()?);
        let value = if ty.is_aggregate() { self.slot(&ty) } else { self.builder.body.add_param(block, ty.ir) };
        self.phis.inputs.insert(id, Operand { value, ty });
        for &[value, from] in instruction.operands.as_chunks().0 {
            let taken = self.phis.edges.entry([from, label]).or_default();
            // A switch may lead here several times.
            if taken.last().is_none_or(|last| last[0] != id) {
                taken.push([id, value]);
            }
        }
        Ok(())
    }

    pub(super) fn phi(&mut self, mut instruction: Instruction<'_>) -> Result<()> {
        let [_, id] = instruction.words()?;
        let mut operand = self.phis.inputs[&id].clone();
        if operand.ty.is_aggregate() {
            operand.value = self.duplicate(operand.value, &operand.ty);
        }
        self.values.insert(id, operand);
        Ok(())
    }

    pub(super) fn loop_control(&mut self, mut instruction: Instruction<'_>) -> Result<()> {
        let [_merge, _latch, control] = instruction.words()?;
        let control = LoopControl::from_bits_truncate(control);
        self.builder.body[self.builder.block].unroll = if control.contains(LoopControl::DONT_UNROLL) {
            Some(Unroll::By(1))
        } else if control.contains(LoopControl::PARTIAL_COUNT) {
            instruction.operands.last().map(|&count| Unroll::By(count.max(1)))
        } else {
            control.contains(LoopControl::UNROLL).then_some(Unroll::Full)
        };
        Ok(())
    }

    pub(super) fn end_block(&mut self, mut instruction: Instruction<'_>) -> Result<()> {
        let terminator = match instruction.op {
            Op::Branch => Terminator::Jump(self.edge(instruction.word()?)?),
            Op::BranchConditional => Terminator::Branch {
                condition: self.next(&mut instruction)?.value,
                edges: [self.edge(instruction.word()?)?, self.edge(instruction.word()?)?],
            },
            Op::Switch => {
                let Operand { value: selector, ty } = self.next(&mut instruction)?;
                let default = self.edge(instruction.word()?)?;
                let (mut cases, mut edges) = (Vec::new(), Vec::new());
                while !instruction.operands.is_empty() {
                    cases.push(instruction.literal(ty.ir.bits())? & ty.ir.mask());
                    edges.push(self.edge(instruction.word()?)?);
                }
                edges.push(default);
                Terminator::Switch { selector, cases, edges }
            }
            Op::Return => Terminator::Return(None),
            Op::ReturnValue => Terminator::Return(self.returned(instruction)?),
            _ => Terminator::Unreachable,
        };
        self.builder.terminate(terminator);
        self.label = None;
        Ok(())
    }

    fn returned(&mut self, mut instruction: Instruction<'_>) -> Result<Option<Value>> {
        let result = self.next(&mut instruction)?;
        let Some(pointer) = self.result_pointer else { return Ok(Some(result.value)) };
        self.put(pointer, &result);
        Ok(None)
    }

    fn edge(&mut self, to: Word) -> Result<Edge> {
        let mut edge = Edge::from(*self.blocks.get(&to).ok_or_else(|| format!("%{to} is not a block here"))?);
        self.reached.push_back(to);
        for [phi, value] in self.phis.edges.get(&[self.label.unwrap_or_default(), to]).cloned().unwrap_or_default() {
            let (input, value) = (self.phis.inputs[&phi].clone(), self.operand(value)?);
            if input.ty.is_aggregate() {
                self.put(input.value, &value);
            } else {
                edge.args.push(value.value);
            }
        }
        Ok(edge)
    }
}
