//! The functions that ask where a generic pointer points.

use scoria_ir::{AddressSpace, Alu, GENERIC_TAGS, Spaces};
use scoria_signatures::{Base, CType, Pointer};

use super::Call;
use crate::term::Term;

pub(super) fn generate<'a>(&Call { code, name, args, result }: &Call<'a>) -> Option<Term<'a>> {
    Some(match (name, args) {
        ("to_global" | "to_local" | "to_private", &[pointer]) => {
            let space = result.space()?;
            let ty = CType { pointer: Some(Pointer::to(space)), ..pointer.ty };
            let cast = code.push(Alu::SpaceCast, ty, &[pointer]);
            code.push(Alu::Select, ty, &[points_into(pointer, space), cast, code.constant(ty, 0)])
        }
        ("get_fence", &[pointer]) => {
            let flags = |spaces: Spaces| code.constant(Base::UInt, spaces.bits().into());
            flags(Spaces::GLOBAL).unless(points_into(pointer, AddressSpace::Local), flags(Spaces::LOCAL))
        }
        _ => return None,
    })
}

fn points_into(pointer: Term<'_>, space: AddressSpace) -> Term<'_> {
    let high = pointer.code.push(Alu::PointerToInt, Base::ULong, &[pointer]) >> 32;
    match GENERIC_TAGS.iter().find(|tag| tag.0 == space) {
        Some(&(_, tag)) => high.equals(i128::from(tag)),
        None => high.differs(i128::from(GENERIC_TAGS[0].1)) & high.differs(i128::from(GENERIC_TAGS[1].1)),
    }
}
