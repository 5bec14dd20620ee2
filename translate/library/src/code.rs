//! Where a generator writes its instructions.

use std::cell::RefCell;

use scoria_interface::{Options, Target};
use scoria_ir::{Access, AddressSpace, Args, Body, Builder, GlobalId, Op, Value};
use scoria_signatures::{Base, CType, Pointer};

use crate::linker::Linker;
use crate::term::{Term, ir_type};

/// What terms share. It hides the lifetimes of [`Site`], so that a term has only one.
pub(crate) trait Emitter {
    fn with_builder(&self, action: &mut dyn FnMut(&mut Builder<'_>));
    /// The call of another built-in.
    fn callee(&self, name: &str, params: &[CType], result: CType) -> Op;
    fn fence_variable(&self) -> GlobalId;
    /// The variable in local memory that all collective functions use for an array of this type and length.
    fn scratch(&self, base: Base, count: u32) -> GlobalId;
    fn target(&self) -> &Target;
    fn options(&self) -> &Options;
}

/// A place in a body.
pub(crate) struct Site<'a, 'body, 'module> {
    pub builder: RefCell<&'a mut Builder<'body>>,
    pub linker: RefCell<&'a mut Linker<'module>>,
}

impl<'a, 'body, 'module> Site<'a, 'body, 'module> {
    pub fn new(builder: &'a mut Builder<'body>, linker: &'a mut Linker<'module>) -> Self {
        Self { builder: builder.into(), linker: linker.into() }
    }
}

impl Emitter for Site<'_, '_, '_> {
    fn with_builder(&self, action: &mut dyn FnMut(&mut Builder<'_>)) {
        action(&mut self.builder.borrow_mut());
    }

    fn callee(&self, name: &str, params: &[CType], result: CType) -> Op {
        Op::Call(self.linker.borrow_mut().require_builtin(name, params, ir_type(result)))
    }

    fn fence_variable(&self) -> GlobalId {
        self.linker.borrow_mut().fence_variable()
    }

    fn scratch(&self, base: Base, count: u32) -> GlobalId {
        self.linker.borrow_mut().scratch(ir_type(base.into()), count)
    }

    fn target(&self) -> &Target {
        self.linker.borrow().target
    }

    fn options(&self) -> &Options {
        self.linker.borrow().options
    }
}

impl<'a> dyn Emitter + 'a {
    fn builder<T>(&self, mut action: impl FnMut(&mut Builder<'_>) -> T) -> T {
        let mut result = None;
        self.with_builder(&mut |builder| result = Some(action(builder)));
        result.expect("the action has run")
    }

    fn body<T>(&self, mut action: impl FnMut(&mut Body) -> T) -> T {
        self.builder(|builder| action(builder.body))
    }

    pub fn term(&'a self, value: Value, ty: impl Into<CType>) -> Term<'a> {
        Term { code: self, value, ty: ty.into() }
    }

    pub fn constant(&'a self, ty: impl Into<CType>, bits: u64) -> Term<'a> {
        let ty = ty.into();
        self.term(self.body(|body| body.constant(ir_type(ty), bits)), ty)
    }

    pub fn constant_bits(&self, value: Value) -> Option<u64> {
        self.body(|body| body.as_constant(value))
    }

    /// The result of a `void` function that does nothing more.
    pub fn nothing(&'a self) -> Term<'a> {
        self.term(self.constant(Base::Int, 0).value, Base::Void)
    }

    pub fn push(&'a self, op: impl Into<Op>, ty: impl Into<CType>, args: &[Term<'a>]) -> Term<'a> {
        let (op, ty, args) = (op.into(), ty.into(), args.iter().map(|arg| arg.value).collect::<Args>());
        self.term(self.builder(|builder| builder.push(op, ir_type(ty), &args)), ty)
    }

    /// One lane makes a scalar.
    pub fn build(&'a self, lanes: impl IntoIterator<Item = Term<'a>>) -> Term<'a> {
        match &lanes.into_iter().collect::<Vec<_>>()[..] {
            [scalar] => *scalar,
            lanes => self.push(Op::Build, lanes[0].ty.with_lanes(lanes.len() as u8), lanes),
        }
    }

    pub fn call(&'a self, name: &str, result: impl Into<CType>, args: &[Term<'a>]) -> Term<'a> {
        let (result, params) = (result.into(), args.iter().map(|arg| arg.ty).collect::<Vec<_>>());
        self.push(self.callee(name, &params, result), result, args)
    }

    /// The address of a new private scalar.
    pub fn variable(&'a self, base: Base) -> Term<'a> {
        let pointer = Some(Pointer::to(AddressSpace::Private));
        self.term(self.body(|body| body.add_slot(base.bytes(), base.bytes())), CType { pointer, ..base.into() })
    }

    /// The address of the word that sequentially consistent fences update.
    pub fn fence_word(&'a self) -> Term<'a> {
        let (variable, pointer) = (self.fence_variable(), Some(Pointer::to(AddressSpace::Global)));
        self.term(
            self.body(|body| body.global_address(variable, AddressSpace::Global)),
            CType { pointer, ..Base::UInt.into() },
        )
    }

    pub fn local_array(&'a self, base: Base, count: u32) -> Term<'a> {
        let (global, pointer) = (self.scratch(base, count), Some(Pointer::to(AddressSpace::Local)));
        self.term(self.body(|body| body.global_address(global, AddressSpace::Local)), CType { pointer, ..base.into() })
    }

    pub fn load(&'a self, ty: impl Into<CType>, pointer: Term<'a>, align: u32) -> Term<'a> {
        self.push(Op::Load(Access::aligned(align)), ty, &[pointer])
    }

    pub fn store(&'a self, pointer: Term<'a>, value: Term<'a>, align: u32) -> Term<'a> {
        self.push(Op::Store(Access::aligned(align)), Base::Void, &[pointer, value])
    }

    /// Runs one of two arms, which give terms of one type.
    pub fn branch(
        &'a self,
        condition: Term<'a>,
        if_true: impl Fn() -> Term<'a>,
        if_false: impl Fn() -> Term<'a>,
    ) -> Term<'a> {
        let [first, second, merge] = [(); 3].map(|()| self.body(Body::add_block));
        self.builder(|builder| builder.branch(condition.value, first, second));
        let [ty, _] = [(first, &if_true as &dyn Fn() -> _), (second, &if_false)].map(|(block, arm)| {
            self.builder(|builder| builder.block = block);
            let result: Term<'a> = arm();
            self.builder(|builder| builder.jump(merge, &[result.value]));
            result.ty
        });
        self.builder(|builder| builder.block = merge);
        self.term(self.body(|body| body.add_param(merge, ir_type(ty))), ty)
    }

    pub fn when(&'a self, condition: Term<'a>, action: impl FnOnce()) {
        let [inside, merge] = [(); 2].map(|()| self.body(Body::add_block));
        self.builder(|builder| {
            builder.branch(condition.value, inside, merge);
            builder.block = inside;
        });
        action();
        self.builder(|builder| {
            builder.jump(merge, &[]);
            builder.block = merge;
        });
    }

    /// `for (index = start; index < end; index += step) each(index)`
    pub fn repeat(&'a self, [start, end, step]: [Term<'a>; 3], each: impl FnOnce(Term<'a>)) {
        let [header, inside, exit] = [(); 3].map(|()| self.body(Body::add_block));
        let index = self.term(self.body(|body| body.add_param(header, ir_type(start.ty))), start.ty);
        self.builder(|builder| {
            builder.jump(header, &[start.value]);
            builder.block = header;
        });
        let continues = index.less(end);
        self.builder(|builder| {
            builder.branch(continues.value, inside, exit);
            builder.block = inside;
        });
        each(index);
        let next = index + step;
        self.builder(|builder| {
            builder.jump(header, &[next.value]);
            builder.block = exit;
        });
    }
}
