//! Appends instructions to a block, and rewrites a body one instruction at a time.

use crate::{Access, Alu, Block, Body, Edge, Flags, Op, Position, Replacements, Terminator, Type, Value};

pub struct Builder<'a> {
    pub body: &'a mut Body,
    pub block: Block,
    /// What new instructions get.
    pub position: Position,
}

impl<'a> Builder<'a> {
    pub fn new(body: &'a mut Body, block: Block) -> Self {
        Self { body, block, position: Position::default() }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.body.ty(value)
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.body.constant(ty, bits)
    }

    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, ty.float_bits(value))
    }

    pub fn push(&mut self, op: impl Into<Op>, ty: Type, args: &[Value]) -> Value {
        let value = self.body.create(op.into(), ty, args, self.position);
        self.body[self.block].instructions.push(value);
        value
    }

    /// Any arithmetic but a conversion: the operands decide the result's type.
    pub fn alu(&mut self, alu: Alu, args: &[Value]) -> Value {
        self.alu_with(alu, Flags::empty(), args)
    }

    pub fn alu_with(&mut self, alu: Alu, flags: Flags, args: &[Value]) -> Value {
        let operand = self.ty(args[args.len() - 1]);
        let ty = if alu.is_comparison() { Type::BOOL.with_lanes(operand.lanes) } else { operand };
        self.push(Op::Alu(alu, flags), ty, args)
    }

    /// With a constant second operand.
    pub fn alu_constant(&mut self, alu: Alu, value: Value, bits: u64) -> Value {
        let constant = self.constant(self.ty(value), bits);
        self.alu(alu, &[value, constant])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.alu(Alu::Select, &[condition, if_true, if_false])
    }

    /// Does nothing to a value that has the type already.
    pub fn convert(&mut self, conversion: Alu, ty: Type, value: Value) -> Value {
        if self.ty(value) == ty { value } else { self.push(conversion, ty, &[value]) }
    }

    /// Truncates or extends an integer or a boolean.
    pub fn resize(&mut self, ty: Type, value: Value, signed: bool) -> Value {
        let conversion = match (ty.bits() < self.ty(value).bits(), signed) {
            (true, _) => Alu::Truncate,
            (false, true) => Alu::SignExtend,
            (false, false) => Alu::ZeroExtend,
        };
        self.convert(conversion, ty, value)
    }

    /// A scalar is its own only lane.
    pub fn extract(&mut self, vector: Value, lane: u8) -> Value {
        let ty = self.ty(vector);
        if !ty.is_vector() {
            return vector;
        }
        let lane = self.constant(Type::I32, lane.into());
        self.push(Op::Extract, ty.element(), &[vector, lane])
    }

    /// One lane makes a scalar.
    pub fn build(&mut self, lanes: &[Value]) -> Value {
        match lanes {
            [scalar] => *scalar,
            _ => self.push(Op::Build, self.ty(lanes[0]).with_lanes(lanes.len() as u8), lanes),
        }
    }

    pub fn splat(&mut self, scalar: Value, lanes: u8) -> Value {
        self.build(&[scalar; 16][..lanes.into()])
    }

    pub fn offset(&mut self, pointer: Value, bytes: Value) -> Value {
        self.push(Op::Offset, self.ty(pointer), &[pointer, bytes])
    }

    pub fn offset_constant(&mut self, pointer: Value, bytes: i64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let bytes = self.constant(Type::I64, bytes as u64);
        self.offset(pointer, bytes)
    }

    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Value {
        self.push(Op::Load(access), ty, &[pointer])
    }

    pub fn store(&mut self, pointer: Value, value: Value, access: Access) {
        self.push(Op::Store(access), Type::VOID, &[pointer, value]);
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        self.body[self.block].terminator = terminator;
    }

    pub fn jump(&mut self, block: Block, args: &[Value]) {
        self.terminate(Terminator::Jump(Edge::new(block, args)));
    }

    pub fn branch(&mut self, condition: Value, if_true: impl Into<Edge>, if_false: impl Into<Edge>) {
        self.terminate(Terminator::Branch { condition, edges: [if_true.into(), if_false.into()] });
    }
}

impl Body {
    /// Visits each reachable instruction, after those that it uses and with its operands up to date.
    ///
    /// The visitor builds before the instruction, and may add blocks and leave the builder in one of them: the rest of
    /// the old block continues there. It returns `None` to keep the instruction, or the value that replaces it, which
    /// may be any value if it has no result. Returns whether anything was replaced.
    pub fn rewrite(&mut self, mut visit: impl FnMut(&mut Builder<'_>, Value) -> Option<Value>) -> bool {
        let mut replacements = Replacements::default();
        let mut changed = false;
        for block in self.reverse_postorder() {
            let instructions = std::mem::take(&mut self[block].instructions);
            let terminator = std::mem::take(&mut self[block].terminator);
            self[block].instructions.reserve(instructions.len());
            let mut builder = Builder::new(self, block);
            for value in instructions {
                for arg in &mut builder.body[value].args {
                    *arg = replacements.get(*arg);
                }
                builder.position = builder.body[value].position;
                if let Some(new) = visit(&mut builder, value) {
                    replacements.set(value, new);
                    changed = true;
                } else {
                    builder.body[builder.block].instructions.push(value);
                }
            }
            builder.terminate(terminator);
        }
        replacements.apply(self);
        changed
    }
}
