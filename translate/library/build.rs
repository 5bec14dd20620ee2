//! Compiles the library's OpenCL C to IR, and encodes each function's body on its own.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use scoria_ir::{Id, Linkage, Module, Position};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=cl");
    let mut library = Module::default();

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
