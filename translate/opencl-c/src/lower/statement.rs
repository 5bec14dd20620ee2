//! Lowers statements to blocks. Code after a jump goes into a block that nothing reaches.

use scoria_ir::{Alu, Block, Edge, Terminator, Value};

use super::Lowering;
use super::place::Place;
use crate::tree::{ExpressionId, LabelId, Loop, Statement, Switch};

impl<'a> Lowering<'a, '_> {
    pub(super) fn statements(&mut self, statements: &'a [Statement]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &'a Statement) {
        match *statement {
            Statement::Expression(expression) => _ = self.full_expression(expression),
            Statement::Initialize(variable, ref initializer) => {
                let place = self.variable(variable);
                self.initialize(place, self.program.variables[variable].ty, initializer);
            }
            Statement::If(ref arms, ref otherwise) => {
                let merge = self.builder.body.add_block();
                for (index, (condition, body)) in arms.iter().enumerate() {
                    let is_last = index + 1 == arms.len() && otherwise.is_empty();
                    let next = if is_last { merge } else { self.builder.body.add_block() };
                    let condition = self.full_expression(*condition);
                    self.continue_if(condition, next);
                    self.statements(body);
                    self.builder.jump(merge, &[]);
                    self.builder.block = next;
                }
                if !otherwise.is_empty() {
                    self.statements(otherwise);
                    self.fall_into(merge);
                }
            }
            Statement::Loop(ref repeated) => self.repeat(repeated),
            Statement::Switch(ref switch) => self.switch(switch),
            Statement::Label(label) => {
                let block = self.label(label);
                self.fall_into(block);
            }
            Statement::Goto(label) => {
                let block = self.label(label);
                self.end_block(Terminator::Jump(block.into()));
            }
            Statement::Return(None) => {
                self.return_nothing();
                self.builder.block = self.builder.body.add_block();
            }
            Statement::Return(Some(expression)) => {
                let (ty, mut value) = (self.program[expression].ty, Some(self.full_expression(expression)));
                if let Some((pointer, value)) = self.result_pointer.and_then(|pointer| Some((pointer, value.take()?))) {
                    self.store(Place::new(pointer, self.program.types.natural_align(ty)), ty, value);
                }
                self.end_block(Terminator::Return(value));
            }
        }
    }

    fn full_expression(&mut self, expression: ExpressionId) -> Value {
        self.locate(expression);
        self.value(expression)
    }

    fn repeat(&mut self, repeated: &'a Loop) {
        let (header, exit) = (self.builder.body.add_block(), self.label(repeated.exit));
        self.builder.body[header].unroll = repeated.unroll;
        self.fall_into(header);
        if let Some(condition) = repeated.condition.filter(|_| repeated.tests_first) {
            let condition = self.full_expression(condition);
            self.continue_if(condition, exit);
        }
        self.statements(&repeated.body);
        if let Some(&next) = self.labels.get(&repeated.next) {
            self.fall_into(next);
        }
        if let Some(step) = repeated.step {
            self.full_expression(step);
        }
        if let Some(condition) = repeated.condition.filter(|_| !repeated.tests_first) {
            let condition = self.full_expression(condition);
            self.branch(condition, [header.into(), exit.into()]);
        } else {
            self.builder.jump(header, &[]);
        }
        self.builder.block = exit;
    }

    fn switch(&mut self, switch: &'a Switch) {
        let selector = self.full_expression(switch.selector);
        let (mut cases, mut edges) = (Vec::new(), Vec::new());
        for &(first, last, label) in &switch.cases {
            let block = self.label(label);
            if first == last {
                cases.push(first);
                edges.push(block.into());
            } else {
                let (distance, next) =
                    (self.builder.alu_constant(Alu::Sub, selector, first), self.builder.body.add_block());
                let within = self.builder.alu_constant(Alu::ULe, distance, last.wrapping_sub(first));
                self.builder.branch(within, block, next);
                self.builder.block = next;
            }
        }
        edges.push(self.label(switch.default.unwrap_or(switch.exit)).into());
        self.end_block(Terminator::Switch { selector, cases, edges });
        self.statements(&switch.body);
        let exit = self.label(switch.exit);
        self.fall_into(exit);
    }

    fn label(&mut self, label: LabelId) -> Block {
        *self.labels.entry(label).or_insert_with(|| self.builder.body.add_block())
    }

    fn fall_into(&mut self, block: Block) {
        self.builder.jump(block, &[]);
        self.builder.block = block;
    }

    pub(super) fn end_block(&mut self, terminator: Terminator) {
        self.builder.terminate(terminator);
        self.builder.block = self.builder.body.add_block();
    }

    /// Goes on in a new block if the condition holds.
    pub(super) fn continue_if(&mut self, condition: Value, otherwise: Block) {
        let block = self.builder.body.add_block();
        self.branch(condition, [block.into(), otherwise.into()]);
        self.builder.block = block;
    }

    /// A constant condition leaves one edge, so that `do { } while (0)` is no loop.
    pub(super) fn branch(&mut self, condition: Value, [if_true, if_false]: [Edge; 2]) {
        match self.builder.body.as_constant(condition) {
            Some(0) => self.builder.terminate(Terminator::Jump(if_false)),
            Some(_) => self.builder.terminate(Terminator::Jump(if_true)),
            None => self.builder.branch(condition, if_true, if_false),
        }
    }
}
