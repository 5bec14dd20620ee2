//! The integer expressions of `#if` (C99 6.10.1).

use crate::preprocessor::Preprocessor;
use crate::{Location, Punctuator, Symbol, Symbols, Token, TokenKind, literal};

const MAX_DEPTH: usize = 256;

/// The binary operators, from the loosest to the tightest.
const PRECEDENCE: &[&[Punctuator]] = {
    use Punctuator::*;
    &[
        &[Comma],
        &[Question],
        &[PipePipe],
        &[AmpersandAmpersand],
        &[Pipe],
        &[Caret],
        &[Ampersand],
        &[EqualEqual, BangEqual],
        &[Less, Greater, LessEqual, GreaterEqual],
        &[ShiftLeft, ShiftRight],
        &[Plus, Minus],
        &[Star, Slash, Percent],
    ]
};

type Failure = (Location, String);

/// An `intmax_t` or a `uintmax_t`. Both have 128 bits in OpenCL C, as in Clang.
#[derive(Clone, Copy)]
struct Value {
    bits: i128,
    unsigned: bool,
}

impl Value {
    fn signed(bits: impl Into<i128>) -> Self {
        Self { bits: bits.into(), unsigned: false }
    }

    fn is_true(self) -> bool {
        self.bits != 0
    }
}

impl Preprocessor<'_> {
    /// Evaluates the rest of the line.
    pub fn condition(&mut self, location: Location) -> bool {
        let line = self.rest_of_line();
        let tokens = self.read_isolated(&line, Self::next_in_condition);
        let value = evaluate(&tokens, &self.symbols, location);
        value.map_err(|(location, message)| self.diagnostics.error(location, message)).is_ok_and(|value| value != 0)
    }

    fn next_in_condition(&mut self) -> Token {
        let token = self.next_expanded();
        let value = match token.kind {
            TokenKind::Identifier if token.symbol == Symbol::DEFINED => self.defined_operator(token),
            TokenKind::Identifier => &self.symbols[token.symbol] == "true",
            _ => return token,
        };
        Token::new(TokenKind::Number, self.symbols.intern(if value { "1" } else { "0" }), token.location)
    }

    fn defined_operator(&mut self, operator: Token) -> bool {
        let next = self.next_unexpanded();
        let operand = if next.kind == TokenKind::Identifier {
            Some(vec![next])
        } else {
            self.unread(next);
            next.is(Punctuator::LeftParen).then(|| self.parenthesised(operator)).flatten()
        };
        if let Some(&[Token { kind: TokenKind::Identifier, symbol, .. }]) = operand.as_deref() {
            return self.macros.get(symbol).is_some();
        }
        self.diagnostics.error(operator.location, "`defined` needs the name of a macro");
        false
    }
}

pub(crate) fn evaluate(tokens: &[Token], symbols: &Symbols, location: Location) -> Result<i128, Failure> {
    let end = Token::end(tokens.last().map_or(location, |last| last.location));
    let mut evaluator = Evaluator { tokens: tokens.iter(), end, symbols, depth: 0 };
    let value = evaluator.expression(0, true)?;
    match evaluator.take() {
        end if end.is_end() => Ok(value.bits),
        extra if extra.is(Punctuator::LeftParen) => {
            Err((extra.location, "`(` follows something that is not a function-like macro".into()))
        }
        extra => Err(evaluator.expected("an operator", extra)),
    }
}

struct Evaluator<'a> {
    tokens: std::slice::Iter<'a, Token>,
    end: Token,
    symbols: &'a Symbols,
    depth: usize,
}

impl Evaluator<'_> {
    /// Reads operators of level `loosest` and tighter. An operand that is not `live` may divide by zero.
    fn expression(&mut self, loosest: usize, live: bool) -> Result<Value, Failure> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err((self.take().location, format!("the condition is nested more than {MAX_DEPTH} deep")));
        }
        let mut left = self.operand(live)?;
        while let Some(&Token { kind: TokenKind::Punctuator(operator), location, .. }) = self.tokens.as_slice().first()
        {
            let level = PRECEDENCE.iter().position(|level| level.contains(&operator));
            let Some(level) = level.filter(|&level| level >= loosest) else { break };
            self.take();
            left = if operator == Punctuator::Question {
                let then = self.expression(0, live && left.is_true())?;
                self.expect(Punctuator::Colon)?;
                let otherwise = self.expression(level, live && !left.is_true())?;
                Value { unsigned: then.unsigned || otherwise.unsigned, ..if left.is_true() { then } else { otherwise } }
            } else {
                let decided =
                    operator == if left.is_true() { Punctuator::PipePipe } else { Punctuator::AmpersandAmpersand };
                let right = self.expression(level + 1, live && !decided)?;
                if live && !right.is_true() && matches!(operator, Punctuator::Slash | Punctuator::Percent) {
                    return Err((location, "division by zero in a condition".into()));
                }
                apply(operator, left, right)
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self, live: bool) -> Result<Value, Failure> {
        use Punctuator::{Bang, LeftParen, Minus, Plus, RightParen, Tilde};
        let token = self.take();
        let spelling = &self.symbols[token.symbol];
        match token.kind {
            TokenKind::Number => integer(spelling).ok_or_else(|| self.expected("an integer", token)),
            TokenKind::Character => character(spelling).map_err(|message| (token.location, message)),
            TokenKind::Punctuator(LeftParen) => {
                let value = self.expression(0, live)?;
                self.expect(RightParen).map(|()| value)
            }
            TokenKind::Punctuator(operator @ (Plus | Minus | Tilde | Bang)) => {
                let value = self.expression(PRECEDENCE.len(), live)?;
                Ok(match operator {
                    Bang => Value::signed(!value.is_true()),
                    Tilde => Value { bits: !value.bits, ..value },
                    _ => apply(operator, Value::signed(0), value),
                })
            }
            _ => Err(self.expected("a value", token)),
        }
    }

    fn take(&mut self) -> Token {
        self.tokens.next().copied().unwrap_or(self.end)
    }

    fn expect(&mut self, punctuator: Punctuator) -> Result<(), Failure> {
        let token = self.take();
        if token.is(punctuator) { Ok(()) } else { Err(self.expected(&format!("`{}`", punctuator.spelling()), token)) }
    }

    fn expected(&self, wanted: &str, found: Token) -> Failure {
        let message = match &self.symbols[found.symbol] {
            "" => format!("expected {wanted} at the end of the condition"),
            spelling => format!("expected {wanted} in the condition, found `{spelling}`"),
        };
        (found.location, message)
    }
}

fn apply(operator: Punctuator, left: Value, right: Value) -> Value {
    use Punctuator::*;
    let (a, b, unsigned) = (left.bits, right.bits, left.unsigned || right.unsigned);
    let order = if unsigned { (a as u128).cmp(&(b as u128)) } else { a.cmp(&b) };
    let shift = b.clamp(0, 127) as u32;
    let bits = match operator {
        PipePipe => return Value::signed(left.is_true() || right.is_true()),
        AmpersandAmpersand => return Value::signed(left.is_true() && right.is_true()),
        EqualEqual => return Value::signed(order.is_eq()),
        BangEqual => return Value::signed(order.is_ne()),
        Less => return Value::signed(order.is_lt()),
        Greater => return Value::signed(order.is_gt()),
        LessEqual => return Value::signed(order.is_le()),
        GreaterEqual => return Value::signed(order.is_ge()),
        ShiftLeft => return Value { bits: a << shift, ..left },
        ShiftRight if left.unsigned => return Value { bits: (a as u128 >> shift) as i128, ..left },
        ShiftRight => return Value { bits: a >> shift, ..left },
        Pipe => a | b,
        Caret => a ^ b,
        Ampersand => a & b,
        Plus => a.wrapping_add(b),
        Minus => a.wrapping_sub(b),
        Star => a.wrapping_mul(b),
        Slash | Percent if b == 0 => 0,
        Slash if unsigned => (a as u128 / b as u128) as i128,
        Slash => a.wrapping_div(b),
        Percent if unsigned => (a as u128 % b as u128) as i128,
        Percent => a.wrapping_rem(b),
        _ => return right,
    };
    Value { bits, unsigned }
}

fn integer(spelling: &str) -> Option<Value> {
    let spelling = spelling.to_ascii_lowercase();
    let (number, suffix) = spelling.split_at(spelling.trim_end_matches(['u', 'l']).len());
    let (radix, digits) = match number.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (if number.starts_with('0') { 8 } else { 10 }, number),
    };
    let bits = u128::from_str_radix(digits, radix).ok()? as i128;
    let value = Value { bits, unsigned: suffix.contains('u') || bits < 0 };
    ["", "u", "l", "ul", "lu", "ll", "ull", "llu"].contains(&suffix).then_some(value)
}

fn character(spelling: &str) -> Result<Value, String> {
    Ok(Value::signed(match literal::unescape(spelling)?[..] {
        [] => return Err("empty character constant".into()),
        [.., unit] if spelling.starts_with('L') => unit as i32,
        [byte] => i32::from(byte as i8),
        ref bytes => bytes.iter().fold(0, |value, &byte| value << 8 | byte as i32),
    }))
}
