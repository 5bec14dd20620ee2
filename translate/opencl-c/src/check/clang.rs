//! Clang's `__builtin_` functions. Those that take a type are the parser's.

use scoria_ir::Alu;
use scoria_preprocessor::Location;

use super::Checker;
use super::clang_memory::Transfer;
use super::convert::Purpose;
use crate::tree::{ExpressionId, Node, Operator};
use crate::types::{Number, Type};

#[derive(Clone, Copy)]
enum Builtin<'a> {
    /// Gives its first argument. The others are hints.
    Expect,
    AssumeAligned,
    /// Does nothing.
    Hint,
    Unreachable,
    IsConstant,
    Infinity(Number),
    NotANumber(Number),
    Count(Alu, Number),
    Parity(Number),
    FirstSet(Number),
    /// Reverses the order of the groups of this many bits.
    Reverse(u32, Number),
    Rotate([Operator; 2], Number),
    Absolute(Number),
    /// With the type of the operands, if the name gives one.
    Overflow(Operator, Option<Number>),
    ShuffleVector,
    Memory(Transfer),
    Load,
    Store,
    /// The OpenCL function of this name, with the floating arguments in this type if there is one.
    Forward(&'a str, Option<Number>),
}

/// The functions of C's library that OpenCL C has under the same name.
const MATH: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 exp10 expm1 \
    fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma log log10 log1p log2 logb modf nextafter pow \
    remainder remquo rint round sin sinh sqrt tan tanh tgamma trunc";

const CLASSIFIERS: &str = "isnan isinf isfinite isnormal signbit isgreater isgreaterequal isless islessequal \
    islessgreater isunordered";

fn classify(name: &str) -> Option<Builtin<'_>> {
    use Builtin::*;
    use Number::*;
    use Operator::{ShiftLeft, ShiftRight};
    let name = name.strip_prefix("__builtin_")?;
    let variants = [("", UInt, Double), ("l", ULong, Double), ("ll", ULong, Double), ("f", UInt, Float)];
    let widths = [("8", UChar), ("16", UShort), ("32", UInt), ("64", ULong)];
    let by_variant = variants.into_iter().find_map(|(suffix, integer, float)| {
        let stem = name.strip_suffix(suffix)?;
        Some(match (stem, suffix) {
            ("inf" | "huge_val", "" | "f") => Infinity(float),
            ("nan", "" | "f") => NotANumber(float),
            (_, "" | "f") if MATH.split(' ').any(|known| known == stem) => Forward(stem, Some(float)),
            (_, "f") => return None,
            ("clz", _) => Count(Alu::LeadingZeros, integer),
            ("ctz", _) => Count(Alu::TrailingZeros, integer),
            ("popcount", _) => Count(Alu::CountOnes, integer),
            ("parity", _) => Parity(integer),
            ("ffs", _) => FirstSet(integer),
            _ => return None,
        })
    });
    let by_width = widths.into_iter().find_map(|(suffix, number)| {
        Some(match name.strip_suffix(suffix)? {
            "bswap" => Reverse(8, number),
            "bitreverse" => Reverse(1, number),
            "rotateleft" => Rotate([ShiftLeft, ShiftRight], number),
            "rotateright" => Rotate([ShiftRight, ShiftLeft], number),
            _ => return None,
        })
    });
    by_variant.or(by_width).or_else(|| checked_arithmetic(name)).or(match name {
        "expect" | "expect_with_probability" | "unpredictable" => Some(Expect),
        "assume_aligned" => Some(AssumeAligned),
        "assume" | "prefetch" => Some(Hint),
        "unreachable" => Some(Unreachable),
        "constant_p" => Some(IsConstant),
        "abs" => Some(Absolute(Int)),
        "labs" | "llabs" => Some(Absolute(Long)),
        "shufflevector" => Some(ShuffleVector),
        "memcpy" | "memcpy_inline" => Some(Memory(Transfer::Copy)),
        "memmove" => Some(Memory(Transfer::Move)),
        "memset" | "memset_inline" => Some(Memory(Transfer::Fill)),
        "nontemporal_load" => Some(Load),
        "nontemporal_store" => Some(Store),
        _ => CLASSIFIERS.split(' ').any(|known| known == name).then_some(Forward(name, None)),
    })
}

/// `add_overflow`, `uaddl_overflow` and so on.
fn checked_arithmetic(name: &str) -> Option<Builtin<'_>> {
    let operators = [("add", Operator::Add), ("sub", Operator::Subtract), ("mul", Operator::Multiply)];
    let stem = name.strip_suffix("_overflow")?;
    let (affixes, operator) =
        operators.into_iter().find_map(|(word, operator)| Some((stem.split_once(word)?, operator)))?;
    let number = match affixes {
        ("", "") => None,
        ("s", "") => Some(Number::Int),
        ("u", "") => Some(Number::UInt),
        ("s", "l" | "ll") => Some(Number::Long),
        ("u", "l" | "ll") => Some(Number::ULong),
        _ => return None,
    };
    Some(Builtin::Overflow(operator, number))
}

pub fn is_clang_builtin(name: &str) -> bool {
    classify(name).is_some()
}

impl<'a> Checker<'a> {
    pub(super) fn clang_builtin(
        &mut self,
        name: &'a str,
        arguments: &[ExpressionId],
        location: Location,
    ) -> ExpressionId {
        use Builtin::*;
        match (classify(name), arguments) {
            (Some(Expect), &[value, ..]) => self.passed(value, Number::Long),
            (Some(AssumeAligned), &[pointer, _, ..]) => self.repointed(pointer, Type::VOID),
            (Some(Hint), [_, ..]) => {
                let zero = self.constant(Type::INT, 0, location);
                self.coerce(zero, Type::VOID)
            }
            (Some(Unreachable), []) => self.node(Node::Unreachable, Type::VOID, location),
            (Some(IsConstant), &[value]) => self.constant(Type::INT, self.constants(value).is_some().into(), location),
            (Some(Infinity(number)), []) => self.float(number, f64::INFINITY, location),
            (Some(NotANumber(number)), [_]) => self.float(number, f64::NAN, location),
            (Some(Count(alu, number)), &[value]) => self.count_bits(alu, number, value),
            (Some(Parity(number)), &[value]) => {
                let count = self.count_bits(Alu::CountOnes, number, value);
                self.with_constant(Operator::And, count, 1)
            }
            (Some(FirstSet(number)), &[value]) => self.bind(value, |this, value| {
                let zeros = this.count_bits(Alu::TrailingZeros, number, value);
                let (place, zero) =
                    (this.with_constant(Operator::Add, zeros, 1), this.constant(Type::INT, 0, location));
                this.conditional(value, Some(place), zero, location)
            }),
            (Some(Reverse(group, number)), &[value]) => self.reverse(group, number, value),
            (Some(Rotate(shifts, number)), &[value, count]) => self.rotate(shifts, number, [value, count]),
            (Some(Absolute(number)), &[value]) => {
                let value = self.passed(value, number);
                let magnitude = self.call_function("abs", &[value], location);
                self.coerce(magnitude, Type::scalar(number))
            }
            (Some(Overflow(operator, number)), &[left, right, result]) => {
                let operands =
                    [left, right].map(|operand| number.map_or(operand, |number| self.passed(operand, number)));
                self.overflow(operator, operands, result, location)
            }
            (Some(ShuffleVector), [first, second, lanes @ ..]) => {
                self.shuffle_vector([*first, *second], lanes, location)
            }
            (Some(Memory(transfer)), &[to, source, size]) => self.transfer(transfer, [to, source, size], location),
            (Some(Load), &[pointer]) => {
                let object = self.dereference(pointer, location);
                self.value(object)
            }
            (Some(Store), &[value, pointer]) => {
                let object = self.dereference(pointer, location);
                self.assign(None, [object, value], location)
            }
            (Some(Forward(name, float)), _) => self.forward(name, float, arguments, location),
            _ => self.error(location, format!("'{name}' cannot take {} arguments", arguments.len())),
        }
    }

    fn passed(&mut self, value: ExpressionId, number: Number) -> ExpressionId {
        self.convert(value, Type::scalar(number), Purpose::Passing)
    }

    pub(super) fn with_constant(&mut self, operator: Operator, value: ExpressionId, bits: u64) -> ExpressionId {
        let (ty, location) = (self.ty(value), self.location(value));
        let constant = self.constant(ty, bits, location);
        self.operate(operator, [value, constant], ty, location)
    }

    fn forward(
        &mut self,
        name: &'a str,
        float: Option<Number>,
        arguments: &[ExpressionId],
        location: Location,
    ) -> ExpressionId {
        let mut arguments = arguments.to_vec();
        if let Some(float) = float {
            let float = if self.dialect.double { float } else { Number::Float };
            for argument in arguments.iter_mut().take(if name == "ldexp" { 1 } else { usize::MAX }) {
                if self.ty(*argument).number().is_some() {
                    *argument = self.passed(*argument, float);
                }
            }
        }
        self.call_function(name, &arguments, location)
    }

    fn count_bits(&mut self, alu: Alu, number: Number, value: ExpressionId) -> ExpressionId {
        let value = self.passed(value, number);
        let count = self.folded(Node::Unary(alu, value), Type::scalar(number), self.location(value));
        self.coerce(count, Type::INT)
    }

    /// Swaps neighbouring groups, then neighbouring pairs of groups, and so on.
    fn reverse(&mut self, group: u32, number: Number, value: ExpressionId) -> ExpressionId {
        let (mut value, location) = (self.passed(value, number), self.location(value));
        for step in (group.ilog2()..number.ir().bits().ilog2()).map(|power| 1u64 << power) {
            let mask = u64::MAX / ((1 << step) + 1);
            value = self.bind(value, |this, value| {
                let (low, high) = (
                    this.with_constant(Operator::And, value, mask),
                    this.with_constant(Operator::ShiftRight, value, step),
                );
                let halves =
                    [this.with_constant(Operator::ShiftLeft, low, step), this.with_constant(Operator::And, high, mask)];
                this.operate(Operator::Or, halves, Type::scalar(number), location)
            });
        }
        value
    }

    /// A shift takes its count modulo the width, so the opposite one by the negated count gives the other bits.
    fn rotate(&mut self, [forth, back]: [Operator; 2], number: Number, operands: [ExpressionId; 2]) -> ExpressionId {
        let [value, count] = operands.map(|operand| self.passed(operand, number));
        let (ty, location) = (Type::scalar(number), self.location(value));
        self.bind(value, |this, value| {
            this.bind(count, |this, count| {
                let negated = this.with_constant(Operator::Multiply, count, u64::MAX);
                let parts =
                    [(forth, count), (back, negated)].map(|(shift, by)| this.operate(shift, [value, by], ty, location));
                this.operate(Operator::Or, parts, ty, location)
            })
        })
    }

    fn shuffle_vector(
        &mut self,
        [first, second]: [ExpressionId; 2],
        lanes: &[ExpressionId],
        location: Location,
    ) -> ExpressionId {
        let ty = self.ty(first);
        let (Some(number), true) = (ty.number(), ty.is_vector() && ty.kind == self.ty(second).kind) else {
            return self.reject(second, location, "a shuffle needs two vectors of one type, and the second is {}");
        };
        let count = i128::from(ty.lanes());
        let lanes: Option<Vec<i128>> =
            lanes.iter().map(|&lane| self.require_integer(lane, "a shuffle's index")).collect();
        let Some(lanes) = lanes else { return self.invalid(location) };
        if !matches!(lanes.len(), 2..=4 | 8 | 16) || lanes.iter().any(|lane| !(-1..2 * count).contains(lane)) {
            return self.error(location, format!("a shuffle needs 2, 3, 4, 8 or 16 indices below {}", 2 * count));
        }
        self.bind(first, |this, first| {
            this.bind(second, |this, second| {
                let pick = |&lane: &i128| {
                    this.swizzle(if lane < count { first } else { second }, &[lane.rem_euclid(count) as u8], location)
                };
                let parts: Vec<_> = lanes.iter().map(pick).collect();
                this.concatenate(Type::vector(number, parts.len() as u8), &parts, location)
            })
        })
    }
}
