//! Facts about a body's control flow. Each is stale once an edge changes.

mod dominators;
mod graph;
mod loops;

pub use dominators::Dominators;
pub use graph::Graph;
pub use loops::{Loop, LoopId, Loops};
