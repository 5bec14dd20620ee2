//! Binary semaphores that are shared with another API through file descriptors.

use std::sync::Arc;

use ash::{khr, vk};

use crate::device::Owned;
use crate::instance::Instance;
use crate::{Device, Error, Features, Result};

/// Each signal has one wait, which is submitted after it.
#[derive(Clone)]
pub struct Semaphore(pub(crate) Arc<Owned<vk::Semaphore>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SemaphoreHandle {
    /// Stands for the semaphore itself, on the same device and driver.
    Opaque,
    /// Stands for one signal.
    SyncFile,
}

impl SemaphoreHandle {
    pub(crate) const ALL: [Self; 2] = [Self::Opaque, Self::SyncFile];

    /// What a device has if it imports and exports these.
    pub fn feature(self) -> Features {
        match self {
            Self::Opaque => Features::OPAQUE_SEMAPHORES,
            Self::SyncFile => Features::SYNC_FILES,
        }
    }

    fn raw(self) -> vk::ExternalSemaphoreHandleTypeFlags {
        match self {
            Self::Opaque => vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD,
            Self::SyncFile => vk::ExternalSemaphoreHandleTypeFlags::SYNC_FD,
        }
    }

    pub(crate) fn is_supported(self, instance: &Instance, physical: vk::PhysicalDevice) -> bool {
        use vk::ExternalSemaphoreFeatureFlags as Flags;
        let query = vk::PhysicalDeviceExternalSemaphoreInfo::default().handle_type(self.raw());
        let mut support = vk::ExternalSemaphoreProperties::default();
        // SAFETY: the handle came from this instance.
        unsafe { instance.raw.get_physical_device_external_semaphore_properties(physical, &query, &mut support) };
        support.external_semaphore_features.contains(Flags::EXPORTABLE | Flags::IMPORTABLE)
    }
}

impl Device {
    fn semaphore_functions(&self, handle: SemaphoreHandle) -> Result<&khr::external_semaphore_fd::Device> {
        let functions = self.raw().semaphore_descriptors.as_ref();
        let functions = functions.filter(|_| self.description().features.contains(handle.feature()));
        functions.ok_or_else(|| Error::Unsupported(format!("the Vulkan driver cannot share {handle:?} semaphores")))
    }

    pub fn exportable_semaphore(&self, handle: SemaphoreHandle) -> Result<Semaphore> {
        self.semaphore_functions(handle)?;
        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(handle.raw());
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut export);
        // SAFETY: the device exports semaphores in this way.
        Ok(Semaphore(Arc::new(Owned::new(self.raw(), unsafe { self.raw().create_semaphore(&info, None) })?)))
    }

    /// Returns a new file descriptor, or -1 for a sync file whose signal has already come.
    ///
    /// # Safety
    /// The semaphore was made to export `handle`. A sync file takes the place of a wait, so a signal is submitted.
    pub unsafe fn export_semaphore(&self, semaphore: &Semaphore, handle: SemaphoreHandle) -> Result<i32> {
        let info = vk::SemaphoreGetFdInfoKHR::default().semaphore(semaphore.0.handle).handle_type(handle.raw());
        // SAFETY: the caller's promise.
        Ok(unsafe { self.semaphore_functions(handle)?.get_semaphore_fd(&info) }?)
    }

    /// # Safety
    /// The caller owns `descriptor`, and gives it up if this succeeds.
    pub unsafe fn import_semaphore(&self, handle: SemaphoreHandle, descriptor: i32) -> Result<Semaphore> {
        let (device, functions) = (self.raw(), self.semaphore_functions(handle)?);
        let mut info = vk::ImportSemaphoreFdInfoKHR::default().handle_type(handle.raw()).fd(descriptor);
        if handle == SemaphoreHandle::SyncFile {
            info.flags = vk::SemaphoreImportFlags::TEMPORARY;
        }
        // SAFETY: the device imports semaphores in this way, and nothing uses the new one yet.
        unsafe {
            let semaphore = Owned::new(device, device.create_semaphore(&vk::SemaphoreCreateInfo::default(), None))?;
            functions.import_semaphore_fd(&info.semaphore(semaphore.handle))?;
            Ok(Semaphore(Arc::new(semaphore)))
        }
    }
}
