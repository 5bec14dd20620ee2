//! The entry points for images.

pub mod create;
pub mod query;
pub mod transfer;

use scoria_translate::{ImageAccess, ImageType};

use super::prelude::*;
use crate::runtime::image::{Image, Shape};

fn image_of(memory: &Memory) -> Result<&Image> {
    memory.image().ok_or_else(|| error!(CL_INVALID_MEM_OBJECT, "the memory object is not an image"))
}

/// Whether `memory` can be the argument for a parameter of this type.
pub fn check_argument(memory: &Memory, parameter: ImageType) -> Result<()> {
    let is_alike = image_of(memory)?.description.shape == Shape::of_parameter(parameter.shape);
    ensure!(is_alike, CL_INVALID_ARG_VALUE, "the image is of another type than the parameter");
    let (forbidding, name) = match parameter.access {
        ImageAccess::ReadOnly => (CL_MEM_WRITE_ONLY, "read_only"),
        ImageAccess::WriteOnly => (CL_MEM_READ_ONLY, "write_only"),
        ImageAccess::ReadWrite => (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, "read_write"),
    };
    ensure!(memory.flags & forbidding == 0, CL_INVALID_ARG_VALUE, "the image's flags do not allow {name} access");
    Ok(())
}

/// The pitches of a box with this extent in bytes, with the defaults for those that are zero. Also the bytes that they
/// cover. The error is the reason alone, since its code depends on the caller.
fn pitches(shape: Shape, extent: [u64; 3], given: [usize; 2]) -> std::result::Result<([u64; 2], usize), String> {
    let too_large = || format!("the pitches {given:?} make the image larger than memory");
    let ([row, slice], [width, height, depth]) = (given.map(|pitch| pitch as u64), extent);
    let (rows, slices) = if shape == Shape::LineArray { (1, height) } else { (height, depth) };
    let row = if row == 0 { width } else { row };
    let least = row.checked_mul(rows).ok_or_else(too_large)?;
    let slice = if slice == 0 || !shape.has_slices() { least } else { slice };
    if row < width {
        return Err(format!("the row pitch {row} is less than a row's {width} bytes"));
    }
    if slice < least {
        return Err(format!("the slice pitch {slice} is less than a slice's {least} bytes"));
    }
    let size = slice.checked_mul(slices).and_then(|size| isize::try_from(size).ok()).ok_or_else(too_large)?;
    Ok(([row, slice], size.cast_unsigned()))
}
