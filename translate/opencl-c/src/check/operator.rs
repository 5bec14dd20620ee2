//! Unary, binary and conditional operators.

use scoria_ir::{Alu, Flags};
use scoria_preprocessor::Location;
use smallvec::SmallVec;

use super::Checker;
use super::convert::encloses;
use crate::tree::{ExpressionId, Node, Operator};
use crate::types::{Kind, Number, Type};

const INVALID_OPERANDS: &str = "invalid operands to a binary operator";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prefix {
    Plus,
    Minus,
    Complement,
    Not,
}

impl Checker<'_> {
    pub fn unary(&mut self, operator: Prefix, operand: ExpressionId, location: Location) -> ExpressionId {
        let operand = self.value(operand);
        let ty = self.ty(operand);
        match (operator, ty.kind) {
            (_, Kind::Error) => operand,
            (Prefix::Not, Kind::Number(_, 1) | Kind::Pointer(_)) => {
                let truth = self.condition(operand);
                let opposite = self.folded(Node::Unary(Alu::Not, truth), Type::BOOL, location);
                self.coerce(opposite, Type::INT)
            }
            (Prefix::Not, Kind::Number(..)) => self.compare_with_zero(Operator::Equal, operand),
            (_, Kind::Number(number, lanes)) if operator != Prefix::Complement || !number.is_float() => {
                let ty = if lanes == 1 { Type::scalar(number.promoted()) } else { ty };
                let operand = self.coerce(operand, ty);
                match operator {
                    Prefix::Minus if number.is_float() => self.folded(Node::Unary(Alu::FNeg, operand), ty, location),
                    Prefix::Minus => {
                        let zero = self.constant(ty, 0, location);
                        self.operate(Operator::Subtract, [zero, operand], ty, location)
                    }
                    Prefix::Complement => self.folded(Node::Unary(Alu::Not, operand), ty, location),
                    _ => operand,
                }
            }
            _ => self.error(location, format!("invalid operand of type {} to a unary operator", self.quote(ty))),
        }
    }

    fn compare_with_zero(&mut self, operator: Operator, value: ExpressionId) -> ExpressionId {
        let (ty, location) = (self.ty(value), self.location(value));
        let zero = self.constant(ty, 0, location);
        self.operate(operator, [value, zero], ty, location)
    }

    /// Converts both operands to `ty` and applies the operator.
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        operands: [ExpressionId; 2],
        ty: Type,
        location: Location,
    ) -> ExpressionId {
        let [left, right] = operands.map(|operand| self.coerce(operand, ty));
        let number = ty.number().unwrap_or(Number::ULong);
        let mut flags = match operator {
            _ if number.is_float() && operator.is_comparison() => self.float_flags & Flags::FINITE,
            // Relaxed math loosens no bound on double.
            _ if number == Number::Double => self.float_flags - Flags::APPROXIMATE,
            _ if number.is_float() => self.float_flags,
            Operator::Add | Operator::Subtract | Operator::Multiply if number.is_signed() && !ty.is_vector() => {
                Flags::NSW
            }
            _ => Flags::empty(),
        };
        match operator {
            Operator::Multiply if !self.dialect.contracts_anywhere => flags -= Flags::CONTRACT,
            _ => [left, right].into_iter().for_each(|operand| self.allow_contraction(operator, operand)),
        }
        if matches!(operator, Operator::Divide | Operator::Remainder) && self.integer_value(right) == Some(0) {
            self.warn(location, "division by zero is undefined");
        }
        let node = Node::Binary(operator, flags, left, right);
        if !operator.is_comparison() {
            self.folded(node, ty, location)
        } else if ty.is_vector() {
            self.folded(node, Type::vector(number.signed(), ty.lanes()), location)
        } else {
            let truth = self.folded(node, Type::BOOL, location);
            self.coerce(truth, Type::INT)
        }
    }

    /// C lets a product be fused only with a sum of the same expression (C99 6.5), since one that is assigned first
    /// may be relied on to round.
    pub(super) fn allow_contraction(&mut self, operator: Operator, mut operand: ExpressionId) {
        if !matches!(operator, Operator::Add | Operator::Subtract) || !self.float_flags.contains(Flags::CONTRACT) {
            return;
        }
        let number = self.ty(operand).number().filter(|number| number.is_float());
        while number.is_some() && self.ty(operand).number() == number {
            match &mut self.program.expressions[operand].node {
                Node::Unary(Alu::FNeg, inner) | Node::Convert(inner) => operand = *inner,
                Node::Binary(Operator::Multiply, flags, ..) => return flags.insert(Flags::CONTRACT),
                _ => return,
            }
        }
    }

    /// The usual arithmetic conversions. A failure gives the start of a message.
    fn common_type(&self, left: Type, right: Type) -> Result<Type, &'static str> {
        match (left.kind, right.kind) {
            (Kind::Number(one, 1), Kind::Number(other, 1)) => Ok(Type::scalar(one.max(other).promoted())),
            (Kind::Number(scalar, 1), Kind::Number(number, lanes))
            | (Kind::Number(number, lanes), Kind::Number(scalar, 1)) => {
                let too_wide = "a scalar operand may not have a greater rank than the lanes of the vector";
                if scalar <= number { Ok(Type::vector(number, lanes)) } else { Err(too_wide) }
            }
            (Kind::Number(..), other) if left.kind == other => Ok(left),
            (Kind::Number(..), Kind::Number(..)) => Err("vectors of different types are not converted implicitly"),
            _ => Err(INVALID_OPERANDS),
        }
    }

    fn reject_operands(&mut self, problem: &str, operands: [ExpressionId; 2], location: Location) -> ExpressionId {
        let [left, right] = operands.map(|operand| self.ty(operand));
        if left.is_error() || right.is_error() {
            return self.invalid(location);
        }
        self.error(location, format!("{problem} ({} and {})", self.quote(left), self.quote(right)))
    }

    pub fn binary(&mut self, operator: Operator, operands: [ExpressionId; 2], location: Location) -> ExpressionId {
        let operands = operands.map(|operand| self.value(operand));
        let [left, right] = operands.map(|operand| self.ty(operand));
        if left.is_pointer() || right.is_pointer() {
            return self.pointer_binary(operator, operands, location);
        }
        let is_integer = |ty: Type| ty.number().is_some_and(|number| !number.is_float());
        let ty = match left.kind {
            _ if operator.needs_integers() && !(is_integer(left) && is_integer(right)) => Err(INVALID_OPERANDS),
            Kind::Number(number, lanes) if operator.is_shift() => match right.lanes() {
                1 if lanes == 1 => Ok(Type::scalar(number.promoted())),
                count if count == 1 || count == lanes => Ok(left),
                _ => Err("a shift's count must be a scalar or have the lanes of the shifted value"),
            },
            _ => self.common_type(left, right),
        };
        match ty {
            Ok(ty) => self.operate(operator, operands, ty, location),
            Err(problem) => self.reject_operands(problem, operands, location),
        }
    }

    fn pointer_binary(&mut self, operator: Operator, operands: [ExpressionId; 2], location: Location) -> ExpressionId {
        let ([left, right], types) = (operands, &self.program.types);
        let (one, other) = (self.ty(left), self.ty(right));
        match (operator, types.pointee(one), types.pointee(other)) {
            (Operator::Add | Operator::Subtract, Some(_), None) if other.is_integer() => {
                self.advance(left, right, operator == Operator::Subtract, location)
            }
            (Operator::Add, None, Some(_)) if one.is_integer() => self.advance(right, left, false, location),
            (Operator::Subtract, Some(one), Some(other)) if types.compatible(one, other) => {
                let Some(ty) = self.common_pointer(operands, location) else { return self.invalid(location) };
                let Some(size) = self.stride(ty, location) else { return self.invalid(location) };
                let operands = operands.map(|operand| self.coerce(operand, ty));
                let bytes = self.operate(Operator::Subtract, operands, Type::LONG, location);
                // The division is exact.
                let (operator, by) = match size.is_power_of_two() {
                    true => (Operator::ShiftRight, size.ilog2()),
                    false => (Operator::Divide, size),
                };
                let by = self.constant(Type::LONG, by.into(), location);
                self.operate(operator, [bytes, by], Type::LONG, location)
            }
            _ if operator.is_comparison() => match self.common_pointer(operands, location) {
                Some(ty) => self.operate(operator, operands, ty, location),
                None => self.invalid(location),
            },
            _ => self.reject_operands(INVALID_OPERANDS, operands, location),
        }
    }

    /// The size of what a pointer points to, for arithmetic.
    fn stride(&mut self, pointer: Type, location: Location) -> Option<u32> {
        let pointee = self.program.types.pointee(pointer)?;
        if pointee.kind != Kind::Void && !self.program.types.is_complete(pointee) {
            self.report(location, format!("arithmetic on a pointer to the incomplete type {}", self.quote(pointee)));
            return None;
        }
        Some(self.program.types.size(pointee))
    }

    pub(super) fn advance(
        &mut self,
        pointer: ExpressionId,
        count: ExpressionId,
        back: bool,
        location: Location,
    ) -> ExpressionId {
        let ty = self.ty(pointer);
        let Some(size) = self.stride(ty, location) else { return self.invalid(location) };
        let mut bytes = self.coerce(count, Type::LONG);
        if back || size != 1 {
            let size = self.constant(Type::LONG, (i64::from(size) * if back { -1 } else { 1 }) as u64, location);
            bytes = self.operate(Operator::Multiply, [bytes, size], Type::LONG, location);
        }
        self.folded(Node::Offset(pointer, bytes), ty, location)
    }

    /// The type in which two values meet, of which one at least is a pointer.
    fn common_pointer(&mut self, operands: [ExpressionId; 2], location: Location) -> Option<Type> {
        let [left, right] = operands.map(|operand| self.ty(operand));
        let describe = |this: &Self, problem| format!("{problem} ({} and {})", this.quote(left), this.quote(right));
        match (self.program.types.pointee(left), self.program.types.pointee(right)) {
            (Some(_), _) if self.is_null(operands[1]) => Some(left),
            (_, Some(_)) if self.is_null(operands[0]) => Some(right),
            (Some(one), Some(other)) => {
                let (mut pointee, inner) = if encloses(one.space, other.space) { (one, other) } else { (other, one) };
                if !encloses(pointee.space, inner.space) {
                    self.report(location, describe(self, "the pointers are in different address spaces"));
                    return None;
                }
                if !self.program.types.compatible(one, other) {
                    if one.kind != Kind::Void && other.kind != Kind::Void {
                        self.warn(location, describe(self, "the pointers have different types"));
                    }
                    pointee = Type::VOID.within(pointee);
                }
                pointee.qualifiers |= inner.qualifiers;
                Some(self.program.types.pointer_to(pointee))
            }
            _ if left.is_integer() || right.is_integer() => {
                self.warn(location, describe(self, "one operand is a pointer and the other an integer"));
                Some(if left.is_pointer() { left } else { right })
            }
            _ => {
                self.reject_operands(INVALID_OPERANDS, operands, location);
                None
            }
        }
    }

    pub fn logical(&mut self, is_and: bool, operands: [ExpressionId; 2], location: Location) -> ExpressionId {
        let operands = operands.map(|operand| self.value(operand));
        let [left, right] = operands.map(|operand| self.ty(operand));
        if left.is_vector() || right.is_vector() {
            let ty = match self.common_type(left, right) {
                Ok(ty) => ty,
                Err(problem) => return self.reject_operands(problem, operands, location),
            };
            let masks = operands.map(|operand| {
                let operand = self.coerce(operand, ty);
                self.compare_with_zero(Operator::NotEqual, operand)
            });
            return self.operate(if is_and { Operator::And } else { Operator::Or }, masks, self.ty(masks[0]), location);
        }
        let operands = operands.map(|operand| self.condition(operand));
        let truth = match self.bits(operands[0]) {
            Some(bits) => operands[usize::from((bits != 0) == is_and)],
            None => self.node(Node::Logical { is_and, operands }, Type::BOOL, location),
        };
        self.coerce(truth, Type::INT)
    }

    /// Without `chosen`, it is GNU C's `a ?: b`.
    pub fn conditional(
        &mut self,
        condition: ExpressionId,
        chosen: Option<ExpressionId>,
        other: ExpressionId,
        location: Location,
    ) -> ExpressionId {
        let condition = self.value(condition);
        let Some(chosen) = chosen else {
            return self.bind(condition, |this, name| this.conditional(name, Some(name), other, location));
        };
        let arms = [chosen, other].map(|arm| self.value(arm));
        if self.ty(condition).is_vector() {
            return self.select(condition, arms, location);
        }
        let (condition, [left, right]) = (self.condition(condition), arms.map(|arm| self.ty(arm)));
        let ty = match (left.kind, right.kind) {
            (Kind::Void, _) | (_, Kind::Void) => Type::VOID,
            (Kind::Pointer(_), _) | (_, Kind::Pointer(_)) => self.common_pointer(arms, location).unwrap_or(Type::ERROR),
            (Kind::Record(_) | Kind::Event, other) if left.kind == other => left,
            _ => match self.common_type(left, right) {
                Ok(ty) => ty,
                Err(problem) => return self.reject_operands(problem, arms, location),
            },
        };
        let [chosen, other] = arms.map(|arm| self.coerce(arm, ty));
        match self.bits(condition) {
            _ if self.ty(condition).is_error() => condition,
            Some(0) => other,
            Some(_) => chosen,
            None => self.node(Node::Conditional([condition, chosen, other]), ty, location),
        }
    }

    /// `?:` with a vector for its condition.
    fn select(&mut self, condition: ExpressionId, arms: [ExpressionId; 2], location: Location) -> ExpressionId {
        let (mask, [left, right]) = (self.ty(condition), arms.map(|arm| self.ty(arm)));
        let ty = match (left.kind, right.kind) {
            (Kind::Number(one, 1), Kind::Number(other, 1)) => Type::vector(one.max(other), mask.lanes()),
            _ => match self.common_type(left, right) {
                Ok(ty) => ty,
                Err(problem) => return self.reject_operands(problem, arms, location),
            },
        };
        let same_shape = ty.lanes() == mask.lanes() && self.program.types.size(ty) == self.program.types.size(mask);
        if mask.number().is_some_and(Number::is_float) || !same_shape || ty.number() == Some(Number::Bool) {
            let (mask, ty) = (self.quote(mask), self.quote(ty));
            return self.error(
                location,
                format!("a vector condition needs integer lanes like the result's ({mask} and {ty})"),
            );
        }
        let [chosen, other] = arms.map(|arm| self.coerce(arm, ty));
        self.folded(Node::Conditional([condition, chosen, other]), ty, location)
    }

    /// Evaluates `value` once, before an expression that may use it many times.
    pub(super) fn bind(
        &mut self,
        value: ExpressionId,
        build: impl FnOnce(&mut Self, ExpressionId) -> ExpressionId,
    ) -> ExpressionId {
        self.bind_all(&[value], |this, names| build(this, names[0]))
    }

    pub(super) fn bind_all(
        &mut self,
        values: &[ExpressionId],
        build: impl FnOnce(&mut Self, &[ExpressionId]) -> ExpressionId,
    ) -> ExpressionId {
        let name = |&value: &ExpressionId| match self.program[value].node {
            Node::Constant(_) => value,
            _ => self.node(Node::Bound, self.ty(value), self.location(value)),
        };
        let names: SmallVec<[_; 4]> = values.iter().map(name).collect();
        let mut body = build(self, &names);
        for (&value, name) in values.iter().zip(names).rev().filter(|(value, name)| *value != name) {
            body = self.node(Node::Bind { value, name, body }, self.ty(body), self.location(body));
        }
        body
    }

    pub fn comma(&mut self, first: ExpressionId, second: ExpressionId) -> ExpressionId {
        let (first, second) = (self.value(first), self.value(second));
        self.node(Node::Comma(first, second), self.ty(second), self.location(second))
    }
}
