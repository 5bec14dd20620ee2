//! Addresses as sums: a pointer, multiples of integers, and a constant.

use rustc_hash::FxHashMap;
use scoria_interface::{BUFFER_ALIGNMENT, ParameterKind};
use scoria_ir::analysis::{Dominators, Graph};
use scoria_ir::{AddressSpace, Alu, Body, Flags, IdMap, Op, Type, Value};
use smallvec::SmallVec;

use super::alignment_at;
use super::knowledge::Knowledge;
use super::objects::{Objects, Origins};
use crate::Context;

/// How many instructions are looked through for one address.
const MAX_STEPS: u32 = 40;

/// No device gains from knowing more.
const MAX_ALIGNMENT: u32 = 16;

/// Two addresses with the same terms are a known distance apart if their constants are below this.
const MAX_CONSTANT: u64 = 1 << 28;

#[derive(Clone, Copy)]
pub struct Address {
    /// The same for addresses that differ only in `offset`.
    pub family: u32,
    pub offset: i64,
    pub align: u32,
    pub objects: Objects,
}

/// A load or store that is not volatile.
#[derive(Clone, Copy)]
pub struct Location {
    pub address: Address,
    pub ty: Type,
}

impl Location {
    pub fn end(self) -> i64 {
        self.address.offset + i64::from(self.ty.bytes())
    }

    pub fn may_overlap(self, other: Self) -> bool {
        let (a, b) = (self.address, other.address);
        if a.family == b.family { a.offset < other.end() && b.offset < self.end() } else { a.objects.meets(b.objects) }
    }
}

/// How a term reaches 64 bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Widening {
    /// It has them, or its high bits would lead beyond any object: then wrapping round changes no distance.
    Irrelevant,
    Signed,
    Unsigned,
}

type Terms = SmallVec<[(Value, Widening, i64); 4]>;

pub struct Addresses {
    pub origins: Origins,
    knowledge: Knowledge,
    alignments: IdMap<Value, u32>,
    families: FxHashMap<(Value, Terms), u32>,
    max_buffer_bytes: u64,
}

impl Addresses {
    pub fn new(body: &Body, context: &Context, graph: &Graph, dominators: &Dominators) -> Self {
        let mut alignments = IdMap::filled(1);
        for (&param, declared) in body.params().iter().zip(&context.signature.parameters) {
            alignments[param] = match declared.kind {
                ParameterKind::Pointer { space: AddressSpace::Local, align } => align,
                ParameterKind::Pointer { align, .. } if context.variant.unaligned_buffers => align,
                ParameterKind::Pointer { .. } => BUFFER_ALIGNMENT,
                _ => 1,
            };
        }
        for (value, instruction) in body.values.iter() {
            match instruction.op {
                Op::SlotAddress(slot) => alignments[value] = body.slots[slot].align,
                Op::GlobalAddress(global) => alignments[value] = context.module.globals[global].align,
                _ => {}
            }
        }
        Self {
            origins: Origins::new(body, context, graph),
            knowledge: Knowledge::of_body(body, context, graph, dominators),
            alignments,
            families: FxHashMap::default(),
            max_buffer_bytes: context.target.max_buffer_bytes,
        }
    }

    pub fn location(&mut self, body: &Body, value: Value) -> Option<Location> {
        let (access, pointer, ty) = match (body[value].op, &*body[value].args) {
            (Op::Load(access), &[pointer]) => (access, pointer, body.ty(value)),
            (Op::Store(access), &[pointer, stored]) => (access, pointer, body.ty(stored)),
            _ => return None,
        };
        let address = (!access.volatile).then(|| self.of(body, pointer))?;
        Some(Location { address: Address { align: address.align.max(access.align), ..address }, ty })
    }

    /// The distance between two addresses holds only if both are accessed.
    fn of(&mut self, body: &Body, pointer: Value) -> Address {
        let is_small = matches!(body.ty(pointer).space(), Some(AddressSpace::Local | AddressSpace::Private));
        let object_bytes = if is_small { 1 << 31 } else { self.max_buffer_bytes };
        let mut sum =
            Sum { body, knowledge: &self.knowledge, object_bytes, terms: Terms::new(), constant: 0, steps: 0 };
        let mut root = pointer;
        while let (Op::Offset, &[base, bytes]) = (body[root].op, &*body[root].args)
            && sum.steps < MAX_STEPS
        {
            sum.add(bytes, Widening::Irrelevant, 1);
            root = base;
        }
        let Sum { mut terms, constant: mut offset, .. } = sum;
        if offset.unsigned_abs() >= MAX_CONSTANT {
            (root, terms, offset) = (pointer, Terms::new(), 0);
        }
        terms.retain(|term| term.2 != 0);
        terms.sort_unstable();
        let steps = terms
            .iter()
            .map(|&(value, _, scale)| (scale as u64).unbounded_shl(self.knowledge.get(body, value).trailing_zeros()));
        let align = steps.chain([offset as u64]).fold(self.alignments[root].clamp(1, MAX_ALIGNMENT), alignment_at);
        let count = self.families.len() as u32;
        let family = *self.families.entry((root, terms)).or_insert(count);
        Address { family, offset, align, objects: self.origins.of(body, pointer) }
    }
}

struct Sum<'a> {
    body: &'a Body,
    knowledge: &'a Knowledge,
    object_bytes: u64,
    terms: Terms,
    constant: i64,
    steps: u32,
}

impl Sum<'_> {
    fn add(&mut self, value: Value, widening: Widening, scale: i64) {
        self.steps += 1;
        if let Some(constant) = self.number(value, widening) {
            self.constant = self.constant.wrapping_add(constant.wrapping_mul(scale));
        } else if self.steps >= MAX_STEPS || self.expand(value, widening, scale).is_none() {
            let is_positive = self.knowledge.get(self.body, value).min >= 0;
            let widening = if is_positive { Widening::Irrelevant } else { widening };
            match self.terms.iter_mut().find(|term| (term.0, term.1) == (value, widening)) {
                Some(term) => term.2 = term.2.wrapping_add(scale),
                None => self.terms.push((value, widening, scale)),
            }
        }
    }

    fn number(&self, value: Value, widening: Widening) -> Option<i64> {
        let bits = self.body.as_constant(value)?;
        Some(if widening == Widening::Unsigned { bits as i64 } else { self.body.ty(value).sign_extend(bits) })
    }

    /// Adds the operands of `value` in its place, if they give the same.
    fn expand(&mut self, value: Value, widening: Widening, scale: i64) -> Option<()> {
        let Op::Alu(alu, flags) = self.body[value].op else { return None };
        let (ty, args) = (self.body.ty(value), &self.body[value].args);
        let (a, b) = (args[0], args[args.len() - 1]);
        let facts = |value: Value| self.knowledge.get(self.body, value);
        // A positive value widens the same in either way.
        let exact = match widening {
            Widening::Irrelevant => Some(widening),
            Widening::Signed if flags.contains(Flags::NSW) => Some(widening),
            Widening::Unsigned if flags.contains(Flags::NUW) => Some(widening),
            _ => (flags.contains(Flags::NSW) && facts(value).min >= 0).then_some(Widening::Signed),
        };
        match alu {
            Alu::Add | Alu::Sub => {
                self.add(a, exact?, scale);
                self.add(b, exact?, if alu == Alu::Sub { scale.wrapping_neg() } else { scale });
            }
            Alu::Or if facts(a).ones() & facts(b).ones() == 0 => {
                self.add(a, widening, scale);
                self.add(b, widening, scale);
            }
            Alu::Mul => self.add(a, exact?, scale.wrapping_mul(self.number(b, exact?)?)),
            Alu::Shl => self.add(a, exact?, scale << self.body.as_constant(b).filter(|&count| count < 31)?),
            Alu::SignExtend | Alu::ZeroExtend if ty == Type::I64 && self.body.ty(a) == Type::I32 => {
                let period = 1u128 << (32 + scale.trailing_zeros());
                let widening = match alu {
                    _ if period >= 2 * u128::from(self.object_bytes).max(1 << 31) => Widening::Irrelevant,
                    Alu::SignExtend => Widening::Signed,
                    _ => Widening::Unsigned,
                };
                self.add(a, widening, scale);
            }
            Alu::Truncate if facts(a).min >= 0 && facts(a).fits_signed(ty) => self.add(a, Widening::Irrelevant, scale),
            _ => return None,
        }
        Some(())
    }
}
