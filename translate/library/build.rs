//! Compiles the library's OpenCL C to IR, and encodes each function's body on its own.

use std::error::Error;
use std::path::Path;
use std::{env, fs, thread};

use scoria_interface::{Options, Target};
use scoria_ir::{Id, Linkage, Module, Position};

const UNITS: [&str; 3] = ["math/float.cl", "math/double.cl", "math/half.cl"];

fn compile(unit: &str) -> Result<Module, String> {
    let source = format!("#include \"primitives.h\"\n#include \"{unit}\"\n");
    let options = Options { include_directories: vec!["cl".into()], ..Options::default() };
    let compilation = scoria_opencl_c::compile(source.as_bytes(), &[], &options, &Target::desktop());
    eprint!("{}", compilation.log);
    compilation.module.filter(|_| compilation.log.is_empty()).ok_or_else(|| format!("{unit} has errors or warnings"))
}

fn compile_all() -> Result<Module, String> {
    UNITS.into_iter().try_fold(Module::default(), |mut library, unit| {
        library.append(compile(unit)?).map_err(|errors| errors.join("\n"))?;
        Ok(library)
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=cl");
    let compiler = thread::Builder::new().stack_size(scoria_opencl_c::STACK_BYTES).spawn(compile_all)?;
    let mut library = compiler.join().map_err(|_| "the front end panicked")??;

    let mut functions = Vec::new();
    for id in library.functions.ids() {
        let function = &mut library.functions[id];
        // The linker finds functions by name, and static ones share theirs between units.
        let name = match function.linkage {
            Linkage::Internal => format!("{}.{}", function.name, id.index()),
            _ => function.name.clone(),
        };
        let mut bytes = Vec::new();
        if let Some(body) = &mut function.body {
            body.compact();
            body.values.values_mut().for_each(|instruction| instruction.position = Position::default());
            bytes = postcard::to_stdvec(body)?;
        }
        functions.push((name, function.signature.clone(), bytes));
    }
    library.globals.values_mut().for_each(|global| global.linkage = Linkage::Internal);
    let encoded = postcard::to_stdvec(&(functions, library.globals))?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("library"), encoded)?)
}
