//! Expressions. Chains of operators are read in loops, whichever way they associate.

use scoria_preprocessor::{Punctuator, Token, TokenKind};
use smallvec::SmallVec;

use super::keyword::Keyword;
use super::{Parser, Result};
use crate::check::{Entity, Prefix};
use crate::tree::{ExpressionId, Operator};
use crate::types::Type;

#[derive(Clone, Copy)]
enum Infix {
    Arithmetic(Operator),
    Logical { is_and: bool },
}

/// With its precedence.
fn infix(punctuator: Punctuator) -> Option<(Infix, u8)> {
    use Punctuator::*;
    let (operator, precedence) = match punctuator {
        PipePipe => return Some((Infix::Logical { is_and: false }, 0)),
        AmpersandAmpersand => return Some((Infix::Logical { is_and: true }, 1)),
        Pipe => (Operator::Or, 2),
        Caret => (Operator::Xor, 3),
        Ampersand => (Operator::And, 4),
        EqualEqual => (Operator::Equal, 5),
        BangEqual => (Operator::NotEqual, 5),
        Less => (Operator::Less, 6),
        LessEqual => (Operator::LessOrEqual, 6),
        Greater => (Operator::Greater, 6),
        GreaterEqual => (Operator::GreaterOrEqual, 6),
        ShiftLeft => (Operator::ShiftLeft, 7),
        ShiftRight => (Operator::ShiftRight, 7),
        Plus => (Operator::Add, 8),
        Minus => (Operator::Subtract, 8),
        Star => (Operator::Multiply, 9),
        Slash => (Operator::Divide, 9),
        Percent => (Operator::Remainder, 9),
        _ => return None,
    };
    Some((Infix::Arithmetic(operator), precedence))
}

/// The inner None is a plain assignment.
fn assignment_operator(punctuator: Punctuator) -> Option<Option<Operator>> {
    use Punctuator::*;
    Some(Some(match punctuator {
        Equal => return Some(None),
        PlusEqual => Operator::Add,
        MinusEqual => Operator::Subtract,
        StarEqual => Operator::Multiply,
        SlashEqual => Operator::Divide,
        PercentEqual => Operator::Remainder,
        AmpersandEqual => Operator::And,
        PipeEqual => Operator::Or,
        CaretEqual => Operator::Xor,
        ShiftLeftEqual => Operator::ShiftLeft,
        ShiftRightEqual => Operator::ShiftRight,
        _ => return None,
    }))
}

impl Parser<'_> {
    /// One or more, with commas between.
    pub(super) fn separated<T>(&mut self, mut parse: impl FnMut(&mut Self) -> Result<T>) -> Result<SmallVec<[T; 4]>> {
        let mut items = SmallVec::new();
        loop {
            items.push(parse(self)?);
            if !self.eat(Punctuator::Comma) {
                return Ok(items);
            }
        }
    }

    /// Something that may be left out before `end`.
    pub(super) fn unless<T>(
        &mut self,
        end: Punctuator,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        if self.at(end) { Ok(None) } else { parse(self).map(Some) }
    }

    pub(super) fn expression(&mut self) -> Result<ExpressionId> {
        let mut first = self.assignment()?;
        while self.eat(Punctuator::Comma) {
            let second = self.assignment()?;
            first = self.checker.comma(first, second);
        }
        Ok(first)
    }

    /// None if it is a mistake. `what` is its role, for the message.
    pub(super) fn integer_constant(&mut self, what: &str) -> Result<Option<i128>> {
        let expression = self.conditional()?;
        Ok(self.checker.require_integer(expression, what))
    }

    pub(super) fn assignment(&mut self) -> Result<ExpressionId> {
        let (mut objects, mut value) = (SmallVec::<[_; 2]>::new(), self.conditional()?);
        while let Some(operator) = self.punctuator().and_then(assignment_operator) {
            objects.push((value, operator, self.advance().location));
            value = self.conditional()?;
        }
        for (object, operator, location) in objects.into_iter().rev() {
            value = self.checker.assign(operator, [object, value], location);
        }
        Ok(value)
    }

    fn conditional(&mut self) -> Result<ExpressionId> {
        let (mut arms, mut value) = (SmallVec::<[_; 2]>::new(), self.binary(0)?);
        while self.at(Punctuator::Question) {
            let location = self.advance().location;
            arms.push((value, self.nested(|this| this.unless(Punctuator::Colon, Self::expression))?, location));
            self.expect(Punctuator::Colon)?;
            value = self.binary(0)?;
        }
        for (condition, chosen, location) in arms.into_iter().rev() {
            value = self.checker.conditional(condition, chosen, value, location);
        }
        Ok(value)
    }

    fn binary(&mut self, least: u8) -> Result<ExpressionId> {
        let mut left = self.unary()?;
        while let Some((operator, precedence)) = self.punctuator().and_then(infix).filter(|found| found.1 >= least) {
            let location = self.advance().location;
            let operands = [left, self.binary(precedence + 1)?];
            left = match operator {
                Infix::Arithmetic(operator) => self.checker.binary(operator, operands, location),
                Infix::Logical { is_and } => self.checker.logical(is_and, operands, location),
            };
        }
        Ok(left)
    }

    /// Or a cast.
    pub(super) fn unary(&mut self) -> Result<ExpressionId> {
        use Punctuator::*;
        while self.eat_keyword(Keyword::Extension) {}
        let prefix = match self.punctuator() {
            Some(LeftParen) if self.starts_type(1) => return self.cast(),
            Some(prefix @ (Plus | Minus | Tilde | Bang | Star | Ampersand | PlusPlus | MinusMinus)) => prefix,
            _ => {
                let primary = self.primary()?;
                return self.postfix(primary);
            }
        };
        let location = self.advance().location;
        let (operand, checker) = (self.nested(Self::unary)?, &mut self.checker);
        Ok(match prefix {
            Plus => checker.unary(Prefix::Plus, operand, location),
            Minus => checker.unary(Prefix::Minus, operand, location),
            Tilde => checker.unary(Prefix::Complement, operand, location),
            Bang => checker.unary(Prefix::Not, operand, location),
            Star => checker.dereference(operand, location),
            Ampersand => checker.address_of(operand, location),
            PlusPlus => checker.step(Operator::Add, operand, false, location),
            _ => checker.step(Operator::Subtract, operand, false, location),
        })
    }

    /// What begins with a type in parentheses: a cast, a compound literal or a vector literal.
    fn cast(&mut self) -> Result<ExpressionId> {
        let location = self.location();
        let ty = self.in_parentheses(Self::type_name)?;
        if self.at(Punctuator::LeftBrace) {
            return self.compound_literal(ty);
        }
        let has_list =
            self.at(Punctuator::LeftParen) && !self.ahead(1).is(Punctuator::LeftBrace) && !self.starts_type(1);
        if !ty.is_vector() || !has_list {
            let operand = self.nested(Self::unary)?;
            return Ok(self.checker.cast(operand, ty, location));
        }
        let mut parts = self.in_parentheses(|this| this.separated(Self::assignment))?;
        // In `(float2)(s).member` the parentheses cannot be a literal's.
        if let [only] = &mut parts[..] {
            let part = self.checker.ty(*only);
            if part.kind != ty.kind && (part.number().is_none() || part.is_vector()) {
                *only = self.postfix(*only)?;
            }
        }
        let literal = self.checker.vector_literal(ty, &parts, location);
        self.postfix(literal)
    }

    /// After its type.
    pub(super) fn compound_literal(&mut self, ty: Type) -> Result<ExpressionId> {
        let location = self.location();
        let filling = self.initializer(ty)?;
        let literal = self.checker.compound_literal(filling, location);
        self.postfix(literal)
    }

    pub(super) fn postfix(&mut self, mut operand: ExpressionId) -> Result<ExpressionId> {
        use Punctuator::*;
        loop {
            let location = self.location();
            operand = match self.punctuator() {
                Some(LeftBracket) => {
                    let index = self.in_brackets(Self::expression)?;
                    self.checker.subscript(operand, index, location)
                }
                Some(access @ (Dot | Arrow)) => {
                    self.advance();
                    let name = self.identifier()?;
                    self.checker.member(operand, name.symbol, access == Arrow, name.location)
                }
                Some(step @ (PlusPlus | MinusMinus)) => {
                    self.advance();
                    let operator = if step == PlusPlus { Operator::Add } else { Operator::Subtract };
                    self.checker.step(operator, operand, true, location)
                }
                Some(LeftParen) => {
                    self.arguments()?;
                    self.checker.reject(operand, location, "a value of type {} is not a function, and cannot be called")
                }
                _ => return Ok(operand),
            };
        }
    }

    fn arguments(&mut self) -> Result<SmallVec<[ExpressionId; 4]>> {
        let list =
            self.in_parentheses(|this| this.unless(Punctuator::RightParen, |this| this.separated(Self::assignment)))?;
        Ok(list.unwrap_or_default())
    }

    fn primary(&mut self) -> Result<ExpressionId> {
        let token = self.peek();
        match token.kind {
            TokenKind::Identifier => match self.keyword() {
                Some(keyword) => self.type_operator(keyword),
                None => {
                    self.advance();
                    self.name(token)
                }
            },
            TokenKind::Number => {
                self.advance();
                Ok(self.checker.number(token))
            }
            TokenKind::Character => {
                self.advance();
                Ok(self.checker.character(token))
            }
            TokenKind::String => {
                let bytes = self.string()?;
                Ok(self.checker.string(bytes, token.location))
            }
            // A function's name may stand in parentheses, to keep a macro from expanding.
            TokenKind::Punctuator(Punctuator::LeftParen)
                if self.is_identifier(1) && self.ahead(2).is(Punctuator::RightParen) =>
            {
                let name = self.in_parentheses(Self::identifier)?;
                self.name(name)
            }
            TokenKind::Punctuator(Punctuator::LeftParen) => {
                self.in_parentheses(|this| match this.at(Punctuator::LeftBrace) {
                    true => this.statement_expression(token.location),
                    false => this.expression(),
                })
            }
            _ => Err(self.expected("an expression")),
        }
    }

    fn name(&mut self, Token { symbol, location, .. }: Token) -> Result<ExpressionId> {
        match self.at(Punctuator::LeftParen).then(|| self.checker.look_up(symbol)) {
            Some(Some(Entity::Callee(callee))) => {
                let mut arguments = self.arguments()?;
                Ok(self.checker.call(callee, symbol, &mut arguments, location))
            }
            Some(None) => {
                self.checker.undeclared("call to undeclared function", symbol, location);
                self.arguments()?;
                Ok(self.checker.invalid(location))
            }
            _ => Ok(self.checker.identifier(symbol, location)),
        }
    }

    /// Joins neighbouring string literals.
    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        if self.peek().kind != TokenKind::String {
            return Err(self.expected("a string"));
        }
        let mut bytes = Vec::new();
        while self.peek().kind == TokenKind::String {
            let token = self.advance();
            self.checker.string_piece(token, &mut bytes);
        }
        Ok(bytes)
    }
}
