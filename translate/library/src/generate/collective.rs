//! Reductions and scans, and the functions that a whole work-group calls together.

use scoria_interface::Features;
use scoria_ir::{Scope, Spaces};
use scoria_signatures::Base;

use super::sub_group::{self, Members};
use super::{Call, find, work_item};
use crate::code::Emitter;
use crate::term::{Term, range};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scan {
    Reduce,
    Inclusive,
    Exclusive,
}

#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub combine: for<'a> fn(Term<'a>, Term<'a>) -> Term<'a>,
    identity: Identity,
}

#[derive(Clone, Copy)]
enum Identity {
    Number(i8),
    Least,
    Greatest,
}

const OPERATIONS: [(&str, Operation); 10] = [
    ("add", Operation { combine: |a, b| a + b, identity: Identity::Number(0) }),
    ("mul", Operation { combine: |a, b| a * b, identity: Identity::Number(1) }),
    ("min", Operation { combine: |a, b| a.min(b), identity: Identity::Greatest }),
    ("max", Operation { combine: |a, b| a.max(b), identity: Identity::Least }),
    ("and", Operation { combine: |a, b| a & b, identity: Identity::Number(-1) }),
    ("or", Operation { combine: |a, b| a | b, identity: Identity::Number(0) }),
    ("xor", Operation { combine: |a, b| a ^ b, identity: Identity::Number(0) }),
    ("logical_and", Operation { combine: |a, b| a & b, identity: Identity::Number(1) }),
    ("logical_or", Operation { combine: |a, b| a | b, identity: Identity::Number(0) }),
    ("logical_xor", Operation { combine: |a, b| a ^ b, identity: Identity::Number(0) }),
];

/// How many work-items share a partial result on a device without sub-groups.
const RUN_LENGTH: u32 = 16;

impl Operation {
    /// In the type of `x`.
    pub fn identity(self, x: Term<'_>) -> Term<'_> {
        match (self.identity, x.ty.base.is_float()) {
            (Identity::Number(number), false) => x.like(i128::from(number)),
            (Identity::Number(number), true) => x.like(f64::from(number)),
            (Identity::Least, false) => x.like(range(x.ty.base).0),
            (Identity::Least, true) => x.like(f64::NEG_INFINITY),
            (Identity::Greatest, false) => x.like(range(x.ty.base).1),
            (Identity::Greatest, true) => x.like(f64::INFINITY),
        }
    }
}

/// Reads the end of a name, such as `scan_inclusive_add`. A logical operation's operand becomes zero or one.
pub(super) fn parse<'a>(name: &str, x: Term<'a>) -> Option<(Scan, Operation, Term<'a>)> {
    let scans = [("reduce_", Scan::Reduce), ("scan_inclusive_", Scan::Inclusive), ("scan_exclusive_", Scan::Exclusive)];
    let (scan, name) = scans.iter().find_map(|&(prefix, scan)| Some((scan, name.strip_prefix(prefix)?)))?;
    let x = if name.starts_with("logical_") { x.differs(0).cast(Base::Int) } else { x };
    Some((scan, find(&OPERATIONS, name)?, x))
}

pub(super) fn generate<'a>(&Call { code, name, args, .. }: &Call<'a>) -> Option<Term<'a>> {
    let (name, (&x, position)) = (name.strip_prefix("work_group_")?, args.split_first()?);
    let name = match name {
        "all" => "reduce_logical_and",
        "any" => "reduce_logical_or",
        "broadcast" => return Some(broadcast(x, position)),
        other => other,
    };
    let (scan, operation, x) = parse(name, x)?;
    let Runs { totals, own, count, before, through } = if code.target().has(Features::SUBGROUPS) {
        Runs::of_sub_groups(x, operation)
    } else {
        Runs::new(x, operation)
    };
    let sum = code.variable(x.ty.base);
    let slot = Cells { start: sum };
    let zero = own.like(0);
    slot.write(zero, operation.identity(x));
    code.repeat([zero, if scan == Scan::Reduce { count } else { own }, own.like(1)], |run| {
        slot.write(zero, (operation.combine)(slot.read(zero), totals.read(run)));
    });
    // The next call may overwrite the totals only after all have read them.
    synchronise(code);
    Some(match scan {
        Scan::Reduce => slot.read(zero),
        Scan::Inclusive => (operation.combine)(slot.read(zero), through),
        Scan::Exclusive => (operation.combine)(slot.read(zero), before),
    })
}

fn synchronise(code: &dyn Emitter) {
    work_item::barrier(code, Scope::WorkGroup, Spaces::LOCAL);
}

fn broadcast<'a>(x: Term<'a>, position: &[Term<'a>]) -> Term<'a> {
    let (code, cell) = (x.code, Cells::shared(x, 1));
    let zero = code.constant(Base::UInt, 0);
    let is_there = |(dimension, &at): (u64, &Term<'a>)| {
        code.call("get_local_id", Base::ULong, &[code.constant(Base::UInt, dimension)]).equals(at)
    };
    code.when(code.build((0..).zip(position).map(is_there)).reduce(|all, is| all & is), || cell.write(zero, x));
    synchronise(code);
    let value = cell.read(zero);
    synchronise(code);
    value
}

/// An array of scalars.
#[derive(Clone, Copy)]
struct Cells<'a> {
    start: Term<'a>,
}

impl<'a> Cells<'a> {
    /// In local memory, for values of the type of `x`.
    fn shared(x: Term<'a>, count: u32) -> Self {
        Self { start: x.code.local_array(x.ty.base, count) }
    }

    fn read(self, index: Term<'a>) -> Term<'a> {
        let base = self.start.ty.base;
        index.code.load(base, self.start.offset(index, base.bytes()), base.bytes())
    }

    fn write(self, index: Term<'a>, value: Term<'a>) {
        let bytes = self.start.ty.base.bytes();
        index.code.store(self.start.offset(index, bytes), value, bytes);
    }
}

/// A work-group cut into runs of neighbours, each of which has been scanned.
struct Runs<'a> {
    totals: Cells<'a>,
    /// The number of this work-item's run, and how many there are.
    own: Term<'a>,
    count: Term<'a>,
    /// The exclusive and the inclusive scan within the run.
    before: Term<'a>,
    through: Term<'a>,
}

impl<'a> Runs<'a> {
    fn of_sub_groups(x: Term<'a>, operation: Operation) -> Self {
        let (code, target) = (x.code, x.code.target());
        let totals = Cells::shared(x, target.max_work_group_size.div_ceil(target.subgroup_size));
        let (members, own) = (Members::all(code), sub_group::id(code));
        let through = members.scan(Scan::Inclusive, operation, x);
        let before = members.shifted(operation, through);
        code.when(members.is_last(), || totals.write(own, through));
        synchronise(code);
        Self { totals, own, count: sub_group::count(code), before, through }
    }

    /// The first work-item of each run scans it alone.
    fn new(x: Term<'a>, operation: Operation) -> Self {
        let (code, most) = (x.code, x.code.target().max_work_group_size);
        let (values, totals) = (Cells::shared(x, most), Cells::shared(x, most.div_ceil(RUN_LENGTH)));
        let [id, size] =
            [work_item::local_linear_id(code), work_item::work_group_size(code)].map(|n| n.cast(Base::UInt));
        let (length, one) = (i128::from(RUN_LENGTH), id.like(1));
        let (own, is_first) = (id / length, (id & (length - 1)).equals(0));
        values.write(id, x);
        synchronise(code);
        code.when(is_first, || {
            let end = size.min(id + length);
            code.repeat([id + 1, end, one], |at| {
                values.write(at, (operation.combine)(values.read(at - 1), values.read(at)));
            });
            totals.write(own, values.read(end - 1));
        });
        synchronise(code);
        let before = values.read(id.max(1) - 1).unless(is_first, operation.identity(x));
        Self { totals, own, count: (size + (length - 1)) / length, before, through: values.read(id) }
    }
}
