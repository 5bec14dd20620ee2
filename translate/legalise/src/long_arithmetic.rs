//! For a device without 64-bit integers: writes their division and their conversions to and from floats in the simple
//! operations that [`crate::word_pairs`] knows.

use scoria_interface::Features;
use scoria_ir::{Alu, Body, Builder, Type, Value};

use crate::Kernel;
use crate::build::bits::regroup;
use crate::build::control::{choose, repeat};

const WORD_RANGE: f64 = (1u64 << 32) as f64;

pub fn run(body: &mut Body, kernel: &mut Kernel) {
    if kernel.has(Features::INT64) {
        return;
    }
    body.rewrite(|builder, value| {
        let (alu, args) = builder.body.as_alu(value)?;
        let (ty, a, b) = (builder.ty(value), args[0], args[args.len() - 1]);
        if ty != Type::I64 && builder.ty(a) != Type::I64 {
            return None;
        }
        Some(match alu {
            Alu::UDiv | Alu::URem => divide(builder, alu, [a, b]),
            Alu::SDiv => {
                let [(a, a_is_negative), (b, b_is_negative)] = [a, b].map(|operand| magnitude(builder, operand));
                let quotient = divide(builder, Alu::UDiv, [a, b]);
                let is_negative = builder.alu(Alu::Xor, &[a_is_negative, b_is_negative]);
                negate_if(builder, is_negative, quotient)
            }
            Alu::UToF => to_float(builder, ty, a),
            Alu::FToU => from_float(builder, a),
            Alu::SToF | Alu::FToS => {
                let (size, is_negative) = magnitude(builder, a);
                let converted = if alu == Alu::SToF { to_float(builder, ty, size) } else { from_float(builder, size) };
                negate_if(builder, is_negative, converted)
            }
            _ => return None,
        })
    });
}

/// Also gives whether the number is negative.
fn magnitude(builder: &mut Builder<'_>, value: Value) -> (Value, Value) {
    let less = if builder.ty(value).is_float() { Alu::FLt } else { Alu::SLt };
    let is_negative = builder.alu_constant(less, value, 0);
    (negate_if(builder, is_negative, value), is_negative)
}

fn negate_if(builder: &mut Builder<'_>, condition: Value, value: Value) -> Value {
    let (ty, zero) = (builder.ty(value), builder.constant(Type::I64, 0));
    let negated = if ty.is_float() { builder.alu(Alu::FNeg, &[value]) } else { builder.alu(Alu::Sub, &[zero, value]) };
    builder.select(condition, negated, value)
}

/// One instruction if both operands fit a word, else one bit at a time.
fn divide(builder: &mut Builder<'_>, alu: Alu, operands: [Value; 2]) -> Value {
    let both = builder.alu(Alu::Or, &operands);
    let are_short = builder.alu_constant(Alu::ULe, both, u32::MAX.into());
    choose(builder, &[are_short], Type::I64, |builder, arm| {
        if arm == 0 {
            let words = operands.map(|operand| builder.resize(Type::I32, operand, false));
            let result = builder.alu(alu, &words);
            return builder.resize(Type::I64, result, false);
        }
        // The dividend's bits move up into the remainder, and the quotient's take their place. The remainder is never
        // more than the bits that have moved, so doubling it does not overflow.
        let [dividend, divisor] = operands;
        let initial = [dividend, builder.constant(Type::I64, 0), builder.constant(Type::I32, 64)];
        let [quotient, remainder, _] = repeat(builder, initial, |builder, [bits, remainder, left]| {
            let shift_in = |builder: &mut Builder<'_>, value, bit| {
                let doubled = builder.alu_constant(Alu::Shl, value, 1);
                builder.alu(Alu::Or, &[doubled, bit])
            };
            let top = builder.alu_constant(Alu::LShr, bits, 63);
            let remainder = shift_in(builder, remainder, top);
            let goes = builder.alu(Alu::ULe, &[divisor, remainder]);
            let (reduced, digit) =
                (builder.alu(Alu::Sub, &[remainder, divisor]), builder.resize(Type::I64, goes, false));
            let left = builder.alu_constant(Alu::Sub, left, 1);
            let next = [shift_in(builder, bits, digit), builder.select(goes, reduced, remainder), left];
            (next, builder.alu_constant(Alu::Ne, left, 0))
        });
        if alu == Alu::UDiv { quotient } else { remainder }
    })
}

fn to_float(builder: &mut Builder<'_>, ty: Type, value: Value) -> Value {
    let words = regroup(builder, &[value], Type::I32);
    if ty == Type::F64 {
        let [low, high] = [words[0], words[1]].map(|word| builder.push(Alu::UToF, ty, &[word]));
        let high = builder.alu_constant(Alu::FMul, high, ty.float_bits(WORD_RANGE));
        return builder.alu(Alu::FAdd, &[high, low]);
    }
    // The top 32 bits round as the whole does, if the lowest of them tells whether any below is set.
    let unused = builder.alu(Alu::LeadingZeros, &[words[1]]);
    let count = builder.resize(Type::I64, unused, false);
    let raised = builder.alu(Alu::Shl, &[value, count]);
    let words = regroup(builder, &[raised], Type::I32);
    let sticky = builder.alu_constant(Alu::UMin, words[0], 1);
    let top = builder.alu(Alu::Or, &[words[1], sticky]);
    let rounded = builder.push(Alu::UToF, Type::F32, &[top]);
    let exponent = builder.alu_constant(Alu::Shl, unused, (f32::MANTISSA_DIGITS - 1).into());
    let range = builder.constant(Type::I32, Type::F32.float_bits(WORD_RANGE));
    let scale = builder.alu(Alu::Sub, &[range, exponent]);
    let scale = builder.push(Alu::Bitcast, Type::F32, &[scale]);
    let result = builder.alu(Alu::FMul, &[rounded, scale]);
    // Whatever a half can hold, a float holds exactly.
    builder.convert(Alu::FConvert, ty, result)
}

/// Every step is exact.
fn from_float(builder: &mut Builder<'_>, value: Value) -> Value {
    let ty = if builder.ty(value) == Type::F64 { Type::F64 } else { Type::F32 };
    let value = builder.convert(Alu::FConvert, ty, value);
    let scaled = builder.alu_constant(Alu::FMul, value, ty.float_bits(1.0 / WORD_RANGE));
    let high = builder.alu(Alu::Trunc, &[scaled]);
    let taken = builder.alu_constant(Alu::FMul, high, ty.float_bits(WORD_RANGE));
    let low = builder.alu(Alu::FSub, &[value, taken]);
    let words = [low, high].map(|part| builder.push(Alu::FToU, Type::I32, &[part]));
    regroup(builder, &words, Type::I64)[0]
}
