//! Splits each slot that is accessed only at constant offsets into scalar slots, and promotes those to SSA values.

use std::collections::BTreeMap;

use scoria_ir::{Access, Alu, Body, Builder, IdMap, Op, Slot, Type, Value};

use crate::analysis::alignment_at;
use crate::analysis::slots::{SlotUses, Usage};
use crate::bits::{assemble, reinterpret};
use crate::promote;

/// The largest slot whose copies are expanded.
const MAX_COPIED_BYTES: u32 = 2048;

/// How often the types of one slot are offered to the slots that it is copied to and from.
const MAX_OFFERS: u32 = 8;

/// The types that a slot is accessed as, by offset and size.
type Accesses = BTreeMap<(u32, u32), Type>;

/// A scalar part of a slot.
#[derive(Clone, Copy)]
struct Piece {
    start: u32,
    ty: Type,
    address: Value,
}

impl Piece {
    fn end(self) -> u32 {
        self.start + self.ty.bytes()
    }
}

/// Returns whether any slot went away.
pub fn run(body: &mut Body) -> bool {
    if body.slots.is_empty() {
        return false;
    }
    let uses = SlotUses::new(body);
    let mut accesses = IdMap::<Slot, Option<Accesses>>::default();
    for (slot, data) in body.slots.iter() {
        let usage = &uses.usage[slot];
        if is_splittable(usage, data.size) {
            accesses[slot] = Some(usage.accesses.iter().rev().map(|&(start, ty)| ((start, ty.bytes()), ty)).collect());
        }
    }
    share_types(body, &uses, &mut accesses);
    let mut splitter = Splitter { uses: &uses, pieces: IdMap::default() };
    let mut variables = Vec::new();
    for slot in body.slots.ids() {
        let Some(accesses) = &accesses[slot] else { continue };
        let size = if uses.usage[slot].transfers.is_empty() { 0 } else { body.slots[slot].size };
        let piece = |(start, ty): (u32, Type)| Piece { start, ty, address: body.add_slot(ty.bytes(), ty.bytes()) };
        let pieces: Vec<_> = layout(accesses, size).into_iter().map(piece).collect();
        variables.extend(pieces.iter().map(|piece| (piece.address, piece.ty)));
        splitter.pieces[slot] = Some(pieces);
    }
    let changed = body.rewrite(|builder, value| splitter.visit(builder, value));
    promote::run(body, &variables);
    changed
}

fn is_splittable(usage: &Usage, size: u32) -> bool {
    // An opaque value has no bits to share with another type.
    let opaque = usage.accesses.iter().find(|access| access.1.is_opaque());
    let is_uniform = opaque.is_none_or(|opaque| usage.accesses.iter().all(|&(at, ty)| ty == opaque.1 && at % 8 == 0));
    let is_small = usage.transfers.is_empty() || size <= MAX_COPIED_BYTES;
    !usage.escapes && !usage.is_indexed && usage.is_read && is_uniform && is_small
}

/// Gives both ends of a copy the same pieces, so that floats and pointers pass through it as what they are.
fn share_types(body: &Body, uses: &SlotUses, accesses: &mut IdMap<Slot, Option<Accesses>>) {
    let mut work: Vec<Slot> = body.slots.ids().filter(|&slot| accesses[slot].is_some()).collect();
    let mut is_queued = IdMap::<Slot, bool>::filled(true);
    let mut offers = IdMap::<Slot, u32>::default();
    while let Some(slot) = work.pop() {
        is_queued[slot] = false;
        offers[slot] += 1;
        for &copy in &uses.usage[slot].transfers {
            let (Op::Copy { size, .. }, &[to, from]) = (body[copy].op, &*body[copy].args) else { continue };
            let (Some(to), Some(from)) = (uses.places[to], uses.places[from]) else { continue };
            let (here, there) = if to.slot == slot { (to, from) } else { (from, to) };
            let (Some(source), Some(start), Some(target_start)) = (&accesses[slot], here.offset, there.offset) else {
                continue;
            };
            let (start, target_start) = (start as u32, target_start as u32);
            let inside = source.range((start, 0)..(start + size, 0)).filter(|(key, _)| key.0 + key.1 <= start + size);
            let inside: Vec<_> = inside.filter(|(_, ty)| !ty.is_opaque()).map(|(&key, &ty)| (key, ty)).collect();
            let Some(target) = accesses[there.slot].as_mut() else { continue };
            if target.values().next().is_some_and(|ty| ty.is_opaque()) {
                continue;
            }
            let known = target.len();
            for ((at, bytes), ty) in inside {
                target.entry((at - start + target_start, bytes)).or_insert(ty);
            }
            if target.len() > known && offers[there.slot] < MAX_OFFERS && !is_queued[there.slot] {
                is_queued[there.slot] = true;
                work.push(there.slot);
            }
        }
    }
}

/// The widest aligned integers, up to words, that cover a range.
fn integers(mut start: u32, end: u32) -> impl Iterator<Item = (u32, Type)> {
    std::iter::from_fn(move || {
        let bytes = alignment_at(4, start.into()).min(1 << end.saturating_sub(start).checked_ilog2()?);
        start += bytes;
        Some((start - bytes, Type::integer(8 * bytes)))
    })
}

/// Disjoint pieces that cover the accesses and the first `size` bytes. Where accesses overlap, they are integers.
fn layout(accesses: &Accesses, size: u32) -> Vec<(u32, Type)> {
    let mut pieces = Vec::new();
    let mut accesses = accesses.iter().peekable();
    let mut covered = 0;
    while let Some((&(start, bytes), &ty)) = accesses.next() {
        pieces.extend(integers(covered, start.min(size)));
        covered = start + bytes;
        let mut is_alone = true;
        while let Some((&(next, bytes), _)) = accesses.next_if(|(key, _)| key.0 < covered) {
            covered = covered.max(next + bytes);
            is_alone = false;
        }
        if is_alone {
            pieces.push((start, ty));
        } else {
            pieces.extend(integers(start, covered));
        }
    }
    pieces.extend(integers(covered, size));
    pieces
}

struct Splitter<'a> {
    uses: &'a SlotUses,
    pieces: IdMap<Slot, Option<Vec<Piece>>>,
}

impl Splitter<'_> {
    /// The pieces of the slot that `pointer` is in, and its offset.
    fn locate(&self, pointer: Value) -> Option<(&[Piece], u32)> {
        let place = self.uses.places[pointer]?;
        Some((self.pieces[place.slot].as_deref()?, place.offset? as u32))
    }

    fn visit(&self, builder: &mut Builder<'_>, value: Value) -> Option<Value> {
        let (op, ty) = (builder.body[value].op, builder.ty(value));
        let args = builder.body[value].args.clone();
        let pointer = *args.first()?;
        let is_unread = self.uses.places[pointer].is_some_and(|place| {
            let usage = &self.uses.usage[place.slot];
            !usage.escapes && !usage.is_read
        });
        match op {
            Op::Store(_) | Op::Copy { .. } | Op::Zero { .. } | Op::LifetimeStart | Op::LifetimeEnd if is_unread => {}
            Op::Load(access) => return self.locate(pointer).map(|_| self.read(builder, pointer, 0, ty, access)),
            Op::Store(access) => self.locate(pointer).map(|_| self.write(builder, pointer, 0, args[1], access))?,
            Op::Zero { size, access } => {
                for (offset, ty) in self.chunks(pointer, size)? {
                    let zero = builder.constant(ty, 0);
                    self.write(builder, pointer, offset, zero, access);
                }
            }
            Op::Copy { size, access } => {
                for (offset, ty) in self.chunks(pointer, size).or_else(|| self.chunks(args[1], size))? {
                    let part = self.read(builder, args[1], offset, ty, access);
                    self.write(builder, pointer, offset, part, access);
                }
            }
            Op::LifetimeStart => {
                for piece in self.locate(pointer)?.0 {
                    let undefined = builder.body.undef(piece.ty);
                    builder.store(piece.address, undefined, Access::aligned(1));
                }
            }
            Op::LifetimeEnd => _ = self.locate(pointer)?,
            _ => return None,
        }
        Some(value)
    }

    /// Scalars that cover `size` bytes from `pointer`, with their offsets from it.
    fn chunks(&self, pointer: Value, size: u32) -> Option<Vec<(u32, Type)>> {
        let (pieces, start) = self.locate(pointer)?;
        let mut chunks = Vec::new();
        for piece in overlapping(pieces, start, size) {
            if piece.start >= start && piece.end() <= start + size {
                chunks.push((piece.start - start, piece.ty));
            } else {
                let parts = integers(piece.start.max(start), piece.end().min(start + size));
                chunks.extend(parts.map(|(at, ty)| (at - start, ty)));
            }
        }
        Some(chunks)
    }

    fn read(&self, builder: &mut Builder<'_>, pointer: Value, offset: u32, ty: Type, access: Access) -> Value {
        let Some((pieces, start)) = self.locate(pointer) else {
            let pointer = builder.offset_constant(pointer, offset.into());
            return builder.load(ty, pointer, Access { align: alignment_at(access.align, offset.into()), ..access });
        };
        let pieces = overlapping(pieces, start + offset, ty.bytes());
        if pieces.iter().any(|piece| !are_compatible(piece.ty, ty)) {
            return builder.body.undef(ty);
        }
        let load = |piece: &Piece| (piece.start.into(), builder.load(piece.ty, piece.address, Access::aligned(1)));
        let parts: smallvec::SmallVec<[_; 4]> = pieces.iter().map(load).collect();
        assemble(builder, ty, (start + offset).into(), &parts)
    }

    fn write(&self, builder: &mut Builder<'_>, pointer: Value, offset: u32, value: Value, access: Access) {
        let Some((pieces, start)) = self.locate(pointer) else {
            let pointer = builder.offset_constant(pointer, offset.into());
            return builder.store(
                pointer,
                value,
                Access { align: alignment_at(access.align, offset.into()), ..access },
            );
        };
        let (start, ty) = (start + offset, builder.ty(value));
        for piece in overlapping(pieces, start, ty.bytes()).iter().filter(|piece| are_compatible(piece.ty, ty)) {
            let (first, last) = (start.max(piece.start), (start + ty.bytes()).min(piece.end()));
            let new = if last - first == piece.ty.bytes() {
                assemble(builder, piece.ty, piece.start.into(), &[(start.into(), value)])
            } else {
                let integer = piece.ty.as_integer();
                let written = assemble(builder, integer, piece.start.into(), &[(start.into(), value)]);
                let old = builder.load(piece.ty, piece.address, Access::aligned(1));
                let old = reinterpret(builder, integer, old);
                let mask = ((1 << (8 * (last - first))) - 1) << (8 * (first - piece.start));
                let kept = builder.alu_constant(Alu::And, old, !mask);
                let both = builder.alu(Alu::Or, &[kept, written]);
                reinterpret(builder, piece.ty, both)
            };
            builder.store(piece.address, new, Access::aligned(1));
        }
    }
}

fn are_compatible(a: Type, b: Type) -> bool {
    a == b || !(a.is_opaque() || b.is_opaque())
}

fn overlapping(pieces: &[Piece], start: u32, size: u32) -> &[Piece] {
    let pieces = &pieces[pieces.partition_point(|piece| piece.end() <= start)..];
    &pieces[..pieces.partition_point(|piece| piece.start < start + size)]
}
