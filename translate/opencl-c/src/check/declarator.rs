//! What a declaration says about one name, and the types that declarators derive.

use scoria_ir::{AddressSpace, ImageAccess, ImageType, Unroll};
use scoria_preprocessor::{Location, Symbol};

use super::{Checker, Entity};
use crate::types::{Alias, Kind, MAX_OBJECT_BYTES, Number, Qualifiers, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StorageClass {
    Typedef,
    Extern,
    Static,
}

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub align: Option<u32>,
    pub packed: bool,
    pub overloadable: bool,
    pub weak: bool,
    pub inline: bool,
    pub kernel: bool,
    /// From `ext_vector_type`.
    pub vector_lanes: Option<u32>,
    /// From `vector_size`.
    pub vector_bytes: Option<u32>,
    pub required_work_group_size: Option<[u32; 3]>,
    pub work_group_size_hint: Option<[u32; 3]>,
    pub vector_type_hint: Option<Type>,
    pub unroll: Option<Unroll>,
}

/// One step from the type of a declaration's specifiers towards that of its name.
pub enum Derivation {
    Pointer(Qualifiers, Option<AddressSpace>),
    /// The qualifiers are those of the pointer that a parameter becomes.
    Array(Option<i128>, Qualifiers),
    Function(Vec<Parameter>),
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: Option<Symbol>,
    pub ty: Type,
    pub location: Location,
}

pub struct Declared {
    pub name: Option<Symbol>,
    pub location: Location,
    /// The result's, if there are parameters.
    pub ty: Type,
    pub parameters: Option<Vec<Parameter>>,
    pub storage: Option<StorageClass>,
    pub attributes: Attributes,
}

impl Checker<'_> {
    /// Gives the type, and the parameters if it is a function's result.
    pub fn derive(
        &mut self,
        mut ty: Type,
        derivations: impl IntoIterator<Item = Derivation>,
        location: Location,
    ) -> (Type, Option<Vec<Parameter>>) {
        let mut parameters = None;
        for derivation in derivations {
            if parameters.is_some() {
                self.report(location, "OpenCL C has no pointers to functions");
                return (Type::ERROR, None);
            }
            match derivation {
                Derivation::Pointer(qualifiers, space) => {
                    ty = Type { qualifiers, space, ..self.pointer_type(ty, location) }
                }
                Derivation::Array(length, _) => ty = self.array_type(ty, length, location),
                Derivation::Function(list) => parameters = Some(list),
            }
        }
        (ty, parameters)
    }

    fn pointer_type(&mut self, pointee: Type, location: Location) -> Type {
        match pointee.kind {
            Kind::Error | Kind::Image(_) | Kind::Sampler => {
                self.reject_type(pointee, location, "nothing may point to {}")
            }
            _ => self.program.types.pointer_to(pointee.in_space(pointee.space.unwrap_or(self.dialect.pointee_space))),
        }
    }

    pub(super) fn array_type(&mut self, element: Type, length: Option<i128>, location: Location) -> Type {
        if matches!(element.kind, Kind::Error | Kind::Image(_) | Kind::Sampler) {
            return self.reject_type(element, location, "an array cannot hold {}");
        }
        if !self.program.types.is_complete(element) {
            return self.reject_type(element, location, "an array cannot hold the incomplete type {}");
        }
        if length.is_some_and(|length| length < 0) {
            return self.reject_type(element, location, "the array of {} has a negative length");
        }
        let array = self.program.types.array_of(element, length.map(|length| length.try_into().unwrap_or(u32::MAX)));
        array.unwrap_or_else(|| {
            self.reject_type(element, location, &format!("the array of {{}} is larger than {MAX_OBJECT_BYTES} bytes"))
        })
    }

    /// Applies `ext_vector_type` and `vector_size`.
    pub fn vectorize(&mut self, ty: Type, attributes: &Attributes, location: Location) -> Type {
        let size = self.program.types.size(ty).max(1);
        let from_bytes = attributes.vector_bytes.map(|bytes| if bytes % size == 0 { bytes / size } else { 0 });
        match (attributes.vector_lanes.or(from_bytes), ty.kind) {
            (None, _) => ty,
            (Some(lanes @ (2..=4 | 8 | 16)), Kind::Number(number, 1)) if number != Number::Bool => {
                Type::vector(number, lanes as u8).within(ty)
            }
            _ => {
                self.reject_type(ty, location, "a vector needs 2, 3, 4, 8 or 16 integers or floats, and this is of {}")
            }
        }
    }

    pub fn with_access(&mut self, ty: Type, access: ImageAccess, location: Location) -> Type {
        let Kind::Image(image) = ty.kind else {
            return self.reject_type(ty, location, "only an image may have an access qualifier, not {}");
        };
        if access == ImageAccess::ReadWrite && !self.dialect.read_write_images {
            self.report(location, "read_write needs OpenCL C 3.0 and a device with __opencl_c_read_write_images");
        }
        Type { kind: Kind::Image(ImageType { access, ..image }), ..ty }
    }

    /// Declares a parameter in the scope of its list. An array becomes a pointer with the qualifiers `in_brackets`.
    pub fn parameter(&mut self, declared: Declared, in_brackets: Qualifiers) -> Parameter {
        let Declared { name, location, mut ty, .. } = declared;
        if let Some((element, _)) = self.program.types.element(ty) {
            ty = Type { qualifiers: in_brackets, ..self.pointer_type(element, location) };
        }
        let problem = match ty.kind {
            _ if declared.parameters.is_some() => "OpenCL C has no pointers to functions",
            _ if declared.storage.is_some() => "a parameter cannot have a storage class",
            Kind::Void => "a parameter cannot have the type {}",
            Kind::Number(Number::Half, _) if !self.dialect.half => "a parameter of type {} requires cl_khr_fp16",
            _ if ty.space.is_some_and(|space| space != AddressSpace::Private) => {
                "a parameter is private, and cannot have the type {}"
            }
            _ => "",
        };
        if !problem.is_empty() {
            ty = self.reject_type(ty, location, problem);
        }
        let parameter = Parameter { name, ty: ty.in_space(AddressSpace::Private), location };
        self.parameter_variable(parameter);
        parameter
    }

    pub fn typedef(&mut self, name: Symbol, declared: &Declared) {
        let Declared { location, mut ty, attributes, .. } = *declared;
        if declared.parameters.is_some() {
            ty = self.reject_type(ty, location, "OpenCL C has no pointers to functions, and no names for their types");
        }
        let previous = match self.names.get_in_innermost(name) {
            None if self.names.depth() == 0 => self.look_up(name).map(|entity| (entity, None)),
            previous => previous.map(|binding| (binding.entity, binding.location)),
        };
        // Overloads are linked by the names of their parameters' types, so an unnamed struct takes its first typedef's.
        if let (Kind::Record(record), None) = (ty.kind, ty.alias)
            && std::mem::take(&mut self.program.types.records[record].is_unnamed)
        {
            self.program.types.records[record].name = self.text(name).into();
        }
        let inner = ty.alias.map(|alias| &self.program.types.aliases[alias]);
        let alias = Alias {
            name: self.text(name).into(),
            align: attributes.align.or(inner.and_then(|inner| inner.align)),
            pointer_sized: self.program.types.is_pointer_sized(ty),
        };
        let entity = Entity::Type(self.alias(ty, alias));
        let Some((Entity::Type(old), previous)) = previous else { return self.declare(name, entity, location) };
        if !self.program.types.compatible(old, ty) || (old.qualifiers, old.space) != (ty.qualifiers, ty.space) {
            let (name, old, new) = (self.text(name), self.program.types.canonical(old), self.quote(ty));
            self.conflict(format!("redefinition of the type '{name}' from '{old}' to {new}"), location, previous);
        }
        self.names.declare(name, entity, Some(location));
    }
}
