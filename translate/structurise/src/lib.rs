//! Turns any control-flow graph into Vulkan's structured control flow.
//!
//! No block is duplicated, so the result is linear in size and a barrier stays one barrier. Code that was structured
//! keeps its shape. Elsewhere an edge records its target in a variable, falls out to the nearest merge, and the target
//! waits there behind a test of that variable.

#![forbid(unsafe_code)]

mod chains;
mod irreducible;
mod loop_exits;
mod nest;
mod terminators;
mod variables;

pub use loop_exits::pin_loop_results;
use scoria_ir::Body;
pub use terminators::switch_on_word;

/// Afterwards every `Branch` and `Switch` heads a selection or leaves a loop, every `Switch` is on an `i32`, and no
/// block has two edges to the same block.
pub fn structurise(body: &mut Body) {
    irreducible::give_cycles_one_entry(body);
    terminators::simplify(body);
    let variables = nest::nest(body);
    variables::restore_ssa(body, variables);
    chains::join(body);
    body.compact();
}
