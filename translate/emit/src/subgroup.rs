//! What the invocations of a subgroup know and do together.

use scoria_ir::{SubgroupOp, Type, Value};
use spirv::{BuiltIn, Capability, Decoration, Op as Code, StorageClass};

use crate::module::Id;
use crate::{Declaration, Emitter};

impl Emitter<'_> {
    pub(crate) fn subgroup(&mut self, value: Value, op: SubgroupOp, args: &[Id]) {
        self.module.require(Capability::GroupNonUniform);
        let scope = self.module.word(spirv::Scope::Subgroup as u32);
        match op {
            SubgroupOp::Id => self.subgroup_input(value, BuiltIn::SubgroupId),
            SubgroupOp::Lane => self.subgroup_input(value, BuiltIn::SubgroupLocalInvocationId),
            SubgroupOp::BallotLow | SubgroupOp::BallotHigh => {
                self.module.require(Capability::GroupNonUniformBallot);
                let ty = self.module.ty(Type::I32.with_lanes(4));
                let words = self.module.compute(Code::GroupNonUniformBallot, ty, &[scope, args[0]]);
                self.define(value, Code::CompositeExtract, &[words, (op == SubgroupOp::BallotHigh).into()]);
            }
            SubgroupOp::Shuffle => {
                self.module.require(Capability::GroupNonUniformShuffle);
                self.define(value, Code::GroupNonUniformShuffle, &[scope, args[0], args[1]]);
            }
        }
    }

    fn subgroup_input(&mut self, value: Value, name: BuiltIn) {
        let variable = self.declare(Declaration::SubgroupInput(name), |emitter| {
            let ty = emitter.module.ty(Type::I32);
            let variable = emitter.module.variable(StorageClass::Input, ty);
            emitter.module.decorate(variable, Decoration::BuiltIn, &[name as u32]);
            variable
        });
        self.define(value, Code::Load, &[variable]);
    }
}
