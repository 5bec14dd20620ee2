//! The types of generated kernels.

use std::fmt;
use std::rc::Rc;

use fastrand::Rng;

/// The largest vector, which is also the alignment of the regions that casts point into.
pub const MAX_BYTES: usize = 32;
pub const LANE_COUNTS: [usize; 6] = [1, 2, 3, 4, 8, 16];

/// An integer or a vector of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Integer {
    pub bits: usize,
    pub signed: bool,
    pub lanes: usize,
}

impl Integer {
    pub const UINT: Self = Self { bits: 32, signed: false, lanes: 1 };
    pub const INT: Self = Self { signed: true, ..Self::UINT };

    pub fn all() -> impl Iterator<Item = Self> {
        let scalars = [8, 16, 32, 64].into_iter().flat_map(|bits| [false, true].map(|signed| (bits, signed)));
        let all = scalars.flat_map(|(bits, signed)| LANE_COUNTS.map(|lanes| Self { bits, signed, lanes }));
        all.filter(|ty| ty.bytes() <= MAX_BYTES)
    }

    pub fn random(random: &mut Rng) -> Self {
        let lanes = [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 8, 16][random.usize(..18)];
        Self::with_lanes(random, lanes)
    }

    pub fn with_lanes(random: &mut Rng, lanes: usize) -> Self {
        let bits = [8, 16, 32, 32, 64][random.usize(..5)].min(MAX_BYTES * 8 / lanes.next_power_of_two());
        Self { bits, signed: random.bool(), lanes }
    }

    /// One without padding, whose every byte has a value.
    pub fn dense(self) -> Self {
        Self { lanes: self.lanes.next_power_of_two(), ..self }
    }

    pub fn bytes(self) -> usize {
        self.bits / 8 * self.lanes.next_power_of_two()
    }

    pub fn scalar(self) -> Self {
        Self { lanes: 1, ..self }
    }

    pub fn unsigned(self) -> Self {
        Self { signed: false, ..self }
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }
}

impl fmt::Display for Integer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = ["char", "short", "int", "long"][self.bits.ilog2() as usize - 3];
        write!(formatter, "{}{name}", if self.signed { "" } else { "u" })?;
        if self.is_vector() { write!(formatter, "{}", self.lanes) } else { Ok(()) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Private,
    Global,
    Local,
    Constant,
}

impl Space {
    pub fn random(random: &mut Rng) -> Self {
        [Self::Private, Self::Private, Self::Global, Self::Global, Self::Local, Self::Constant][random.usize(..6)]
    }

    /// A pointer whose accesses may alias any others.
    pub fn pointer_to(self, ty: Integer) -> String {
        format!("{} any_{ty} *", ["private", "global", "local", "constant"][self as usize])
    }
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Integer(Integer),
    Pointer(Space, Integer),
    Array(Rc<Type>, usize),
    Record(Rc<Record>),
}

#[derive(PartialEq)]
pub struct Record {
    pub name: String,
    pub layout: Layout,
    pub fields: Vec<Type>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Struct,
    Packed,
    /// Each member fills it.
    Union,
}

impl Type {
    pub fn declare(&self, name: &str) -> String {
        match self {
            Self::Integer(ty) => format!("{ty} {name}"),
            Self::Pointer(space, ty) => space.pointer_to(*ty) + name,
            Self::Array(element, length) => element.declare(&format!("{name}[{length}]")),
            Self::Record(record) => format!("{} {name}", record.name),
        }
    }

    pub fn holds_pointer(&self) -> bool {
        match self {
            Self::Integer(_) => false,
            Self::Pointer(..) => true,
            Self::Array(element, _) => element.holds_pointer(),
            Self::Record(record) => record.fields.iter().any(Self::holds_pointer),
        }
    }

    /// Each integer that an object of this type holds or points to.
    pub fn leaves(&self, name: &str) -> Vec<(String, Integer)> {
        match self {
            Self::Integer(ty) => vec![(name.into(), *ty)],
            Self::Pointer(_, ty) => vec![(format!("*{name}"), *ty)],
            Self::Array(element, length) => {
                (0..*length).flat_map(|at| element.leaves(&format!("{name}[{at}]"))).collect()
            }
            Self::Record(record) => {
                let fields = record.initialised_fields().iter().enumerate();
                fields.flat_map(|(index, field)| field.leaves(&format!("{name}.f{index}"))).collect()
            }
        }
    }
}

impl Record {
    pub fn initialised_fields(&self) -> &[Type] {
        if self.layout == Layout::Union { &self.fields[..1] } else { &self.fields }
    }

    pub fn definition(&self) -> String {
        let keyword = ["struct", "struct __attribute__((packed))", "union"][self.layout as usize];
        let fields = self.fields.iter().enumerate().map(|(index, field)| field.declare(&format!("f{index}")) + "; ");
        format!("typedef {keyword} {{ {}}} {};", String::from_iter(fields), self.name)
    }
}
