//! Memory objects that stand for GL objects, and who owns each at the moment.

mod create;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use opencl_sys::*;
use scoria_interop_gl::{ErrorKind, Fence, Link, Object, Release, ShareGroup, Transfer};
use scoria_vk_backend::{Access, Shared};

pub use self::create::{depth_stencil_formats, share};
use super::event::Fate;
use super::place::Place;
use super::{Command, Context, Device, Event, Memory, Work};
use crate::error::{Error, Result};

/// What the storage of such an object has. The flags change as commands are recorded, which is in their order.
pub struct Sharing {
    link: Arc<Link>,
    is_acquired: AtomicBool,
    is_written: AtomicBool,
}

impl From<scoria_interop_gl::Error> for Error {
    fn from(error: scoria_interop_gl::Error) -> Self {
        match error.kind {
            ErrorKind::Context => error!(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "{error}"),
            ErrorKind::Object => error!(CL_INVALID_GL_OBJECT, "{error}"),
            ErrorKind::MipLevel => error!(CL_INVALID_MIP_LEVEL, "{error}"),
            ErrorKind::Format => error!(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "{error}"),
            ErrorKind::Unsupported => error!(CL_INVALID_OPERATION, "{error}"),
            ErrorKind::Failed => error!(CL_OUT_OF_RESOURCES, "{error}"),
        }
    }
}

impl Context {
    pub fn share_group(&self) -> Result<&Arc<ShareGroup>> {
        self.gl.as_ref().ok_or_else(|| error!(CL_INVALID_CONTEXT, "the context was not made from an OpenGL context"))
    }
}

impl Memory {
    fn sharing(&self) -> Result<&Sharing> {
        let sharing = self.storage().gl.as_ref();
        sharing.ok_or_else(|| error!(CL_INVALID_GL_OBJECT, "the memory object was not made from an OpenGL object"))
    }

    pub fn gl_object(&self) -> Result<Object> {
        Ok(self.sharing()?.link.description.object)
    }
}

impl Sharing {
    pub(super) fn note_use(&self, command: cl_command_type, access: Access) -> Result<()> {
        if !matches!(command, CL_COMMAND_ACQUIRE_GL_OBJECTS | CL_COMMAND_RELEASE_GL_OBJECTS) {
            ensure!(self.is_acquired.load(Relaxed), CL_INVALID_GL_OBJECT, "an object of OpenGL's is not acquired");
            self.is_written.fetch_or(access == Access::Write, Relaxed);
        }
        Ok(())
    }
}

/// The transfers of those objects that are not yet with the owner that they go to.
fn transfers(objects: &[Arc<Memory>], device: &Device, acquires: bool) -> Result<Vec<Transfer>> {
    let mut transfers = Vec::new();
    for memory in objects {
        let sharing = memory.sharing()?;
        let storage = match memory.root().0.place(device, [0; 3])? {
            Place::Buffer(buffer, _) => Shared::Buffer(buffer),
            Place::Image(image, _) => Shared::Image(image),
        };
        if sharing.is_acquired.swap(acquires, Relaxed) != acquires {
            let is_changed = sharing.is_written.swap(false, Relaxed) || acquires;
            transfers.push(Transfer { link: sharing.link.clone(), storage, is_changed });
        }
    }
    Ok(transfers)
}

pub fn acquire(group: Arc<ShareGroup>, device: Arc<Device>, objects: Vec<Arc<Memory>>) -> Command<impl Work> {
    let fence = if objects.is_empty() { None } else { group.fence_current_context() };
    let uses: Vec<_> = objects.iter().map(|memory| (memory.clone(), Access::Write)).collect();
    Command::new(CL_COMMAND_ACQUIRE_GL_OBJECTS, uses, move |recorder| {
        let transfers = transfers(&objects, &device, true)?;
        if transfers.is_empty() { Ok(()) } else { Ok(group.acquire(recorder, &transfers, fence)?) }
    })
}

/// `recorded` is called if the command has anything to release, once it is no longer held behind a user event.
pub fn release(
    group: Arc<ShareGroup>,
    device: Arc<Device>,
    objects: Vec<Arc<Memory>>,
    recorded: impl FnOnce(Release) + Send + 'static,
) -> Command<impl Work> {
    let uses: Vec<_> = objects.iter().map(|memory| (memory.clone(), Access::Read)).collect();
    Command::new(CL_COMMAND_RELEASE_GL_OBJECTS, uses, move |recorder| {
        let transfers = transfers(&objects, &device, false)?;
        if !transfers.is_empty() {
            recorded(group.release(recorder, &transfers)?);
        }
        Ok(())
    })
}

/// An event that completes when GL has passed `fence`.
pub fn fence_event(context: Arc<Context>, fence: Fence) -> Result<Arc<Event>> {
    let stream = context.backend(&context.devices[0]).stream();
    let mut recorder = stream.record();
    recorder.after(move || fence.wait())?;
    let fate = Fate::Recorded(recorder.finish(), None);
    Ok(Event::new(context, None, CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR, None, Some(fate)))
}
