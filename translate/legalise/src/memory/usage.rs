//! How each class of pointers is accessed.

use std::collections::BTreeMap;

use scoria_ir::{Access, AddressSpace, AtomicOp, Body, Op, Type, Value};
use smallvec::SmallVec;

use crate::Kernel;
use crate::classes::{Class, Classes};

/// A load, a store or an atomic operation.
#[derive(Clone, Copy)]
pub struct Touch {
    pub pointer: Value,
    pub space: AddressSpace,
    pub ty: Type,
    pub access: Access,
}

impl Touch {
    pub fn of(body: &Body, value: Value) -> Option<Self> {
        let args = &body[value].args;
        let ty = body.ty(args.get(1).copied().unwrap_or(value));
        let access = match body[value].op {
            Op::Load(access) | Op::Store(access) => access,
            Op::Atomic { .. } => Access::aligned(ty.bytes()),
            _ => return None,
        };
        Some(Self { pointer: args[0], space: body.ty(args[0]).space()?, ty, access })
    }

    /// The type of the widest equal pieces that it can be made in: a power of two bytes, and aligned to that. Narrow
    /// lanes travel together as integers.
    pub fn piece(self, kernel: &Kernel) -> Type {
        let bytes = self.access.align.min(1 << self.ty.bytes().trailing_zeros()).min(16);
        let lane = self.ty.element();
        let keeps_lane = (4..=bytes).contains(&lane.bytes()) && kernel.is_native(lane);
        let lane = if keeps_lane { lane } else { Type::integer(8 * bytes.min(4)) };
        lane.with_lanes((bytes / lane.bytes()) as u8)
    }
}

pub struct Usage {
    /// Constant only if every access is.
    pub space: AddressSpace,
    pub reads: bool,
    pub writes: bool,
    pub is_volatile: bool,
    /// Distinct.
    pub pieces: SmallVec<[Type; 2]>,
    pub narrowest_store: u32,
    /// Zero if there is none, as in private memory, which needs none.
    pub widest_atomic: u32,
}

/// Only the classes that are accessed.
pub type Survey = BTreeMap<Class, Usage>;

pub fn survey(body: &Body, kernel: &Kernel, classes: &Classes) -> Survey {
    let mut survey = Survey::new();
    for value in body.instructions() {
        let Some(touch) = Touch::of(body, value) else { continue };
        let usage = survey.entry(classes.of(touch.pointer)).or_insert(Usage {
            space: touch.space,
            reads: false,
            writes: false,
            is_volatile: false,
            pieces: SmallVec::new(),
            narrowest_store: u32::MAX,
            widest_atomic: 0,
        });
        let (op, piece) = (body[value].op, touch.piece(kernel));
        usage.space = usage.space.min(touch.space);
        usage.reads |= !matches!(op, Op::Store(_));
        usage.is_volatile |= touch.access.volatile;
        if !matches!(op, Op::Load(_) | Op::Atomic { op: AtomicOp::Load, .. }) {
            usage.writes = true;
            usage.narrowest_store = usage.narrowest_store.min(piece.bytes());
        }
        if matches!(op, Op::Atomic { .. }) && touch.space != AddressSpace::Private {
            usage.widest_atomic = usage.widest_atomic.max(piece.bytes());
        }
        if !usage.pieces.contains(&piece) {
            usage.pieces.push(piece);
        }
    }
    survey
}
