//! Sorts pointers into classes, so that two pointers into one object are in one class.

use scoria_ir::{AddressSpace, Alu, Body, Id, Op, Value};

pub type Class = usize;

/// A union-find over a body's values, and one more member for each space that stands for pointers made from integers.
pub struct Classes {
    parents: Vec<usize>,
    values: usize,
}

/// Whether pointers into this space are device addresses.
pub fn is_buffer(space: AddressSpace) -> bool {
    matches!(space, AddressSpace::Global | AddressSpace::Constant)
}

impl Classes {
    pub fn new(body: &Body) -> Self {
        let values = body.values.len();
        let mut classes = Self { parents: (0..values + AddressSpace::Generic as usize + 1).collect(), values };
        let makes_address = |value: Value| {
            matches!(body[value].op, Op::Alu(Alu::IntToPointer, _)) && body.ty(value).space().is_some_and(is_buffer)
        };
        // Device addresses differ by themselves. Other pointers are offsets, which differ only within a class.
        let forges_addresses = body.instructions().any(makes_address);
        for block in body.reverse_postorder() {
            for &value in &body[block].instructions {
                let args = &body[value].args;
                let space = args.last().and_then(|&arg| body.ty(arg).space());
                match (body[value].op, space) {
                    (Op::Offset, _) => classes.link(body, value, args[0]),
                    (Op::Alu(Alu::Select, _), Some(_)) => {
                        args[1..].iter().for_each(|&arg| classes.link(body, value, arg))
                    }
                    (Op::Alu(Alu::IntToPointer, _), _) => classes.escape(body, value),
                    (Op::Alu(Alu::PointerToInt, _), Some(space)) if forges_addresses || !is_buffer(space) => {
                        classes.escape(body, args[0]);
                    }
                    (Op::Alu(alu, _), Some(space)) if alu.is_comparison() && !is_buffer(space) => {
                        classes.link(body, args[0], args[1]);
                    }
                    _ => {}
                }
            }
            for edge in body[block].terminator.edges() {
                for (&param, &argument) in body[edge.block].params.iter().zip(&edge.args) {
                    classes.link(body, param, argument);
                }
            }
        }
        for member in 0..classes.parents.len() {
            classes.parents[member] = classes.find(member);
        }
        classes
    }

    pub fn of(&self, pointer: Value) -> Class {
        self.parents[pointer.index()]
    }

    /// The class of the pointers that are made from integers, and of those that they may have come from.
    pub fn escaped(&self, space: AddressSpace) -> Class {
        self.parents[self.escape_member(space)]
    }

    fn escape_member(&self, space: AddressSpace) -> usize {
        self.values + if is_buffer(space) { AddressSpace::Global } else { space } as usize
    }

    /// Null points into nothing, and so joins nothing.
    fn link(&mut self, body: &Body, a: Value, b: Value) {
        let points = |value: Value| body.ty(value).is_pointer() && !matches!(body[value].op, Op::Const(0) | Op::Undef);
        if points(a) && points(b) {
            self.unite(a.index(), b.index());
            for constant in [a, b].into_iter().filter(|&value| body.as_constant(value).is_some()) {
                self.escape(body, constant);
            }
        }
    }

    fn escape(&mut self, body: &Body, pointer: Value) {
        if let Some(space) = body.ty(pointer).space() {
            self.unite(pointer.index(), self.escape_member(space));
        }
    }

    fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
    }

    fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }
}
