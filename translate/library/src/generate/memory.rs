//! Vector loads and stores, and copies between global and local memory.

use scoria_ir::{Scope, Spaces};
use scoria_signatures::{Base, CType, VectorAccess};

use super::{Call, half, work_item};
use crate::term::Term;

pub(super) fn generate<'a>(&Call { code, name, args, .. }: &Call<'a>) -> Option<Term<'a>> {
    if let Some(access) = VectorAccess::parse(name) {
        return Some(vector_access(access, args));
    }
    Some(match (name, args) {
        ("async_work_group_copy", &[to, from, count, event]) => {
            copy(to, from, count, count.like(1));
            event
        }
        ("async_work_group_strided_copy", &[to, from, count, stride, event]) => {
            copy(to, from, count, stride);
            event
        }
        // Each work-item has done its share of every copy by now.
        ("wait_group_events", _) => work_item::barrier(code, Scope::WorkGroup, Spaces::LOCAL | Spaces::GLOBAL),
        // It is a hint, and Vulkan has no way to pass it on.
        ("prefetch", _) => code.nothing(),
        _ => return None,
    })
}

fn vector_access<'a>(access: VectorAccess, args: &[Term<'a>]) -> Term<'a> {
    let (offset, pointer) = (args[args.len() - 2], args[args.len() - 1]);
    let (code, bytes) = (pointer.code, pointer.ty.base.bytes());
    let stride = bytes * u32::from(if access.aligned { access.lanes.next_power_of_two() } else { access.lanes });
    let align = if access.aligned { stride } else { bytes };
    let address = pointer.offset(offset, stride);
    match (access.store, access.half) {
        (false, false) => code.load(CType::new(pointer.ty.base, access.lanes), address, align),
        (false, true) => half::widen(code.load(CType::new(Base::UShort, access.lanes), address, align)),
        (true, false) => code.store(address, args[0], align),
        (true, true) => code.store(address, half::narrow(args[0], access.rounding), align),
    }
}

/// The work-items take the elements in turn. `stride` applies to the side that is global. Local memory bounds the
/// count, so 32 bits hold it.
fn copy<'a>(to: Term<'a>, from: Term<'a>, count: Term<'a>, stride: Term<'a>) {
    let code = to.code;
    let element = CType::new(to.ty.base, to.ty.lanes.next_power_of_two());
    let bytes = element.base.bytes() * u32::from(element.lanes);
    let bounds = [work_item::local_linear_id(code), count, work_item::work_group_size(code)];
    code.repeat(bounds.map(|bound| bound.cast(Base::UInt)), |index| {
        let address = |pointer: Term<'a>| {
            let is_global = pointer.ty.pointer.is_some_and(|to| to.space == scoria_ir::AddressSpace::Global);
            pointer.offset(if is_global { index.cast(Base::ULong) * stride } else { index }, bytes)
        };
        code.store(address(to), code.load(element, address(from), bytes), bytes);
    });
}
