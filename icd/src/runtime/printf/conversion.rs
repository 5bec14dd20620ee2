//! One conversion specification of a `printf` format: `%[flags][width][.precision][vN][length]specifier`.

use std::iter::repeat_n;

use super::{Strings, float};

/// The greatest width or precision. It keeps the text of a full buffer within reason.
const MAX_FIELD: usize = 4096;

pub struct Conversion<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    /// The size in bytes that the length modifier gives an integer.
    length: usize,
    specifier: u8,
}

fn take_while<'a>(format: &mut &'a [u8], accept: impl Fn(&u8) -> bool) -> &'a [u8] {
    let (taken, rest) = format.split_at(format.iter().take_while(|byte| accept(byte)).count());
    *format = rest;
    taken
}

fn take_number(format: &mut &[u8]) -> usize {
    let digits = take_while(format, u8::is_ascii_digit);
    digits.iter().fold(0, |number, digit| (number * 10 + usize::from(digit - b'0')).min(MAX_FIELD))
}

fn take_number_after(format: &mut &[u8], marker: u8) -> Option<usize> {
    *format = format.strip_prefix(&[marker])?;
    Some(take_number(format))
}

impl<'a> Conversion<'a> {
    /// Parses what follows a `%`, and returns the rest of the format too.
    pub fn parse(mut format: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let flags = take_while(&mut format, |byte| b"-+ #0".contains(byte));
        let width = take_number(&mut format);
        let precision = take_number_after(&mut format, b'.');
        // The argument's own type says how many lanes there are.
        let is_vector = take_number_after(&mut format, b'v').is_some();
        let length = match take_while(&mut format, |byte| b"hlzt".contains(byte)) {
            b"hh" => 1,
            b"h" => 2,
            b"" if is_vector => 8,
            b"" | b"hl" => 4,
            b"l" | b"ll" | b"z" | b"t" => 8,
            _ => return None,
        };
        let (&specifier, rest) = format.split_first().filter(|(byte, _)| b"diouxXfFeEgGaAcsp".contains(byte))?;
        Some((Self { flags, width, precision, length, specifier }, rest))
    }

    /// Appends a scalar, or one lane of a vector, given as at most eight little-endian bytes.
    pub(super) fn write(&self, lane: &[u8], strings: Strings<'_>, text: &mut Vec<u8>) {
        let bits = lane.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match self.specifier {
            b'c' => self.write_field("", &[bits as u8], false, text),
            b's' => {
                let string = strings.at(bits).unwrap_or(b"(null)");
                self.write_field("", &string[..string.len().min(self.precision.unwrap_or(usize::MAX))], false, text);
            }
            b'p' => self.write_field("0x", format!("{bits:x}").as_bytes(), false, text),
            b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => self.write_integer(bits, lane.len(), text),
            _ => match lane.len() {
                2 => self.write_float(half::f16::from_bits(bits as u16).into(), text),
                4 => self.write_float(f32::from_bits(bits as u32).into(), text),
                _ => self.write_float(f64::from_bits(bits), text),
            },
        }
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, negative: bool) -> &'static str {
        match (negative, self.has(b'+'), self.has(b' ')) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    fn write_integer(&self, bits: u64, size: usize, text: &mut Vec<u8>) {
        let unused = 64 - 8 * size.min(self.length);
        let (unsigned, signed) = (bits << unused >> unused, (bits << unused).cast_signed() >> unused);
        let alternate = self.has(b'#');
        let (prefix, digits) = match self.specifier {
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'x' | b'X' => (if alternate && unsigned != 0 { "0x" } else { "" }, format!("{unsigned:x}")),
            _ => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
        };
        let mut digits = format!("{:0>1$}", digits.trim_start_matches('0'), self.precision.unwrap_or(1));
        if alternate && self.specifier == b'o' && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.write_field(prefix, digits.as_bytes(), self.precision.is_none(), text);
    }

    fn write_float(&self, value: f64, text: &mut Vec<u8>) {
        let style = self.specifier.to_ascii_lowercase();
        let base = if style == b'a' && value.is_finite() { "0x" } else { "" };
        let prefix = [self.sign(value.is_sign_negative() && !value.is_nan()), base].concat();
        let digits = float::format(value.abs(), style, self.precision, self.has(b'#'));
        self.write_field(&prefix, digits.as_bytes(), value.is_finite(), text);
    }

    /// Pads to the width. Zeros, where the conversion allows them, go between the prefix and the body.
    fn write_field(&self, prefix: &str, body: &[u8], allows_zeros: bool, text: &mut Vec<u8>) {
        let padding = self.width.saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match (self.has(b'-'), allows_zeros && self.has(b'0')) {
            (true, _) => (0, 0, padding),
            (_, true) => (0, padding, 0),
            _ => (padding, 0, 0),
        };
        let start = text.len();
        text.extend(repeat_n(b' ', before).chain(prefix.bytes()).chain(repeat_n(b'0', zeros)));
        text.extend(body.iter().copied().chain(repeat_n(b' ', after)));
        if self.specifier.is_ascii_uppercase() {
            text[start..].make_ascii_uppercase();
        }
    }
}
