//! Gives all values of some types another, for a stage that then repairs the instructions.

use scoria_ir::{Arena, Body, Builder, IdMap, Instruction, Op, Type, Value};

use super::control::at_entry;

/// The instructions as they were.
pub struct Before(Arena<Value, Instruction>);

impl Before {
    pub fn result(&self, value: Value) -> Type {
        self.0[value].ty
    }

    pub fn operands(&self, value: Value) -> impl DoubleEndedIterator<Item = Type> + '_ {
        self.0[value].args.iter().map(|&arg| self.0[arg].ty)
    }

    /// The type of the last operand, which for `Select` too is that of the data.
    pub fn operand(&self, value: Value) -> Type {
        self.operands(value).next_back().unwrap_or(Type::VOID)
    }
}

/// `new_type` gives none for a type that stays. `floating` makes what stands for a constant or an address, given its
/// new type. The result is none if no value has changed.
pub fn retype(
    body: &mut Body,
    new_type: impl Fn(Type) -> Option<Type>,
    mut floating: impl FnMut(&mut Builder<'_>, Value, Type) -> Value,
) -> Option<Before> {
    let changed: Vec<_> =
        body.values.iter().filter_map(|(value, instruction)| Some((value, new_type(instruction.ty)?))).collect();
    if changed.is_empty() {
        return None;
    }
    let before = Before(body.values.clone());
    let mut replaced = IdMap::<Value, Option<Value>>::default();
    at_entry(body, |builder| {
        for (value, ty) in changed {
            match builder.body[value].op {
                Op::Undef => replaced[value] = Some(builder.body.undef(ty)),
                op if op.is_floating() => replaced[value] = Some(floating(builder, value, ty)),
                _ => builder.body[value].ty = ty,
            }
        }
    });
    body.map_uses(|value| replaced[value].unwrap_or(value));
    Some(before)
}

/// For [`retype`], where constants keep their bits.
pub fn same_bits(builder: &mut Builder<'_>, constant: Value, ty: Type) -> Value {
    builder.constant(ty, builder.body.as_constant(constant).unwrap_or_default())
}
