//! Which objects in memory a pointer may point into, and which an instruction may read or write.

use std::ops::{BitOr, BitOrAssign, Range};

use scoria_ir::analysis::Graph;
use scoria_ir::{AddressSpace, Alu, Block, Body, Id, IdMap, Op, Value};

use crate::Context;

/// How often sets are carried round loops before pointers that come from loops count as unknown.
const ROUNDS: usize = 4;

/// A set with a bit for each object. Where there are many objects, some share a bit. Constant memory has none, since
/// nothing conflicts with it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Objects(u64);

impl Objects {
    pub const ALL: Self = Self(u64::MAX);

    fn bits(space: AddressSpace) -> Range<usize> {
        match space {
            AddressSpace::Constant => 0..0,
            AddressSpace::Private => 0..16,
            AddressSpace::Local => 16..32,
            AddressSpace::Global => 32..64,
            AddressSpace::Generic => 0..64,
        }
    }

    fn within(space: AddressSpace) -> Self {
        let bits = Self::bits(space);
        Self(u64::MAX.unbounded_shr(64 - bits.len() as u32) << bits.start)
    }

    fn numbered(space: AddressSpace, number: usize) -> Self {
        let bits = Self::bits(space);
        Self(number.checked_rem(bits.len()).map_or(0, |number| 1 << (bits.start + number)))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Objects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Objects {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

pub struct Origins {
    objects: IdMap<Value, Option<Objects>>,
    /// What any instruction of the kernel writes. The rest stays as it is, whatever other work-items do.
    pub written: Objects,
}

impl Origins {
    pub fn new(body: &Body, context: &Context, graph: &Graph) -> Self {
        let mut origins = Self { objects: IdMap::default(), written: Objects::default() };
        origins.name_variables(body, context);
        let params = || graph.order[1..].iter().flat_map(|&block| body[block].params.iter().copied());
        for param in params().filter(|&param| body.ty(param).is_pointer()) {
            origins.objects[param] = Some(Objects::default());
        }
        if (0..ROUNDS).all(|_| origins.propagate(body, graph)) {
            params().for_each(|param| origins.objects[param] = None);
            origins.propagate(body, graph);
        }
        for instruction in graph.order.iter().flat_map(|&block| &body[block].instructions).map(|&value| &body[value]) {
            if let Op::Store(_) | Op::Copy { .. } | Op::Zero { .. } | Op::Atomic { .. } = instruction.op {
                origins.written |= origins.of(body, instruction.args[0]);
            }
        }
        origins
    }

    fn name_variables(&mut self, body: &Body, context: &Context) {
        let count = body.params().len();
        for (index, (&param, declared)) in body.params().iter().zip(&context.signature.parameters).enumerate() {
            let Some(space) = body.ty(param).space() else { continue };
            let is_apart = space != AddressSpace::Global || declared.is_restrict || context.variant.disjoint_buffers;
            self.objects[param] = Some(Objects::numbered(space, if is_apart { index } else { count }));
        }
        for (value, instruction) in body.values.iter() {
            let number = match instruction.op {
                Op::SlotAddress(slot) => slot.index(),
                Op::GlobalAddress(global) => global.index(),
                _ => continue,
            };
            self.objects[value] = instruction.ty.space().map(|space| Objects::numbered(space, count + 1 + number));
        }
    }

    /// Returns whether the set of some loop's parameter grew.
    fn propagate(&mut self, body: &Body, graph: &Graph) -> bool {
        let mut grew = false;
        for &block in &graph.order {
            for &value in body[block].instructions.iter().filter(|&&value| body.ty(value).is_pointer()) {
                self.objects[value] = match (body[value].op, &*body[value].args) {
                    (Op::Offset | Op::Alu(Alu::SpaceCast, _), &[pointer, ..]) => Some(self.of(body, pointer)),
                    (Op::Alu(Alu::Select, _), &[_, a, b]) => Some(self.of(body, a) | self.of(body, b)),
                    _ => None,
                };
            }
            for edge in body[block].terminator.edges() {
                for (&param, &argument) in body[edge.block].params.iter().zip(&edge.args) {
                    let Some(known) = self.objects[param] else { continue };
                    let both = known | self.of(body, argument);
                    grew |= both != known && graph.rank(edge.block) <= graph.rank(block);
                    self.objects[param] = Some(both);
                }
            }
        }
        grew
    }

    pub fn of(&self, body: &Body, pointer: Value) -> Objects {
        self.objects[pointer].unwrap_or_else(|| body.ty(pointer).space().map_or(Objects::ALL, Objects::within))
    }

    /// What may have changed once the instruction is done, by its own doing or that of another work-item.
    pub fn changed_by(&self, body: &Body, value: Value) -> Objects {
        let instruction = &body[value];
        let shared = Objects(self.written.0 & !Objects::within(AddressSpace::Private).0);
        let own = || self.of(body, instruction.args[0]);
        match instruction.op {
            // Programs for OpenCL 1.x build their locks from these alone.
            Op::Atomic { .. } => shared | own(),
            Op::Load(access) | Op::Store(access) | Op::Copy { access, .. } | Op::Zero { access, .. }
                if access.volatile =>
            {
                shared | own()
            }
            Op::Store(_) | Op::Copy { .. } | Op::Zero { .. } | Op::LifetimeStart | Op::LifetimeEnd => own(),
            Op::Fence { .. } | Op::Barrier { .. } => shared,
            Op::Call(_) | Op::Shader(_) => Objects::ALL,
            _ => Objects::default(),
        }
    }

    pub fn changes_by_block(&self, body: &Body, graph: &Graph) -> IdMap<Block, Objects> {
        let mut changes = IdMap::default();
        for &block in &graph.order {
            body[block].instructions.iter().for_each(|&value| changes[block] |= self.changed_by(body, value));
        }
        changes
    }

    /// What the instruction, or a work-item that it lets go on, may look at or change.
    pub fn touched_by(&self, body: &Body, value: Value) -> Objects {
        let changed = self.changed_by(body, value);
        match (body[value].op, &*body[value].args) {
            (Op::Load(_), &[from]) | (Op::Copy { .. }, &[_, from]) => changed | self.of(body, from),
            _ => changed,
        }
    }
}
