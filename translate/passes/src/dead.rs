//! Removes unused instructions, and block parameters that are unused or always get the same value.

use scoria_ir::{Block, Body, Edge, Effect, IdMap, Replacements, Value};
use smallvec::SmallVec;

/// The edges into each block, each as a block and an index among its edges.
pub type Incoming = IdMap<Block, SmallVec<[(Block, u32); 2]>>;

pub fn incoming_edges(body: &Body, order: &[Block]) -> Incoming {
    let mut incoming = Incoming::default();
    for &block in order {
        for (successor, index) in body[block].terminator.successors().zip(0..) {
            incoming[successor].push((block, index));
        }
    }
    incoming
}

/// The values that a block's parameter can get.
pub fn arguments<'a>(
    body: &'a Body,
    incoming: &'a Incoming,
    block: Block,
    index: usize,
) -> impl Iterator<Item = Value> + 'a {
    incoming[block].iter().map(move |&(from, edge)| body[from].terminator.edges()[edge as usize].args[index])
}

pub fn run(body: &mut Body) {
    let order = body.reverse_postorder();
    let incoming = incoming_edges(body, &order);
    replace_constant_params(body, &order, &incoming);
    let live = live_values(body, &order, &incoming);
    for &block in &order {
        body[block].instructions.retain(|&value| live[value]);
        if block == body.entry || body[block].params.iter().all(|&param| live[param]) {
            continue;
        }
        let mut params = std::mem::take(&mut body[block].params);
        for &(from, edge) in &incoming[block] {
            let Edge { args, .. } = &mut body[from].terminator.edges_mut()[edge as usize];
            *args = args.iter().zip(&params).filter(|(_, param)| live[**param]).map(|(arg, _)| *arg).collect();
        }
        params.retain(|&param| live[param]);
        body[block].params = params;
    }
}

/// Backwards, an inner loop's parameters are settled before those of the loop around it; forwards, a chain of joins is.
fn replace_constant_params(body: &mut Body, order: &[Block], incoming: &Incoming) {
    let mut replacements = Replacements::default();
    for &block in order.iter().rev().chain(order) {
        for (index, &param) in body[block].params.iter().enumerate() {
            if replacements.get(param) != param {
                continue;
            }
            let mut others = arguments(body, incoming, block, index)
                .map(|argument| replacements.get(argument))
                .filter(|&argument| argument != param);
            let only = others.next().filter(|&first| others.all(|argument| argument == first));
            drop(others);
            if let Some(only) = only {
                replacements.set(param, only);
            }
        }
    }
    replacements.apply(body);
}

fn live_values(body: &Body, order: &[Block], incoming: &Incoming) -> IdMap<Value, bool> {
    let mut places = IdMap::<Value, Option<(Block, u32)>>::default();
    let mut work = Vec::new();
    for &block in order {
        for (&param, index) in body[block].params.iter().zip(0..) {
            places[param] = Some((block, index));
        }
        work.extend(body[block].instructions.iter().filter(|&&value| body[value].op.effect() > Effect::Reads));
        work.extend(body[block].terminator.operand());
    }
    let mut live = IdMap::<Value, bool>::default();
    while let Some(value) = work.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        match places[value] {
            Some((block, index)) => work.extend(arguments(body, incoming, block, index as usize)),
            None => work.extend_from_slice(&body[value].args),
        }
    }
    live
}
