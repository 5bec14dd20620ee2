//! GLX. It uses the application's connection to the X server only to join the share group and to leave it.

use std::ffi::{CStr, c_char, c_void};

use parking_lot::Mutex;

use super::{Binding, Handles, library};
use crate::{ErrorKind, Result};

const SCREEN: i32 = 0x800C;
const DRAWABLE_TYPE: i32 = 0x8010;
const DONT_CARE: i32 = -1;
const CONTEXT_MAJOR_VERSION: i32 = 0x2091;
const LOSE_CONTEXT_ON_RESET: i32 = 0x8252;
const RESET_NOTIFICATION_STRATEGY: i32 = 0x8256;

type CreateContext = unsafe extern "system" fn(usize, usize, usize, i32, *const i32) -> usize;
type ErrorHandler = Option<extern "C" fn(usize, usize) -> i32>;

library! {
    Glx in ["libGLX.so.0", "libGL.so.1"];
    glXChooseFBConfig(usize, i32, *const i32, &mut i32) -> *mut usize;
    glXDestroyContext(usize, usize);
    glXGetCurrentContext() -> usize;
    glXGetProcAddressARB(*const c_char) -> *const c_void;
    glXMakeContextCurrent(usize, usize, usize, usize) -> i32;
    glXQueryContext(usize, usize, i32, &mut i32) -> i32;
    XFree(*mut usize) -> i32;
    XSetErrorHandler(ErrorHandler) -> ErrorHandler;
    XSync(usize, i32) -> i32;
}

impl Glx {
    /// Xlib's default answer to a bad handle is to end the process.
    unsafe fn ignoring_errors<T>(&self, display: usize, work: impl FnOnce() -> T) -> T {
        extern "C" fn ignore(_: usize, _: usize) -> i32 {
            0
        }
        static HANDLER: Mutex<()> = Mutex::new(());

        let _only_one = HANDLER.lock();
        // SAFETY: the caller vouches for the display.
        unsafe {
            (self.XSync)(display, 0);
            let previous = (self.XSetErrorHandler)(Some(ignore));
            let result = work();
            (self.XSync)(display, 0);
            (self.XSetErrorHandler)(previous);
            result
        }
    }

    unsafe fn create(&self, display: usize, shared: usize) -> Result<usize> {
        let refusal = |reason| ErrorKind::Context.because(reason);
        // SAFETY: the caller vouches for the display, each list of attributes ends in zero, and the function's type is
        // that of GLX_ARB_create_context.
        unsafe {
            let mut screen = 0;
            if (self.glXQueryContext)(display, shared, SCREEN, &mut screen) != 0 {
                return Err(refusal("the handle is not a GLX context"));
            }
            let configs = (self.glXChooseFBConfig)(display, screen, [DRAWABLE_TYPE, DONT_CARE, 0].as_ptr(), &mut 0);
            let config = configs.as_ref().copied().ok_or_else(|| refusal("the screen has no GLX configuration"))?;
            (self.XFree)(configs);
            let create: Option<CreateContext> = std::mem::transmute(self.function(c"glXCreateContextAttribsARB"));
            let create = create.ok_or_else(|| refusal("GLX_ARB_create_context is missing"))?;
            // Contexts that share must agree on what a reset does, and that cannot be asked.
            let mut attempts = [0, RESET_NOTIFICATION_STRATEGY].into_iter().map(|strategy| {
                let attributes = [CONTEXT_MAJOR_VERSION, 3, strategy, LOSE_CONTEXT_ON_RESET, 0];
                create(display, config, shared, 1, attributes.as_ptr())
            });
            let context = attempts.find(|context| *context != 0);
            let context = context.ok_or_else(|| refusal("cannot make a context of version 3 in the share group"))?;
            if (self.glXMakeContextCurrent)(display, 0, 0, context) == 0 {
                self.leave(display, context);
                return Err(refusal("cannot use a context without a drawable"));
            }
            Ok(context)
        }
    }
}

impl Binding for Glx {
    unsafe fn join(&self, Handles { display, context, .. }: Handles) -> Result<usize> {
        // SAFETY: the caller vouches for the display.
        unsafe { self.ignoring_errors(display, || self.create(display, context)) }
    }

    unsafe fn leave(&self, display: usize, context: usize) {
        // SAFETY: the caller vouches for both handles.
        unsafe {
            (self.glXMakeContextCurrent)(display, 0, 0, 0);
            (self.glXDestroyContext)(display, context);
        }
    }

    fn current_context(&self) -> usize {
        // SAFETY: it has no requirements.
        unsafe { (self.glXGetCurrentContext)() }
    }

    fn function(&self, name: &CStr) -> *const c_void {
        // SAFETY: the name is a C string.
        unsafe { (self.glXGetProcAddressARB)(name.as_ptr()) }
    }
}
