//! Descriptor sets for one batch, where descriptors cannot be pushed. The pools are reused with the batch.

use std::sync::Arc;

use ash::vk;

use crate::device::{Owned, RawDevice};
use crate::{DescriptorKind, Result};

/// The descriptors of each kind in an ordinary pool.
const POOL_SIZE: u32 = 256;

#[derive(Default)]
pub(super) struct DescriptorPools {
    /// Each with its size.
    pools: Vec<(Owned<vk::DescriptorPool>, u32)>,
    current: usize,
    /// Descriptors taken from the current pool. Counting all kinds together means that it never runs out of one.
    taken: u32,
}

impl DescriptorPools {
    pub fn allocate(
        &mut self,
        device: &Arc<RawDevice>,
        layout: vk::DescriptorSetLayout,
        descriptors: u32,
    ) -> Result<vk::DescriptorSet> {
        while self.pools.get(self.current).is_some_and(|(_, size)| self.taken + descriptors > *size) {
            (self.current, self.taken) = (self.current + 1, 0);
        }
        if self.current == self.pools.len() {
            let size = POOL_SIZE.max(descriptors);
            let sizes =
                DescriptorKind::ALL.map(|kind| vk::DescriptorPoolSize { ty: kind.raw(), descriptor_count: size });
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(size).pool_sizes(&sizes);
            // SAFETY: no size is zero.
            self.pools.push((Owned::new(device, unsafe { device.create_descriptor_pool(&info, None) })?, size));
        }
        self.taken += descriptors;
        let layouts = [layout];
        let pool = self.pools[self.current].0.handle;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        // SAFETY: only this batch uses the pool.
        Ok(unsafe { device.allocate_descriptor_sets(&info) }?[0])
    }

    /// The GPU has finished with the sets.
    pub fn reset(&mut self, device: &RawDevice) -> Result<()> {
        for (pool, _) in self.pools.iter().take(self.current + 1) {
            // SAFETY: no set of the pool is in use.
            unsafe { device.reset_descriptor_pool(pool.handle, vk::DescriptorPoolResetFlags::empty()) }?;
        }
        (self.current, self.taken) = (0, 0);
        Ok(())
    }
}
