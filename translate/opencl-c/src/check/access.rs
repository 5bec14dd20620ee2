//! Reaching objects and their parts: pointers, subscripts, members and swizzles. Also vector literals.

use scoria_ir::AddressSpace;
use scoria_preprocessor::{Location, Symbol};
use smallvec::SmallVec;

use super::Checker;
use super::convert::Purpose;
use crate::tree::{ExpressionId, Node};
use crate::types::{Kind, Number, Type};

type Selection = SmallVec<[u8; 16]>;

/// The lanes that `name` picks from a vector of `count`. Three lanes count as four for halves.
fn selection(name: &str, count: u8) -> Result<Selection, &'static str> {
    let half = count.div_ceil(2);
    let in_alphabet = |letters: &str, alphabet: &str| -> Option<Selection> {
        letters.chars().map(|letter| alphabet.find(letter).map(|lane| lane as u8)).collect()
    };
    let lanes = match name {
        "lo" => return Ok((0..half).collect()),
        "hi" => return Ok((half..2 * half).collect()),
        "even" => return Ok((0..half).map(|lane| 2 * lane).collect()),
        "odd" => return Ok((0..half).map(|lane| 2 * lane + 1).collect()),
        _ => match name.strip_prefix(['s', 'S']) {
            Some(digits) => in_alphabet(&digits.to_ascii_lowercase(), "0123456789abcdef"),
            None => in_alphabet(name, "xyzw").or_else(|| in_alphabet(name, "rgba")),
        },
    };
    match lanes {
        None => Err("is not a component of"),
        Some(lanes) if lanes.iter().any(|&lane| lane >= count) => Err("is past the last component of"),
        Some(lanes) if !matches!(lanes.len(), 1..=4 | 8 | 16) => Err("must pick 1, 2, 3, 4, 8 or 16 components of"),
        Some(lanes) => Ok(lanes),
    }
}

impl Checker<'_> {
    pub fn address_of(&mut self, object: ExpressionId, location: Location) -> ExpressionId {
        let ty = self.ty(object);
        let what = match (ty.kind, &self.program[object].node) {
            (Kind::Error, _) => return object,
            (_, Node::Swizzle(..) | Node::Lane { .. }) => "a vector's component",
            (Kind::Image(_) | Kind::Sampler, _) => "an object",
            _ if ty.space.is_none() => "a value",
            _ => return self.address(object, ty, location),
        };
        self.error(location, format!("cannot take the address of {what} of type {}", self.quote(ty)))
    }

    pub fn dereference(&mut self, pointer: ExpressionId, location: Location) -> ExpressionId {
        let pointer = self.value(pointer);
        match self.program.types.pointee(self.ty(pointer)) {
            Some(pointee) => self.node(Node::Dereference(pointer), pointee, location),
            None => self.reject(pointer, location, "indirection requires a pointer, not {}"),
        }
    }

    pub fn subscript(&mut self, base: ExpressionId, index: ExpressionId, location: Location) -> ExpressionId {
        let ty = self.ty(base);
        let length = self.program.types.element(ty).and_then(|(_, length)| length);
        let (mut base, mut index) = (if ty.is_vector() { base } else { self.value(base) }, self.value(index));
        if self.ty(index).is_pointer() {
            (base, index) = (index, base);
        }
        if !self.ty(index).is_integer() {
            return self.reject(index, location, "a subscript must be an integer, not {}");
        }
        if let Kind::Number(number, lanes @ 2..) = self.ty(base).kind {
            return match self.integer_value(index) {
                Some(lane) if (0..lanes.into()).contains(&lane) => self.swizzle(base, &[lane as u8], location),
                _ => {
                    let is_swizzle = matches!(self.program[base].node, Node::Swizzle(..));
                    let vector = if is_swizzle { self.value(base) } else { base };
                    let index = self.coerce(index, Type::INT);
                    self.node(Node::Lane { vector, index }, Type::scalar(number).within(self.ty(vector)), location)
                }
            };
        }
        if !self.ty(base).is_pointer() {
            return self.reject(base, location, "only an array, a pointer or a vector has subscripts, not {}");
        }
        // One past the end may have its address taken, and a length of one often stands for a longer tail.
        if let (Some(index), Some(length @ 2..)) = (self.integer_value(index), length)
            && !(0..=length.into()).contains(&index)
        {
            self.warn(location, format!("index {index} is outside the array, which has {length} elements"));
        }
        let pointer = self.advance(base, index, false, location);
        self.dereference(pointer, location)
    }

    pub fn member(&mut self, mut whole: ExpressionId, name: Symbol, arrow: bool, location: Location) -> ExpressionId {
        if arrow {
            whole = self.value(whole);
            if !self.ty(whole).is_pointer() {
                return self.reject(whole, location, "{} is not a pointer; did you mean to use '.'?");
            }
            whole = self.dereference(whole, location);
        }
        let (ty, text) = (self.ty(whole), self.text(name));
        if let Some(field) = self.program.types.field(ty, name) {
            return self.node(Node::Member(whole, field.offset), field.ty, location);
        }
        let problem = match ty.kind {
            Kind::Number(_, count @ 2..) => match selection(text, count) {
                Ok(lanes) => return self.swizzle(whole, &lanes, location),
                Err(problem) => format!("'{text}' {problem} {{}}"),
            },
            Kind::Record(_) if self.program.types.is_complete(ty) => format!("no member named '{text}' in {{}}"),
            Kind::Record(_) => "{} is incomplete, and has no members".into(),
            Kind::Pointer(_) => "{} is a pointer; did you mean to use '->'?".into(),
            _ => "{} is not a struct, a union or a vector".into(),
        };
        self.reject(whole, location, &problem)
    }

    pub(super) fn swizzle(&mut self, mut vector: ExpressionId, lanes: &[u8], location: Location) -> ExpressionId {
        let (ty, mut picked) = (self.ty(vector), lanes.iter().copied().collect());
        match self.program[vector].node {
            Node::Swizzle(whole, inner) if lanes.iter().all(|&lane| lane < ty.lanes()) => {
                (vector, picked) = (whole, lanes.iter().map(|&lane| inner.get(lane)).collect());
            }
            Node::Swizzle(..) => vector = self.value(vector),
            _ => {}
        }
        let ty = Type::vector(ty.number().unwrap_or(Number::Int), lanes.len() as u8).within(self.ty(vector));
        if ty.space == Some(AddressSpace::Constant) && self.read_constant(vector).is_some() {
            let constant = self.value(vector);
            return self.folded(Node::Swizzle(constant, picked), ty.unqualified(), location);
        }
        self.folded(Node::Swizzle(vector, picked), ty, location)
    }

    /// A single scalar fills every lane.
    pub fn vector_literal(&mut self, ty: Type, parts: &[ExpressionId], location: Location) -> ExpressionId {
        match *parts {
            [only] => self.cast(only, ty, location),
            _ => self.concatenate(ty, parts, location),
        }
    }

    pub(super) fn concatenate(&mut self, ty: Type, parts: &[ExpressionId], location: Location) -> ExpressionId {
        let number = ty.number().unwrap_or(Number::Int);
        let convert = |&part: &ExpressionId| {
            self.convert(part, Type::vector(number, self.ty(part).lanes()), Purpose::Initializing)
        };
        let parts: Box<[_]> = parts.iter().map(convert).collect();
        if parts.iter().any(|&part| self.ty(part).is_error()) {
            return self.invalid(location);
        }
        let (needed, count) = (ty.lanes(), parts.iter().map(|&part| usize::from(self.ty(part).lanes())).sum::<usize>());
        if count != needed.into() {
            return self
                .error(location, format!("{} needs {needed} components, but {count} are given", self.quote(ty)));
        }
        self.folded(Node::Vector(parts), ty.unqualified(), location)
    }
}
