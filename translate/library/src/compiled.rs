//! The part of the library that the build script compiled. Each body is decoded only when a program needs it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use scoria_ir::{Arena, Body, FunctionId, Global, GlobalId, Signature};

pub(crate) struct Function {
    pub name: &'static str,
    pub signature: Signature,
    /// Empty in a declaration.
    body: &'static [u8],
}

#[derive(Default)]
struct Library {
    functions: Arena<FunctionId, Function>,
    globals: Arena<GlobalId, Global>,
    by_name: FxHashMap<&'static str, FunctionId>,
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let bytes = include_bytes!(concat!(env!("OUT_DIR"), "/library"));
    let (functions, globals): (Vec<_>, _) = postcard::from_bytes(bytes).expect("the build script wrote this");
    let mut library = Library { globals, ..Library::default() };
    for (name, signature, body) in functions {
        library.by_name.insert(name, library.functions.push(Function { name, signature, body }));
    }
    library
});

pub(crate) fn function(id: FunctionId) -> &'static Function {
    &LIBRARY.functions[id]
}

pub(crate) fn global(id: GlobalId) -> &'static Global {
    &LIBRARY.globals[id]
}

/// The ids in it are those of [`function`] and [`global`].
pub(crate) fn body(name: &str) -> Option<Body> {
    let bytes = Some(function(*LIBRARY.by_name.get(name)?).body).filter(|bytes| !bytes.is_empty())?;
    Some(postcard::from_bytes(bytes).expect("the build script wrote this"))
}
