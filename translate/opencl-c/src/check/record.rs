//! Structs, unions and enumerations: their tags, members and layout.

use scoria_preprocessor::{Location, Symbol};

use super::{Attributes, Checker, Declared, Entity};
use crate::types::{Alias, Field, Kind, MAX_OBJECT_BYTES, Number, Qualifiers, Record, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

impl TagKind {
    fn spell(self, name: Option<&str>) -> String {
        format!("{} {}", ["struct", "union", "enum"][self as usize], name.unwrap_or("(unnamed)"))
    }
}

pub struct Enumerator {
    pub name: Symbol,
    pub value: i128,
    pub location: Location,
}

impl Checker<'_> {
    /// The type with this tag. `is_declaration` makes a new one unless the innermost scope has it.
    pub fn tagged_type(
        &mut self,
        kind: TagKind,
        name: Option<Symbol>,
        is_declaration: bool,
        location: Location,
    ) -> Type {
        let spelled = kind.spell(name.map(|name| self.text(name)));
        let previous =
            name.and_then(|name| if is_declaration { self.tags.get_in_innermost(name) } else { self.tags.get(name) });
        match previous {
            Some(binding) if binding.entity.0 == kind => return binding.entity.1,
            Some(binding) => {
                self.conflict(format!("'{spelled}' does not match the tag's declaration"), location, binding.location)
            }
            None => {}
        }
        let ty = if kind == TagKind::Enum {
            self.alias(Type::INT, Alias { name: spelled, align: None, pointer_sized: false })
        } else {
            let record = Record {
                name: spelled,
                is_union: kind == TagKind::Union,
                is_unnamed: name.is_none(),
                ..Record::default()
            };
            Type::new(Kind::Record(self.program.types.records.push(record)))
        };
        if let Some(name) = name {
            self.tags.declare(name, (kind, ty), Some(location));
        }
        ty
    }

    fn member_type(&mut self, member: &Declared, is_last: bool) -> Type {
        let (ty, types) = (member.ty, &self.program.types);
        let problem = match ty.kind {
            _ if member.parameters.is_some() => "a member cannot be a function",
            _ if member.storage.is_some() => "a member cannot have a storage class",
            _ if ty.space.is_some() => "a member has the address space of its object, and cannot be {}",
            _ if types.innermost(ty).is_opaque() => "a member cannot have the type {}",
            Kind::Array(_) if is_last => return ty,
            _ if !types.is_complete(ty) => "a member cannot have the incomplete type {}",
            _ => return ty,
        };
        self.reject_type(ty, member.location, problem)
    }

    /// `most_align` is what `#pragma pack` allows.
    pub fn define_record(
        &mut self,
        ty: Type,
        members: &[Declared],
        attributes: &Attributes,
        most_align: u32,
        location: Location,
    ) {
        let Kind::Record(id) = ty.kind else { return };
        let Record { ref name, is_union, is_unnamed, is_complete, .. } = self.program.types.records[id];
        if is_complete {
            return self.report(location, format!("redefinition of '{name}'"));
        }
        let align = attributes.align.unwrap_or(1);
        let mut record =
            Record { name: name.clone(), is_union, is_unnamed, is_complete: true, align, ..Record::default() };
        for (index, member) in members.iter().enumerate() {
            let ty = self.member_type(member, index + 1 == members.len());
            let natural = if attributes.packed || member.attributes.packed { 1 } else { self.program.types.align(ty) };
            let align = natural.max(member.attributes.align.unwrap_or(1)).min(most_align);
            let offset = if record.is_union { 0 } else { record.size.next_multiple_of(align) };
            record.align = record.align.max(align);
            record.size = record.size.max(offset + self.program.types.size(ty));
            if record.size > MAX_OBJECT_BYTES {
                self.report(member.location, format!("'{}' is larger than {MAX_OBJECT_BYTES} bytes", record.name));
                record.size = 0;
            }
            self.add_field(&mut record, Field { name: member.name, ty, offset, location: member.location });
        }
        record.size = record.size.next_multiple_of(record.align);
        self.program.types.records[id] = record;
    }

    fn add_field(&mut self, record: &mut Record, field: Field) {
        let element = self.program.types.innermost(field.ty);
        let inner = self.program.types.record(element);
        record.has_const_member |= element.is(Qualifiers::CONST) || inner.is_some_and(|inner| inner.has_const_member);
        let device_only =
            self.is_device_only(element).then_some(field).or(inner.and_then(|inner| inner.device_only_member));
        record.device_only_member = record.device_only_member.or(device_only);
        let names: Vec<Symbol> = match field.name {
            Some(name) => vec![name],
            None => inner.iter().flat_map(|inner| inner.by_name.keys().copied()).collect(),
        };
        record.fields.push(field);
        for name in names {
            if let Some(previous) = record.by_name.insert(name, record.fields.len() as u32 - 1) {
                let previous = record.fields[previous as usize].location;
                self.conflict(format!("duplicate member '{}'", self.text(name)), field.location, Some(previous));
            }
        }
    }

    /// An enumerator is an `int` if that holds it.
    pub fn declare_enumerator(&mut self, &Enumerator { name, value, location }: &Enumerator) {
        let number = [Number::Int, Number::UInt, Number::Long].into_iter().find(|number| number.holds(value));
        self.declare(name, Entity::Constant(Type::scalar(number.unwrap_or(Number::ULong)), value as u64), location);
    }

    /// As in Clang, the type is the first that holds every value, and unsigned unless one is negative.
    pub fn define_enum(
        &mut self,
        ty: Type,
        tag: Option<Symbol>,
        list: &[Enumerator],
        packed: bool,
        location: Location,
    ) -> Type {
        use Number::*;
        let narrow = [UChar, Char, UShort, Short].into_iter().filter(|_| packed);
        let number =
            narrow.chain([UInt, Int, ULong, Long]).find(|number| list.iter().all(|one| number.holds(one.value)));
        let ty = match number {
            Some(number) => Type { kind: Kind::Number(number, 1), ..ty },
            None => self.reject_type(ty, location, "no integer type holds every value of {}"),
        };
        for enumerator in list.iter().filter(|enumerator| !Int.holds(enumerator.value)) {
            self.names.declare(
                enumerator.name,
                Entity::Constant(ty, enumerator.value as u64),
                Some(enumerator.location),
            );
        }
        if let Some(tag) = tag {
            self.tags.declare(tag, (TagKind::Enum, ty), Some(location));
        }
        if ty.alias.is_some_and(|alias| !self.defined_enums.insert(alias)) {
            self.reject_type(ty, location, "redefinition of {}");
        }
        ty
    }
}
