//! Rules for conversions.

use scoria_ir::{Alu, Op, Type, Value};

use super::Simplifier;

impl Simplifier<'_> {
    pub(super) fn conversion(&mut self, alu: Alu, ty: Type, a: Value) -> Option<Value> {
        use Alu::*;
        let from = self.body.ty(a);
        let facts = self.facts(a);
        let inner = self.body.as_alu(a).map(|(inner, args)| (inner, args[0], self.body.ty(args[0])));
        match (alu, inner) {
            (Bitcast, _) if from == ty => Some(a),
            (Bitcast, _) if self.body[a].op == Op::Undef => Some(self.body.undef(ty)),
            (Bitcast, Some((Bitcast, x, _))) => Some(self.make(Bitcast, ty, [x])),
            (Truncate, _) => self.truncation(ty, a),
            (ZeroExtend | SignExtend, Some((ZeroExtend, x, _))) => Some(self.make(ZeroExtend, ty, [x])),
            (SignExtend, Some((SignExtend, x, _))) => Some(self.make(SignExtend, ty, [x])),
            (SignExtend, Some((Truncate, x, _))) if self.facts(x).fits_signed(from) => Some(self.resize(ty, x, alu)),
            (SignExtend, _) if facts.min >= 0 => Some(self.make(ZeroExtend, ty, [a])),
            (ZeroExtend, Some((Truncate, x, _))) if self.facts(x).fits_unsigned(from) => Some(self.resize(ty, x, alu)),
            (ZeroExtend, Some((Truncate, x, wide))) if wide == ty => Some(self.alu_constant(And, x, from.mask())),
            (SToF | UToF, _) if from == Type::I64 => {
                let narrow = match alu {
                    _ if facts.fits_unsigned(Type::I32) => UToF,
                    SToF if facts.fits_signed(Type::I32) => SToF,
                    _ => return None,
                };
                let half = self.make(Truncate, Type::I32, [a]);
                Some(self.make(narrow, ty, [half]))
            }
            (FConvert, Some((FConvert, x, narrow))) if narrow == ty && ty.bits() < from.bits() => Some(x),
            // Rounding twice is harmless, since an `f64` has over twice the digits. Such code comes from `x * 0.5`.
            (FConvert, Some((wide @ (FAdd | FSub | FMul), ..))) if (from, ty) == (Type::F64, Type::F32) => {
                let operands = self.as_floats(self.operands(a, wide)?)?;
                Some(self.alu(wide, operands))
            }
            (PointerToInt, Some((IntToPointer, x, _))) => Some(x),
            (IntToPointer, Some((PointerToInt, x, pointer))) | (SpaceCast, Some((SpaceCast, x, pointer))) => {
                (pointer == ty && (alu == IntToPointer || self.specific(a).is_some())).then_some(x)
            }
            _ => None,
        }
    }

    fn resize(&mut self, ty: Type, value: Value, extension: Alu) -> Value {
        match self.body.ty(value).bits() {
            bits if bits == ty.bits() => value,
            bits => self.make(if bits > ty.bits() { Alu::Truncate } else { extension }, ty, [value]),
        }
    }

    fn truncation(&mut self, ty: Type, a: Value) -> Option<Value> {
        use Alu::*;
        if let Some(rest) = self.without_unseen(a, ty.mask()) {
            return Some(self.make(Truncate, ty, [rest]));
        }
        let is_widened =
            |value: Value| matches!(self.body[value].op, Op::WorkItem(..) | Op::Alu(ZeroExtend | SignExtend, _));
        match self.body.as_alu(a)? {
            (Truncate, &[x]) => Some(self.make(Truncate, ty, [x])),
            (extension @ (ZeroExtend | SignExtend), &[x]) if !self.body.ty(x).is_bool() || ty == Type::I32 => {
                Some(self.resize(ty, x, extension))
            }
            (Shl, &[_, count]) if self.constant(count).is_none_or(|count| count >= 32) => None,
            (alu @ (Add | Sub | Mul | Shl | And | Or | Xor), &[x, y])
                if ty == Type::I32 && (is_widened(x) || is_widened(y)) =>
            {
                let halves = [x, y].map(|value| self.make(Truncate, ty, [value]));
                Some(self.alu(alu, halves))
            }
            _ => None,
        }
    }
}
