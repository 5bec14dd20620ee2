//! The sampler entry points, as they answer on devices without images.

use super::prelude::*;

pub fn invalid() -> Result<()> {
    Err(error!(CL_INVALID_SAMPLER, "the object is not a sampler"))
}
