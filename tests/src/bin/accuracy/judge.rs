//! Finds the worst error among a device's results, allowing what the specification allows.

use crate::exact::Exact;
use crate::format::Format;
use crate::functions::{Evaluate, Function, ROUNDED};
use crate::inputs::{Input, Shape};

pub struct Judge<'a> {
    pub function: &'a Function,
    pub format: Format,
    pub oracle: Evaluate,
    pub flushes_denormals: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Worst {
    pub error: f64,
    pub input: Input,
    pub result: f64,
}

impl Worst {
    pub fn of(candidates: impl IntoIterator<Item = Self>) -> Self {
        candidates.into_iter().max_by(|a, b| a.error.total_cmp(&b.error)).unwrap_or_default()
    }
}

impl Judge<'_> {
    pub fn worst(&self, inputs: &[Input], results: &[f64]) -> Worst {
        let pairs = inputs.iter().zip(results);
        Worst::of(pairs.map(|(&input, &result)| Worst { error: self.error(input, result, 0), input, result }))
    }

    /// A device that flushes may take each denormal operand, from this place on, for a zero of either sign.
    fn error(&self, input: Input, result: f64, place: usize) -> f64 {
        if place == self.function.shape.reals() {
            return self.error_as_given(input, result);
        }
        let error = self.error(input, result, place + 1);
        if !self.flushes_denormals || !self.format.is_denormal(input.reals[place]) {
            return error;
        }
        let flushed = |zero| {
            let mut input = input;
            input.reals[place] = zero;
            let error = |result| self.error(input, result, place + 1);
            if result == 0.0 { error(0.0).min(error(-0.0)) } else { error(result) }
        };
        error.min(flushed(0.0)).min(flushed(-0.0))
    }

    fn error_as_given(&self, input: Input, result: f64) -> f64 {
        if input.reals[0].abs() > self.function.domain {
            return 0.0;
        }
        let exact = (self.oracle)(input);
        if result == 0.0 && self.flushes_denormals && exact.high != 0.0 {
            // What was flushed may have been just below the normal numbers, where the true result is just above.
            let nearest = self.format.step(self.format.smallest_normal(), -1).copysign(exact.high);
            return if exact.is_below_normal(self.format) { 0.0 } else { exact.error(nearest, self.format) };
        }
        if result == 0.0 && exact.high == 0.0 && self.function.either_zero {
            return 0.0;
        }
        let error = exact.error(result, self.format);
        if error > ROUNDED && self.is_prescribed(input, exact) { f64::INFINITY } else { error }
    }

    /// The specification lists the results for zeros and infinities, and those that the format has are to be exact.
    fn is_prescribed(&self, input: Input, exact: Exact) -> bool {
        let shape = self.function.shape;
        let special = input.reals[..shape.reals()].iter().any(|x| *x == 0.0 || x.is_infinite());
        (special || (shape == Shape::WithInteger && input.integer == 0)) && exact.fits(self.format)
    }
}
