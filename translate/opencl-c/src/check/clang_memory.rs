//! The `__builtin_` functions that write through a pointer.

use scoria_ir::AddressSpace;
use scoria_preprocessor::Location;

use super::Checker;
use crate::tree::{Data, ExpressionId, Initializer, Node, Operator};
use crate::types::{Kind, Number, Qualifiers, Type};

impl Checker<'_> {
    /// The object of the type `bytes` that a pointer points to.
    pub(super) fn bytes_at(&mut self, pointer: ExpressionId, bytes: Type) -> ExpressionId {
        let location = self.location(pointer);
        match self.program.types.pointee(self.ty(pointer)) {
            Some(pointee) => self.node(Node::Dereference(pointer), bytes.within(pointee), location),
            None => self.reject(pointer, location, "expected a pointer, not {}"),
        }
    }

    pub(super) fn filled_bytes(&mut self, byte: ExpressionId, bytes: Type) -> ExpressionId {
        let location = self.location(byte);
        let initializer = match self.require_integer(byte, "the value of __builtin_memset") {
            Some(0) | None => Initializer::Pieces(Vec::new()),
            Some(byte) => {
                let bytes = vec![byte as u8; self.program.types.size(bytes) as usize];
                Initializer::Data(Data { bytes, ..Data::default() })
            }
        };
        let object = self.node(Node::Temporary(Box::new(initializer)), bytes.in_space(AddressSpace::Private), location);
        self.node(Node::Load(object), bytes, location)
    }

    /// Assigns an array of `size` bytes, and gives the pointer.
    pub(super) fn write_memory(
        &mut self,
        pointer: ExpressionId,
        size: ExpressionId,
        source: impl FnOnce(&mut Self, Type) -> ExpressionId,
    ) -> ExpressionId {
        let location = self.location(pointer);
        let Some(size) = self.require_integer(size, "the size of a __builtin_ copy or fill") else {
            return self.invalid(location);
        };
        let bytes = self.array_type(Type::scalar(Number::UChar), Some(size), location);
        self.bind(pointer, |this, pointer| {
            let (object, value) = (this.bytes_at(pointer, bytes), source(this, bytes));
            if this.ty(object).is(Qualifiers::CONST) || this.ty(object).space == Some(AddressSpace::Constant) {
                return this.reject(pointer, location, "cannot write through {}");
            }
            let assignment = this.node(Node::Assign(object, value), bytes, location);
            this.node(Node::Comma(assignment, pointer), this.ty(pointer), location)
        })
    }

    /// Stores the wrapped result, and gives whether it differs from the true one.
    pub(super) fn overflow(
        &mut self,
        operator: Operator,
        operands: [ExpressionId; 2],
        result: ExpressionId,
        location: Location,
    ) -> ExpressionId {
        let object = self.dereference(result, location);
        let ty = self.ty(object).unqualified();
        let Some(number) = ty.number().filter(|&number| ty.is_integer() && number != Number::Bool) else {
            return self.reject(object, location, "the result of checked arithmetic must be an integer, not {}");
        };
        for operand in operands {
            let always_fits = match (self.integer_value(operand), self.ty(operand).kind) {
                (Some(value), _) => number.holds(value),
                (None, Kind::Number(from, 1)) => {
                    from == number
                        || from.size() < number.size() && (number.is_signed() || !from.is_signed()) && !from.is_float()
                }
                _ => false,
            };
            if !always_fits {
                return self.reject(
                    operand,
                    location,
                    "the result's type must hold every value of the operand type {}",
                );
            }
        }
        let [left, right] = operands.map(|operand| self.coerce(operand, ty));
        self.bind(left, |this, left| {
            this.bind(right, |this, right| {
                let wrapped = this.node(Node::Binary(operator, Default::default(), left, right), ty, location);
                let wrapped = this.assign(None, [object, wrapped], location);
                let zero = this.constant(ty, 0, location);
                // A sum overflows if saturating changes it, and a product if its high half is more than a sign.
                let pair = match operator {
                    Operator::Add => [wrapped, this.call_function("add_sat", &[left, right], location)],
                    Operator::Subtract => [wrapped, this.call_function("sub_sat", &[left, right], location)],
                    _ => {
                        let negative = this.operate(Operator::Less, [wrapped, zero], ty, location);
                        let sign = this.operate(Operator::Subtract, [zero, negative], ty, location);
                        [sign, this.call_function("mul_hi", &[left, right], location)]
                    }
                };
                let differs = this.operate(Operator::NotEqual, pair, ty, location);
                this.condition(differs)
            })
        })
    }
}
