//! The three floating-point formats. Their numbers are held as `f64`, which has every one of them.

use half::f16;
use scoria_client::sys::{CL_DEVICE_DOUBLE_FP_CONFIG, CL_DEVICE_HALF_FP_CONFIG, CL_DEVICE_SINGLE_FP_CONFIG, cl_uint};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Float,
    Double,
    Half,
}

/// x 2^n, for an n that may itself be beyond the exponents of `f64`.
pub fn scaled(x: f64, n: i32) -> f64 {
    let power = |n: i32| f64::from_bits(((n + 1023) as u64) << 52);
    let n = n.clamp(-3000, 3000);
    x * power(n / 3) * power(n / 3) * power(n - 2 * (n / 3))
}

/// The n for which 2^n <= |x| < 2^(n + 1), where x is finite and not zero.
pub fn exponent(x: f64) -> i32 {
    if x.is_subnormal() { exponent(scaled(x, 64)) - 64 } else { (x.abs().to_bits() >> 52) as i32 - 1023 }
}

impl Format {
    pub fn name(self) -> &'static str {
        ["float", "double", "half"][self as usize]
    }

    pub fn extension(self) -> Option<&'static str> {
        [None, Some("cl_khr_fp64"), Some("cl_khr_fp16")][self as usize]
    }

    pub fn configuration_query(self) -> cl_uint {
        [CL_DEVICE_SINGLE_FP_CONFIG, CL_DEVICE_DOUBLE_FP_CONFIG, CL_DEVICE_HALF_FP_CONFIG][self as usize]
    }

    pub fn bytes(self) -> usize {
        [4, 8, 2][self as usize]
    }

    pub fn fraction_bits(self) -> i32 {
        [23, 52, 10][self as usize]
    }

    pub fn largest_exponent(self) -> i32 {
        [127, 1023, 15][self as usize]
    }

    pub fn smallest_normal(self) -> f64 {
        scaled(1.0, 1 - self.largest_exponent())
    }

    pub fn is_denormal(self, x: f64) -> bool {
        x != 0.0 && x.abs() < self.smallest_normal()
    }

    /// The bits of a number near `x`, and of `x` itself if this format has it.
    pub fn encode(self, x: f64) -> u64 {
        match self {
            Self::Float => (x as f32).to_bits().into(),
            Self::Double => x.to_bits(),
            Self::Half => f16::from_f64(x).to_bits().into(),
        }
    }

    /// Higher bits than the format has are ignored.
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
            Self::Half => f16::from_bits(bits as u16).into(),
        }
    }

    /// The number that is `steps` further from zero than `x`.
    pub fn step(self, x: f64, steps: i64) -> f64 {
        self.decode(self.encode(x).wrapping_add_signed(steps))
    }
}
