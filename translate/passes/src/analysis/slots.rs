//! How a body uses each of its slots.

use scoria_ir::{Body, IdMap, Op, Slot, Type, Value};

/// Where in a slot a pointer points.
#[derive(Clone, Copy)]
pub struct Place {
    pub slot: Slot,
    pub offset: Option<i64>,
}

#[derive(Clone, Default)]
pub struct Usage {
    /// Its address goes where this analysis does not follow, or it is volatile.
    pub escapes: bool,
    /// Some access is at an offset that is not constant, or is out of bounds.
    pub is_indexed: bool,
    pub is_read: bool,
    /// The loads and stores at constant offsets.
    pub accesses: Vec<(u32, Type)>,
    /// The `Copy` and `Zero` instructions that touch it.
    pub transfers: Vec<Value>,
    pub write_count: u32,
}

pub struct SlotUses {
    pub places: IdMap<Value, Option<Place>>,
    pub usage: IdMap<Slot, Usage>,
}

impl SlotUses {
    pub fn new(body: &Body) -> Self {
        let mut uses = Self { places: IdMap::default(), usage: IdMap::default() };
        for (value, instruction) in body.values.iter() {
            if let Op::SlotAddress(slot) = instruction.op {
                uses.places[value] = Some(Place { slot, offset: Some(0) });
            }
        }
        for block in body.reverse_postorder() {
            for &value in &body[block].instructions {
                for (index, &arg) in body[value].args.iter().enumerate() {
                    if let Some(place) = uses.places[arg] {
                        uses.record(body, value, index, place);
                    }
                }
            }
            for value in body[block].terminator.uses() {
                if let Some(place) = uses.places[value] {
                    uses.usage[place.slot].escapes = true;
                }
            }
        }
        uses
    }

    /// Notes that operand `index` of `user` points to `place`.
    fn record(&mut self, body: &Body, user: Value, index: usize, place: Place) {
        let instruction = &body[user];
        let usage = &mut self.usage[place.slot];
        let (access, ty, size, writes) = match (instruction.op, index) {
            (Op::Offset, _) => {
                let bytes = body.as_constant(instruction.args[1]);
                let offset = place.offset.zip(bytes).and_then(|(offset, bytes)| offset.checked_add(bytes as i64));
                self.places[user] = Some(Place { offset, ..place });
                return;
            }
            (Op::LifetimeStart | Op::LifetimeEnd, _) => return,
            (Op::Load(access), _) => (access, Some(instruction.ty), instruction.ty.bytes(), false),
            (Op::Store(access), 0) => {
                let ty = body.ty(instruction.args[1]);
                (access, Some(ty), ty.bytes(), true)
            }
            (Op::Copy { size, access } | Op::Zero { size, access }, _) => (access, None, size, index == 0),
            _ => {
                usage.escapes = true;
                return;
            }
        };
        usage.escapes |= access.volatile && !ty.is_some_and(Type::is_opaque);
        usage.is_read |= !writes;
        usage.write_count += u32::from(writes);
        let fits = |offset: &u32| u64::from(*offset) + u64::from(size) <= body.slots[place.slot].size.into();
        let offset = place.offset.and_then(|offset| u32::try_from(offset).ok()).filter(fits);
        usage.is_indexed |= offset.is_none();
        match ty {
            Some(ty) => usage.accesses.extend(offset.map(|offset| (offset, ty))),
            None => usage.transfers.push(user),
        }
    }
}
