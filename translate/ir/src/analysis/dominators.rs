//! The dominator tree.

use super::Graph;
use crate::{Block, IdMap};

pub struct Dominators {
    parent: IdMap<Block, Option<Block>>,
    children: IdMap<Block, Vec<Block>>,
    /// Each block's subtree, as a range of `preorder`.
    subtree: IdMap<Block, (u32, u32)>,
    /// Each block comes before those that it dominates.
    pub preorder: Vec<Block>,
}

impl Dominators {
    pub fn new(graph: &Graph) -> Self {
        let parent = immediate_dominators(graph);
        let mut children = IdMap::<Block, Vec<Block>>::default();
        let mut size = IdMap::filled(1);
        for &block in graph.order.iter().rev() {
            if let Some(parent) = parent[block] {
                size[parent] += size[block];
            }
        }
        for &block in &graph.order {
            if let Some(parent) = parent[block] {
                children[parent].push(block);
            }
        }
        let mut subtree = IdMap::filled((u32::MAX, 0));
        let mut preorder = Vec::with_capacity(graph.order.len());
        let mut stack = vec![graph.order[0]];
        while let Some(block) = stack.pop() {
            let start = preorder.len() as u32;
            subtree[block] = (start, start + size[block]);
            preorder.push(block);
            stack.extend(children[block].iter().rev());
        }
        Self { parent, children, subtree, preorder }
    }

    /// The immediate dominator.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parent[block]
    }

    /// In reverse postorder.
    pub fn children(&self, block: Block) -> &[Block] {
        &self.children[block]
    }

    /// A block dominates itself. Takes constant time.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let (start, end) = self.subtree[dominator];
        (start..end).contains(&self.subtree[block].0)
    }
}

/// Iterates over the blocks in order until nothing changes, which takes two rounds on a reducible graph.
fn immediate_dominators(graph: &Graph) -> IdMap<Block, Option<Block>> {
    const UNKNOWN: usize = usize::MAX;
    let mut parent = vec![UNKNOWN; graph.order.len()];
    parent[0] = 0;
    let mut changed = true;
    while changed {
        changed = false;
        for (rank, &block) in graph.order.iter().enumerate().skip(1) {
            // Latest first: the many exits of a long `else if` chain then climb the chain once between them.
            let predecessors = graph.predecessors(block).iter().rev().map(|&from| graph.rank(from) as usize);
            let common = predecessors.filter(|&from| parent[from] != UNKNOWN).reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = parent[a] } else { b = parent[b] }
                }
                a
            });
            let common = common.expect("some predecessor comes earlier in reverse postorder");
            changed |= std::mem::replace(&mut parent[rank], common) != common;
        }
    }
    let mut blocks = IdMap::default();
    for (rank, &block) in graph.order.iter().enumerate().skip(1) {
        blocks[block] = Some(graph.order[parent[rank]]);
    }
    blocks
}
