//! Turns the colour of a fill into a texel, by the rules of a kernel's writes.

use half::f16;

use super::format::{Family, Format, Number};

const ALPHA: usize = 3;

impl Format {
    /// `colour` is red, green, blue and alpha, as the bits of floats or of integers.
    pub fn encode(self, colour: [u32; 4]) -> Vec<u8> {
        let is_srgb = self.order.family == Family::Srgba;
        let (mut texel, mut position) = (0u128, 0);
        for (&component, bits) in self.order.components.iter().zip(self.channel_bits()) {
            let value = if is_srgb && component != ALPHA { to_srgb(colour[component]) } else { colour[component] };
            texel |= u128::from(channel(value, self.data_type.number, bits)) << position;
            position += bits;
        }
        texel.to_le_bytes()[..self.texel_bytes() as usize].to_vec()
    }
}

/// Saturates, rounds to the nearest even value, and takes a NaN for zero.
fn channel(value: u32, number: Number, bits: u32) -> u32 {
    let (float, mask) = (f32::from_bits(value), u32::MAX >> (32 - bits));
    let most = (mask >> 1).cast_signed();
    mask & match number {
        Number::Unorm => (float.clamp(0.0, 1.0) * mask as f32).round_ties_even() as u32,
        Number::Snorm => ((float.clamp(-1.0, 1.0) * most as f32).round_ties_even() as i32).cast_unsigned(),
        Number::Unsigned => value.min(mask),
        Number::Signed => value.cast_signed().clamp(-most - 1, most).cast_unsigned(),
        Number::Float if bits == 16 => f16::from_f32(float).to_bits().into(),
        Number::Float => value,
    }
}

fn to_srgb(linear: u32) -> u32 {
    let linear = f64::from(f32::from_bits(linear));
    let encoded = if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (encoded as f32).to_bits()
}
