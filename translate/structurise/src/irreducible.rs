//! Gives each cycle with several entries a header that dispatches to them, which makes it a natural loop.

use rustc_hash::FxHashMap;
use scoria_ir::analysis::{Dominators, Graph};
use scoria_ir::{Args, Block, Body, Edge, IdMap, Terminator, Type};

pub fn give_cycles_one_entry(body: &mut Body) {
    let graph = Graph::new(body);
    let dominators = Dominators::new(&graph);
    let is_natural = |from, to| graph.rank(to) > graph.rank(from) || dominators.dominates(to, from);
    if graph.order.iter().all(|&to| graph.predecessors(to).iter().all(|&from| is_natural(from, to))) {
        return;
    }
    // Edges to a header close a loop that is already known, so the search for the cycles within it ignores them.
    let mut is_header = IdMap::<Block, bool>::default();
    let mut regions = vec![graph.order.clone()];
    while let Some(region) = regions.pop() {
        for cycle in cycles(body, &region, &is_header) {
            let inside: FxHashMap<_, _> = cycle.iter().copied().zip(0usize..).collect();
            let from_outside = |&to: &Block| graph.predecessors(to).iter().any(|from| !inside.contains_key(from));
            let entries: Vec<_> = cycle.iter().copied().filter(from_outside).collect();
            match *entries {
                [header] => is_header[header] = true,
                _ => dispatch(body, &entries, &graph, &dominators),
            }
            regions.push(cycle);
        }
    }
}

/// Sends the edges to `entries` through a new block.
///
/// An entry's own back edges stay: were its loop merged with the cycle, work-items that leave it at different times
/// would not meet again before a barrier.
fn dispatch(body: &mut Body, entries: &[Block], graph: &Graph, dominators: &Dominators) {
    let header = body.add_block();
    let selector = body.add_param(header, Type::I32);
    let mut unset = Args::from_slice(&[selector]);
    let mut edges = Vec::new();
    for &entry in entries {
        let types: Vec<_> = body[entry].params.iter().map(|&param| body.ty(param)).collect();
        edges.push(Edge { block: entry, args: types.iter().map(|&ty| body.add_param(header, ty)).collect() });
        unset.extend(types.iter().map(|&ty| body.undef(ty)));
    }
    let mut first_param = 1;
    for (&entry, case) in entries.iter().zip(0..) {
        unset[0] = body.constant(Type::I32, case);
        for &from in graph.predecessors(entry).iter().filter(|&&from| !dominators.dominates(entry, from)) {
            for edge in body[from].terminator.edges_mut().iter_mut().filter(|edge| edge.block == entry) {
                let mut args = unset.clone();
                args[first_param..][..edge.args.len()].copy_from_slice(&edge.args);
                *edge = Edge { block: header, args };
            }
        }
        first_param += body[entry].params.len();
    }
    body[header].terminator = Terminator::Switch { selector, cases: (0..entries.len() as u64 - 1).collect(), edges };
}

/// The strongly connected sets of several blocks within `region`, by Kosaraju's two searches.
fn cycles(body: &Body, region: &[Block], is_header: &IdMap<Block, bool>) -> Vec<Vec<Block>> {
    let index: FxHashMap<_, _> = region.iter().copied().zip(0usize..).collect();
    let successors = |from: usize| {
        body[region[from]].terminator.successors().filter(|&to| !is_header[to]).filter_map(|to| index.get(&to).copied())
    };
    let mut predecessors = vec![Vec::new(); region.len()];
    let mut seen = vec![false; region.len()];
    let mut postorder = Vec::new();
    for root in 0..region.len() {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut stack = vec![(root, successors(root))];
        while let Some((from, edges)) = stack.last_mut() {
            if let Some(to) = edges.next() {
                predecessors[to].push(*from);
                if !std::mem::replace(&mut seen[to], true) {
                    stack.push((to, successors(to)));
                }
            } else {
                postorder.push(*from);
                stack.pop();
            }
        }
    }
    let mut unclaimed = seen;
    let component = |root: usize| {
        let (mut members, mut work) = (Vec::new(), vec![root]);
        while let Some(node) = work.pop() {
            if std::mem::take(&mut unclaimed[node]) {
                members.push(region[node]);
                work.extend(&predecessors[node]);
            }
        }
        members
    };
    postorder.into_iter().rev().map(component).filter(|members| members.len() > 1).collect()
}
