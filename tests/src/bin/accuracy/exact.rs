//! True results, and how far a device's result is from one.

use crate::format::{Format, exponent, scaled};

/// (high + low) 2^exponent, with `high` in [1, 2) and a much smaller `low` of the same sign; or a zero, an infinity
/// or a NaN in `high`. An inexact value was rounded to odd, so it is never mistaken for a tie or for a number of a
/// narrower format.
#[derive(Clone, Copy)]
pub struct Exact {
    pub high: f64,
    pub low: f64,
    pub exponent: i32,
}

fn is_ordinary(x: f64) -> bool {
    x.is_finite() && x != 0.0
}

impl From<f64> for Exact {
    fn from(x: f64) -> Self {
        let exponent = if is_ordinary(x) { exponent(x) } else { 0 };
        Self { high: scaled(x, -exponent), low: 0f64.copysign(x), exponent }
    }
}

impl Exact {
    pub fn approximately(self) -> f64 {
        scaled(self.high + self.low, self.exponent)
    }

    pub fn is_below_normal(self, format: Format) -> bool {
        self.high == 0.0 || self.exponent < 1 - format.largest_exponent()
    }

    pub fn fits(self, format: Format) -> bool {
        self.error(format.decode(format.encode(self.approximately())), format) == 0.0
    }

    /// In ulps. It is at most one half only for the correctly rounded result, and infinite for a wrong special value.
    pub fn error(self, result: f64, format: Format) -> f64 {
        let wrong_sign = result.is_sign_negative() != self.high.is_sign_negative();
        if !is_ordinary(self.high) || result.is_nan() || (wrong_sign && self.is_below_normal(format)) {
            let same = result.to_bits() == self.high.to_bits() || (result.is_nan() && self.high.is_nan());
            return if same { 0.0 } else { f64::INFINITY };
        }
        let overflow = format.largest_exponent() + 1;
        if result.is_infinite() && !wrong_sign && self.exponent >= overflow {
            return 0.0;
        }
        // An infinity stands for the power of two after the largest number.
        let aligned = if result.is_infinite() {
            scaled(result.signum(), overflow - self.exponent)
        } else {
            scaled(result, -self.exponent)
        };
        // At a power of two, the specification takes the distance to the nearer neighbour.
        let binade = self.exponent - i32::from(self.high.abs() == 1.0 && self.low == 0.0);
        let ulp = binade.max(1 - format.largest_exponent()) - format.fraction_bits();
        let error = scaled((aligned - self.high) - self.low, self.exponent - ulp).abs();
        if error == 0.5 && format.encode(result) & 1 == 1 { error.next_up() } else { error }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_even_side_of_a_tie_is_correctly_rounded() {
        let tie = Exact::from(1.0 + scaled(1.0, -24));
        assert_eq!(tie.error(1.0, Format::Float), 0.5);
        assert!(tie.error(Format::Float.step(1.0, 1), Format::Float) > 0.5);
    }

    #[test]
    fn denormals_share_one_ulp() {
        let tiny = scaled(1.0, -1074);
        assert_eq!(Exact::from(5.0 * tiny).error(2.0 * tiny, Format::Double), 3.0);
    }

    #[test]
    fn special_values_must_match() {
        for (exact, result) in [(0.0, -0.0), (f64::NAN, 1.0), (1.0, f64::NAN), (f64::INFINITY, 65504.0)] {
            assert_eq!(Exact::from(exact).error(result, Format::Half), f64::INFINITY);
        }
        assert_eq!(Exact::from(1e6).error(f64::INFINITY, Format::Half), 0.0);
        assert_eq!(Exact::from(65504.0).error(f64::INFINITY, Format::Half), 1.0);
    }
}
