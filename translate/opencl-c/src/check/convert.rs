//! Reading objects, implicit conversions and casts.

use scoria_ir::{AddressSpace, Flags};
use scoria_preprocessor::Location;

use super::Checker;
use crate::tree::{ExpressionId, Initializer, Node, Operator, Piece};
use crate::types::{Kind, Number, Qualifiers, Type};

/// Why a value is converted as if by assignment, for messages.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assigning,
    Initializing,
    Passing,
    Returning,
}

/// How a value fits a type, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    AddsQualifiers,
    Promotion,
    Conversion,
    Splat,
    ConvertedSplat,
    // These give a warning.
    DropsQualifiers,
    OtherPointee,
    // These two also rule an overload out.
    IntegerToPointer,
    PointerToInteger,
    // These are errors.
    OtherSpace,
    Incompatible,
}

/// Whether a pointer into `inner` may stand for one into `outer`.
pub fn encloses(outer: Option<AddressSpace>, inner: Option<AddressSpace>) -> bool {
    outer == inner || outer == Some(AddressSpace::Generic) && inner != Some(AddressSpace::Constant)
}

impl Checker<'_> {
    /// The value of an expression: an object is read, and an array becomes a pointer.
    pub fn value(&mut self, id: ExpressionId) -> ExpressionId {
        let (ty, location) = (self.ty(id), self.location(id));
        if let Some((element, _)) = self.program.types.element(ty) {
            return self.address(id, element.in_space(ty.space.unwrap_or(AddressSpace::Private)), location);
        }
        if ty.space.is_none() || ty.is_error() {
            return id;
        }
        let known = match &self.program[id].node {
            Node::Variable(variable) => self.program.variables[*variable].value,
            Node::Temporary(initializer) if !ty.is_aggregate() => match &**initializer {
                Initializer::Pieces(pieces) => match pieces[..] {
                    [Piece::Value { value, .. }] => Some(value),
                    _ => None,
                },
                Initializer::Data(_) => None,
            },
            _ => None,
        };
        if let Some(value) = known {
            return match self.constants(value) {
                Some(lanes) => self.constant_lanes(ty.unqualified(), &lanes, location),
                None => value,
            };
        }
        if let Some(lanes) = self.read_constant(id) {
            return self.constant_lanes(ty.unqualified(), &lanes, location);
        }
        if !self.is_accessible(ty, location) {
            return self.invalid(location);
        }
        self.node(Node::Load(id), ty.unqualified(), location)
    }

    /// Whether an object of this type can be read or written as a whole.
    pub(super) fn is_accessible(&mut self, ty: Type, location: Location) -> bool {
        let problem = match ty.kind {
            Kind::Record(_) if !self.program.types.is_complete(ty) => {
                "incomplete type {} where a complete type is required"
            }
            Kind::Atomic(_) => "an object of type {} can be used only through the atomic functions",
            Kind::Number(Number::Half, _) if !self.dialect.half => {
                "direct access to {} requires cl_khr_fp16, which this device lacks; use vload_half or vstore_half"
            }
            _ => return true,
        };
        self.report(location, problem.replace("{}", &self.quote(ty)));
        false
    }

    /// A pointer to `pointee`, at the address of an object.
    pub(super) fn address(&mut self, object: ExpressionId, pointee: Type, location: Location) -> ExpressionId {
        let ty = self.program.types.pointer_to(pointee);
        match (self.static_address(object, true), &self.program[object].node) {
            (Some((None, bits)), _) => self.constant(ty, bits, location),
            (_, &Node::Dereference(pointer)) if self.program.types.compatible(self.ty(object), pointee) => {
                self.node(Node::Convert(pointer), ty, location)
            }
            _ => self.node(Node::Address(object), ty, location),
        }
    }

    /// Converts a value without asking whether that is allowed.
    pub fn coerce(&mut self, mut id: ExpressionId, to: Type) -> ExpressionId {
        let (from, location) = (self.ty(id), self.location(id));
        if from.kind == to.kind || from.is_error() {
            return id;
        }
        match (to.kind, &self.program[id].node) {
            (Kind::Error, _) => return self.invalid(location),
            (Kind::Number(Number::Bool, _), &Node::Convert(inner)) if self.ty(inner).kind == to.kind => return inner,
            (Kind::Number(number, 2..), _) if !from.is_vector() => {
                id = self.coerce(id, Type::scalar(number));
                // A `bool` sets every bit of a lane.
                if from.kind == Type::BOOL.kind && !number.is_float() {
                    let zero = self.constant(self.ty(id), 0, location);
                    id = self.folded(Node::Binary(Operator::Subtract, Flags::empty(), zero, id), self.ty(id), location);
                }
            }
            _ => {}
        }
        self.folded(Node::Convert(id), to.unqualified(), location)
    }

    /// Zero, or zero cast to `void *`.
    pub(super) fn is_null(&self, id: ExpressionId) -> bool {
        let ty = self.ty(id);
        let plain_void =
            |pointee: Type| pointee.kind == Kind::Void && pointee.space == Some(self.dialect.pointee_space);
        self.bits(id) == Some(0) && (ty.is_integer() || self.program.types.pointee(ty).is_some_and(plain_void))
    }

    pub(super) fn fit(&self, value: ExpressionId, to: Type) -> Fit {
        let (from, types) = (self.ty(value), &self.program.types);
        match (from.kind, to.kind) {
            (Kind::Number(one, 1), Kind::Number(other, 1)) if one != other => {
                let promotes = one.promoted() == other || one.is_float() && other > one;
                if promotes { Fit::Promotion } else { Fit::Conversion }
            }
            (Kind::Number(one, 1), Kind::Number(other, 2..)) if one == other => Fit::Splat,
            (Kind::Number(_, 1), Kind::Number(_, 2..)) => Fit::ConvertedSplat,
            (Kind::Void, _) => Fit::Incompatible,
            (one, other) if one == other => Fit::Exact,
            (Kind::Error, _) | (_, Kind::Error) => Fit::Exact,
            (_, Kind::Pointer(_)) if self.is_null(value) => Fit::Conversion,
            (Kind::Pointer(one), Kind::Pointer(other)) => {
                let (one, other) = (types.pointees[one], types.pointees[other]);
                let same = types.compatible(one, other);
                if !encloses(other.space, one.space) || self.inner_spaces_differ(one, other) {
                    Fit::OtherSpace
                } else if !same && one.kind != Kind::Void && other.kind != Kind::Void {
                    Fit::OtherPointee
                } else if !other.is(one.qualifiers - Qualifiers::RESTRICT) {
                    Fit::DropsQualifiers
                } else if !same || one.space != other.space {
                    Fit::Conversion
                } else if one.qualifiers != other.qualifiers {
                    Fit::AddsQualifiers
                } else {
                    Fit::Exact
                }
            }
            (Kind::Pointer(_), Kind::Number(Number::Bool, _)) => Fit::Conversion,
            (Kind::Pointer(_), _) if to.is_integer() => Fit::PointerToInteger,
            (_, Kind::Pointer(_)) if from.is_integer() => Fit::IntegerToPointer,
            (_, Kind::Sampler) if self.integer_value(value).is_some() => Fit::Conversion,
            (_, Kind::Event) if self.is_null(value) => Fit::Conversion,
            _ => Fit::Incompatible,
        }
    }

    fn inner_spaces_differ(&self, mut one: Type, mut other: Type) -> bool {
        while let Some(pointees) = self.program.types.pointee(one).zip(self.program.types.pointee(other)) {
            (one, other) = pointees;
            if one.space != other.space {
                return true;
            }
        }
        false
    }

    /// Converts as if by assignment.
    pub fn convert(&mut self, id: ExpressionId, to: Type, purpose: Purpose) -> ExpressionId {
        let value = self.value(id);
        let (fit, location) = (self.fit(value, to), self.location(value));
        if fit >= Fit::DropsQualifiers {
            let (from, to) = (self.quote(self.ty(value)), self.quote(to.unqualified()));
            let action = match purpose {
                Purpose::Assigning => format!("assigning to {to} from {from}"),
                Purpose::Initializing => format!("initializing {to} with an expression of type {from}"),
                Purpose::Passing => format!("passing {from} to a parameter of type {to}"),
                Purpose::Returning => format!("returning {from} from a function with result type {to}"),
            };
            match fit {
                Fit::DropsQualifiers => self.warn(location, format!("{action} discards qualifiers")),
                Fit::OtherPointee => self.warn(location, format!("incompatible pointer types {action}")),
                Fit::IntegerToPointer => self.warn(location, format!("integer becomes a pointer {action}")),
                Fit::PointerToInteger => self.warn(location, format!("pointer becomes an integer {action}")),
                Fit::OtherSpace => {
                    return self.error(location, format!("{action} changes the address space of a pointer"));
                }
                _ => return self.error(location, format!("incompatible types {action}")),
            }
        }
        let converted = self.coerce(value, to);
        if let (Some(before), Some(after)) = (self.integer_value(value), self.integer_value(converted)) {
            // A change of sign alone is taken to be meant.
            let bits = 8 * self.program.types.size(to);
            if to.kind != Type::BOOL.kind && !(-(1 << bits)..1 << bits).contains(&before) {
                let to = self.quote(to.unqualified());
                self.warn(location, format!("implicit conversion to {to} changes the value from {before} to {after}"));
            }
        }
        converted
    }

    pub fn cast(&mut self, id: ExpressionId, to: Type, location: Location) -> ExpressionId {
        let value = self.value(id);
        let (from, types) = (self.ty(value), &self.program.types);
        let problem = match (from.kind, to.kind) {
            (Kind::Error, _) | (_, Kind::Error) => return self.invalid(location),
            (_, Kind::Number(Number::Half, _)) if !self.dialect.half => " without cl_khr_fp16",
            (_, Kind::Void) | (Kind::Number(_, 1), Kind::Number(..)) => return self.coerce(value, to),
            (one, other) if one == other => return value,
            (Kind::Number(..), Kind::Number(..)) => "; a vector is converted by a convert_ or as_ function",
            (Kind::Pointer(one), Kind::Pointer(other)) => {
                let (one, other) = (types.pointees[one].space, types.pointees[other].space);
                if encloses(one, other) || encloses(other, one) || self.is_null(value) {
                    return self.coerce(value, to);
                }
                ", which changes the address space of a pointer"
            }
            (Kind::Pointer(_), _) if to.is_integer() => return self.coerce(value, to),
            (_, Kind::Pointer(_)) if from.is_integer() => return self.coerce(value, to),
            _ if self.fit(value, to) == Fit::Conversion => return self.coerce(value, to),
            _ => "",
        };
        self.error(location, format!("cannot cast {} to {}{problem}", self.quote(from), self.quote(to)))
    }

    /// A scalar as a `bool`.
    pub fn condition(&mut self, id: ExpressionId) -> ExpressionId {
        let value = self.value(id);
        match self.ty(value).kind {
            Kind::Error | Kind::Number(_, 1) | Kind::Pointer(_) => self.coerce(value, Type::BOOL),
            _ => {
                let message = format!("a condition must be a scalar, not {}", self.quote(self.ty(value)));
                self.error(self.location(id), message)
            }
        }
    }

    /// The value of an integer constant expression. `what` is its role, for the message.
    pub fn require_integer(&mut self, id: ExpressionId, what: &str) -> Option<i128> {
        let value = self.value(id);
        let integer = self.integer_value(value);
        if integer.is_none() && !self.ty(value).is_error() {
            self.report(self.location(id), format!("{what} must be an integer constant expression"));
        }
        integer
    }
}
