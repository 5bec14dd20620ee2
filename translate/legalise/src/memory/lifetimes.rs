//! When slots are in use, as ranges of one numbering of the instructions. Slots whose ranges do not meet can share
//! memory.

use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};
use scoria_ir::{Block, Body, IdMap, Op, Value};

pub type Lifetime = RangeInclusive<u32>;

pub const ALWAYS: Lifetime = 0..=u32::MAX;

#[derive(Default)]
struct Marks {
    starts: Vec<(Block, u32)>,
    /// In order.
    ends: Vec<u32>,
}

pub struct Lifetimes {
    /// The first and last number of each block.
    blocks: IdMap<Block, (u32, u32)>,
    marks: FxHashMap<Value, Marks>,
}

impl Lifetimes {
    pub fn new(body: &Body) -> Self {
        let mut lifetimes = Self { blocks: IdMap::default(), marks: FxHashMap::default() };
        let mut number = 0;
        for block in body.reverse_postorder() {
            let first = number;
            for &value in &body[block].instructions {
                let instruction = &body[value];
                if let Op::LifetimeStart | Op::LifetimeEnd = instruction.op {
                    let marks = lifetimes.marks.entry(instruction.args[0]).or_default();
                    match instruction.op {
                        Op::LifetimeStart => marks.starts.push((block, number)),
                        _ => marks.ends.push(number),
                    }
                }
                number += 1;
            }
            lifetimes.blocks[block] = (first, number);
            number += 1;
        }
        lifetimes
    }

    /// Covers every path from a start to an end, and takes time in proportion to what it covers.
    pub fn of(&self, body: &Body, slot: Value) -> Lifetime {
        let Some(marks) = self.marks.get(&slot).filter(|marks| !marks.starts.is_empty()) else { return ALWAYS };
        let (mut low, mut high) = (u32::MAX, 0);
        let (mut work, mut entered) = (marks.starts.clone(), FxHashSet::default());
        while let Some((block, from)) = work.pop() {
            let last = self.blocks[block].1;
            let end = marks.ends.get(marks.ends.partition_point(|&end| end < from)).filter(|&&end| end < last);
            (low, high) = (low.min(from), high.max(*end.unwrap_or(&last)));
            if end.is_none() {
                let successors = body[block].terminator.successors().filter(|&next| entered.insert(next));
                work.extend(successors.map(|next| (next, self.blocks[next].0)));
            }
        }
        low..=high
    }
}
