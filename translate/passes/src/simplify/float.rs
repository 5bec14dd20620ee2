//! Rules for floating-point arithmetic. Without a flag that allows it, none changes a result but for a NaN's bits or a
//! denormal that the device would have flushed.

use scoria_ir::{Alu, Flags, Type, Value};

use super::Simplifier;
use crate::evaluate::{fold, is_denormal};

impl Simplifier<'_> {
    pub(super) fn float(&mut self, alu: Alu, flags: Flags, args: &[Value]) -> Option<Value> {
        use Alu::*;
        let (a, ty) = (args[0], self.body.ty(args[0]));
        let number = |index: usize| Some(ty.float_value(self.constant(*args.get(index)?)?));
        let numbers = [number(0), number(1), number(2)];
        let negated = |index: usize| self.operands(*args.get(index)?, FNeg).map(|[inner]| inner);
        let negated = [negated(0), negated(1)];
        // The zero that leaves every sum as it is is the negative one.
        let is_neutral = |zero: f64| zero == 0.0 && (zero.is_sign_negative() || flags.contains(Flags::NO_SIGNED_ZEROS));
        let absorbs = flags.contains(Flags::FINITE | Flags::NO_SIGNED_ZEROS);
        match (alu, numbers, negated) {
            (FNeg, _, [Some(inner), _]) => Some(inner),
            (FAbs, _, [Some(inner), _]) => Some(self.alu_with(FAbs, flags, [inner])),
            (FAbs | Floor | Ceil | Trunc | RoundEven, ..) => self.operands::<1>(a, alu).map(|_| a),
            (FMin | FMax, ..) if a == args[1] => Some(a),
            (FAdd, [_, Some(zero), _], _) if is_neutral(zero) => Some(a),
            (FSub, [_, Some(zero), _], _) if is_neutral(-zero) => Some(a),
            (FSub, [Some(zero), ..], _) if is_neutral(zero) => Some(self.alu_with(FNeg, flags, [args[1]])),
            (FAdd, _, [_, Some(inner)]) => Some(self.alu_with(FSub, flags, [a, inner])),
            (FAdd, _, [Some(inner), _]) => Some(self.alu_with(FSub, flags, [args[1], inner])),
            (FSub, _, [_, Some(inner)]) => Some(self.alu_with(FAdd, flags, [a, inner])),
            (FMul | FDiv, [_, Some(1.0), _], _) => Some(a),
            (FMul | FDiv, [_, Some(-1.0), _], _) => Some(self.alu_with(FNeg, flags, [a])),
            (FMul, [_, Some(0.0), _], _) if absorbs => Some(args[1]),
            (FMul | FDiv, _, [Some(x), Some(y)]) => Some(self.alu_with(alu, flags, [x, y])),
            (FDiv, [_, Some(divisor), _], _) => {
                let bits = fold(FDiv, ty, ty, &[ty.float_bits(1.0), self.constant(args[1])?])?;
                let is_exact = divisor.to_bits().trailing_zeros() >= 52;
                let is_usable = ty.float_value(bits).is_normal() && !is_denormal(ty, bits);
                let reciprocal = self.like(a, bits);
                // Contracting the product would skip a rounding that the quotient had.
                (is_usable && (is_exact || flags.contains(Flags::APPROXIMATE | Flags::REASSOCIATE)))
                    .then(|| self.alu_with(FMul, flags - Flags::CONTRACT, [a, reciprocal]))
            }
            (Fma, [_, Some(1.0), _], _) => Some(self.alu_with(FAdd, flags - Flags::CONTRACT, [a, args[2]])),
            (Fma, [_, Some(0.0), _], _) if absorbs => Some(args[2]),
            (FAdd | FMul, [_, Some(_), _], _) if (flags & self.flags(a)).contains(Flags::REASSOCIATE) => {
                let (inner, first) = self.with_constant(a, alu)?;
                let bits = fold(alu, ty, ty, &[first, self.constant(args[1])?])?;
                let combined = self.like(a, bits);
                ty.float_value(bits).is_normal().then(|| self.alu_with(alu, flags & self.flags(a), [inner, combined]))
            }
            (FEq | FNe | FLt | FLe, ..) if a == args[1] && (alu == FLt || flags.contains(Flags::FINITE)) => {
                Some(self.truth(matches!(alu, FEq | FLe)))
            }
            (FEq | FNe | FLt | FLe, ..) if ty == Type::F64 => {
                let operands = self.as_floats([a, args[1]])?;
                Some(self.alu_with(alu, flags, operands))
            }
            _ => None,
        }
    }

    /// Two `f64` values as `f32`, if each is one exactly.
    pub(super) fn as_floats(&mut self, values: [Value; 2]) -> Option<[Value; 2]> {
        let [a, b] = values.map(|value| match self.constant(value) {
            Some(bits) => {
                let narrow = fold(Alu::FConvert, Type::F32, Type::F64, &[bits])?;
                (Type::F32.float_value(narrow).to_bits() == bits).then(|| self.body.constant(Type::F32, narrow))
            }
            None => self.operands(value, Alu::FConvert).map(|[x]| x).filter(|&x| self.body.ty(x) == Type::F32),
        });
        Some([a?, b?])
    }
}
