//! Buffers, images and samplers.

use std::ptr::null_mut;

use bytemuck::Pod;
use opencl_sys::*;

use crate::object::{call, make, object};
use crate::{Context, Result};

object!(Memory(cl_mem), clGetMemObjectInfo, clRetainMemObject, clReleaseMemObject);
object!(Sampler(cl_sampler), clGetSamplerInfo, clRetainSampler, clReleaseSampler);

impl Memory {
    pub fn buffer(context: &Context, flags: cl_mem_flags, bytes: usize) -> Result<Self> {
        // SAFETY: there is no host pointer.
        unsafe { make!(clCreateBuffer(context.raw(), flags, bytes, null_mut())).map(Self) }
    }

    pub fn from_slice<T: Pod>(context: &Context, data: &[T]) -> Result<Self> {
        let (bytes, pointer) = (size_of_val(data), data.as_ptr().cast_mut().cast());
        // SAFETY: the driver only reads the slice, and before it returns.
        unsafe { make!(clCreateBuffer(context.raw(), CL_MEM_COPY_HOST_PTR, bytes, pointer)).map(Self) }
    }

    pub fn sub_buffer(&self, origin: usize, size: usize) -> Result<Self> {
        let region = cl_buffer_region { origin, size };
        let region = (&raw const region).cast();
        // SAFETY: the region is what this kind of sub-buffer takes.
        unsafe { make!(clCreateSubBuffer(self.0, 0, CL_BUFFER_CREATE_TYPE_REGION, region)).map(Self) }
    }

    /// `size` is a region: an array's layers follow its last dimension, and the rest are one.
    pub fn image(
        context: &Context,
        flags: cl_mem_flags,
        kind: cl_mem_object_type,
        format: cl_image_format,
        size: [usize; 3],
    ) -> Result<Self> {
        let description = cl_image_desc {
            image_type: kind,
            image_width: size[0],
            image_height: size[1],
            image_depth: size[2],
            image_array_size: if kind == CL_MEM_OBJECT_IMAGE1D_ARRAY { size[1] } else { size[2] },
            image_row_pitch: 0,
            image_slice_pitch: 0,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: null_mut(),
        };
        // SAFETY: there is no host pointer.
        unsafe { make!(clCreateImage(context.raw(), flags, &format, &description, null_mut())).map(Self) }
    }

    pub fn size(&self) -> Result<usize> {
        self.info(CL_MEM_SIZE)
    }

    pub fn image_info<T: crate::Info>(&self, name: cl_image_info) -> Result<T> {
        // SAFETY: `query` gives room for the size that it names.
        crate::object::query(|size, value, needed| unsafe { call!(clGetImageInfo(self.0, name, size, value, needed)) })
    }
}

impl Sampler {
    pub fn new(
        context: &Context,
        normalised: bool,
        addressing: cl_addressing_mode,
        filter: cl_filter_mode,
    ) -> Result<Self> {
        // SAFETY: the context is valid.
        unsafe { make!(clCreateSampler(context.raw(), normalised.into(), addressing, filter)).map(Self) }
    }
}
