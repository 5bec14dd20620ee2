//! The arithmetic types: what a scalar, or a lane of a vector, can be.

use scoria_ir as ir;

/// In order of conversion rank, with each unsigned type above its signed one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Number {
    Bool,
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

const NUMBERS: [(Number, &str, ir::Type); 12] = [
    (Number::Bool, "bool", ir::Type::BOOL),
    (Number::Char, "char", ir::Type::I8),
    (Number::UChar, "uchar", ir::Type::I8),
    (Number::Short, "short", ir::Type::I16),
    (Number::UShort, "ushort", ir::Type::I16),
    (Number::Int, "int", ir::Type::I32),
    (Number::UInt, "uint", ir::Type::I32),
    (Number::Long, "long", ir::Type::I64),
    (Number::ULong, "ulong", ir::Type::I64),
    (Number::Half, "half", ir::Type::F16),
    (Number::Float, "float", ir::Type::F32),
    (Number::Double, "double", ir::Type::F64),
];

impl Number {
    /// Splits a name such as `uchar4` into its type and lanes.
    pub fn parse(name: &str) -> Option<(Self, u8)> {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let lanes = match &name[stem.len()..] {
            "" => 1,
            "2" => 2,
            "3" => 3,
            "4" => 4,
            "8" => 8,
            "16" => 16,
            _ => return None,
        };
        let number = NUMBERS.iter().find(|entry| entry.1 == stem)?.0;
        (number != Self::Bool || lanes == 1).then_some((number, lanes))
    }

    pub fn name(self) -> &'static str {
        NUMBERS[self as usize].1
    }

    /// The type of its values. A `bool` is a byte only in memory.
    pub fn ir(self) -> ir::Type {
        NUMBERS[self as usize].2
    }

    pub fn size(self) -> u32 {
        self.ir().bits().div_ceil(8)
    }

    pub fn is_float(self) -> bool {
        self >= Self::Half
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long)
    }

    /// The signed integer of the same size, which comparisons of vectors give.
    pub fn signed(self) -> Self {
        [Self::Char, Self::Short, Self::Int, Self::Long][self.size().ilog2() as usize]
    }

    /// After the integer promotions.
    pub fn promoted(self) -> Self {
        self.max(Self::Int)
    }

    /// The integer that `bits` stand for.
    pub fn integer_value(self, bits: u64) -> i128 {
        if self.is_signed() { self.ir().sign_extend(bits).into() } else { bits.into() }
    }

    /// Whether this integer type has that value.
    pub fn holds(self, value: i128) -> bool {
        self.integer_value(value as u64 & self.ir().mask()) == value
    }
}
