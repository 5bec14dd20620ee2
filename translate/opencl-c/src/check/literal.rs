//! Numbers, characters and strings as the source spells them.

use scoria_ir::AddressSpace;
use scoria_preprocessor::{Location, Token, unescape};

use super::Checker;
use crate::tree::{Data, ExpressionId, Node, Storage};
use crate::types::{Number, Type};

/// Rounds the digits and binary exponent of a hexadecimal constant to the nearest `number`.
fn hexadecimal_float(text: &str, number: Number) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if whole.is_empty() && fraction.is_empty() || !exponent.bytes().all(|byte| b"+-0123456789".contains(&byte)) {
        return None;
    }
    let mut exponent = exponent.parse::<f64>().ok()?.clamp(-1e12, 1e12) as i64 - 4 * fraction.len() as i64;
    let mut significand = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        // Digits far beyond the precision matter only by not being zero.
        if significand >> 64 == 0 {
            significand = significand << 4 | digit;
        } else {
            (significand, exponent) = (significand | digit.min(1), exponent + 4);
        }
    }
    let (precision, least_exponent) = match number {
        Number::Half => (11, -24),
        Number::Float => (24, -149),
        _ => (53, -1074),
    };
    let dropped =
        (i64::from(128 - significand.leading_zeros()) - precision).max(least_exponent - exponent).clamp(0, 100);
    if dropped > 0 {
        significand = (significand + (1 << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    }
    // In two steps, since a double cannot hold every power of two that is needed.
    let exponent = (exponent + dropped).clamp(-2000, 2000);
    let power = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
    Some(significand as f64 * power(exponent / 2) * power(exponent - exponent / 2))
}

impl Checker<'_> {
    pub fn number(&mut self, token: Token) -> ExpressionId {
        let (text, location) = (self.text(token.symbol), token.location);
        let (radix, digits) = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, &text[2..]),
            [b'0', b'b' | b'B', ..] => (2, &text[2..]),
            [b'0', ..] => (8, text),
            _ => (10, text),
        };
        let is_float = match radix {
            16 => digits.contains(['.', 'p', 'P']),
            _ => radix != 2 && digits.contains(['.', 'e', 'E']),
        };
        let (literal, what) = match is_float {
            true => (self.float_literal(digits, radix, location), "floating"),
            false => (self.integer_literal(digits, radix, location), "integer"),
        };
        literal.unwrap_or_else(|| self.error(location, format!("invalid {what} constant '{text}'")))
    }

    /// `long long` is `long`.
    fn integer_literal(&mut self, text: &str, radix: u32, location: Location) -> Option<ExpressionId> {
        use Number::*;
        let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
        let suffix = &text[digits.len()..];
        let length = suffix.strip_prefix(['u', 'U']).or(suffix.strip_suffix(['u', 'U']));
        let types: &[Number] = match (length.is_some(), length.unwrap_or(suffix)) {
            (false, "") if radix == 10 => &[Int, Long, ULong],
            (false, "") => &[Int, UInt, Long, ULong],
            (true, "") => &[UInt, ULong],
            (false, "l" | "L" | "ll" | "LL") => &[Long, ULong],
            (true, "l" | "L" | "ll" | "LL") => &[ULong],
            _ => return None,
        };
        let value = match u64::from_str_radix(digits, radix) {
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
                return Some(self.error(location, "this integer constant is too large for any type"));
            }
            value => value.ok()?,
        };
        let number = types.iter().find(|number| number.holds(value.into()))?;
        Some(self.constant(Type::scalar(*number), value, location))
    }

    fn float_literal(&mut self, text: &str, radix: u32, location: Location) -> Option<ExpressionId> {
        let (digits, number) = match (text.strip_suffix(['f', 'F']), text.strip_suffix(['h', 'H'])) {
            (Some(digits), _) => (digits, Number::Float),
            (_, Some(_)) if !self.dialect.half => {
                return Some(self.error(location, "a half constant requires cl_khr_fp16"));
            }
            (_, Some(digits)) => (digits, Number::Half),
            _ => {
                let number = if self.dialect.double_literals { Number::Double } else { Number::Float };
                (text.strip_suffix(['l', 'L']).unwrap_or(text), number)
            }
        };
        let value = match (radix, number) {
            (16, _) => hexadecimal_float(digits, number)?,
            (_, Number::Float) => digits.parse::<f32>().ok()?.into(),
            _ => digits.parse().ok()?,
        };
        if number.ir().float_value(number.ir().float_bits(value)).is_infinite() {
            self.warn(location, format!("this constant is too large for the type '{}'", number.name()));
        }
        Some(self.float(number, value, location))
    }

    /// A `double` becomes a `float` on a device that lacks it.
    pub(super) fn float(&mut self, number: Number, value: f64, location: Location) -> ExpressionId {
        let number = if self.dialect.double { number } else { number.min(Number::Float) };
        self.constant(Type::scalar(number), number.ir().float_bits(value), location)
    }

    fn code_units(&mut self, token: Token) -> Vec<u32> {
        unescape(self.text(token.symbol)).unwrap_or_else(|problem| {
            self.report(token.location, problem);
            vec![0]
        })
    }

    pub fn character(&mut self, token: Token) -> ExpressionId {
        let value = match self.code_units(token)[..] {
            [] => return self.error(token.location, "this character constant is empty"),
            [unit] if self.text(token.symbol).starts_with('L') => unit,
            [unit] => unit as i8 as u32,
            ref units => {
                self.warn(token.location, "this character constant has several characters");
                units.iter().fold(0, |value, unit| value << 8 | unit)
            }
        };
        self.constant(Type::INT, value.into(), token.location)
    }

    pub fn string_piece(&mut self, token: Token, bytes: &mut Vec<u8>) {
        if self.text(token.symbol).starts_with('L') {
            self.report(token.location, "OpenCL C has no wide strings");
        }
        bytes.extend(self.code_units(token).into_iter().map(|unit| unit as u8));
    }

    /// Adds the terminator.
    pub fn string(&mut self, mut bytes: Vec<u8>, location: Location) -> ExpressionId {
        bytes.push(0);
        let character = Type::scalar(Number::Char).in_space(AddressSpace::Constant);
        let ty = self.array_type(character, Some(bytes.len() as i128), location);
        let string = self.anonymous_constant("string", ty, Data { bytes, ..Data::default() }, location);
        if let Node::Variable(variable) = self.program[string].node {
            self.strings.insert(variable);
        }
        string
    }

    /// Of a string literal, with its terminator.
    pub fn string_bytes(&self, id: ExpressionId) -> Option<&[u8]> {
        let Node::Variable(variable) = self.program[id].node else { return None };
        match &self.program.variables[variable].storage {
            Storage::Static(_, Some(data)) if self.strings.contains(&variable) => Some(&data.bytes),
            _ => None,
        }
    }
}
