//! Handles. A handle is the address of an object in an `Arc`, and each reference that the application holds is one
//! strong count of it.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, offset_of};
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::api::entry_points::dispatch_table;
use crate::error::{Error, Result};
use crate::runtime::semaphore::Semaphore;
use crate::runtime::{
    CommandBuffer, Context, Device, Event, Header, Kernel, Memory, Platform, Program, Queue, Sampler, notify,
};

/// An object that the application knows by a handle.
///
/// # Safety
///
/// The type starts with its [`Header`], and no other type has its tag.
pub unsafe trait Object: Send + Sync + 'static {
    const TAG: u32;

    /// The error for a handle that is not of this type.
    fn invalid(reason: &str) -> Error;
    fn header(&self) -> &Header;
    fn context(&self) -> Option<&Context>;

    /// How many references the application holds.
    fn reference_count(&self) -> u32 {
        self.header().references.load(Relaxed)
    }
}

macro_rules! objects {
    ($($type:ident: $tag:literal, $code:ident, $name:literal, |$this:pat_param| $context:expr;)+) => {$(
        const _: () = assert!(offset_of!($type, header) == 0);

        // SAFETY: the header's offset is asserted above, and the tags in the table differ.
        unsafe impl Object for $type {
            const TAG: u32 = u32::from_le_bytes(*$tag);

            fn invalid(reason: &str) -> Error {
                error!($code, "the {} {reason}", $name)
            }

            fn header(&self) -> &Header {
                &self.header
            }

            fn context(&self) -> Option<&Context> {
                let $this = self;
                $context
            }
        }
    )+};
}

objects! {
    Platform: b"PLAT", CL_INVALID_PLATFORM, "cl_platform_id", |_| None;
    Device: b"DEVI", CL_INVALID_DEVICE, "cl_device_id", |_| None;
    Context: b"CONT", CL_INVALID_CONTEXT, "cl_context", |context| Some(context);
    Queue: b"QUEU", CL_INVALID_COMMAND_QUEUE, "cl_command_queue", |queue| Some(&queue.context);
    Memory: b"MEMO", CL_INVALID_MEM_OBJECT, "cl_mem", |memory| Some(&memory.context);
    Sampler: b"SAMP", CL_INVALID_SAMPLER, "cl_sampler", |sampler| Some(&sampler.context);
    Semaphore: b"SEMA", CL_INVALID_SEMAPHORE_KHR, "cl_semaphore_khr", |semaphore| Some(&semaphore.context);
    CommandBuffer: b"CBUF", CL_INVALID_COMMAND_BUFFER_KHR, "cl_command_buffer_khr", |buffer| Some(&buffer.queue.context);
    Program: b"PROG", CL_INVALID_PROGRAM, "cl_program", |program| Some(&program.context);
    Kernel: b"KERN", CL_INVALID_KERNEL, "cl_kernel", |kernel| Some(&kernel.program.context);
    Event: b"EVEN", CL_INVALID_EVENT, "cl_event", |event| Some(&event.context);
}

/// What the application passes as a `T`, not yet checked.
#[repr(transparent)]
pub struct Handle<T>(*const T);

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T: Object> Handle<T> {
    /// The handle of `object`, without a reference for the application.
    pub fn of(object: &Arc<T>) -> Self {
        object.header().dispatch.store(dispatch_table().cast_mut(), Relaxed);
        object.header().tag.store(T::TAG, Relaxed);
        Self(Arc::as_ptr(object))
    }

    pub fn of_optional(object: Option<&Arc<T>>) -> Self {
        object.map_or(Self(std::ptr::null()), Self::of)
    }

    /// Gives a reference to the application.
    pub fn publish(object: Arc<T>) -> Self {
        object.header().references.fetch_add(1, Relaxed);
        Self::of(&ManuallyDrop::new(object))
    }

    pub fn as_pointer(self) -> *mut c_void {
        self.0.cast_mut().cast()
    }

    pub fn is_null(self) -> bool {
        self.0.is_null()
    }

    /// The object, for the length of the call.
    pub fn get(&self) -> Result<Borrowed<'_, T>> {
        if self.is_null() {
            return Err(T::invalid("is null"));
        }
        // SAFETY: an object of any driver starts with a pointer to its dispatch table.
        if !self.0.is_aligned() || unsafe { self.0.cast::<*const c_void>().read() } != dispatch_table() {
            return Err(T::invalid("is not Scoria's"));
        }
        // SAFETY: only a header points at our dispatch table.
        if unsafe { &*self.0.cast::<Header>() }.tag.load(Relaxed) != T::TAG {
            return Err(T::invalid("is another kind of object, or was released"));
        }
        // SAFETY: `of` gave the tag to a `T` in an `Arc`, which the application keeps alive during the call. The count
        // that this `Arc` stands for is never given up.
        Ok(Borrowed(ManuallyDrop::new(unsafe { Arc::from_raw(self.0) }), PhantomData))
    }

    /// The object, which must belong to `context`.
    pub fn get_in(&self, context: &Context) -> Result<Borrowed<'_, T>> {
        let object = self.get()?;
        let is_member = object.context().is_some_and(|own| std::ptr::eq(own, context));
        ensure!(is_member, CL_INVALID_CONTEXT, "{}", T::invalid("belongs to another context").reason);
        Ok(object)
    }
}

/// An `Arc` that costs no count.
pub struct Borrowed<'a, T>(ManuallyDrop<Arc<T>>, PhantomData<&'a T>);

impl<T> Deref for Borrowed<'_, T> {
    type Target = Arc<T>;

    fn deref(&self) -> &Arc<T> {
        &self.0
    }
}

pub fn retain<T: Object>(handle: Handle<T>) -> Result<()> {
    Handle::publish(handle.get()?.clone());
    Ok(())
}

pub fn release<T: Object>(handle: Handle<T>) -> Result<()> {
    let counted = handle.get()?.header().references.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1));
    // Other objects may still hold this one, and their counts are not the application's to give up.
    counted.map_err(|_| T::invalid("was released more often than it was retained"))?;
    // SAFETY: `publish` leaked one strong count for the reference that was just taken away.
    notify::on_this_thread_after(|| unsafe { Arc::decrement_strong_count(handle.0) });
    Ok(())
}
