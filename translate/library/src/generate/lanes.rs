//! The vector forms of the math functions, and those that store a second result outside private memory.

use scoria_ir::{AddressSpace, Scalar};
use scoria_signatures::{Base, CType};

use super::Call;
use crate::term::Term;

pub(super) fn generate<'a>(&Call { code, name, args, result }: &Call<'a>) -> Term<'a> {
    let destination = args.last().filter(|arg| arg.ty.pointer.is_some());
    let elsewhere = destination.and_then(|arg| arg.ty.pointer).is_some_and(|to| to.space != AddressSpace::Private);
    assert!(result.is_vector() || elsewhere, "the library lacks `{name}`");

    let base = match result.scalar {
        Scalar::F16 => Base::Half,
        Scalar::F32 => Base::Float,
        Scalar::F64 => Base::Double,
        _ => Base::Int,
    };
    let variable = destination.map(|pointer| code.variable(pointer.ty.base));
    let mut stored = Vec::new();
    let results = code.build((0..result.lanes).map(|lane| {
        let values = args.iter().filter(|arg| arg.ty.pointer.is_none()).map(|arg| arg.lane(lane));
        let result = code.call(name, base, &values.chain(variable).collect::<Vec<_>>());
        stored.extend(variable.map(|at| code.load(at.ty.base, at, at.ty.base.bytes())));
        result
    }));
    if let Some(&pointer) = destination {
        let CType { base, lanes, .. } = pointer.ty;
        code.store(pointer, code.build(stored), base.bytes() * u32::from(lanes.next_power_of_two()));
    }
    results
}
