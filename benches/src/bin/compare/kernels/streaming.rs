//! Kernels whose speed is that of memory.

use scoria_client::Grid;

use super::{bytes, floats, random, source};
use crate::workload::Argument::{Float, Integer};
use crate::workload::{Element, Expected, Launch, Object, Size, Workload};

pub fn triad(size: Size, kernel: &'static str, lanes: usize) -> Workload {
    let count = size.pick(1 << 12, 1 << 26);
    let (a, b) = (floats(1, count), floats(2, count));
    Workload {
        source: source!("triad"),
        objects: vec![Object::words(count), Object::of(&a), Object::of(&b)],
        launches: vec![Launch::new(kernel, Grid::new(&[count / lanes]), 0..3, &[Float(3.0)])],
        expected: Expected::floats(move |index| (a[index] + 3.0 * b[index]).into()),
    }
}

pub fn stencil(size: Size) -> Workload {
    let side = size.pick(64, 8192);
    let (input, weights) = (floats(1, side * side), floats(2, 25));
    Workload {
        source: source!("stencil"),
        objects: vec![Object::words(side * side), Object::of(&input), Object::of(&weights)],
        launches: vec![Launch::new("stencil", Grid::new(&[side, side]), 0..3, &[Integer(side)])],
        expected: Expected::floats(move |index| {
            if ![index % side, index / side].iter().all(|at| (2..side - 2).contains(at)) {
                return input[index].into();
            }
            let corner = index - 2 * side - 2;
            (0..25).map(|tap| f64::from(weights[tap] * input[corner + tap / 5 * side + tap % 5])).sum()
        }),
    }
}

/// Rows have up to 15 entries, near the diagonal.
pub fn sparse_product(size: Size) -> Workload {
    let rows = size.pick(1 << 10, 1 << 22);
    let (mut starts, mut columns) = (vec![0], Vec::new());
    let mut generator = fastrand::Rng::with_seed(1);
    for row in 0..rows {
        columns.extend((0..generator.usize(..16)).map(|_| ((row + generator.usize(..1000)) % rows) as u32));
        starts.push(columns.len() as u32);
    }
    let (values, x) = (floats(2, columns.len()), floats(3, rows));
    Workload {
        source: source!("sparse"),
        objects: vec![
            Object::words(rows),
            Object::of(&starts),
            Object::of(&columns),
            Object::of(&values),
            Object::of(&x),
        ],
        launches: vec![Launch::new("sparse_product", Grid::new(&[rows]), 0..5, &[])],
        expected: Expected::floats(move |row| {
            let entries = starts[row] as usize..starts[row + 1] as usize;
            entries.map(|entry| f64::from(values[entry] * x[columns[entry] as usize])).sum()
        }),
    }
}

pub fn sort(size: Size) -> Workload {
    let levels = size.pick(9, 23);
    let mut keys = random(1, 1 << levels, |generator| generator.u32(..));
    let objects = vec![Object::of(&keys)];
    keys.sort_unstable();
    let grid = Grid::new(&[keys.len() / 2]).local(&[256]);
    let passes = (1..=levels).flat_map(|run| (0..run).rev().map(move |distance| [run, distance]));
    let launch = |pass: [usize; 2]| Launch::new("bitonic_pass", grid, [0], &pass.map(|power| Integer(1 << power)));
    let launches = passes.map(launch).collect();
    Workload { source: source!("sort"), objects, launches, expected: Expected::words(move |index| keys[index]) }
}

pub fn base64(size: Size) -> Workload {
    let groups = size.pick(1 << 10, 1 << 24);
    let input = bytes(3 * groups);
    let alphabet: Vec<u8> = (b'A'..=b'Z').chain(b'a'..=b'z').chain(b'0'..=b'9').chain(*b"+/").collect();
    Workload {
        source: source!("base64"),
        objects: vec![Object::words(groups), Object::of(&input)],
        launches: vec![Launch::new("base64", Grid::new(&[groups]), 0..2, &[])],
        expected: Expected::new(Element::U8, 0.0, move |index| {
            let bits = input[index / 4 * 3..][..3].iter().fold(0, |bits, &byte| bits << 8 | usize::from(byte));
            alphabet[bits >> (18 - 6 * (index % 4)) & 63].into()
        }),
    }
}

pub fn blur(size: Size) -> Workload {
    let side = size.pick(32, 4096);
    let pixels = bytes(4 * side * side);
    Workload {
        source: source!("blur"),
        objects: vec![Object::Image { side, pixels: None }, Object::Image { side, pixels: Some(pixels.clone()) }],
        launches: vec![Launch::new("blur", Grid::new(&[side, side]), 0..2, &[])],
        // A mean of 25 random bytes is above 25, so this allows a difference of one.
        expected: Expected::new(Element::U8, 0.04, move |index| {
            let near = |at: usize, tap: usize| (at + tap).saturating_sub(2).min(side - 1);
            let pixel = |tap: usize| near(index / 4 / side, tap / 5) * side + near(index / 4 % side, tap % 5);
            (0..25).map(|tap| f64::from(pixels[4 * pixel(tap) + index % 4])).sum::<f64>() / 25.0
        }),
    }
}
