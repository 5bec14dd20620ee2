//! Lvalues and addresses. Each is in bounds, aligned, initialised and touched by one work-item only.

use super::generator::{Generator, REGION_BYTES};
use super::types::{Integer, Layout, Space, Type};

#[derive(Clone)]
pub struct Place {
    pub text: String,
    pub ty: Type,
    /// It is not a member of a packed struct.
    aligned: bool,
}

impl Generator {
    /// A part of a variable that `wanted` accepts, if a few tries find one.
    pub fn part(&mut self, wanted: impl Fn(&Place) -> bool) -> Option<Place> {
        for _ in 0..6 {
            let (text, ty) = self.random.choice(&self.function.variables)?.clone();
            let mut place = Some(Place { text, ty, aligned: true });
            while let Some(outer) = place {
                if wanted(&outer) {
                    return Some(outer);
                }
                place = self.step_into(outer);
            }
        }
        None
    }

    fn step_into(&mut self, Place { text, ty, aligned }: Place) -> Option<Place> {
        Some(match ty {
            Type::Array(element, length) => {
                Place { text: format!("{text}[{}]", self.index(length)), ty: (*element).clone(), aligned }
            }
            Type::Record(record) => {
                let field = self.random.usize(..record.fields.len());
                let aligned = aligned && record.layout != Layout::Packed;
                Place { text: format!("{text}.f{field}"), ty: record.fields[field].clone(), aligned }
            }
            Type::Integer(_) | Type::Pointer(..) => return None,
        })
    }

    pub fn integer_place(&mut self, written: bool) -> (String, Integer) {
        let usable = |place: &Place| match place.ty {
            Type::Pointer(space, _) => !written || space != Space::Constant,
            _ => matches!(place.ty, Type::Integer(_)),
        };
        match if self.chance(80) { self.part(usable) } else { None } {
            Some(Place { text, ty: Type::Integer(ty), .. }) => (text, ty),
            Some(Place { text, ty: Type::Pointer(_, ty), .. }) => (format!("(*{text})"), ty),
            _ => {
                let (space, ty) = (self.space(written), Integer::random(&mut self.random).dense());
                (format!("(*{})", self.region_address(space, ty)), ty)
            }
        }
    }

    pub fn space(&mut self, written: bool) -> Space {
        Some(Space::random(&mut self.random))
            .filter(|&space| !written || space != Space::Constant)
            .unwrap_or(Space::Global)
    }

    /// Less than `length`.
    pub fn index(&mut self, length: usize) -> String {
        let scalar = |(_, ty): &&(String, Type)| matches!(ty, Type::Integer(ty) if !ty.is_vector());
        let variables = self.function.variables.iter().filter(scalar).map(|(name, _)| name);
        let names: Vec<_> = variables.chain(&self.function.counters).cloned().collect();
        match self.random.choice(names).filter(|_| self.chance(55)) {
            Some(name) => format!("(uint){name} % {length}"),
            None => self.random.usize(..length).to_string(),
        }
    }

    pub fn address(&mut self, space: Space, ty: Integer) -> String {
        let pointer = space.pointer_to(ty);
        let found = match self.random.u8(..10) {
            0 | 1 => {
                Some(format!("({} ? {} : {})", self.condition(0), self.address(space, ty), self.address(space, ty)))
            }
            2 => Some(format!("({pointer})(uintptr_t){}", self.address(space, ty))),
            3 | 4 => self.part(|place| place.ty == Type::Pointer(space, ty)).map(|place| place.text),
            5..8 if space == Space::Private => self
                .part(|place| place.aligned && place.ty == Type::Integer(ty))
                .map(|place| format!("&{}", place.text)),
            _ => None,
        };
        found.unwrap_or_else(|| self.region_address(space, ty))
    }

    fn region_address(&mut self, space: Space, ty: Integer) -> String {
        let (pointer, region, index) =
            (space.pointer_to(ty), self.region(space), self.index(REGION_BYTES / ty.bytes()));
        if self.random.bool() {
            format!("(({pointer}){region} + {index})")
        } else {
            format!("(({pointer})({region} + {index} * {}))", ty.bytes())
        }
    }

    /// The last two arguments of `vloadn` and `vstoren`.
    pub fn unaligned_vector(&mut self, space: Space, ty: Integer) -> String {
        let (lanes, offset) = (REGION_BYTES * 8 / ty.bits, self.random.usize(..ty.lanes));
        let (index, region) = (self.index((lanes - offset) / ty.lanes), self.region(space));
        format!("{index}, ({}){region} + {offset}", space.pointer_to(ty.scalar()))
    }

    /// A pointer to this work-item's bytes in `space`.
    pub fn region(&mut self, space: Space) -> String {
        match space {
            Space::Private => "own".into(),
            Space::Global => self.pick(&["first", "second"]).into(),
            Space::Local => "near".into(),
            Space::Constant => format!("((constant uchar *)table{})", self.seed),
        }
    }
}
