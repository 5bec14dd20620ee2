//! Kernels whose work-groups share local memory.

use scoria_client::Grid;

use super::{bytes, floats, random, source};
use crate::workload::Argument::{Integer, LocalBytes};
use crate::workload::{Expected, Launch, Object, Size, Workload};

const GROUP: usize = 256;

fn line(items: usize) -> Grid {
    Grid::new(&[items]).local(&[GROUP])
}

fn square(side: usize) -> Grid {
    Grid::new(&[side, side]).local(&[16, 16])
}

pub fn transpose(size: Size) -> Workload {
    let side = size.pick(64, 8192);
    let input = floats(1, side * side);
    Workload {
        source: source!("transpose"),
        objects: vec![Object::words(side * side), Object::of(&input)],
        launches: vec![Launch::new("transpose", square(side), 0..2, &[Integer(side)])],
        expected: Expected::floats(move |index| input[index % side * side + index / side].into()),
    }
}

/// Each work-item makes a square of `share` by `share` elements.
pub fn matrix_product(size: Size, kernel: &'static str, share: usize) -> Workload {
    let side = size.pick(128, 2048);
    let (a, b) = (floats(1, side * side), floats(2, side * side));
    Workload {
        source: source!("matrix"),
        objects: vec![Object::words(side * side), Object::of(&a), Object::of(&b)],
        launches: vec![Launch::new(kernel, square(side / share), 0..3, &[Integer(side)])],
        expected: Expected::floats(move |index| {
            (0..side).map(|k| f64::from(a[index / side * side + k] * b[k * side + index % side])).sum()
        }),
    }
}

pub fn n_body(size: Size) -> Workload {
    let count = size.pick(512, 1 << 17);
    let bodies = floats(1, 4 * count);
    Workload {
        source: source!("n_body"),
        objects: vec![Object::words(4 * count), Object::of(&bodies)],
        launches: vec![Launch::new("n_body", line(count), 0..2, &[LocalBytes(16 * GROUP), Integer(count)])],
        expected: Expected::floats(move |index| {
            let own = &bodies[index / 4 * 4..];
            let pull = |other: &[f32]| {
                let to = [0, 1, 2].map(|axis| f64::from(other[axis] - own[axis]));
                let squared = to.iter().map(|part| part * part).sum::<f64>() + 0.01;
                to.get(index % 4).map_or(0.0, |part| part * f64::from(other[3]) / (squared * squared.sqrt()))
            };
            bodies.chunks(4).map(pull).sum::<f64>() / count as f64
        }),
    }
}

pub fn reduction(size: Size) -> Workload {
    let (count, groups) = (size.pick(20_000, 1 << 26), size.pick(4, 2048));
    let input = floats(1, count);
    Workload {
        source: source!("reduction"),
        objects: vec![Object::words(groups), Object::of(&input)],
        launches: vec![Launch::new("reduce", line(groups * GROUP), 0..2, &[LocalBytes(4 * GROUP), Integer(count)])],
        expected: Expected::floats(move |group| {
            input.chunks(GROUP).skip(group).step_by(groups).flatten().copied().map(f64::from).sum()
        }),
    }
}

pub fn scan(size: Size) -> Workload {
    let count = size.pick(1 << 11, 1 << 25);
    let input = random(1, count, |generator| generator.u32(..1000));
    Workload {
        source: source!("scan"),
        objects: vec![Object::words(count), Object::of(&input)],
        launches: vec![Launch::new("scan", line(count / 2), 0..2, &[])],
        expected: Expected::words(move |index| input[index - index % (2 * GROUP)..index].iter().sum()),
    }
}

pub fn histogram(size: Size) -> Workload {
    let (count, groups) = (size.pick(20_000, 1 << 27), size.pick(4, 2048));
    let input = bytes(count);
    let mut bins = [0; 256];
    input.iter().for_each(|&byte| bins[usize::from(byte)] += 1);
    Workload {
        source: source!("histogram"),
        objects: vec![Object::words(bins.len()), Object::Filled(input)],
        launches: vec![
            Launch::new("clear_bins", line(bins.len()), [0], &[]),
            Launch::new("histogram", line(groups * GROUP), 0..2, &[Integer(count)]),
        ],
        expected: Expected::words(move |bin| bins[bin]),
    }
}
