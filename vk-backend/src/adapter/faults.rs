//! The one table of known faults of Vulkan drivers.

use ash::vk;
use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Faults: u32 {
        /// A shader's loops silently end after 65,535 iterations in all.
        const LOOP_LIMIT = 1 << 0;
    }
}

/// Each fault, its driver, and the first release without it.
const TABLE: [(Faults, vk::DriverId, [u32; 2]); 1] = [(Faults::LOOP_LIMIT, vk::DriverId::MESA_LLVMPIPE, [24, 1])];

impl Faults {
    /// Older releases of lavapipe give their version as 0.0.1, which sorts before every fix, as it should.
    pub(super) fn of(driver: vk::DriverId, version: u32) -> Self {
        let release = [version >> 22, vk::api_version_minor(version)];
        TABLE.into_iter().filter(|&(_, faulty, fixed)| faulty == driver && release < fixed).map(|row| row.0).collect()
    }
}
