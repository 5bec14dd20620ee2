//! Brings terminators into the forms that nest best.

use scoria_ir::analysis::{Dominators, Graph, Loops};
use scoria_ir::{Alu, Block, Body, Builder, Terminator, Type};

pub fn simplify(body: &mut Body) {
    let graph = Graph::new(body);
    let loops = Loops::new(&graph, &Dominators::new(&graph));
    for &block in graph.order.iter().rev() {
        // `OpUnreachable` would let a kernel with undefined behaviour run off its end and hang the device.
        if body[block].terminator == Terminator::Unreachable {
            body[block].terminator = Terminator::Return(None);
        }
        switch_on_word(body, block);
        if loops.innermost(block).is_none() {
            return_in_place(body, block);
        }
    }
}

/// Makes the block's terminator, if it is a switch, one on an `i32`.
pub fn switch_on_word(body: &mut Body, block: Block) {
    let mut terminator = std::mem::take(&mut body[block].terminator);
    if let Terminator::Switch { selector, cases, .. } = &mut terminator {
        let mut builder = Builder::new(body, block);
        if builder.ty(*selector) == Type::I64 {
            let mut chosen = builder.constant(Type::I32, cases.len() as u64);
            for (case, number) in cases.iter_mut().zip(0..) {
                let matches = builder.alu_constant(Alu::Eq, *selector, std::mem::replace(case, number));
                let number = builder.constant(Type::I32, number);
                chosen = builder.select(matches, number, chosen);
            }
            *selector = chosen;
        }
        *selector = builder.resize(Type::I32, *selector, false);
    }
    body[block].terminator = terminator;
}

/// An edge to a block that only returns gets a return of its own, so that no test has to skip the code in between.
fn return_in_place(body: &mut Body, block: Block) {
    for index in 0..body[block].terminator.edges().len() {
        let target = &body[body[block].terminator.edges()[index].block];
        if target.instructions.is_empty() && target.terminator == Terminator::Return(None) {
            let own = body.add_block();
            body[own].terminator = Terminator::Return(None);
            body[block].terminator.edges_mut()[index] = own.into();
        }
    }
}
