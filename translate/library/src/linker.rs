//! Gives bodies to the built-ins that a module calls, and to those that they call in turn.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use scoria_interface::{FloatTraits, Options, Standard, Switches, Target};
use scoria_ir::{
    AddressSpace, Alu, Body, Builder, Contents, Flags, Function, FunctionId, Global, GlobalId, IdMap, Linkage, Module,
    Op, Scalar, Signature, Terminator, Type, Value,
};
use scoria_signatures::{Base, CType, link_name, overloads, parse_link_name};

use crate::code::{Emitter, Site};
use crate::generate::{self, Call};
use crate::term::ir_type;
use crate::{compiled, primitives};

/// Defines each declaration in `module` that has the link name and the type of a built-in function of `target`, and
/// replaces the arithmetic that the device does less exactly than OpenCL demands. The new functions are internal, so
/// each unit keeps its own options and may define overloads of its own under the same names.
pub fn link(module: &mut Module, options: &Options, target: &Target) {
    let functions = module.functions.ids();
    let mut linker = Linker {
        module,
        options,
        target,
        by_name: FxHashMap::default(),
        builtins: IdMap::default(),
        globals: IdMap::default(),
        fence_variable: None,
        scratch: FxHashMap::default(),
        pending: Vec::new(),
    };
    linker.adopt_declarations();
    for id in functions {
        if let Some(body) = linker.module.functions[id].body.take() {
            linker.finish(id, body);
        }
    }
    while let Some(id) = linker.pending.pop() {
        let body = linker.define(id);
        linker.finish(id, body);
    }
}

/// A link name, taken apart.
struct Builtin {
    name: String,
    params: Vec<CType>,
}

pub(crate) struct Linker<'a> {
    module: &'a mut Module,
    pub options: &'a Options,
    pub target: &'a Target,
    by_name: FxHashMap<String, FunctionId>,
    builtins: IdMap<FunctionId, Option<Rc<Builtin>>>,
    /// The module's copies of the compiled library's tables.
    globals: IdMap<GlobalId, Option<GlobalId>>,
    fence_variable: Option<GlobalId>,
    scratch: FxHashMap<(Type, u32), GlobalId>,
    /// Functions that have no body yet.
    pending: Vec<FunctionId>,
}

fn signature(params: &[CType], result: Type) -> Signature {
    Signature { params: params.iter().copied().map(ir_type).collect(), result }
}

impl Linker<'_> {
    fn adopt_declarations(&mut self) {
        let mut known = FxHashMap::default();
        for id in self.module.functions.ids() {
            let function = &self.module.functions[id];
            let Some((name, params)) = parse_link_name(&function.name).filter(|_| function.body.is_none()) else {
                continue;
            };
            let candidates =
                known.entry(name.to_owned()).or_insert_with(|| overloads(name, Standard::Cl30, self.target));
            let overload = candidates.iter().find(|overload| overload.has_link_params(&params));
            if overload.is_some_and(|overload| function.signature == signature(&params, ir_type(overload.result))) {
                self.adopt(id);
            }
        }
    }

    fn adopt(&mut self, id: FunctionId) {
        let function = &mut self.module.functions[id];
        function.linkage = Linkage::Internal;
        self.builtins[id] =
            parse_link_name(&function.name).map(|(name, params)| Rc::new(Builtin { name: name.into(), params }));
        self.by_name.insert(function.name.clone(), id);
        self.pending.push(id);
    }

    fn require(&mut self, name: &str, signature: impl FnOnce() -> Signature) -> FunctionId {
        self.by_name.get(name).copied().unwrap_or_else(|| {
            let id = self.module.functions.push(Function::declaration(name, signature()));
            self.adopt(id);
            id
        })
    }

    pub fn require_builtin(&mut self, name: &str, params: &[CType], result: Type) -> FunctionId {
        self.require(&link_name(name, params), || signature(params, result))
    }

    /// It is weak, so that a program has one however many units use it.
    pub fn fence_variable(&mut self) -> GlobalId {
        *self.fence_variable.get_or_insert_with(|| {
            self.module.globals.push(Global {
                name: "fence order".into(),
                linkage: Linkage::Weak,
                space: AddressSpace::Global,
                size: 4,
                align: 4,
                contents: Some(Contents::default()),
                data_offset: None,
            })
        })
    }

    pub fn scratch(&mut self, element: Type, count: u32) -> GlobalId {
        *self.scratch.entry((element, count)).or_insert_with(|| {
            let (name, align) = (format!("scratch.{element}.{count}"), element.bytes());
            let (linkage, space, size) = (Linkage::Internal, AddressSpace::Local, align * count);
            self.module.globals.push(Global { name, linkage, space, size, align, contents: None, data_offset: None })
        })
    }

    fn define(&mut self, id: FunctionId) -> Body {
        let Function { name, signature, .. } = &self.module.functions[id];
        if let Some(body) = compiled::body(name) {
            return self.import(body);
        }
        let builtin = self.builtins[id].clone().expect("what is not compiled has a link name");
        let (mut body, result) = (Body::new(&signature.params), signature.result);
        let (entry, params) = (body.entry, body.params().to_vec());
        let mut builder = Builder::new(&mut body, entry);
        let value = self.generate(&mut builder, &builtin, &params, result);
        builder.terminate(Terminator::Return((result != Type::VOID).then_some(value)));
        body
    }

    fn generate(&mut self, builder: &mut Builder<'_>, builtin: &Builtin, args: &[Value], result: Type) -> Value {
        let code: &dyn Emitter = &Site::new(builder, self);
        let args: Vec<_> = args.iter().zip(&builtin.params).map(|(&value, &ty)| code.term(value, ty)).collect();
        generate::generate(&Call { code, name: &builtin.name, args: &args, result }).value
    }

    /// Makes a body of the compiled library refer to this module.
    fn import(&mut self, mut body: Body) -> Body {
        primitives::lower(&mut body, self.options, self.target);
        body.map_ops(|instruction| match &mut instruction.op {
            Op::Call(callee) => {
                let function = compiled::function(*callee);
                *callee = self.require(function.name, || function.signature.clone());
            }
            Op::GlobalAddress(global) => {
                let copy = || self.module.globals.push(compiled::global(*global).clone());
                *global = *self.globals[*global].get_or_insert_with(copy);
            }
            _ => {}
        });
        body
    }

    fn finish(&mut self, id: FunctionId, mut body: Body) {
        body.rewrite(|builder, value| match builder.body[value].op {
            Op::Call(callee) => {
                let builtin = self.builtins[callee].as_ref().filter(|builtin| generate::is_intrinsic(&builtin.name));
                let (builtin, args) = (builtin?.clone(), builder.body[value].args.clone());
                Some(self.generate(builder, &builtin, &args, builder.ty(value)))
            }
            Op::Alu(alu @ (Alu::FDiv | Alu::FConvert), flags) if !flags.contains(Flags::APPROXIMATE) => {
                let (ty, args) = (builder.ty(value), builder.body[value].args.clone());
                let params: Vec<_> = args.iter().map(|&arg| float_type(builder.ty(arg))).collect();
                let name = self.replacement(alu, params[0].base, float_type(ty))?;
                Some(builder.push(Op::Call(self.require_builtin(&name, &params, ty)), ty, &args))
            }
            _ => None,
        });
        self.module.functions[id].body = Some(body);
    }

    /// The built-in that must do the work of a division or a conversion, if the device's instruction will not do.
    fn replacement(&self, alu: Alu, from: Base, to: CType) -> Option<String> {
        if alu == Alu::FConvert {
            return (!generate::converts_exactly(self.target, from, to.base)).then(|| format!("convert_{to}"));
        }
        let relaxed = from == Base::Float
            && self.options.has(Switches::UNSAFE_MATH_OPTIMIZATIONS)
            && !self.options.has(Switches::CORRECTLY_ROUNDED_DIVIDE_SQRT);
        let exact = generate::traits(self.target, from).contains(FloatTraits::EXACT_DIVIDE);
        (!relaxed && !exact).then(|| "__divide".into())
    }
}

fn float_type(ty: Type) -> CType {
    let base = match ty.scalar {
        Scalar::F16 => Base::Half,
        Scalar::F32 => Base::Float,
        _ => Base::Double,
    };
    CType::new(base, ty.lanes)
}
