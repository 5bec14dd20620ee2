//! The numbers of a test: their types, how they are read, and when two are close enough.

use std::ffi::CString;

use half::f16;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Signed,
    Unsigned,
    Float,
}

const SCALARS: [(&str, Class, usize); 11] = [
    ("char", Class::Signed, 1),
    ("uchar", Class::Unsigned, 1),
    ("short", Class::Signed, 2),
    ("ushort", Class::Unsigned, 2),
    ("int", Class::Signed, 4),
    ("uint", Class::Unsigned, 4),
    ("long", Class::Signed, 8),
    ("ulong", Class::Unsigned, 8),
    ("half", Class::Float, 2),
    ("float", Class::Float, 4),
    ("double", Class::Float, 8),
];

#[derive(Clone, Copy)]
pub enum Tolerance {
    Absolute(f64),
    Ulp(f64),
}

#[derive(Clone, Copy)]
pub struct Type {
    class: Class,
    /// Of one lane.
    pub bytes: usize,
    pub lanes: usize,
}

impl Type {
    pub fn parse(word: &str) -> Option<Self> {
        let scalar = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let &(_, class, bytes) = SCALARS.iter().find(|entry| entry.0 == scalar)?;
        let lanes = if scalar == word { 1 } else { word[scalar.len()..].parse().ok()? };
        Some(Self { class, bytes, lanes })
    }

    /// With the padding of a three-lane vector.
    pub fn size(self) -> usize {
        self.bytes * self.lanes.next_power_of_two()
    }

    /// Where a list's number lies in memory.
    pub fn offset(self, index: usize) -> usize {
        index / self.lanes * self.size() + index % self.lanes * self.bytes
    }

    /// One lane's bits.
    pub fn parse_number(self, word: &str) -> Option<u64> {
        if self.class != Class::Float {
            let word = word.to_lowercase();
            let number = if word.contains("0x") {
                i128::from_str_radix(&word.replace("0x", ""), 16).ok()?
            } else {
                word.parse().ok()?
            };
            return Some(number as u64 & u64::MAX >> (64 - 8 * self.bytes));
        }
        let (text, mut end) = (CString::new(word).ok()?, std::ptr::null_mut());
        // SAFETY: the text ends with a NUL, and `end` points into it. Rust's parser takes no hexadecimal floats.
        let value = unsafe { Some(libc::strtod(text.as_ptr(), &raw mut end)).filter(|_| *end == 0)? };
        Some(match self.bytes {
            2 => f16::from_f64(value).to_bits().into(),
            4 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        })
    }

    fn float(self, bits: u64) -> f64 {
        match self.bytes {
            2 => f16::from_bits(bits as u16).to_f64(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    fn integer(self, bits: u64) -> i128 {
        let unused = 64 - 8 * self.bytes;
        if self.class == Class::Signed { ((bits << unused) as i64 >> unused).into() } else { bits.into() }
    }

    pub fn show(self, bits: u64) -> String {
        match self.class {
            Class::Float => format!("{:?} ({bits:#x})", self.float(bits)),
            _ => format!("{} ({bits:#x})", self.integer(bits)),
        }
    }

    /// Any NaN equals any other, and the two zeros are equal: a test that cares compares bits as integers.
    pub fn agrees(self, got: u64, expected: u64, tolerance: Tolerance) -> bool {
        let (Tolerance::Absolute(bound) | Tolerance::Ulp(bound)) = tolerance;
        if self.class != Class::Float {
            return self.integer(got).abs_diff(self.integer(expected)) <= bound as u128;
        }
        let (value, wanted) = (self.float(got), self.float(expected));
        if !wanted.is_finite() {
            return value == wanted || value.is_nan() && wanted.is_nan();
        }
        let unit = match tolerance {
            Tolerance::Absolute(_) => 1.0,
            // Setting or clearing the last bit stays within the binade, and so gives its spacing.
            Tolerance::Ulp(_) => (self.float(expected ^ 1) - wanted).abs(),
        };
        (value - wanted).abs() <= bound * unit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_agree_only_within_their_tolerance() {
        for (ty, got, expected, tolerance, agrees) in [
            ("float", "0x1.000004p0", "1", Tolerance::Ulp(2.0), true),
            ("float", "0x1.000006p0", "1", Tolerance::Ulp(2.0), false),
            ("float", "nan", "1", Tolerance::Ulp(1e9), false),
            ("double", "nan", "-nan", Tolerance::Ulp(0.0), true),
            ("half", "inf", "-inf", Tolerance::Absolute(1.0), false),
            ("char", "-1", "0xFF", Tolerance::Absolute(0.0), true),
            ("char", "-1", "1", Tolerance::Absolute(2.0), true),
            ("ulong", "0xffffffffffffffff", "0xfffffffffffffffe", Tolerance::Absolute(0.0), false),
        ] {
            let ty = Type::parse(ty).unwrap();
            let [got, expected] = [got, expected].map(|word| ty.parse_number(word).unwrap());
            assert_eq!(ty.agrees(got, expected, tolerance), agrees, "{} and {}", ty.show(got), ty.show(expected));
        }
    }
}
