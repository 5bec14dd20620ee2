//! Generates one overload of a built-in function. Each family answers for the names that it knows.

mod address_space;
mod atomic;
mod bit_field;
mod collective;
mod common;
mod convert;
mod geometric;
mod half;
mod image;
mod integer;
mod lanes;
mod memory;
mod relational;
mod sub_group;
mod work_item;

use scoria_interface::{FloatTraits, Target};
use scoria_ir::Type;
use scoria_signatures::Base;

use crate::code::Emitter;
use crate::term::Term;
pub(crate) use convert::converts_exactly;

pub(crate) struct Call<'a> {
    pub code: &'a dyn Emitter,
    pub name: &'a str,
    /// They fit one of the overloads in the table of signatures.
    pub args: &'a [Term<'a>],
    pub result: Type,
}

type Family = for<'a> fn(&Call<'a>) -> Option<Term<'a>>;

const FAMILIES: &[Family] = &[
    work_item::generate,
    address_space::generate,
    atomic::generate,
    integer::generate,
    bit_field::generate,
    common::generate,
    geometric::generate,
    relational::generate,
    convert::generate,
    memory::generate,
    image::generate,
    collective::generate,
    sub_group::generate,
];

/// What no family knows is a math function, of which the compiled library has the scalar form.
pub(crate) fn generate<'a>(call: &Call<'a>) -> Term<'a> {
    FAMILIES.iter().find_map(|family| family(call)).unwrap_or_else(|| lanes::generate(call))
}

/// Whether a built-in is generated at each call, because constant arguments choose its instructions.
pub(crate) fn is_intrinsic(name: &str) -> bool {
    find(&work_item::BY_DIMENSION, name).is_some()
        || ["barrier", "fence", "_explicit"].iter().any(|end| name.ends_with(end))
}

pub(crate) fn traits(target: &Target, base: Base) -> FloatTraits {
    match base {
        Base::Half => target.half,
        Base::Float => target.float,
        _ => target.double,
    }
}

pub(crate) fn find<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(candidate, _)| *candidate == name).map(|&(_, item)| item)
}

/// The number of bits after the point of a floating-point type.
fn fraction_bits(base: Base) -> i128 {
    match base {
        Base::Half => 10,
        Base::Float => 23,
        _ => 52,
    }
}

/// Computes in `float` if the arguments are `half`, and rounds once.
fn in_float<'a, const N: usize>(args: [Term<'a>; N], formula: impl FnOnce([Term<'a>; N]) -> Term<'a>) -> Term<'a> {
    if args[0].ty.base != Base::Half {
        return formula(args);
    }
    formula(args.map(|arg| arg.cast(Base::Float))).cast(Base::Half)
}
