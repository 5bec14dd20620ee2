//! Memory and semaphores that another API imports, as opaque file descriptors.

use std::os::fd::{FromRawFd, OwnedFd};
use std::sync::Arc;

use ash::vk;

use crate::device::{Owned, RawDevice};
use crate::memory::Block;
use crate::{Device, Error, Result};

pub(crate) const OPAQUE_MEMORY: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;
const OPAQUE_SEMAPHORE: vk::ExternalSemaphoreHandleTypeFlags = vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;

/// An allocation that is dedicated to one buffer or image, which starts at its first byte.
pub struct ExportedMemory {
    pub descriptor: OwnedFd,
    pub size: u64,
}

/// A binary semaphore. Each signal has one wait, which is submitted after it.
#[derive(Clone)]
pub struct Semaphore(pub(crate) Arc<Owned<vk::Semaphore>>);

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
        let (device, physical) = (self.raw(), &self.raw().physical);
        let query = vk::PhysicalDeviceExternalSemaphoreInfo::default().handle_type(OPAQUE_SEMAPHORE);
        let mut support = vk::ExternalSemaphoreProperties::default();
        // SAFETY: the handle came from this instance.
        unsafe {
            physical.instance.raw.get_physical_device_external_semaphore_properties(physical.raw, &query, &mut support)
        };
        let can_export = support.external_semaphore_features.contains(vk::ExternalSemaphoreFeatureFlags::EXPORTABLE);
        let functions = device.semaphore_descriptors.as_ref().filter(|_| can_export);
        let functions = functions.ok_or_else(|| cannot_export("semaphores"))?;

        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(OPAQUE_SEMAPHORE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut export);
        // SAFETY: the device exports semaphores in this way, and Vulkan hands over a new descriptor.
        unsafe {
            let semaphore = Owned::new(device, device.create_semaphore(&info, None))?;
            let info = vk::SemaphoreGetFdInfoKHR::default().semaphore(semaphore.handle).handle_type(OPAQUE_SEMAPHORE);
            let descriptor = OwnedFd::from_raw_fd(functions.get_semaphore_fd(&info)?);
            Ok((Semaphore(Arc::new(semaphore)), descriptor))
        }
    }
}
