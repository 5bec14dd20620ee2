//! Puts private and local variables into arrays: one for each class, with the element that suits its accesses.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use scoria_interface::{Binding, Features, ParameterKind};
use scoria_ir::{AddressSpace, Alu, Array, Body, Extent, LocalArgument, Op, ShaderOp, Storage, Type, Value};

use super::lifetimes::{ALWAYS, Lifetime, Lifetimes};
use super::usage::{Survey, Usage};
use crate::build::control::at_entry;
use crate::classes::{Class, Classes, is_buffer};
use crate::{Kernel, specialisation_id};

/// A private class of this size shares its array with others. A driver may keep a smaller one in registers.
const SHARED_BYTES: u32 = 256;

/// A smaller slot's lifetime is not worth finding.
const TRACKED_BYTES: u32 = 32;

/// The widest access. Programs cast local memory to vectors, whatever type it was declared with.
const LOCAL_ALIGNMENT: u32 = 16;

#[derive(Default)]
pub struct Placement {
    /// The offset of each variable and local argument in its array, as an `i32`.
    pub addresses: FxHashMap<Value, Value>,
    /// The index of each class's array, unless it is seen through views.
    pub arrays: FxHashMap<Class, u32>,
    /// All local memory, if it is seen through views.
    pub viewed: Option<Extent>,
}

struct Variable {
    pointer: Value,
    size: u32,
    align: u32,
}

/// What will lie in one array.
#[derive(Default)]
struct Group {
    classes: Vec<Class>,
    variables: Vec<Variable>,
    arguments: Vec<(Value, LocalArgument)>,
}

/// The groups that classes share, and then those of one class each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Views,
    Large(u32),
    Own(Class),
}

pub fn place(body: &mut Body, kernel: &mut Kernel, classes: &Classes, survey: &Survey) -> Placement {
    let mut members = members(body, kernel, classes);
    let local = || survey.values().filter(|usage| usage.space == AddressSpace::Local);
    let uses_views = kernel.has(Features::EXPLICIT_WORKGROUP_LAYOUT)
        && local().all(|usage| usage.pieces.iter().all(|&piece| kernel.is_native(piece)))
        && kernel.context.target.spirv_minor_version >= 4
        && local().any(|usage| usage.pieces.iter().any(|piece| piece.bytes() != usage.pieces[0].bytes()));

    let mut elements = Vec::new();
    let mut groups = BTreeMap::<Key, (Storage, Type, Group)>::new();
    for (&class, usage) in survey.iter().filter(|(_, usage)| !is_buffer(usage.space)) {
        let (own, element) = (members.remove(&class).unwrap_or_default(), element(usage, kernel));
        let (key, storage) = match usage.space {
            AddressSpace::Local if uses_views => (Key::Views, Storage::WorkgroupView),
            AddressSpace::Local => (Key::Own(class), Storage::Workgroup),
            _ if own.variables.iter().all(|variable| variable.size < SHARED_BYTES) => {
                (Key::Own(class), Storage::Function)
            }
            _ => {
                elements.extend((!elements.contains(&element)).then_some(element));
                (Key::Large(elements.iter().take_while(|&&other| other != element).count() as u32), Storage::Function)
            }
        };
        let group = &mut groups.entry(key).or_insert((storage, element, Group::default())).2;
        group.classes.push(class);
        group.variables.extend(own.variables);
        group.arguments.extend(own.arguments);
    }

    let lifetimes = Lifetimes::new(body);
    let mut placement = Placement::default();
    // Variables that are never accessed take no memory, but may be compared.
    for group in members.into_values() {
        placement.lay_out(body, group, Storage::Workgroup, Type::I8, &lifetimes);
    }
    for (storage, element, mut group) in groups.into_values() {
        let classes = std::mem::take(&mut group.classes);
        let extent = placement.lay_out(body, group, storage, element, &lifetimes);
        let interface = &mut kernel.layout.interface;
        let total = match storage {
            Storage::Function => &mut interface.private_memory_bytes,
            _ => &mut interface.local_memory_bytes,
        };
        *total = total.saturating_add(extent.fixed);
        if storage == Storage::WorkgroupView {
            placement.viewed = Some(extent);
        } else {
            placement.arrays.extend(classes.into_iter().map(|class| (class, kernel.layout.arrays.len() as u32)));
            kernel.layout.arrays.push(Array { storage, element, extent });
        }
    }
    placement
}

/// The variables and local arguments of each class.
fn members(body: &Body, kernel: &mut Kernel, classes: &Classes) -> BTreeMap<Class, Group> {
    let mut members = BTreeMap::<Class, Group>::new();
    for (pointer, instruction) in body.values.iter() {
        let (size, align) = match instruction.op {
            Op::SlotAddress(slot) => (body.slots[slot].size, body.slots[slot].align),
            Op::GlobalAddress(global) if instruction.ty.space() == Some(AddressSpace::Local) => {
                let global = &kernel.context.module.globals[global];
                (global.size, global.align.max(1 << global.size.clamp(1, LOCAL_ALIGNMENT).ilog2()))
            }
            _ => continue,
        };
        members.entry(classes.of(pointer)).or_default().variables.push(Variable { pointer, size, align });
    }
    for (index, (&pointer, parameter)) in body.params().iter().zip(&kernel.context.signature.parameters).enumerate() {
        if let ParameterKind::Pointer { space: AddressSpace::Local, align } = parameter.kind {
            let argument = LocalArgument { size_id: specialisation_id(index), align: align.max(LOCAL_ALIGNMENT) };
            kernel.layout.interface.arguments[index] = Binding::Local { size_id: argument.size_id };
            members.entry(classes.of(pointer)).or_default().arguments.push((pointer, argument));
        }
    }
    members
}

fn element(usage: &Usage, kernel: &Kernel) -> Type {
    let first = usage.pieces[0];
    let element = if usage.widest_atomic != 0 {
        Type::integer(8 * usage.widest_atomic)
    } else if usage.pieces.len() == 1 {
        first
    } else if usage.pieces.iter().all(|piece| piece.scalar == first.scalar) {
        first.element()
    } else if usage.space == AddressSpace::Local {
        // A store into part of an element that others share would take two atomics.
        Type::integer(8 * usage.narrowest_store.min(4))
    } else {
        Type::I32
    };
    if kernel.is_native(element) { element } else { Type::I32 }
}

impl Placement {
    /// Stacks the variables in the order in which their lifetimes start, each above those that are still in use.
    fn lay_out(
        &mut self,
        body: &mut Body,
        group: Group,
        storage: Storage,
        element: Type,
        lifetimes: &Lifetimes,
    ) -> Extent {
        let is_tracked = storage == Storage::Function && group.variables.len() > 1;
        let lifetime = |variable: &Variable| match is_tracked && variable.size >= TRACKED_BYTES {
            true => lifetimes.of(body, variable.pointer),
            false => ALWAYS,
        };
        let mut variables: Vec<(Lifetime, &Variable)> =
            group.variables.iter().map(|variable| (lifetime(variable), variable)).collect();
        variables.sort_by_key(|(lifetime, variable)| (*lifetime.start(), Reverse((*lifetime.end(), variable.align))));
        let mut fixed = 0u32;
        // Where each variable ends, in memory and in time.
        let mut stack: Vec<(u32, u32)> = Vec::new();
        for (lifetime, variable) in variables {
            while stack.pop_if(|top| top.1 < *lifetime.start()).is_some() {}
            let align = variable.align.max(element.bytes());
            let start = stack.last().map_or(0, |top| top.0).checked_next_multiple_of(align).unwrap_or(u32::MAX);
            let end = start.saturating_add(variable.size.max(1));
            stack.push((end, *lifetime.end()));
            fixed = fixed.max(end);
            self.addresses.insert(variable.pointer, body.constant(Type::I32, start.into()));
        }
        let mut end = body.constant(Type::I32, fixed.into());
        if !group.arguments.is_empty() {
            at_entry(body, |builder| {
                for &(pointer, LocalArgument { size_id, align }) in &group.arguments {
                    let raised = builder.alu_constant(Alu::Add, end, (align - 1).into());
                    let start = builder.alu_constant(Alu::And, raised, (!(align - 1)).into());
                    let size = builder.push(Op::Shader(ShaderOp::Specialisation(size_id)), Type::I32, &[]);
                    end = builder.alu(Alu::Add, &[start, size]);
                    self.addresses.insert(pointer, start);
                }
            });
        }
        Extent { fixed, arguments: group.arguments.into_iter().map(|argument| argument.1).collect() }
    }
}
