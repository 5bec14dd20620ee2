//! Assignments, increments and decrements.

use scoria_ir::AddressSpace;
use scoria_preprocessor::Location;

use super::Checker;
use super::convert::Purpose;
use crate::tree::{ExpressionId, Lanes, Node, Operator};
use crate::types::{Kind, Number, Qualifiers, Type};

impl Checker<'_> {
    fn is_assignable(&mut self, object: ExpressionId, location: Location) -> bool {
        let (ty, types) = (self.ty(object), &self.program.types);
        let repeats =
            |lanes: Lanes| (0..ty.lanes()).any(|one| (0..one).any(|other| lanes.get(one) == lanes.get(other)));
        let problem = match (ty.kind, &self.program[object].node) {
            (Kind::Error, _) => return false,
            _ if ty.space.is_none() => "an expression of type {} that is not an object",
            (Kind::Void | Kind::Array(_) | Kind::Image(_) | Kind::Sampler, _) => "an object of type {}",
            _ if ty.space == Some(AddressSpace::Constant) || ty.is(Qualifiers::CONST) => {
                "a read-only object of type {}"
            }
            _ if types.record(ty).is_some_and(|record| record.has_const_member) => "{}, which has a const member",
            (_, &Node::Swizzle(_, lanes)) if repeats(lanes) => "a swizzle that names a component twice",
            _ => return self.is_accessible(ty, location),
        };
        self.report(location, format!("cannot assign to {}", problem.replace("{}", &self.quote(ty))));
        false
    }

    pub fn assign(
        &mut self,
        operator: Option<Operator>,
        [object, value]: [ExpressionId; 2],
        location: Location,
    ) -> ExpressionId {
        if !self.is_assignable(object, location) {
            return self.invalid(location);
        }
        let (ty, value) = (self.ty(object).unqualified(), self.value(value));
        match operator {
            Some(operator) => {
                self.allow_contraction(operator, value);
                self.bind(value, |this, operand| this.update(operator, [object, operand], false, location))
            }
            None => {
                let value = self.convert(value, ty, Purpose::Assigning);
                self.node(Node::Assign(object, value), ty, location)
            }
        }
    }

    /// `++` and `--`.
    pub fn step(
        &mut self,
        operator: Operator,
        object: ExpressionId,
        is_postfix: bool,
        location: Location,
    ) -> ExpressionId {
        if !self.is_assignable(object, location) {
            return self.invalid(location);
        }
        let ty = self.ty(object);
        match ty.kind {
            Kind::Number(number, lanes) if lanes == 1 || !number.is_float() => {}
            Kind::Pointer(_) => {}
            _ => {
                return self
                    .error(location, format!("cannot increment or decrement a value of type {}", self.quote(ty)));
            }
        }
        let one = self.constant(Type::scalar(Number::Char), 1, location);
        self.update(operator, [object, one], is_postfix, location)
    }

    fn update(
        &mut self,
        operator: Operator,
        [object, operand]: [ExpressionId; 2],
        gives_old: bool,
        location: Location,
    ) -> ExpressionId {
        let ty = self.ty(object).unqualified();
        let old = self.node(Node::Bound, ty, location);
        let new = self.binary(operator, [old, operand], location);
        let new = self.convert(new, ty, Purpose::Assigning);
        self.node(Node::Update { object, old, new, gives_old }, ty, location)
    }
}
