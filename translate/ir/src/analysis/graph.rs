//! The reachable blocks, in order and with their predecessors.

use smallvec::SmallVec;

use crate::{Block, Body, IdMap};

pub struct Graph {
    /// In reverse postorder.
    pub order: Vec<Block>,
    rank: IdMap<Block, u32>,
    predecessors: IdMap<Block, SmallVec<[Block; 4]>>,
}

impl Graph {
    pub fn new(body: &Body) -> Self {
        let order = body.reverse_postorder();
        let mut rank = IdMap::filled(u32::MAX);
        let mut predecessors = IdMap::<Block, SmallVec<_>>::default();
        for (index, &block) in order.iter().enumerate() {
            rank[block] = index as u32;
            for successor in body[block].terminator.successors() {
                predecessors[successor].push(block);
            }
        }
        Self { order, rank, predecessors }
    }

    /// The block's index in `order`.
    pub fn rank(&self, block: Block) -> u32 {
        self.rank[block]
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank[block] != u32::MAX
    }

    /// Reachable ones, in order, and once for each edge.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }
}
