//! Chooses Vulkan memory types. Only coherent memory is ever mapped, so no range needs a flush or an invalidation.

use ash::vk::{self, MemoryPropertyFlags as Flags};

use crate::Placement;
use crate::instance::Instance;

const MAPPABLE: Flags = Flags::from_raw(Flags::HOST_VISIBLE.as_raw() | Flags::HOST_COHERENT.as_raw());

pub(crate) struct MemoryTypes {
    properties: vk::PhysicalDeviceMemoryProperties,
    pub unified: bool,
}

impl MemoryTypes {
    pub fn query(instance: &Instance, physical: vk::PhysicalDevice, shares_host_memory: bool) -> Self {
        // SAFETY: the handle came from this instance.
        Self::new(unsafe { instance.raw.get_physical_device_memory_properties(physical) }, shares_host_memory)
    }

    fn new(properties: vk::PhysicalDeviceMemoryProperties, shares_host_memory: bool) -> Self {
        let is_both = |kind: &vk::MemoryType| kind.property_flags.contains(MAPPABLE | Flags::DEVICE_LOCAL);
        Self { unified: shares_host_memory && properties.memory_types_as_slice().iter().any(is_both), properties }
    }

    pub fn is_mapped(&self, placement: Placement) -> bool {
        placement == Placement::Host || self.unified
    }

    /// The best of the types whose bits are set in `allowed`.
    pub fn choose(&self, allowed: u32, placement: Placement, mapped: bool) -> Option<u32> {
        let required = if mapped { MAPPABLE } else { Flags::empty() };
        let ordinary = MAPPABLE | Flags::DEVICE_LOCAL | Flags::HOST_CACHED;
        let candidates = (0..).zip(self.properties.memory_types_as_slice()).filter(|(index, kind)| {
            allowed & (1 << index) != 0
                && kind.property_flags.contains(required)
                && ordinary.contains(kind.property_flags)
        });
        // Among equals the first is best: Vulkan lists plainer and faster types first.
        let best = candidates.min_by_key(|(_, kind)| {
            let local = kind.property_flags.contains(Flags::DEVICE_LOCAL);
            let uncached = mapped && !kind.property_flags.contains(Flags::HOST_CACHED);
            match placement {
                Placement::Device => (!local, uncached),
                Placement::Host => (uncached, local),
            }
        });
        best.map(|(index, _)| index)
    }

    pub fn device_heap_bytes(&self) -> u64 {
        let kind = self.properties.memory_types[self.choose(!0, Placement::Device, self.unified).unwrap_or(0) as usize];
        self.properties.memory_heaps[kind.heap_index as usize].size
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_discrete_gpu_stages_through_cached_host_memory() {
        let flags = [
            Flags::empty(),
            Flags::DEVICE_LOCAL,
            MAPPABLE,
            MAPPABLE | Flags::HOST_CACHED,
            MAPPABLE | Flags::DEVICE_LOCAL,
        ];
        let kinds = flags.map(|flags| vk::MemoryType::default().property_flags(flags));
        let types = MemoryTypes::new(vk::PhysicalDeviceMemoryProperties::default().memory_types(&kinds), false);
        assert!(!types.unified);
        assert_eq!(types.choose(!0, Placement::Device, false), Some(1));
        assert_eq!(types.choose(!0, Placement::Host, true), Some(3));
        assert_eq!(types.choose(0b10111, Placement::Host, true), Some(2));
        assert_eq!(types.choose(0b00011, Placement::Host, true), None);
    }
}
