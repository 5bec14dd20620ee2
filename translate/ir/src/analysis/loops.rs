//! Natural loops and their nesting. A cycle with several entries is not one.

use super::{Dominators, Graph};
use crate::{Arena, Block, IdMap};

id!(LoopId, "loop");

pub struct Loop {
    pub header: Block,
    /// The blocks with an edge back to the header.
    pub latches: Vec<Block>,
    /// Those of inner loops too, in reverse postorder.
    pub blocks: Vec<Block>,
    pub parent: Option<LoopId>,
    /// One for an outermost loop.
    pub depth: u32,
}

pub struct Loops {
    /// Inner loops come before those around them.
    pub all: Arena<LoopId, Loop>,
    innermost: IdMap<Block, Option<LoopId>>,
}

impl Loops {
    pub fn new(graph: &Graph, dominators: &Dominators) -> Self {
        let mut all = Arena::<LoopId, Loop>::default();
        let mut innermost = IdMap::<Block, Option<LoopId>>::default();
        for &header in graph.order.iter().rev() {
            let mut latches = graph.predecessors(header).to_vec();
            latches.retain(|&from| dominators.dominates(header, from));
            latches.dedup();
            if latches.is_empty() {
                continue;
            }
            let mut work = latches.clone();
            let id = all.push(Loop { header, latches, blocks: Vec::new(), parent: None, depth: 1 });
            innermost[header] = Some(id);
            while let Some(block) = work.pop() {
                let Some(mut inner) = innermost[block] else {
                    innermost[block] = Some(id);
                    work.extend(graph.predecessors(block));
                    continue;
                };
                while let Some(parent) = all[inner].parent {
                    inner = parent;
                }
                if inner != id {
                    all[inner].parent = Some(id);
                    work.extend(graph.predecessors(all[inner].header));
                }
            }
        }
        for id in all.ids().rev() {
            all[id].depth = all[id].parent.map_or(1, |parent| all[parent].depth + 1);
        }
        for &block in &graph.order {
            let mut next = innermost[block];
            while let Some(id) = next {
                all[id].blocks.push(block);
                next = all[id].parent;
            }
        }
        Self { all, innermost }
    }

    pub fn innermost(&self, block: Block) -> Option<LoopId> {
        self.innermost[block]
    }

    /// The loops around a block, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = LoopId> + '_ {
        std::iter::successors(self.innermost[block], |&id| self.all[id].parent)
    }

    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        self.around(block).any(|around| around == id)
    }

    pub fn headed_by(&self, block: Block) -> Option<LoopId> {
        self.innermost[block].filter(|&id| self.all[id].header == block)
    }
}
