//! A scalar's range and its bits that are known to be zero, and how arithmetic carries them.

use scoria_ir::{Alu, Flags, Type};

use crate::evaluate::fold;

/// The range is of the bits read as a signed number, whatever the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    pub min: i64,
    pub max: i64,
    /// Includes the bits beyond the type's width.
    pub zeros: u64,
}

type Range = (i128, i128);

impl Facts {
    pub fn any(ty: Type) -> Self {
        let max = (ty.mask() >> 1) as i64;
        Self { min: -max - 1, max, zeros: !ty.mask() }
    }

    pub fn exact(ty: Type, bits: u64) -> Self {
        let value = ty.sign_extend(bits);
        Self { min: value, max: value, zeros: !bits }
    }

    /// Says nothing if the range leaves the type's, since the value then wraps.
    pub fn between(ty: Type, (min, max): Range) -> Self {
        let any = Self::any(ty);
        if min < any.min.into() || max > any.max.into() || min > max {
            return any;
        }
        let leading = if min >= 0 { !u64::MAX.unbounded_shr((max as u64).leading_zeros()) } else { 0 };
        Self { min: min as i64, max: max as i64, zeros: any.zeros | leading }
    }

    pub fn with_zeros(mut self, ty: Type, zeros: u64) -> Self {
        self.zeros |= zeros;
        if self.ones() <= ty.mask() >> 1 {
            self.min = self.min.max(0);
            self.max = self.max.min(self.ones() as i64).max(self.min);
        }
        self
    }

    pub fn with_trailing_zeros(self, ty: Type, count: u32) -> Self {
        self.with_zeros(ty, !u64::MAX.unbounded_shl(count))
    }

    pub fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), zeros: self.zeros & other.zeros }
    }

    pub fn constant(self, ty: Type) -> Option<u64> {
        (self.min == self.max).then_some(self.min as u64 & ty.mask())
    }

    /// The bits that may be set.
    pub fn ones(self) -> u64 {
        !self.zeros
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    pub fn signed(self) -> Range {
        (self.min.into(), self.max.into())
    }

    pub fn unsigned(self, ty: Type) -> Range {
        if self.min >= 0 || self.max < 0 {
            ((self.min as u64 & ty.mask()).into(), (self.max as u64 & ty.mask()).into())
        } else {
            (0, self.ones().into())
        }
    }

    /// Whether sign extension undoes a truncation to `narrow`.
    pub fn fits_signed(self, narrow: Type) -> bool {
        let any = Self::any(narrow);
        self.min >= any.min && self.max <= any.max
    }

    /// Whether zero extension does.
    pub fn fits_unsigned(self, narrow: Type) -> bool {
        self.ones() <= narrow.mask()
    }

    /// The `NSW` and `NUW` flags that the operands' ranges prove.
    pub fn proven_flags(alu: Alu, ty: Type, a: Self, b: Self) -> Flags {
        let within =
            |range: Option<Range>, (min, max): Range| range.is_some_and(|range| range.0 >= min && range.1 <= max);
        let mut flags = Flags::empty();
        flags.set(Flags::NSW, within(unwrapped(alu, a.signed(), b.signed()), Self::any(ty).signed()));
        flags.set(Flags::NUW, within(unwrapped(alu, a.unsigned(ty), b.unsigned(ty)), (0, ty.mask().into())));
        flags
    }

    /// The facts of a result. `from` is the type of the first operand.
    pub fn of(alu: Alu, ty: Type, from: Type, args: &[Self]) -> Self {
        if let &[condition, if_true, if_false] = args
            && alu == Alu::Select
        {
            let chosen = condition.constant(from).map(|bits| if bits != 0 { if_true } else { if_false });
            return chosen.unwrap_or(if_true.join(if_false));
        }
        if args.iter().all(|arg| arg.min == arg.max) {
            let bits: [u64; 3] =
                std::array::from_fn(|index| args.get(index).map_or(0, |arg| arg.min as u64 & from.mask()));
            return fold(alu, ty, from, &bits[..args.len()]).map_or(Self::any(ty), |bits| Self::exact(ty, bits));
        }
        let (a, b) = (args[0], args[args.len() - 1]);
        if alu.is_comparison() && !from.is_float() {
            compare(alu, from, a, b).map_or(Self::any(ty), |truth| Self::exact(ty, truth.into()))
        } else if (ty.is_integer() || ty.is_bool()) && (from.is_integer() || from.is_bool()) {
            let range = range(alu, ty, from, a, b).map_or(Self::any(ty), |range| Self::between(ty, range));
            range.with_zeros(ty, zeros(alu, ty, from, a, b))
        } else {
            Self::any(ty)
        }
    }
}

/// The range of the result in unbounded integers.
fn unwrapped(alu: Alu, a: Range, b: Range) -> Option<Range> {
    match alu {
        Alu::Add => Some((a.0 + b.0, a.1 + b.1)),
        Alu::Sub => Some((a.0 - b.1, a.1 - b.0)),
        Alu::Mul => {
            let corners = [a.0.checked_mul(b.0)?, a.0.checked_mul(b.1)?, a.1.checked_mul(b.0)?, a.1.checked_mul(b.1)?];
            Some((corners.into_iter().min()?, corners.into_iter().max()?))
        }
        Alu::Shl if b.0 >= 0 && b.1 < 64 => unwrapped(Alu::Mul, a, (1 << b.0, 1 << b.1)),
        _ => None,
    }
}

fn range(alu: Alu, ty: Type, from: Type, a: Facts, b: Facts) -> Option<Range> {
    use Alu::*;
    let (signed_a, signed_b, unsigned_a, unsigned_b) = (a.signed(), b.signed(), a.unsigned(from), b.unsigned(from));
    let counts = (unsigned_b.0.min(63), unsigned_b.1.min(63));
    Some(match alu {
        Add | Sub | Mul | Shl => unwrapped(alu, signed_a, signed_b)?,
        // Division by zero is allowed, and gives any value.
        UDiv if unsigned_b.0 > 0 => (unsigned_a.0 / unsigned_b.1, unsigned_a.1 / unsigned_b.0),
        URem if unsigned_b.0 > 0 => (0, unsigned_a.1.min(unsigned_b.1 - 1)),
        SDiv if signed_b.0 > 0 => (signed_a.0.min(0) / signed_b.0, signed_a.1.max(0) / signed_b.0),
        SRem if signed_b.0 > 0 || signed_b.1 < 0 => {
            let largest = signed_b.0.abs().max(signed_b.1.abs()) - 1;
            (signed_a.0.min(0).max(-largest), signed_a.1.max(0).min(largest))
        }
        SMin => (signed_a.0.min(signed_b.0), signed_a.1.min(signed_b.1)),
        SMax => (signed_a.0.max(signed_b.0), signed_a.1.max(signed_b.1)),
        UMin => (unsigned_a.0.min(unsigned_b.0), unsigned_a.1.min(unsigned_b.1)),
        UMax => (unsigned_a.0.max(unsigned_b.0), unsigned_a.1.max(unsigned_b.1)),
        LShr => (unsigned_a.0 >> counts.1, unsigned_a.1 >> counts.0),
        AShr => {
            let shifted = |value: i128| (value >> counts.0, value >> counts.1);
            let (low, high) = (shifted(signed_a.0), shifted(signed_a.1));
            (low.0.min(low.1), high.0.max(high.1))
        }
        And => (0, unsigned_a.1.min(unsigned_b.1)),
        Not => (!signed_a.1, !signed_a.0),
        CountOnes | LeadingZeros | TrailingZeros => (0, ty.bits().into()),
        Truncate | SignExtend => signed_a,
        ZeroExtend => unsigned_a,
        _ => return None,
    })
}

fn zeros(alu: Alu, ty: Type, from: Type, a: Facts, b: Facts) -> u64 {
    use Alu::*;
    let low = |count: u32| !u64::MAX.unbounded_shl(count);
    match (alu, b.constant(from).filter(|&count| count < ty.bits().into())) {
        (Add | Sub, _) => low(a.trailing_zeros().min(b.trailing_zeros())),
        (Mul, _) => low(a.trailing_zeros() + b.trailing_zeros()),
        (Shl, Some(count)) => !(a.ones() << count),
        (Shl, None) => low(a.trailing_zeros()),
        (LShr, Some(count)) => !(a.ones() >> count),
        (AShr, Some(count)) => !(ty.sign_extend(a.ones()) >> count) as u64,
        (And, _) => a.zeros | b.zeros,
        (Or | Xor | SMin | SMax | UMin | UMax, _) => a.zeros & b.zeros,
        (Truncate | ZeroExtend, _) => a.zeros,
        (SignExtend, _) => !from.sign_extend(a.ones()) as u64,
        _ => 0,
    }
}

fn compare(alu: Alu, ty: Type, a: Facts, b: Facts) -> Option<bool> {
    let is_unsigned = matches!(alu, Alu::ULt | Alu::ULe);
    let (left, right) = if is_unsigned { (a.unsigned(ty), b.unsigned(ty)) } else { (a.signed(), b.signed()) };
    let decided = |always: bool, never: bool| (always || never).then_some(always);
    match alu {
        Alu::SLt | Alu::ULt => decided(left.1 < right.0, left.0 >= right.1),
        Alu::SLe | Alu::ULe => decided(left.1 <= right.0, left.0 > right.1),
        _ => {
            let differ = left.1 < right.0 || right.1 < left.0 || b.constant(ty).is_some_and(|bits| bits & a.zeros != 0);
            differ.then_some(alu == Alu::Ne)
        }
    }
}
