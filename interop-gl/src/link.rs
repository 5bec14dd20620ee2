//! An application's object together with its twin.

use std::sync::Arc;

use scoria_vk_backend::{Device, ExportedMemory, Shared};

use crate::twin::Twin;
use crate::{Description, Result, ShareGroup};

pub struct Link {
    group: Arc<ShareGroup>,
    pub description: Description,
    pub(crate) twin: Twin,
}

impl Link {
    /// The twin is `storage` itself, which was made like the object and has `memory`.
    pub fn imported(
        group: &Arc<ShareGroup>,
        description: Description,
        device: &Device,
        storage: &Shared,
        memory: ExportedMemory,
    ) -> Result<Arc<Self>> {
        // GL owns the memory whenever the object is not acquired.
        let stream = device.stream();
        stream.record().release_shared(storage)?;
        stream.finish()?;
        let twin = group.worker.run(move |gl| Twin::imported(gl, description, memory))?;
        Ok(Arc::new(Self { group: group.clone(), description, twin }))
    }

    /// The contents pass through host memory, to and from any storage on any device.
    pub fn through_host(group: &Arc<ShareGroup>, description: Description) -> Result<Arc<Self>> {
        let twin = group.worker.run(move |gl| Twin::staging(gl, description))?;
        Ok(Arc::new(Self { group: group.clone(), description, twin }))
    }

    pub(crate) fn is_imported(&self) -> bool {
        self.twin.memory.is_some()
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let twin = self.twin;
        self.group.worker.post(move |gl| twin.delete(gl));
    }
}
