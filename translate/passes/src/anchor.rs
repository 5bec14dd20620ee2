//! Reaches each address from an earlier one that is a constant distance away, and gives each access the alignment that
//! is known. The Vulkan driver cannot do either, since it must allow for indices that wrap round.

use rustc_hash::FxHashMap;
use scoria_ir::analysis::{Dominators, Graph};
use scoria_ir::{Block, Body, Builder, Op, Value};

use crate::Context;
use crate::analysis::address::{Address, Addresses};
use crate::analysis::{alignment_at, base_and_offset};

pub fn run(body: &mut Body, context: &Context) {
    let graph = Graph::new(body);
    let dominators = Dominators::new(&graph);
    let mut addresses = Addresses::new(body, context, &graph, &dominators);
    let mut anchors = FxHashMap::<u32, (Value, Address, Block)>::default();
    for &block in &dominators.preorder {
        for value in std::mem::take(&mut body[block].instructions) {
            if let Some(location) = addresses.location(body, value) {
                let (pointer, mut address) = (body[value].args[0], location.address);
                match anchors.get(&address.family).filter(|anchor| dominators.dominates(anchor.2, block)) {
                    Some(&(anchor, earlier, _)) => {
                        let distance = address.offset - earlier.offset;
                        address.align = address.align.max(alignment_at(earlier.align, distance as u64));
                        if base_and_offset(body, pointer).0 != base_and_offset(body, anchor).0 {
                            body[value].args[0] = Builder::new(body, block).offset_constant(anchor, distance);
                        }
                    }
                    None => _ = anchors.insert(address.family, (pointer, address, block)),
                }
                if let Op::Load(access) | Op::Store(access) = &mut body[value].op {
                    access.align = address.align;
                }
            }
            body[block].instructions.push(value);
        }
    }
}
