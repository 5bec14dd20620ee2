//! The function: its blocks, phis and terminators.

use scoria_ir::{Block, Construct, Edge, IdMap, Op, Terminator, Type, Unroll};
use spirv::{FunctionControl, LoopControl, Op as Code, SelectionControl};

use crate::Emitter;
use crate::module::{Id, Section};

impl Emitter<'_> {
    pub(crate) fn function(&mut self) -> Id {
        let body = self.body;
        let order = body.structured_order();
        let mut labels = IdMap::<Block, Id>::default();
        let mut arriving = IdMap::<Block, Vec<(Id, &Edge)>>::default();
        for &block in &order {
            labels[block] = self.module.fresh();
            for edge in body[block].terminator.edges().iter().filter(|edge| !body[edge.block].params.is_empty()) {
                arriving[edge.block].push((labels[block], edge));
            }
        }
        let void = self.module.ty(Type::VOID);
        let signature = self.module.shared_type(Code::TypeFunction, &[void]);
        let operands = [FunctionControl::NONE.bits(), signature];
        let function = self.module.result_in(Section::Prologue, Code::Function, void, &operands);
        for &block in &order {
            let section = if block == body.entry { Section::Prologue } else { Section::Code };
            self.module.write(section, Code::Label, &[&[labels[block]]]);
            self.phis(block, &arriving[block]);
            for &value in &body[block].instructions {
                self.instruction(value);
            }
            self.merge(block, &labels);
            self.terminator(&body[block].terminator, &labels);
        }
        self.module.statement(Code::FunctionEnd, &[]);
        function
    }

    fn phis(&mut self, block: Block, arriving: &[(Id, &Edge)]) {
        for (index, &param) in self.body[block].params.iter().enumerate() {
            let mut operands = Vec::with_capacity(2 * arriving.len());
            for &(label, edge) in arriving {
                // The edge from a latch that nothing reaches has no arguments.
                let id = match edge.args.get(index).filter(|&&argument| self.body[argument].op != Op::Undef) {
                    Some(&argument) => self.id(argument),
                    None => self.module.undefined(self.body.ty(param)),
                };
                operands.extend([id, label]);
            }
            self.define(param, Code::Phi, &operands);
        }
    }

    fn merge(&mut self, block: Block, labels: &IdMap<Block, Id>) {
        match self.body[block].construct {
            None => {}
            Some(Construct::Selection { merge }) => {
                self.module.statement(Code::SelectionMerge, &[labels[merge], SelectionControl::NONE.bits()]);
            }
            Some(Construct::Loop { merge, latch }) => {
                let control = match self.body[block].unroll {
                    Some(Unroll::Full) => LoopControl::UNROLL,
                    Some(Unroll::By(1)) => LoopControl::DONT_UNROLL,
                    _ => LoopControl::NONE,
                };
                self.module.statement(Code::LoopMerge, &[labels[merge], labels[latch], control.bits()]);
            }
        }
    }

    fn terminator(&mut self, terminator: &Terminator, labels: &IdMap<Block, Id>) {
        let mut operands: Vec<u32> = terminator.operand().map(|value| self.id(value)).into_iter().collect();
        let targets = terminator.successors().map(|block| labels[block]);
        let code = match terminator {
            Terminator::Unreachable => Code::Unreachable,
            Terminator::Return(_) => Code::Return,
            Terminator::Jump(_) => Code::Branch,
            Terminator::Branch { .. } => Code::BranchConditional,
            Terminator::Switch { cases, edges, .. } => {
                operands.push(labels[edges[cases.len()].block]);
                operands.extend(cases.iter().zip(targets).flat_map(|(&case, label)| [case as u32, label]));
                return self.module.statement(Code::Switch, &operands);
            }
        };
        operands.extend(targets);
        self.module.statement(code, &operands);
    }
}
