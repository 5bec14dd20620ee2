//! For a device without 64-bit integers: each, a device address too, becomes a pair of words.
//!
//! Clean-up then drops the high words that nothing needs, so arithmetic that fits 32 bits pays nothing.

use scoria_interface::Features;
use scoria_ir::{Alu, Args, Block, Body, Builder, Op, Replacements, Type, Value};

use crate::Kernel;
use crate::build::bits::{WORD_PAIR, lanes};
use crate::build::retype::retype;

/// The low word, and the high one.
type Pair = [Value; 2];

pub fn run(body: &mut Body, kernel: &mut Kernel) {
    if kernel.has(Features::INT64) {
        return;
    }
    for block in body.reverse_postorder() {
        scoria_structurise::switch_on_word(body, block);
    }
    let constant = |builder: &mut Builder<'_>, value, _| {
        let bits = builder.body.as_constant(value).unwrap_or_default();
        let words = [bits, bits >> 32].map(|bits| builder.constant(Type::I32, bits));
        builder.build(&words)
    };
    let Some(before) = retype(body, |ty| (ty == Type::I64).then_some(WORD_PAIR), constant) else { return };
    body.rewrite(|builder, value| {
        let Op::Alu(alu, _) = builder.body[value].op else { return None };
        let (ty, args) = (builder.ty(value), builder.body[value].args.clone());
        let (gives_pair, takes_pair) = (before.result(value) == Type::I64, before.operand(value) == Type::I64);
        if !gives_pair && !takes_pair {
            return None;
        }
        let mut words = Words(builder);
        Some(match alu {
            Alu::Bitcast => builder.convert(alu, ty, args[0]),
            Alu::Truncate => {
                let [low, _] = words.pair(args[0]);
                builder.resize(ty, low, false)
            }
            _ if alu.is_comparison() => {
                let [a, b] = [args[0], args[1]].map(|arg| words.pair(arg));
                words.compare(alu, a, b)
            }
            _ => {
                let result = words.arithmetic(alu, &args);
                builder.build(&result)
            }
        })
    });
    for block in body.reverse_postorder() {
        split_arguments(body, block);
    }
    let mut replacements = Replacements::default();
    for block in body.reverse_postorder() {
        split_params(body, block, &mut replacements);
    }
    replacements.apply(body);
}

fn split_arguments(body: &mut Body, block: Block) {
    let mut terminator = std::mem::take(&mut body[block].terminator);
    let mut builder = Builder::new(body, block);
    for edge in terminator.edges_mut() {
        let words = |&argument: &Value| match builder.ty(argument) {
            WORD_PAIR => lanes(&mut builder, argument),
            _ => vec![argument],
        };
        edge.args = edge.args.iter().flat_map(words).collect();
    }
    builder.terminate(terminator);
}

fn split_params(body: &mut Body, block: Block, replacements: &mut Replacements) {
    let instructions = std::mem::take(&mut body[block].instructions);
    for param in std::mem::take(&mut body[block].params) {
        if body.ty(param) == WORD_PAIR {
            let words = [(); 2].map(|()| body.add_param(block, Type::I32));
            replacements.set(param, Builder::new(body, block).build(&words));
        } else {
            body[block].params.push(param);
        }
    }
    body[block].instructions.extend(instructions);
}

struct Words<'a, 'b>(&'a mut Builder<'b>);

impl Words<'_, '_> {
    fn pair(&mut self, value: Value) -> Pair {
        let words = lanes(self.0, value);
        [words[0], words[1]]
    }

    fn two(&mut self, alu: Alu, a: Value, b: Value) -> Value {
        self.0.alu(alu, &[a, b])
    }

    fn select(&mut self, condition: Value, a: Pair, b: Pair) -> Pair {
        [0, 1].map(|word| self.0.select(condition, a[word], b[word]))
    }

    /// What fills the words above this one.
    fn extension(&mut self, word: Value, is_signed: bool) -> Value {
        if is_signed { self.0.alu_constant(Alu::AShr, word, 31) } else { self.0.constant(Type::I32, 0) }
    }

    fn arithmetic(&mut self, alu: Alu, args: &Args) -> Pair {
        use Alu::*;
        if let ZeroExtend | SignExtend = alu {
            let low = self.0.resize(Type::I32, args[0], alu == SignExtend);
            return [low, self.extension(low, alu == SignExtend)];
        }
        let [a, b] = [args[usize::from(alu == Select)], args[args.len() - 1]].map(|arg| self.pair(arg));
        match alu {
            Select => self.select(args[0], a, b),
            Not => a.map(|word| self.0.alu(Not, &[word])),
            And | Or | Xor => [0, 1].map(|word| self.two(alu, a[word], b[word])),
            Add | Sub => {
                let [low, high] = [0, 1].map(|word| self.two(alu, a[word], b[word]));
                let carries = if alu == Add { self.two(ULt, low, a[0]) } else { self.two(ULt, a[0], b[0]) };
                let carry = self.0.resize(Type::I32, carries, false);
                [low, self.two(alu, high, carry)]
            }
            Mul => {
                let parts = [self.two(UMulHigh, a[0], b[0]), self.two(Mul, a[0], b[1]), self.two(Mul, a[1], b[0])];
                let partial = self.two(Add, parts[0], parts[1]);
                [self.two(Mul, a[0], b[0]), self.two(Add, partial, parts[2])]
            }
            SMin | SMax | UMin | UMax => {
                let is_less = self.compare(if matches!(alu, SMin | SMax) { SLt } else { ULt }, a, b);
                if matches!(alu, SMin | UMin) { self.select(is_less, a, b) } else { self.select(is_less, b, a) }
            }
            Shl | LShr | AShr => self.shift(alu, a, b[0]),
            _ => unreachable!("`{alu}` on 64 bits was replaced before"),
        }
    }

    fn shift(&mut self, alu: Alu, a: Pair, count: Value) -> Pair {
        // Bits leave the word `from` for the word `to`.
        let (from, to, along, against) = match alu {
            Alu::Shl => (a[0], a[1], Alu::Shl, Alu::LShr),
            _ => (a[1], a[0], Alu::LShr, Alu::Shl),
        };
        let within = self.0.alu_constant(Alu::And, count, 31);
        // In two steps, since a shift by 32 is undefined.
        let crossing = match self.0.body.as_constant(count).map(|count| count % 32) {
            Some(count @ 1..) => self.0.alu_constant(against, from, 32 - count),
            _ => {
                let (once, rest) = (self.0.alu_constant(against, from, 1), self.0.alu_constant(Alu::Xor, within, 31));
                self.two(against, once, rest)
            }
        };
        let (moved, staying) = (self.two(alu, from, within), self.two(along, to, within));
        let near = [moved, self.two(Alu::Or, staying, crossing)];
        let far = [self.extension(from, alu == Alu::AShr), moved];
        let is_near = self.0.alu_constant(Alu::ULt, count, 32);
        let [from, to] = self.select(is_near, near, far);
        if alu == Alu::Shl { [from, to] } else { [to, from] }
    }

    fn compare(&mut self, alu: Alu, a: Pair, b: Pair) -> Value {
        use Alu::*;
        let (of_low, of_high) = match alu {
            Eq | Ne => {
                let [low, high] = [0, 1].map(|word| self.two(alu, a[word], b[word]));
                return self.two(if alu == Eq { And } else { Or }, low, high);
            }
            SLt => (ULt, SLt),
            SLe => (ULe, SLt),
            _ => (alu, ULt),
        };
        let (low, high) = (self.two(of_low, a[0], b[0]), self.two(of_high, a[1], b[1]));
        let is_tie = self.two(Eq, a[1], b[1]);
        self.0.select(is_tie, low, high)
    }
}
