//! Kernels whose speed is that of arithmetic.

use std::f64::consts::TAU;

use scoria_client::Grid;

use super::{floats, source};
use crate::workload::Argument::Integer;
use crate::workload::{Element, Expected, Launch, Object, Size, Workload};

const MIXING_ROUNDS: u32 = 250;

pub fn fft(size: Size) -> Workload {
    let (passes, rows) = (size.pick(6, 10), size.pick(4, 8192));
    let length = 1 << passes;
    let input = floats(1, 2 * length * rows);
    // The passes go back and forth between the first two objects, and end in the first.
    let launch = |pass: usize| {
        let to = (passes - 1 - pass) % 2;
        let from = if pass == 0 { 2 } else { 1 - to };
        Launch::new("fft_pass", Grid::new(&[length / 2, rows]), [to, from], &[Integer(1 << pass)])
    };
    Workload {
        source: source!("fft"),
        objects: vec![Object::words(input.len()), Object::words(input.len()), Object::of(&input)],
        launches: (0..passes).map(launch).collect(),
        expected: Expected::new(Element::F32, 1e-3, move |index| {
            let (row, frequency) = (index / 2 / length, index / 2 % length);
            let term = |(time, point): (usize, &[f32])| {
                let (sine, cosine) = (-TAU * (time * frequency) as f64 / length as f64).sin_cos();
                let (real, imaginary) = (f64::from(point[0]), f64::from(point[1]));
                [real * cosine - imaginary * sine, real * sine + imaginary * cosine][index % 2]
            };
            input[2 * length * row..][..2 * length].chunks(2).enumerate().map(term).sum()
        }),
    }
}

pub fn sha1(size: Size) -> Workload {
    let count = size.pick(1 << 9, 1 << 24);
    Workload {
        source: source!("sha1"),
        objects: vec![Object::words(count)],
        launches: vec![Launch::new("sha1", Grid::new(&[count]), [0], &[])],
        expected: Expected::words(|index| sha1_word(index as u32)),
    }
}

fn sha1_word(first: u32) -> u32 {
    const START: [u32; 5] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476, 0xc3d2_e1f0];
    let mut words: Vec<u32> = (first..first + 16).collect();
    for i in 16..80 {
        words.push((words[i - 3] ^ words[i - 8] ^ words[i - 14] ^ words[i - 16]).rotate_left(1));
    }
    let round = |[a, b, c, d, e]: [u32; 5], (number, word): (usize, u32)| {
        let (mixed, constant) = match number / 20 {
            0 => (b & c | !b & d, 0x5a82_7999),
            1 => (b ^ c ^ d, 0x6ed9_eba1),
            2 => (b & c | b & d | c & d, 0x8f1b_bcdc),
            _ => (b ^ c ^ d, 0xca62_c1d6),
        };
        [[mixed, constant, e, word].into_iter().fold(a.rotate_left(5), u32::wrapping_add), a, b.rotate_left(30), c, d]
    };
    words.into_iter().enumerate().fold(START, round)[0].wrapping_add(START[0])
}

pub fn mixing(size: Size, kernel: &'static str, reference: fn(usize) -> u32) -> Workload {
    let count = size.pick(1 << 9, 1 << 23);
    Workload {
        source: source!("mix"),
        objects: vec![Object::words(count)],
        launches: vec![Launch::new(kernel, Grid::new(&[count]), [0], &[Integer(MIXING_ROUNDS as usize)])],
        expected: Expected::words(reference),
    }
}

pub fn mix32(index: usize) -> u32 {
    (0..MIXING_ROUNDS).fold(index as u32, |hash, round| {
        let hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
        (hash ^ hash >> 13).wrapping_add(round)
    })
}

pub fn mix64(index: usize) -> u32 {
    let hash = (0..MIXING_ROUNDS).fold(index as u64, |hash, round| {
        let hash = hash.wrapping_add(0x9e37_79b9_7f4a_7c15);
        (hash ^ hash >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(27) ^ u64::from(round)
    });
    (hash ^ hash >> 32) as u32
}

pub fn transcendental(size: Size) -> Workload {
    let count = size.pick(1 << 9, 1 << 23);
    let input = floats(1, count);
    Workload {
        source: source!("transcendental"),
        objects: vec![Object::words(count), Object::of(&input)],
        launches: vec![Launch::new("transcendental", Grid::new(&[count]), 0..2, &[])],
        expected: Expected::floats(move |index| {
            let x = f64::from(input[index]);
            let term = |i: f64| (-x * i).exp() * (x + i).sin() + (x + i).ln() / (x + i).sqrt() + (x + i).powf(x);
            (1..=16).map(f64::from).map(term).sum()
        }),
    }
}

pub fn integral(size: Size) -> Workload {
    let (count, steps) = (size.pick(1 << 9, 1 << 22), 100);
    Workload {
        source: source!("integral"),
        objects: vec![Object::words(2 * count)],
        launches: vec![Launch::new("integral", Grid::new(&[count]), [0], &[Integer(steps)])],
        expected: Expected::new(Element::F64, 1e-12, move |index| {
            let (modulus, width) = (index as f64 / count as f64, 0.5 / steps as f64);
            let squares = (0..steps).map(|step| ((step as f64 + 0.5) * width).powi(2));
            squares.map(|square| ((1.0 - modulus * square) / (1.0 - square)).sqrt()).sum::<f64>() * width
        }),
    }
}
