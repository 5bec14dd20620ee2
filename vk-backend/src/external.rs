//! Memory and semaphores that another API imports, as opaque file descriptors.

use std::os::fd::{FromRawFd, OwnedFd};

use ash::vk;

use crate::device::RawDevice;
use crate::memory::Block;
use crate::{Device, Error, Result, Semaphore, SemaphoreHandle};

pub(crate) const OPAQUE_MEMORY: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;

/// An allocation that is dedicated to one buffer or image, which starts at its first byte.
pub struct ExportedMemory {
    pub descriptor: OwnedFd,
    pub size: u64,
}

pub(crate) fn cannot_export(what: &str) -> Error {
    Error::Unsupported(format!("the Vulkan driver cannot export {what}"))
}

pub(crate) fn check_export(device: &RawDevice, support: vk::ExternalMemoryProperties) -> Result<()> {
    let can_export = support.external_memory_features.contains(vk::ExternalMemoryFeatureFlags::EXPORTABLE);
    if can_export && device.memory_descriptors.is_some() { Ok(()) } else { Err(cannot_export("such memory")) }
}

impl ExportedMemory {
    /// `block` was allocated for export, with this size.
    pub(crate) fn of(device: &RawDevice, block: &Block, size: u64) -> Result<Self> {
        let functions = device.memory_descriptors.as_ref().ok_or_else(|| cannot_export("memory"))?;
        let info = vk::MemoryGetFdInfoKHR::default().memory(block.memory.handle).handle_type(OPAQUE_MEMORY);
        // SAFETY: the memory can be exported in this way, and Vulkan hands over a new descriptor.
        Ok(Self { descriptor: unsafe { OwnedFd::from_raw_fd(functions.get_memory_fd(&info)?) }, size })
    }
}

impl Device {
    pub fn exported_semaphore(&self) -> Result<(Semaphore, OwnedFd)> {
        let semaphore = self.exportable_semaphore(SemaphoreHandle::Opaque)?;
        // SAFETY: it was made for this, and Vulkan hands over a new descriptor.
        let descriptor = unsafe { OwnedFd::from_raw_fd(self.export_semaphore(&semaphore, SemaphoreHandle::Opaque)?) };
        Ok((semaphore, descriptor))
    }
}
