//! What a kernel may take, and how the host sees it.

use scoria_interface::{self as interface, KernelSignature, ParameterKind, Standard};
use scoria_ir::{AddressSpace, Linkage};

use super::{Checker, Declared, Parameter};
use crate::tree::FunctionId;
use crate::types::{Kind, Number, Qualifiers, Type};

impl Checker<'_> {
    /// The host cannot know the size or the meaning of such a value.
    pub(super) fn is_device_only(&self, ty: Type) -> bool {
        matches!(ty.kind, Kind::Number(Number::Bool, _) | Kind::Event) || self.program.types.is_pointer_sized(ty)
    }

    /// The attributes of all declarations add up, and the definition names the parameters.
    pub(super) fn declare_kernel(&mut self, id: FunctionId, name: &str, declared: &Declared, parameters: &[Parameter]) {
        let Declared { location, attributes, .. } = *declared;
        if declared.ty.kind != Kind::Void {
            self.reject_type(declared.ty, location, "a kernel must return void, not {}");
        }
        if self.program.functions[id].linkage == Linkage::Internal || attributes.overloadable {
            self.report(location, "a kernel cannot be static or overloadable");
        }
        let parameters = parameters.iter().map(|parameter| self.kernel_parameter(parameter)).collect();
        let hint = attributes.vector_type_hint.map(|ty| format!("vec_type_hint({})", self.program.types.bare(ty)));
        let function = &mut self.program.functions[id];
        let kernel = function.kernel.get_or_insert_with(|| KernelSignature { name: name.into(), ..Default::default() });
        if function.definition.is_none() {
            kernel.parameters = parameters;
        }
        kernel.required_work_group_size = attributes.required_work_group_size.or(kernel.required_work_group_size);
        kernel.work_group_size_hint = attributes.work_group_size_hint.or(kernel.work_group_size_hint);
        let sizes = [
            ("reqd_work_group_size", attributes.required_work_group_size),
            ("work_group_size_hint", attributes.work_group_size_hint),
        ];
        let sizes = sizes.into_iter().filter_map(|(name, size)| size.map(|[x, y, z]| format!("{name}({x},{y},{z})")));
        for attribute in sizes.chain(hint) {
            if !kernel.attributes.contains(&attribute) {
                kernel.attributes = format!("{} {attribute}", kernel.attributes).trim_start().into();
            }
        }
    }

    fn kernel_parameter(&mut self, &Parameter { name, ty, location }: &Parameter) -> interface::Parameter {
        let types = &self.program.types;
        let pointee = types.pointee(ty);
        let space = pointee.and_then(|pointee| pointee.space);
        let kind = match (ty.kind, pointee.zip(space)) {
            (Kind::Image(image), _) => ParameterKind::Image(image),
            (Kind::Sampler, _) => ParameterKind::Sampler,
            (_, Some((pointee, space))) => ParameterKind::Pointer { space, align: types.align(pointee) },
            _ => ParameterKind::Value { size: types.size(ty), align: types.natural_align(ty).max(types.align(ty)) },
        };
        let points_to = |qualifiers| pointee.is_some_and(|pointee| pointee.is(qualifiers));
        let described = interface::Parameter {
            name: name.map_or("", |name| self.text(name)).into(),
            type_name: types.bare(ty),
            kind,
            is_const: points_to(Qualifiers::CONST) || space == Some(AddressSpace::Constant),
            is_restrict: pointee.is_some() && ty.is(Qualifiers::RESTRICT),
            is_volatile: points_to(Qualifiers::VOLATILE),
        };
        let member = types.record(ty).and_then(|record| record.device_only_member);
        let problem = if matches!(space, Some(AddressSpace::Private | AddressSpace::Generic)) {
            "a kernel's pointer must point to the global, constant or local address space, unlike {}"
        } else if pointee.is_some_and(Type::is_pointer) && self.dialect.standard < Standard::Cl20 {
            "a kernel cannot take {}, a pointer to a pointer, before OpenCL C 2.0"
        } else if self.is_device_only(ty) || member.is_some() {
            "a kernel's parameter cannot have the type {}"
        } else {
            return described;
        };
        self.reject_type(ty.unqualified(), location, problem);
        if let Some(member) = member {
            self.note(member.location, format!("it has a member of type {}", self.quote(member.ty)));
        }
        described
    }
}
