//! What each function is tried on: every combination of the edge cases, and seeded random inputs that crowd where
//! math routines go wrong.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG10_2, PI, SQRT_2};

use fastrand::Rng;

use crate::format::{Format, scaled};

/// A function's operands: `x`; `x, y`; `x, y, z`; or `x, n`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    One,
    Two,
    Three,
    WithInteger,
}

impl Shape {
    pub const ALL: [Self; 4] = [Self::One, Self::Two, Self::Three, Self::WithInteger];

    pub fn reals(self) -> usize {
        [1, 2, 3, 1][self as usize]
    }

    pub fn operands(self) -> &'static str {
        ["x", "x, y", "x, y, z", "x, n"][self as usize]
    }
}

#[derive(Clone, Copy, Default)]
pub struct Input {
    pub reals: [f64; 3],
    pub integer: i32,
}

const INTEGER_EDGES: [i32; 15] = [0, 1, 2, 3, 4, 5, 24, 127, 150, 255, 1023, 1075, 2098, (1 << 24) + 1, i32::MAX];

/// The edge cases, and `count` more inputs. A function of one half gets every half if that is no more.
pub fn generate(shape: Shape, format: Format, count: usize) -> Vec<Input> {
    if (shape, format) == (Shape::One, Format::Half) && count >= 1 << 16 {
        return (0..1 << 16).map(|bits| Input { reals: [format.decode(bits), 0.0, 0.0], integer: 0 }).collect();
    }
    let mut inputs = vec![Input::default()];
    let edges = edges(shape, format);
    for place in 0..shape.reals() {
        inputs = combine(&inputs, &edges, |input, edge| input.reals[place] = edge);
    }
    if shape == Shape::WithInteger {
        let edges: Vec<_> = INTEGER_EDGES.into_iter().flat_map(|n| [n, -n]).chain([i32::MIN]).collect();
        inputs = combine(&inputs, &edges, |input, edge| input.integer = edge);
    }
    let mut source = Source { random: Rng::with_seed(shape as u64), format };
    inputs.extend((0..count).map(|_| source.input(shape)));
    for input in &mut inputs {
        input.reals = input.reals.map(|x| if x.is_nan() { f64::NAN } else { format.decode(format.encode(x)) });
    }
    inputs
}

fn combine<T: Copy>(inputs: &[Input], edges: &[T], set: impl Fn(&mut Input, T)) -> Vec<Input> {
    let with = |mut input, edge| {
        set(&mut input, edge);
        input
    };
    inputs.iter().flat_map(|input| edges.iter().map(|edge| with(*input, *edge))).collect()
}

/// The more operands there are to combine, the fewer edges each has.
fn edges(shape: Shape, format: Format) -> Vec<f64> {
    let (largest, bits) = (format.largest_exponent(), format.fraction_bits());
    let mut centres = vec![format.smallest_normal(), 1.0];
    if shape != Shape::Three {
        centres.extend([0.5, 1.5, 2.0, 3.0, scaled(1.0, bits), scaled(1.0, bits + 1), scaled(1.0, largest)]);
    }
    if shape == Shape::One {
        centres.extend((-largest - bits + 2..largest).map(|n| scaled(1.0, n)));
        centres.extend((1..800).flat_map(|n| [0.25, FRAC_PI_4].map(|unit| f64::from(n) * unit)));
        // Where the exponentials overflow, become denormal and vanish.
        let limits = [largest + 2, largest + 1, largest - 1, largest + bits - 1, largest + bits];
        centres.extend(limits.into_iter().flat_map(|n| [1.0, LN_2, LOG10_2].map(|unit| f64::from(n) * unit)));
        // The double and the float that come closest to a multiple of a right angle.
        centres.extend([scaled(6_381_956_970_095_103.0, 797), scaled(16_367_173.0, 72), SQRT_2, SQRT_2 / 2.0]);
    }
    let near = centres.into_iter().flat_map(|centre| [-1, 0, 1].map(|steps| format.step(centre, steps)));
    let extremes = [0.0, format.step(0.0, 1), PI, format.step(f64::INFINITY, -1), f64::INFINITY];
    near.chain(extremes).flat_map(|x| [x, -x]).chain([f64::NAN]).collect()
}

struct Source {
    random: Rng,
    format: Format,
}

impl Source {
    fn signed(&mut self, x: f64) -> f64 {
        if self.random.bool() { x } else { -x }
    }

    fn of_size(&mut self, exponents: std::ops::RangeInclusive<i32>) -> f64 {
        let x = scaled(1.0 + self.random.f64(), self.random.i32(exponents));
        self.signed(x)
    }

    /// Any number of steps away is about as likely as twice that.
    fn near(&mut self, x: f64) -> f64 {
        let reach = 1 << self.random.i32(0..self.format.fraction_bits());
        self.format.step(x, self.random.i64(-reach..=reach))
    }

    fn real(&mut self) -> f64 {
        let (format, bits) = (self.format, self.format.fraction_bits());
        let x = match self.random.u32(0..16) {
            0..4 => format.decode(self.random.u64(..)),
            4..8 => self.of_size(-3..=2),
            8..11 => self.of_size(-6..=format.largest_exponent().ilog2() as i32 + 1),
            11 => self.of_size(-bits - 2..=bits + 2),
            12 => self.near(1.0),
            13 => {
                let unit = if self.random.bool() { 0.5 } else { FRAC_PI_2 };
                let multiple = self.of_size(0..=bits - 4).round().abs();
                self.near(multiple * unit)
            }
            // Short significands give exact results and ties.
            _ => {
                let x = if self.random.bool() { self.of_size(-4..=4) } else { format.decode(self.random.u64(..)) };
                format.decode(format.encode(x) & u64::MAX << self.random.i32(0..=bits))
            }
        };
        self.signed(format.decode(format.encode(x)))
    }

    /// A power of `x` that is anywhere in the format's range, or just outside.
    fn exponent_for(&mut self, x: f64) -> f64 {
        let reach = f64::from(self.format.largest_exponent() + self.format.fraction_bits() + 2);
        (2.0 * self.random.f64() - 1.0) * reach / x.abs().log2()
    }

    fn input(&mut self, shape: Shape) -> Input {
        let (x, bits) = (self.real(), self.format.fraction_bits());
        let mut input = Input { reals: [x, 0.0, 0.0], integer: 0 };
        if shape.reals() > 1 {
            input.reals[1] = match self.random.u32(0..8) {
                0 => self.near(x),
                1 => x * self.of_size(-bits..=bits),
                2 => self.exponent_for(x),
                3 => self.exponent_for(x).round(),
                _ => self.real(),
            };
        }
        if shape == Shape::Three {
            let product = x * self.format.decode(self.format.encode(input.reals[1]));
            input.reals[2] = match self.random.u32(0..4) {
                0 => self.near(-product),
                1 | 2 => product * self.of_size(-2 * bits - 4..=bits + 4),
                _ => self.real(),
            };
        }
        if shape == Shape::WithInteger {
            input.integer = match self.random.u32(0..3) {
                0 => self.exponent_for(x) as i32,
                1 => self.of_size(0..=11) as i32,
                _ => self.random.i32(..) >> self.random.u32(0..32),
            };
        }
        input
    }
}
