//! Joins a block's accesses to neighbouring addresses into aligned ones of up to 16 bytes, and drops stores that a
//! later one overwrites.
//!
//! A joined load stands where the first of its parts stood, and a joined store where the last did.

use scoria_ir::analysis::{Dominators, Graph};
use scoria_ir::{Access, AddressSpace, Block, Body, Builder, IdMap, Op, Replacements, Type, Value};

use crate::Context;
use crate::analysis::address::{Addresses, Location};
use crate::bits::assemble;

/// These two keep the time for each instruction constant.
const MAX_OPEN_GROUPS: usize = 16;
const MAX_GROUP_LENGTH: usize = 128;

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Loads,
    Stores,
}

pub fn run(body: &mut Body, context: &Context) {
    let graph = Graph::new(body);
    let dominators = Dominators::new(&graph);
    // One after the other, since a load that rises and a store that sinks might pass each other.
    for direction in [Direction::Loads, Direction::Stores] {
        let addresses = Addresses::new(body, context, &graph, &dominators);
        let mut widener = Widener { direction, addresses, fates: IdMap::default(), runs: Vec::new() };
        let mut replacements = Replacements::default();
        for &block in &graph.order {
            widener.plan(body, block);
            widener.apply(&mut Builder::new(body, block), &mut replacements);
        }
        replacements.apply(body);
    }
}

#[derive(Clone, Copy)]
struct Part {
    value: Value,
    location: Location,
    /// In its block.
    index: usize,
}

/// Accesses of one family that can all move to the same place.
struct Group {
    parts: Vec<Part>,
    /// The stores to the family that a load would have to rise above.
    obstacles: Vec<Location>,
}

impl Group {
    fn is_family(&self, location: Location) -> bool {
        self.parts[0].location.address.family == location.address.family
    }
}

#[derive(Clone, Copy, Default)]
enum Fate {
    #[default]
    Stays,
    Goes,
    /// The run with this index takes its place.
    Becomes(usize),
}

struct Widener {
    direction: Direction,
    addresses: Addresses,
    fates: IdMap<Value, Fate>,
    /// The parts of each joined access, in order of address, and its type.
    runs: Vec<(Vec<Part>, Type)>,
}

impl Widener {
    fn plan(&mut self, body: &Body, block: Block) {
        let mut open = Vec::<Group>::new();
        for (index, &value) in body[block].instructions.iter().enumerate() {
            let origins = &self.addresses.origins;
            let (conflicts, is_wanted) = match self.direction {
                Direction::Loads => (origins.changed_by(body, value), matches!(body[value].op, Op::Load(_))),
                Direction::Stores => (origins.touched_by(body, value), matches!(body[value].op, Op::Store(_))),
            };
            let location = self.addresses.location(body, value);
            let part = location.filter(|location| is_wanted && is_joinable(body, value, location.ty));
            let part = part.map(|location| Part { value, location, index });
            if location.is_none() && conflicts == Default::default() {
                continue;
            }
            for mut group in std::mem::take(&mut open) {
                let stays_open = match location.filter(|&location| group.is_family(location)) {
                    Some(location) => self.passes(&mut group, location, part.is_some(), is_wanted),
                    None => !conflicts.meets(group.parts[0].location.address.objects),
                };
                if stays_open { open.push(group) } else { self.close(group) }
            }
            let Some(part) = part else { continue };
            if let Some(group) = open.iter_mut().find(|group| group.is_family(part.location)) {
                group.parts.push(part);
                group.parts.retain(|part| matches!(self.fates[part.value], Fate::Stays));
                continue;
            }
            if open.len() == MAX_OPEN_GROUPS {
                self.close(open.remove(0));
            }
            open.push(Group { parts: vec![part], obstacles: Vec::new() });
        }
        open.into_iter().for_each(|group| self.close(group));
    }

    /// Whether the group can go on beyond an access of its own family.
    fn passes(&mut self, group: &mut Group, location: Location, will_join: bool, is_wanted: bool) -> bool {
        if group.parts.len() + group.obstacles.len() >= MAX_GROUP_LENGTH {
            return false;
        }
        match self.direction {
            Direction::Loads if is_wanted => !group.obstacles.iter().any(|obstacle| obstacle.may_overlap(location)),
            Direction::Loads => {
                group.obstacles.push(location);
                true
            }
            Direction::Stores => {
                let Some(part) = group.parts.iter().find(|part| part.location.may_overlap(location)) else {
                    return true;
                };
                let range = |location: Location| location.address.offset..location.end();
                let is_overwritten = will_join && range(part.location) == range(location);
                if is_overwritten {
                    self.fates[part.value] = Fate::Goes;
                }
                is_overwritten
            }
        }
    }

    fn close(&mut self, mut group: Group) {
        group.parts.sort_by_key(|part| part.location.address.offset);
        let mut rest = &group.parts[..];
        while !rest.is_empty() {
            let Some((count, ty)) = [16, 8, 4].into_iter().find_map(|width| self.run_at_start(rest, width)) else {
                rest = &rest[1..];
                continue;
            };
            let run;
            (run, rest) = rest.split_at(count);
            run.iter().for_each(|part| self.fates[part.value] = Fate::Goes);
            let order = |part: &&Part| if self.direction == Direction::Loads { part.index } else { !part.index };
            let place = run.iter().min_by_key(order).expect("a run has parts");
            self.fates[place.value] = Fate::Becomes(self.runs.len());
            self.runs.push((run.to_vec(), ty));
        }
    }

    /// How many of the first parts make one access of at most `width` bytes, and its type.
    fn run_at_start(&self, parts: &[Part], width: u32) -> Option<(usize, Type)> {
        let first = parts[0].location;
        let start = first.address.offset;
        let run = &parts[..parts.iter().take_while(|part| part.location.end() <= start + i64::from(width)).count()];
        let extent = (run.iter().map(|part| part.location.end()).max()? - start) as u32;
        let is_lane = |part: &Part| {
            part.location.ty == first.ty && (part.location.address.offset - start) % i64::from(first.ty.bytes()) == 0
        };
        let lane = if first.ty.bytes() >= 4 && run.iter().all(is_lane) { first.ty } else { Type::I32 };
        let is_full = run.iter().map(|part| part.location.ty.bytes()).sum::<u32>() == extent;
        let is_possible = first.address.align >= width && extent.is_multiple_of(lane.bytes());
        (is_possible && run.len() > 1 && (is_full || self.direction == Direction::Loads))
            .then(|| (run.len(), lane.with_lanes((extent / lane.bytes()) as u8)))
    }

    fn apply(&mut self, builder: &mut Builder<'_>, replacements: &mut Replacements) {
        for value in std::mem::take(&mut builder.body[builder.block].instructions) {
            let (parts, ty) = match self.fates[value] {
                Fate::Stays => {
                    builder.body[builder.block].instructions.push(value);
                    continue;
                }
                Fate::Goes => continue,
                Fate::Becomes(run) => &self.runs[run],
            };
            builder.position = builder.body[value].position;
            let first = parts[0].location.address;
            let own = parts.iter().find(|part| part.value == value).expect("a run stands for one of its parts");
            let pointer = builder.body[value].args[0];
            let pointer = builder.offset_constant(pointer, first.offset - own.location.address.offset);
            let lanes =
                (0..ty.lanes).map(|lane| (first.offset + i64::from(ty.element().bytes()) * i64::from(lane), lane));
            if self.direction == Direction::Loads {
                let whole = builder.load(*ty, pointer, Access::aligned(first.align));
                let lanes: Vec<_> = lanes.map(|(offset, lane)| (offset, builder.extract(whole, lane))).collect();
                for Part { value, location, .. } in parts {
                    replacements.set(*value, assemble(builder, location.ty, location.address.offset, &lanes));
                }
            } else {
                let stored = |part: &Part| (part.location.address.offset, builder.body[part.value].args[1]);
                let stored: Vec<_> = parts.iter().map(stored).collect();
                let lanes: Vec<_> = lanes.map(|(offset, _)| assemble(builder, ty.element(), offset, &stored)).collect();
                let whole = builder.build(&lanes);
                builder.store(pointer, whole, Access::aligned(first.align));
            }
        }
    }
}

/// Private memory gains nothing. Local memory becomes arrays of the type that it is accessed as, so narrow elements are
/// best left as they are.
fn is_joinable(body: &Body, access: Value, ty: Type) -> bool {
    let is_worthwhile = match body.ty(body[access].args[0]).space() {
        Some(AddressSpace::Global | AddressSpace::Constant) => true,
        Some(AddressSpace::Local) => ty.bytes() >= 4,
        _ => false,
    };
    is_worthwhile && !ty.is_vector() && (ty.is_integer() || ty.is_float())
}
