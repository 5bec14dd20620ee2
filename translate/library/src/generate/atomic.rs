//! The atomic functions of OpenCL C 1.x and 2.0.

use scoria_ir::{AddressSpace, AtomicOp, Op, Order, Scope};
use scoria_signatures::Base;

use super::{Call, find};
use crate::term::Term;

/// The operations with one operand that give the old value, for unsigned and for signed types.
const UPDATES: [(&str, [AtomicOp; 2]); 9] = [
    ("add", [AtomicOp::Add; 2]),
    ("sub", [AtomicOp::Sub; 2]),
    ("min", [AtomicOp::UMin, AtomicOp::SMin]),
    ("max", [AtomicOp::UMax, AtomicOp::SMax]),
    ("and", [AtomicOp::And; 2]),
    ("or", [AtomicOp::Or; 2]),
    ("xor", [AtomicOp::Xor; 2]),
    ("xchg", [AtomicOp::Exchange; 2]),
    ("exchange", [AtomicOp::Exchange; 2]),
];

/// A `memory_order`. One that is not constant may be the strongest.
pub(super) fn order(order: Term<'_>) -> Order {
    match order.as_constant() {
        Some(0) => Order::Relaxed,
        Some(2) => Order::Acquire,
        Some(3) => Order::Release,
        Some(4) => Order::AcquireRelease,
        _ => Order::SequentiallyConsistent,
    }
}

/// A `memory_scope`. One that is not constant may be the widest.
pub(super) fn scope(scope: Term<'_>) -> Scope {
    match scope.as_constant() {
        Some(0 | 1 | 4) => Scope::WorkGroup,
        _ => Scope::Device,
    }
}

pub(super) fn generate<'a>(&Call { code, name, args, .. }: &Call<'a>) -> Option<Term<'a>> {
    let name = ["atomic_fetch_", "atomic_", "atom_"].iter().find_map(|prefix| name.strip_prefix(prefix))?;
    let name = name.trim_end_matches("_explicit");
    let (&pointer, rest) = args.split_first()?;
    let (base, pointee) = (pointer.ty.base, pointer.ty.pointer?);
    let (operands, orders) = match name {
        "load" | "inc" | "dec" | "flag_test_and_set" | "flag_clear" => (0, 1),
        "cmpxchg" | "compare_exchange_strong" | "compare_exchange_weak" => (2, 2),
        _ => (1, 1),
    };
    let (operands, explicit) = rest.split_at(operands);
    let default_order = if pointee.is_atomic { Order::SequentiallyConsistent } else { Order::Relaxed };
    let order = explicit.first().copied().map_or(default_order, order);
    let widest = if pointee.space == AddressSpace::Local { Scope::WorkGroup } else { Scope::Device };
    let scope = explicit.get(orders).copied().map_or(widest, scope).min(widest);

    let word = Base::integer(base.bytes(), base.is_signed());
    let atomic = |op, operands: &[Term<'a>]| {
        let operands = operands.iter().map(|operand| operand.reinterpret(word));
        let args: Vec<_> = [pointer].into_iter().chain(operands).collect();
        code.push(Op::Atomic { op, order, scope }, if op == AtomicOp::Store { Base::Void } else { word }, &args)
    };
    let is_total = order == Order::SequentiallyConsistent;
    let constant = |bits| [code.constant(word, bits)];
    Some(match name {
        "init" => code.store(pointer, operands[0], base.bytes()),
        // Vulkan has no order stronger than acquire-release. Accesses that all both read and write need none: each
        // then synchronises with the one before it at its address, so no two work-items can see different orders.
        "store" if is_total => atomic(AtomicOp::Exchange, operands),
        "load" if is_total => atomic(AtomicOp::Or, &constant(0)).reinterpret(base),
        "flag_clear" if is_total => atomic(AtomicOp::Exchange, &constant(0)),
        "store" => atomic(AtomicOp::Store, operands),
        "load" => atomic(AtomicOp::Load, &[]).reinterpret(base),
        "inc" => atomic(AtomicOp::Add, &constant(1)),
        "dec" => atomic(AtomicOp::Add, &constant(u64::MAX)),
        "flag_test_and_set" => atomic(AtomicOp::Exchange, &constant(1)).differs(0),
        "flag_clear" => atomic(AtomicOp::Store, &constant(0)),
        "cmpxchg" => atomic(AtomicOp::CompareExchange, operands),
        "compare_exchange_strong" | "compare_exchange_weak" => {
            let expected = code.load(word, operands[0], base.bytes());
            let old = atomic(AtomicOp::CompareExchange, &[expected, operands[1]]);
            let exchanged = old.equals(expected);
            code.when(!exchanged, || _ = code.store(operands[0], old, base.bytes()));
            exchanged
        }
        _ => atomic(find(&UPDATES, name)?[usize::from(base.is_signed())], operands).reinterpret(base),
    })
}
