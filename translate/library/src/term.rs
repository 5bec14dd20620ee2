//! Values with a C type, and C's operators on them.
//!
//! Nothing is promoted: the left operand decides the type and whether an operation is signed. A scalar beside a vector
//! stands for each lane.

use std::ops;

use scoria_ir::{Alu, Flags, Op, Scalar, Type, Value};
use scoria_signatures::{Base, CType};

use crate::code::Emitter;

/// The type of a built-in's parameter or result in the IR.
pub fn ir_type(ty: CType) -> Type {
    let scalar = match (ty.pointer, ty.base) {
        (Some(pointer), _) => return Type::pointer(pointer.space),
        (_, Base::Void) => Scalar::Void,
        (_, Base::Bool) => Scalar::Bool,
        (_, Base::Half) => Scalar::F16,
        (_, Base::Float) => Scalar::F32,
        (_, Base::Double) => Scalar::F64,
        (_, Base::Image(image)) => Scalar::Image(image),
        (_, Base::Sampler) => Scalar::Sampler,
        (_, Base::Event) => Scalar::Event,
        (_, integer) => Type::integer(integer.bytes() * 8).scalar,
    };
    Type { scalar, lanes: ty.lanes }
}

/// The least and the greatest value of an integer type.
pub(crate) fn range(base: Base) -> (i128, i128) {
    let count = 1 << (base.bytes() * 8);
    if base.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
}

#[derive(Clone, Copy)]
pub(crate) struct Term<'a> {
    pub code: &'a dyn Emitter,
    pub value: Value,
    pub ty: CType,
}

/// A term, or a literal that takes the type of the term beside it.
pub(crate) trait Operand<'a>: Copy {
    fn beside(self, other: Term<'a>) -> Term<'a>;
}

impl<'a> Operand<'a> for Term<'a> {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        self.splat(other.ty.lanes)
    }
}

impl<'a> Operand<'a> for i128 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        other.code.constant(other.ty, self as u64)
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Term<'a>) -> Term<'a> {
        other.code.constant(other.ty, ir_type(other.ty).float_bits(self))
    }
}

impl<'a> Term<'a> {
    pub fn bits(self) -> i128 {
        (self.ty.base.bytes() * 8).into()
    }

    pub fn as_constant(self) -> Option<u64> {
        self.code.constant_bits(self.value)
    }

    /// `operand` in this term's type.
    pub fn like(self, operand: impl Operand<'a>) -> Self {
        operand.beside(self)
    }

    /// Does nothing to a vector.
    pub fn splat(self, lanes: u8) -> Self {
        if self.ty.lanes >= lanes { self } else { self.code.build(vec![self; lanes.into()]) }
    }

    /// A scalar is each of its own lanes.
    pub fn lane(self, lane: u8) -> Self {
        self.lane_at(self.code.constant(Base::UInt, lane.into()))
    }

    pub fn lane_at(self, lane: Self) -> Self {
        if self.ty.lanes == 1 { self } else { self.code.push(Op::Extract, self.ty.base, &[self, lane]) }
    }

    pub fn lanes(self) -> impl Iterator<Item = Self> {
        (0..self.ty.lanes).map(move |lane| self.lane(lane))
    }

    pub fn pick(self, lanes: impl IntoIterator<Item = u8>) -> Self {
        self.code.build(lanes.into_iter().map(|lane| self.lane(lane)))
    }

    /// Combines the lanes from left to right.
    pub fn reduce(self, combine: impl FnMut(Self, Self) -> Self) -> Self {
        self.lanes().reduce(combine).unwrap_or(self)
    }

    pub fn unary(self, alu: Alu) -> Self {
        self.code.push(alu, self.ty, &[self])
    }

    /// A product and a sum may fuse, as they may in the source by default.
    pub fn binary(self, alu: Alu, other: impl Operand<'a>) -> Self {
        let right = other.beside(self);
        let left = self.beside(right);
        let base = if alu.is_comparison() { Base::Bool } else { left.ty.base };
        let flags = if matches!(alu, Alu::FAdd | Alu::FSub | Alu::FMul) { Flags::CONTRACT } else { Flags::empty() };
        self.code.push(Op::Alu(alu, flags), CType::new(base, left.ty.lanes), &[left, right])
    }

    fn by_type(self, unsigned: Alu, signed: Alu, float: Alu) -> Alu {
        match self.ty.base {
            base if base.is_float() => float,
            base if base.is_signed() => signed,
            _ => unsigned,
        }
    }

    /// Chooses by this boolean.
    pub fn select(self, if_true: Self, if_false: impl Operand<'a>) -> Self {
        let if_false = if_false.beside(if_true).beside(self);
        self.code.push(Alu::Select, if_false.ty, &[self, if_true.beside(if_false), if_false])
    }

    /// This term, except where `condition` holds.
    pub fn unless(self, condition: Self, instead: impl Operand<'a>) -> Self {
        condition.select(instead.beside(self), self)
    }

    pub fn mul_high(self, other: Self) -> Self {
        self.binary(if self.ty.base.is_signed() { Alu::SMulHigh } else { Alu::UMulHigh }, other)
    }

    pub fn clamp(self, least: impl Operand<'a>, greatest: impl Operand<'a>) -> Self {
        self.max(least).min(greatest)
    }

    pub fn greater(self, other: impl Operand<'a>) -> Self {
        other.beside(self).less(self)
    }

    pub fn at_least(self, other: impl Operand<'a>) -> Self {
        other.beside(self).at_most(self)
    }

    /// The magnitude of an integer is unsigned.
    pub fn abs(self) -> Self {
        match self.ty.base {
            base if base.is_float() => self.unary(Alu::FAbs),
            base if base.is_signed() => self.max(-self).unsigned(),
            _ => self,
        }
    }

    /// Whether the top bit is set.
    pub fn is_negative(self) -> Self {
        self.signed().less(0)
    }

    /// The same bits as another type of the same width.
    pub fn reinterpret(self, base: Base) -> Self {
        self.convert(Alu::Bitcast, base)
    }

    pub fn signed(self) -> Self {
        self.reinterpret(Base::integer(self.ty.base.bytes(), true))
    }

    pub fn unsigned(self) -> Self {
        self.reinterpret(Base::integer(self.ty.base.bytes(), false))
    }

    /// C's cast, by the device's own instruction.
    pub fn cast(self, to: Base) -> Self {
        let from = self.ty.base;
        let conversion = match (from.is_float(), to.is_float()) {
            (true, true) => Alu::FConvert,
            (true, false) if to.is_signed() => Alu::FToS,
            (true, false) => Alu::FToU,
            (false, true) if from.is_signed() => Alu::SToF,
            (false, true) => Alu::UToF,
            (false, false) if to.bytes() < from.bytes() => Alu::Truncate,
            (false, false) if from.is_signed() => Alu::SignExtend,
            (false, false) => Alu::ZeroExtend,
        };
        self.convert(conversion, to)
    }

    pub fn convert(self, conversion: Alu, base: Base) -> Self {
        let ty = CType::new(base, self.ty.lanes);
        if ir_type(ty) == ir_type(self.ty) { Self { ty, ..self } } else { self.code.push(conversion, ty, &[self]) }
    }

    /// This pointer, moved by `index` elements of `bytes` each.
    pub fn offset(self, index: Self, bytes: u32) -> Self {
        self.code.push(Op::Offset, self.ty, &[self, index.cast(Base::ULong) * i128::from(bytes)])
    }
}

macro_rules! methods {
    ($($method:ident: $unsigned:ident $signed:ident $float:ident,)*) => {
        impl<'a> Term<'a> {$(
            pub fn $method(self, other: impl Operand<'a>) -> Self {
                self.binary(self.by_type(Alu::$unsigned, Alu::$signed, Alu::$float), other)
            }
        )*}
    };
}

methods! {
    min: UMin SMin FMin,
    max: UMax SMax FMax,
    equals: Eq Eq FEq,
    differs: Ne Ne FNe,
    less: ULt SLt FLt,
    at_most: ULe SLe FLe,
}

macro_rules! operators {
    ($($operator:ident $method:ident: $unsigned:ident $signed:ident $float:ident,)*) => {$(
        impl<'a, O: Operand<'a>> ops::$operator<O> for Term<'a> {
            type Output = Self;

            fn $method(self, other: O) -> Self {
                self.binary(self.by_type(Alu::$unsigned, Alu::$signed, Alu::$float), other)
            }
        }
    )*};
}

operators! {
    Add add: Add Add FAdd,
    Sub sub: Sub Sub FSub,
    Mul mul: Mul Mul FMul,
    Div div: UDiv SDiv FDiv,
    BitAnd bitand: And And And,
    BitOr bitor: Or Or Or,
    BitXor bitxor: Xor Xor Xor,
    Shl shl: Shl Shl Shl,
    Shr shr: LShr AShr AShr,
}

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(Alu::Not)
    }
}

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.ty.base.is_float() { self.unary(Alu::FNeg) } else { self.like(0) - self }
    }
}
