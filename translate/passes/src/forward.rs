//! Replaces a load by what was last stored to its address or loaded from it.

use rustc_hash::FxHashMap;
use scoria_ir::analysis::{Dominators, Graph, Loops};
use scoria_ir::{Block, Body, Builder, IdMap, Replacements, Value};

use crate::Context;
use crate::analysis::address::{Addresses, Location};
use crate::analysis::objects::{Objects, Origins};
use crate::bits::reinterpret;

/// How many writes a load looks past, and how many blocks a join looks back.
const MAX_DISTANCE: usize = 64;

/// One of a chain of writes that leads back to the entry, through dominators.
struct Write {
    objects: Objects,
    location: Option<Location>,
    previous: usize,
}

/// What lay at an address after the write with this index.
#[derive(Clone, Copy)]
struct Known {
    value: Value,
    block: Block,
    write: usize,
}

pub fn run(body: &mut Body, context: &Context) {
    let graph = Graph::new(body);
    let dominators = Dominators::new(&graph);
    let mut addresses = Addresses::new(body, context, &graph, &dominators);
    let on_the_way = changes_on_the_way(body, &addresses.origins, &graph, &dominators);
    let mut writes = vec![Write { objects: Objects::ALL, location: None, previous: 0 }];
    let mut last_writes = IdMap::<Block, usize>::default();
    let mut contents = FxHashMap::<(u32, i64, u32), Known>::default();
    let mut replacements = Replacements::default();
    for &block in &dominators.preorder {
        let mut last = dominators.parent(block).map_or(0, |parent| last_writes[parent]);
        append(&mut writes, &mut last, on_the_way[block], None);
        for value in std::mem::take(&mut body[block].instructions) {
            let location = addresses.location(body, value);
            append(&mut writes, &mut last, addresses.origins.changed_by(body, value), location);
            if let Some(location) = location.filter(|location| !location.ty.is_vector() && !location.ty.is_opaque()) {
                let key = (location.address.family, location.address.offset, location.ty.bytes());
                let stored = body[value].args.get(1).copied();
                let is_fixed = !location.address.objects.meets(addresses.origins.written);
                if stored.is_none()
                    && let Some(known) = contents.get(&key).filter(|known| dominators.dominates(known.block, block))
                    && (is_fixed || is_untouched(&writes, known.write, last, location))
                {
                    replacements.set(value, reinterpret(&mut Builder::new(body, block), location.ty, known.value));
                    continue;
                }
                contents.insert(key, Known { value: stored.unwrap_or(value), block, write: last });
            }
            body[block].instructions.push(value);
        }
        last_writes[block] = last;
    }
    replacements.apply(body);
}

fn append(writes: &mut Vec<Write>, last: &mut usize, objects: Objects, location: Option<Location>) {
    if objects != Objects::default() {
        writes.push(Write { objects, location, previous: *last });
        *last = writes.len() - 1;
    }
}

fn is_untouched(writes: &[Write], since: usize, mut last: usize, location: Location) -> bool {
    for _ in 0..MAX_DISTANCE {
        let write = &writes[last];
        if last == since {
            return true;
        }
        if write.location.map_or(write.objects.meets(location.address.objects), |other| other.may_overlap(location)) {
            return false;
        }
        last = write.previous;
    }
    false
}

/// For each block, what may change between the end of its immediate dominator and its start.
fn changes_on_the_way(body: &Body, origins: &Origins, graph: &Graph, dominators: &Dominators) -> IdMap<Block, Objects> {
    let inside = origins.changes_by_block(body, graph);
    let mut on_the_way = IdMap::<Block, Objects>::default();
    for found in Loops::new(graph, dominators).all.values() {
        found.blocks.iter().for_each(|&block| on_the_way[found.header] |= inside[block]);
    }
    for &block in &graph.order {
        for &from in graph.predecessors(block).iter().filter(|&&from| !dominators.dominates(block, from)) {
            let climb = std::iter::successors(Some(from), |&block| dominators.parent(block));
            let passed = climb.take_while(|&passed| Some(passed) != dominators.parent(block));
            for (distance, passed) in passed.enumerate() {
                if distance == MAX_DISTANCE || graph.rank(from) >= graph.rank(block) {
                    on_the_way[block] = Objects::ALL;
                    break;
                }
                let changed = inside[passed] | on_the_way[passed];
                on_the_way[block] |= changed;
            }
        }
    }
    on_the_way
}
