//! Optimisation passes over one kernel's IR.

#![forbid(unsafe_code)]

use scoria_interface::{KernelSignature, Target, Variant};
use scoria_ir::{Body, Module};

/// What a pass knows about the kernel whose body it changes.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub module: &'a Module,
    pub signature: &'a KernelSignature,
    pub variant: &'a Variant,
    pub target: &'a Target,
}

pub struct Pass {
    pub name: &'static str,
    pub run: fn(&mut Body, &Context),
}

/// The passes that follow [`inline`], in order.
pub const OPTIMISE: &[Pass] = &[];

pub fn inline(module: &Module, kernel: scoria_ir::FunctionId) -> Result<Body, String> {
    module.functions[kernel].body.clone().ok_or_else(|| "the kernel has no body".into())
}

/// Tidies the code that a rewrite left.
pub fn clean_up(body: &mut Body, _: &Context) {
    body.compact();
}
