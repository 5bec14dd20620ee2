//! Programs, kernels and their arguments.

use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};

use bytemuck::Pod;
use opencl_sys::*;

use crate::object::{call, make, object, query};
use crate::{Context, Device, Error, Info, Memory, Result, Sampler};

object!(Program(cl_program), clGetProgramInfo, clRetainProgram, clReleaseProgram);
object!(Kernel(cl_kernel), clGetKernelInfo, clRetainKernel, clReleaseKernel);

fn c_string(text: &str) -> CString {
    CString::new(text).expect("text without a NUL")
}

impl Program {
    pub fn from_source(context: &Context, source: impl AsRef<[u8]>) -> Result<Self> {
        // A length of zero means that a NUL ends the string, so an empty source needs one.
        let source = [source.as_ref(), b"\0"].concat();
        let (mut text, length) = (source.as_ptr().cast(), source.len() - 1);
        // SAFETY: the list is this one string, with its length.
        unsafe { make!(clCreateProgramWithSource(context.raw(), 1, &raw mut text, &length)).map(Self) }
    }

    pub fn from_il(context: &Context, module: &[u8]) -> Result<Self> {
        // SAFETY: the length is the module's.
        unsafe { make!(clCreateProgramWithIL(context.raw(), module.as_ptr().cast(), module.len())).map(Self) }
    }

    pub fn specialise(&self, id: cl_uint, value: &[u8]) -> Result<()> {
        // SAFETY: the size is the value's.
        unsafe { call!(clSetProgramSpecializationConstant(self.raw(), id, value.len(), value.as_ptr().cast())) }
    }

    pub fn from_binary(context: &Context, device: Device, binary: &[u8]) -> Result<Self> {
        let (mut bytes, length) = (binary.as_ptr(), binary.len());
        // SAFETY: each list has one entry.
        unsafe {
            make!(clCreateProgramWithBinary(context.raw(), 1, &device.raw(), &length, &raw mut bytes, null_mut()))
                .map(Self)
        }
    }

    /// Makes and builds a program.
    pub fn built(context: &Context, source: impl AsRef<[u8]>, options: &str) -> Result<Self> {
        let program = Self::from_source(context, source)?;
        program.build(options).map(|()| program)
    }

    /// An error carries the build log.
    pub fn build(&self, options: &str) -> Result<()> {
        // SAFETY: the options outlive the call, which has no callback and so blocks.
        let result = unsafe { call!(clBuildProgram(self.0, 0, null(), c_string(options).as_ptr(), None, null_mut())) };
        result.map_err(|error| Error { detail: self.log().unwrap_or_default(), ..error })
    }

    /// For the first device.
    pub fn build_info<T: Info>(&self, name: cl_program_build_info) -> Result<T> {
        let device = self.info::<Vec<usize>>(CL_PROGRAM_DEVICES)?[0] as cl_device_id;
        // SAFETY: `query` gives room for the size that it names.
        query(|size, value, needed| unsafe { call!(clGetProgramBuildInfo(self.0, device, name, size, value, needed)) })
    }

    pub fn log(&self) -> Result<String> {
        self.build_info(CL_PROGRAM_BUILD_LOG)
    }

    /// One for each device.
    pub fn binaries(&self) -> Result<Vec<Vec<u8>>> {
        let sizes: Vec<usize> = self.info(CL_PROGRAM_BINARY_SIZES)?;
        let mut binaries: Vec<_> = sizes.into_iter().map(|size| vec![0u8; size]).collect();
        let mut pointers: Vec<_> = binaries.iter_mut().map(Vec::as_mut_ptr).collect();
        let (size, list) = (size_of_val(&*pointers), pointers.as_mut_ptr().cast());
        // SAFETY: each pointer has the room that the driver asked for.
        unsafe { call!(clGetProgramInfo(self.0, CL_PROGRAM_BINARIES, size, list, null_mut()))? };
        Ok(binaries)
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        // SAFETY: the name outlives the call.
        unsafe { make!(clCreateKernel(self.0, c_string(name).as_ptr())).map(Kernel) }
    }
}

/// A plain value, a [`Memory`], a [`Sampler`] or a [`Local`].
pub trait Argument {
    /// The size and the pointer that `clSetKernelArg` takes.
    fn as_raw(&self) -> (usize, *const c_void);
}

/// A local pointer argument of this many bytes.
pub struct Local(pub usize);

impl Argument for Local {
    fn as_raw(&self) -> (usize, *const c_void) {
        (self.0, null())
    }
}

impl<T: Pod> Argument for T {
    fn as_raw(&self) -> (usize, *const c_void) {
        (size_of::<T>(), std::ptr::from_ref(self).cast())
    }
}

impl Argument for Memory {
    fn as_raw(&self) -> (usize, *const c_void) {
        (size_of::<cl_mem>(), std::ptr::from_ref(self).cast())
    }
}

impl Argument for Sampler {
    fn as_raw(&self) -> (usize, *const c_void) {
        (size_of::<cl_sampler>(), std::ptr::from_ref(self).cast())
    }
}

impl Kernel {
    pub fn set(&self, index: u32, argument: &dyn Argument) -> Result<()> {
        let (size, value) = argument.as_raw();
        // SAFETY: the value has this size.
        unsafe { call!(clSetKernelArg(self.0, index, size, value)) }
    }

    pub fn set_bytes(&self, index: u32, bytes: &[u8]) -> Result<()> {
        // SAFETY: the value has this size.
        unsafe { call!(clSetKernelArg(self.0, index, bytes.len(), bytes.as_ptr().cast())) }
    }

    pub fn set_all(&self, arguments: &[&dyn Argument]) -> Result<()> {
        arguments.iter().zip(0..).try_for_each(|(argument, index)| self.set(index, *argument))
    }

    pub fn work_group_info<T: Info>(&self, device: Device, name: cl_kernel_work_group_info) -> Result<T> {
        // SAFETY: `query` gives room for the size that it names.
        query(|size, value, needed| unsafe {
            call!(clGetKernelWorkGroupInfo(self.0, device.raw(), name, size, value, needed))
        })
    }
}
