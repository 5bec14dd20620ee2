//! Where the answers to queries go. Only this file knows about their sizes and null pointers.

use std::ffi::c_void;

use opencl_sys::{CL_NAME_VERSION_MAX_NAME_SIZE, cl_bool, cl_name_version, cl_uint, cl_version};

use super::{In, Out};
use crate::error::{Error, Result};

/// The last three parameters of every `clGet*Info`.
pub struct Answer {
    capacity: usize,
    value: *mut u8,
    size: Out<usize>,
}

impl Answer {
    /// # Safety
    ///
    /// `value` must be null or have room for `capacity` bytes.
    pub unsafe fn new(capacity: usize, value: *mut c_void, size: Out<usize>) -> Self {
        Self { capacity, value: value.cast(), size }
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn check_wanted(&self) -> Result<()> {
        ensure!(
            !self.value.is_null() || !self.size.is_null(),
            CL_INVALID_VALUE,
            "neither a value nor its size is wanted"
        );
        Ok(())
    }

    pub fn write<T: Copy>(self, value: T) -> Result<()> {
        self.array(&[value])
    }

    /// For a value whose making has an effect, and so must not be made for nothing.
    pub fn make<T: Copy>(self, make: impl FnOnce() -> Result<T>) -> Result<()> {
        if self.claim(size_of::<T>())? { self.write(make()?) } else { Ok(()) }
    }

    pub fn flag(self, value: bool) -> Result<()> {
        self.write::<cl_bool>(value.into())
    }

    pub fn string(self, text: impl AsRef<[u8]>) -> Result<()> {
        self.array(&[text.as_ref(), &[0]].concat())
    }

    pub fn array<T: Copy>(self, values: &[T]) -> Result<()> {
        let size = size_of_val(values);
        if self.claim(size)? {
            // SAFETY: `claim` found room for `size` bytes in the application's memory.
            unsafe { self.value.copy_from_nonoverlapping(values.as_ptr().cast(), size) };
        }
        Ok(())
    }

    /// Answers a query whose value is an array of pointers from the application, each null or with room for its block.
    pub fn scatter(self, blocks: &[Vec<u8>]) -> Result<()> {
        if self.claim(blocks.len() * size_of::<In<u8>>())? {
            for (index, block) in blocks.iter().enumerate() {
                // SAFETY: `claim` found a pointer for each block, and the application asked for the blocks' sizes.
                unsafe {
                    let destination = self.value.cast::<*mut u8>().add(index).read_unaligned();
                    if !destination.is_null() {
                        destination.copy_from_nonoverlapping(block.as_ptr(), block.len());
                    }
                }
            }
        }
        Ok(())
    }

    /// Reports the answer's size, and says whether the application wants its value.
    fn claim(&self, size: usize) -> Result<bool> {
        let (wanted, capacity) = (!self.value.is_null(), self.capacity);
        ensure!(!wanted || capacity >= size, CL_INVALID_VALUE, "the answer has {size} bytes, with room for {capacity}");
        self.size.write(size);
        Ok(wanted)
    }
}

pub fn unknown_query(name: cl_uint) -> Error {
    error!(CL_INVALID_VALUE, "{name:#06x} is not a query of this object")
}

pub fn name_version(name: &str, version: cl_version) -> cl_name_version {
    let mut padded = [0; CL_NAME_VERSION_MAX_NAME_SIZE];
    padded[..name.len()].copy_from_slice(name.as_bytes());
    cl_name_version { version, name: padded }
}

/// A capacity, an array and a count, by which an entry point returns a list.
pub struct Results<T> {
    capacity: cl_uint,
    elements: Out<T>,
    count: Out<cl_uint>,
}

impl<T> Results<T> {
    /// # Safety
    ///
    /// `elements` must be null or have room for `capacity` elements.
    pub unsafe fn new(capacity: cl_uint, elements: Out<T>, count: Out<cl_uint>) -> Self {
        Self { capacity, elements, count }
    }

    /// How many elements the application wants, if it passed an array.
    pub fn capacity(&self) -> Option<usize> {
        (!self.elements.is_null()).then_some(self.capacity as usize)
    }

    pub fn check_capacity(&self) -> Result<()> {
        ensure!(self.capacity() != Some(0), CL_INVALID_VALUE, "the array for the results has no entries");
        Ok(())
    }

    /// The rule of the platform and device lists: the call must ask for something.
    pub fn check_wanted(&self) -> Result<()> {
        ensure!(self.capacity().is_some() || !self.count.is_null(), CL_INVALID_VALUE, "both results are null");
        self.check_capacity()
    }

    /// Writes the count, and takes as many elements as there is room for.
    pub fn write(self, elements: impl ExactSizeIterator<Item = T>) {
        self.count.write(elements.len() as cl_uint);
        for (index, element) in elements.take(self.capacity().unwrap_or(0)).enumerate() {
            // SAFETY: `index` is below the capacity.
            unsafe { self.elements.write_element(index, element) };
        }
    }
}
