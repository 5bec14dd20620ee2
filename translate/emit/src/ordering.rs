//! Fences and barriers, and the scopes and semantics that atomics share with them.

use scoria_ir::{MemoryModel, Order, Scope, Spaces};
use spirv::{Capability, MemorySemantics, Op as Code};

use crate::Emitter;
use crate::module::Id;

impl Emitter<'_> {
    pub(crate) fn fence(&mut self, order: Order, scope: Scope, spaces: Spaces) {
        if order != Order::Relaxed && !spaces.is_empty() {
            let operands = [self.fence_scope(scope, spaces), self.semantics(order, spaces)];
            self.module.statement(Code::MemoryBarrier, &operands);
        }
    }

    pub(crate) fn barrier(&mut self, execution: Scope, scope: Scope, spaces: Spaces) {
        let execution = if execution == Scope::Subgroup {
            self.module.require(Capability::GroupNonUniform);
            spirv::Scope::Subgroup
        } else {
            spirv::Scope::Workgroup
        };
        // Ordering local memory costs a barrier nothing, and programs rely on it whatever their flags say.
        let semantics = self.semantics(Order::AcquireRelease, spaces | Spaces::LOCAL);
        let operands = [self.module.word(execution as u32), self.fence_scope(scope, spaces), semantics];
        self.module.statement(Code::ControlBarrier, &operands);
    }

    /// Local memory is seen by no more than a work-group, and a wider fence is slower.
    fn fence_scope(&mut self, scope: Scope, spaces: Spaces) -> Id {
        self.memory_scope(if Spaces::LOCAL.contains(spaces) { Scope::WorkGroup } else { scope })
    }

    /// Vulkan orders nothing at the scope of one invocation, so the narrow scopes are widened.
    pub(crate) fn memory_scope(&mut self, scope: Scope) -> Id {
        self.module.word(if scope == Scope::Device { spirv::Scope::Device } else { spirv::Scope::Workgroup } as u32)
    }

    /// Vulkan has no sequential consistency, and treats it as acquire-release.
    pub(crate) fn semantics(&mut self, order: Order, spaces: Spaces) -> Id {
        let (visible, available) = (MemorySemantics::MAKE_VISIBLE, MemorySemantics::MAKE_AVAILABLE);
        let (mut semantics, publication) = match order {
            Order::Relaxed => return self.module.word(MemorySemantics::RELAXED.bits()),
            Order::Acquire => (MemorySemantics::ACQUIRE, visible),
            Order::Release => (MemorySemantics::RELEASE, available),
            _ => (MemorySemantics::ACQUIRE_RELEASE, visible | available),
        };
        semantics.set(publication, self.layout.memory_model == MemoryModel::Vulkan);
        semantics.set(MemorySemantics::WORKGROUP_MEMORY, spaces.contains(Spaces::LOCAL));
        semantics.set(MemorySemantics::UNIFORM_MEMORY, spaces.contains(Spaces::GLOBAL));
        semantics.set(MemorySemantics::IMAGE_MEMORY, spaces.contains(Spaces::IMAGE));
        self.module.word(semantics.bits())
    }
}
