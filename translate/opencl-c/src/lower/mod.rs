//! Turns the checked program into IR. Only what other units can reach is lowered.

mod expression;
mod place;
mod statement;

use rustc_hash::FxHashMap;
use scoria_ir::{self as ir, AddressSpace, Builder, IdMap, Linkage, Module, Position, Terminator, Value};
use scoria_preprocessor::{Diagnostics, Location, Sources};

use crate::tree::{Data, Definition, ExpressionId, FunctionId, LabelId, Program, Storage, VariableId};
use crate::types::Kind;

pub fn lower(program: &Program, sources: &Sources, diagnostics: &mut Diagnostics) -> Module {
    let mut unit = UnitLowering {
        program,
        sources,
        diagnostics,
        files: FxHashMap::default(),
        module: Module::default(),
        functions: IdMap::default(),
        globals: IdMap::default(),
        pending_functions: Vec::new(),
        pending_globals: Vec::new(),
    };
    for (id, function) in program.functions.iter() {
        if function.definition.is_some() && function.linkage != Linkage::Internal {
            unit.function(id);
        }
    }
    for (id, variable) in program.variables.iter() {
        if matches!(variable.storage, Storage::Static(Linkage::External, Some(_))) {
            unit.global(id);
        }
    }
    let mut lowered = 0;
    while let Some(&(source, function)) = unit.pending_functions.get(lowered) {
        unit.module.functions[function].body = unit.body(source, function);
        lowered += 1;
    }
    while let Some((data, global)) = unit.pending_globals.pop() {
        let relocations = data.addresses.iter().map(|(&offset, &target)| (offset, unit.global(target))).collect();
        unit.module.globals[global].contents = Some(ir::Contents { bytes: data.bytes.as_slice().into(), relocations });
    }
    unit.module
}

struct UnitLowering<'a> {
    program: &'a Program,
    sources: &'a Sources,
    diagnostics: &'a mut Diagnostics,
    files: FxHashMap<&'a str, u16>,
    module: Module,
    functions: IdMap<FunctionId, Option<ir::FunctionId>>,
    globals: IdMap<VariableId, Option<ir::GlobalId>>,
    pending_functions: Vec<(FunctionId, ir::FunctionId)>,
    pending_globals: Vec<(&'a Data, ir::GlobalId)>,
}

impl<'a> UnitLowering<'a> {
    fn position(&mut self, location: Location) -> Position {
        let (place, names) = (self.sources.position(location), &mut self.module.files);
        let file = *self.files.entry(place.file).or_insert_with(|| {
            names.push(place.file.into());
            (names.len() - 1).try_into().unwrap_or(u16::MAX)
        });
        Position { line: place.line, column: place.column.try_into().unwrap_or(u16::MAX), file }
    }

    fn function(&mut self, id: FunctionId) -> ir::FunctionId {
        if let Some(function) = self.functions[id] {
            return function;
        }
        let (source, types) = (&self.program.functions[id], &self.program.types);
        let hidden = Some(source.result).filter(|result| result.is_aggregate());
        let params = hidden.iter().chain(&source.parameters).map(|&ty| types.ir(ty)).collect();
        let result = if hidden.is_some() { ir::Type::VOID } else { types.ir(source.result) };
        let position = self.position(source.location);
        let function = self.module.functions.push(ir::Function {
            name: source.link_name.clone(),
            linkage: if source.definition.is_some() { source.linkage } else { Linkage::External },
            signature: ir::Signature { params, result },
            kernel: source.kernel.clone(),
            body: None,
            position,
        });
        self.functions[id] = Some(function);
        self.pending_functions.push((id, function));
        function
    }

    fn global(&mut self, id: VariableId) -> ir::GlobalId {
        if let Some(global) = self.globals[id] {
            return global;
        }
        let variable = &self.program.variables[id];
        let (linkage, data) = match &variable.storage {
            Storage::Static(linkage, data) => (*linkage, data.as_ref()),
            Storage::Automatic => (Linkage::Internal, None),
        };
        let space = variable.ty.space.unwrap_or(AddressSpace::Constant);
        let layout = (self.program.types.size(variable.ty), variable.align);
        let global = self.add_global(&variable.name, linkage, space, layout, data);
        self.globals[id] = Some(global);
        global
    }

    fn add_global(
        &mut self,
        name: &str,
        linkage: Linkage,
        space: AddressSpace,
        (size, align): (u32, u32),
        data: Option<&'a Data>,
    ) -> ir::GlobalId {
        let global = ir::Global { name: name.into(), linkage, space, size, align, contents: None, data_offset: None };
        let global = self.module.globals.push(global);
        self.pending_globals.extend(data.map(|data| (data, global)));
        global
    }

    fn body(&mut self, source: FunctionId, function: ir::FunctionId) -> Option<ir::Body> {
        let program = self.program;
        let source = &program.functions[source];
        let definition = source.definition.as_ref()?;
        let ir::Function { signature, position, .. } = &self.module.functions[function];
        let mut body = ir::Body::new(&signature.params);
        let (entry, result, position) = (body.entry, signature.result, *position);
        let mut lowering = Lowering {
            result_pointer: body.params().first().copied().filter(|_| source.result.is_aggregate()),
            builder: Builder { body: &mut body, block: entry, position },
            program,
            unit: self,
            result,
            slots: FxHashMap::default(),
            labels: FxHashMap::default(),
            bound: FxHashMap::default(),
            chain: Vec::new(),
            depth: 0,
        };
        let last = lowering.definition(definition);
        if source.result.kind != Kind::Void && body.reverse_postorder().contains(&last) {
            self.diagnostics
                .warning(definition.end, "control reaches the end of a function that should return a value");
        }
        Some(body)
    }
}

/// The lowering of one function.
struct Lowering<'a, 'b> {
    program: &'a Program,
    unit: &'b mut UnitLowering<'a>,
    builder: Builder<'b>,
    result: ir::Type,
    /// Where an aggregate result goes.
    result_pointer: Option<Value>,
    slots: FxHashMap<VariableId, Value>,
    labels: FxHashMap<LabelId, ir::Block>,
    bound: FxHashMap<ExpressionId, Value>,
    /// Expressions that wait for the value of their first operand.
    chain: Vec<ExpressionId>,
    depth: u32,
}

impl<'a> Lowering<'a, '_> {
    /// Gives the block of the closing brace.
    fn definition(&mut self, definition: &'a Definition) -> ir::Block {
        let first = usize::from(self.result_pointer.is_some());
        for (index, &parameter) in definition.parameters.iter().enumerate() {
            let (place, value) = (self.variable(parameter), self.builder.body.params()[first + index]);
            self.store(place, self.program.variables[parameter].ty, value);
        }
        self.statements(&definition.body);
        let last = self.builder.block;
        self.return_nothing();
        last
    }

    /// C allows this in a function with a result, as long as the caller ignores it.
    fn return_nothing(&mut self) {
        let value = (self.result != ir::Type::VOID).then(|| self.builder.body.undef(self.result));
        self.builder.terminate(Terminator::Return(value));
    }

    fn locate(&mut self, expression: ExpressionId) {
        self.builder.position = self.unit.position(self.program[expression].location);
    }
}
