//! Checks a `printf` call against its format, and gives each argument the type that the format reads.

use scoria_interface::{PrintfArgument, PrintfFormat};
use scoria_ir::AddressSpace;
use scoria_preprocessor::Location;

use super::Checker;
use crate::tree::{ExpressionId, Node};
use crate::types::{Kind, Number, Type};

/// What a conversion reads.
#[derive(Clone, Copy)]
enum Wanted {
    /// The size is None where any will do.
    Number {
        is_float: bool,
        bytes: Option<u32>,
        lanes: u8,
    },
    String,
    Pointer,
}

const INT: Wanted = Wanted::Number { is_float: false, bytes: Some(4), lanes: 1 };
const LENGTHS: [(&str, u32); 8] = [("hh", 1), ("hl", 4), ("h", 2), ("ll", 8), ("l", 8), ("z", 8), ("t", 8), ("j", 8)];

/// Reads one conversion, after its `%`. A `*` for a width or a precision takes an argument too.
fn conversion(text: &mut &str, wanted: &mut Vec<Wanted>) -> Option<()> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.*".contains(c));
    wanted.extend(text[..text.len() - rest.len()].matches('*').map(|_| INT));
    let (mut lanes, mut rest) = (1, rest);
    if let Some(digits) = rest.strip_prefix('v') {
        rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        lanes = digits[..digits.len() - rest.len()].parse().ok().filter(|lanes| matches!(lanes, 2..=4 | 8 | 16))?;
    }
    let length = LENGTHS.iter().find_map(|&(prefix, bytes)| Some((rest.strip_prefix(prefix)?, bytes)));
    let (mut letters, bytes) = (length.map_or(rest, |length| length.0).chars(), length.map(|length| length.1));
    let letter = letters.next()?;
    *text = letters.as_str();
    wanted.push(match letter {
        '%' => return Some(()),
        'd' | 'i' | 'o' | 'u' | 'x' | 'X' if lanes == 1 => {
            Wanted::Number { is_float: false, bytes: bytes.max(Some(4)), lanes }
        }
        'd' | 'i' | 'o' | 'u' | 'x' | 'X' => Wanted::Number { is_float: false, bytes, lanes },
        'a' | 'A' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' => {
            Wanted::Number { is_float: true, bytes: bytes.filter(|_| lanes > 1), lanes }
        }
        'c' if lanes == 1 => INT,
        's' if lanes == 1 => Wanted::String,
        'p' if lanes == 1 => Wanted::Pointer,
        _ => return None,
    });
    Some(())
}

impl Checker<'_> {
    pub(super) fn printf(&mut self, arguments: &[ExpressionId], location: Location) -> ExpressionId {
        let Some((&format, arguments)) = arguments.split_first() else {
            return self.wrong_count("printf", 1, 0, location);
        };
        if let Node::Conditional([condition, chosen, other]) = self.program[format].node
            && let Some(arms) = self.format_bytes(chosen).zip(self.format_bytes(other))
        {
            return self.bind_all(arguments, |this, arguments| {
                let [chosen, other] = [arms.0, arms.1].map(|format| this.print_with(format, arguments, location));
                this.node(Node::Conditional([condition, chosen, other]), Type::INT, location)
            });
        }
        match self.format_bytes(format) {
            Some(format) => self.print_with(format, arguments, location),
            None => self.error(
                self.location(format),
                "printf's format must be a constant string that is known at compile time",
            ),
        }
    }

    fn format_bytes(&self, pointer: ExpressionId) -> Option<Vec<u8>> {
        let (data, offset) = self.constant_data(pointer, false).filter(|_| self.is_string(pointer))?;
        Some(data.bytes.iter().skip(offset as usize).copied().take_while(|&byte| byte != 0).collect())
    }

    fn is_string(&self, value: ExpressionId) -> bool {
        self.program.types.pointee(self.ty(value)).is_some_and(|pointee| {
            pointee.space == Some(AddressSpace::Constant)
                && matches!(pointee.kind, Kind::Number(Number::Char | Number::UChar, 1))
        })
    }

    fn print_with(&mut self, format: Vec<u8>, arguments: &[ExpressionId], location: Location) -> ExpressionId {
        let (whole, mut wanted) = (String::from_utf8_lossy(&format), Vec::new());
        let (mut text, mut is_valid) = (&*whole, true);
        while is_valid && let Some((_, rest)) = text.split_once('%') {
            text = rest;
            is_valid = conversion(&mut text, &mut wanted).is_some();
        }
        if !is_valid {
            self.warn(location, "printf's format has an invalid conversion");
        } else if wanted.len() != arguments.len() {
            self.warn(
                location,
                format!("printf's format takes {} arguments, but has {}", wanted.len(), arguments.len()),
            );
        }
        let (mut values, mut described) = (Vec::new(), Vec::new());
        for (index, &argument) in arguments.iter().enumerate() {
            let value = self.printed_value(argument, wanted.get(index).copied());
            described.push(match self.ty(value).kind {
                Kind::Number(number, lanes) if number.is_float() => {
                    PrintfArgument::Float { bytes: number.size() as u8, lanes }
                }
                Kind::Number(number, lanes) => PrintfArgument::Integer { bytes: number.size() as u8, lanes },
                Kind::Pointer(_) => PrintfArgument::Pointer,
                _ => return self.reject(value, self.location(value), "printf cannot print {}"),
            });
            values.push(value);
        }
        self.node(Node::Printf(Box::new((PrintfFormat { format, arguments: described }, values))), Type::INT, location)
    }

    /// A `float` is not promoted, since the host can widen it and the device may lack `double`.
    fn printed_value(&mut self, mut value: ExpressionId, wanted: Option<Wanted>) -> ExpressionId {
        let written = self.ty(value);
        if let Kind::Number(number, 1) = written.kind {
            value = self
                .coerce(value, Type::scalar(if number == Number::Half { Number::Float } else { number.promoted() }));
        }
        let matches = match (wanted, self.ty(value).kind) {
            (None, _) => true,
            (Some(Wanted::String), _) => self.is_string(value),
            (Some(Wanted::Pointer), kind) => matches!(kind, Kind::Pointer(_)),
            (Some(Wanted::Number { is_float, bytes, lanes }), Kind::Number(number, count)) => {
                if let (false, Some(bytes), 1) = (is_float || number.is_float(), bytes, lanes.max(count)) {
                    value = self.coerce(value, Type::scalar(if bytes == 8 { Number::Long } else { Number::Int }));
                }
                number.is_float() == is_float && count == lanes && bytes.is_none_or(|bytes| bytes == number.size())
            }
            _ => false,
        };
        if !matches {
            self.warn(
                self.location(value),
                format!("printf's format does not match this argument of type {}", self.quote(written)),
            );
        }
        value
    }
}
