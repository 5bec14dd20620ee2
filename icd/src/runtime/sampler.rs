//! Samplers. One is no more than its `CLK_*` bits, and all that are alike share a Vulkan sampler.

use std::collections::HashMap;
use std::sync::Arc;

use opencl_sys::*;
use parking_lot::Mutex;
use scoria_translate::sampler_bits::*;
use scoria_vk_backend::{self as backend, Addressing, Border, SamplerDescription};

use super::{Context, Device, Header};
use crate::error::Result;

/// Each setting that a sampler can have: the property, its value, and its bits.
const SETTINGS: [(cl_sampler_info, cl_uint, u32); 9] = [
    (CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, 0),
    (CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE, NORMALIZED_COORDS),
    (CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_NONE, ADDRESS_NONE),
    (CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP_TO_EDGE, ADDRESS_CLAMP_TO_EDGE),
    (CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP, ADDRESS_CLAMP),
    (CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_REPEAT, ADDRESS_REPEAT),
    (CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_MIRRORED_REPEAT, ADDRESS_MIRRORED_REPEAT),
    (CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST, FILTER_NEAREST),
    (CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, FILTER_LINEAR),
];

/// The properties that every sampler has, with their defaults.
pub const DEFAULTS: [(cl_sampler_info, cl_uint); 3] = [
    (CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
    (CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
    (CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST),
];

#[repr(C)]
pub struct Sampler {
    pub header: Header,
    /// In the order of [`DEFAULTS`].
    pub settings: [(cl_sampler_info, cl_uint); 3],
    pub bits: u32,
    /// As the application gave them.
    pub properties: Vec<cl_sampler_properties>,
    pub context: Arc<Context>,
}

impl Sampler {
    pub fn new(
        context: Arc<Context>,
        settings: [(cl_sampler_info, cl_uint); 3],
        properties: Vec<cl_sampler_properties>,
    ) -> Result<Arc<Self>> {
        let bits_of = |&(name, value): &(cl_sampler_info, cl_uint)| {
            let row = SETTINGS.iter().find(|row| (row.0, row.1) == (name, value));
            row.map(|row| row.2).ok_or_else(|| error!(CL_INVALID_VALUE, "the sampler's {name:#x} cannot be {value:#x}"))
        };
        let bits = settings.iter().map(bits_of).sum::<Result<u32>>()?;
        let sampler = Arc::new(Self { header: Header::default(), settings, bits, properties, context });
        sampler.context.samplers.insert(&sampler);
        Ok(sampler)
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        self.context.samplers.remove(self);
    }
}

/// The Vulkan samplers of a context, by the index of their device. Each has at most twelve.
#[derive(Default)]
pub(super) struct SharedSamplers(Mutex<HashMap<(usize, SamplerDescription), backend::Sampler>>);

impl Context {
    pub(super) fn shared_sampler(&self, device: &Device, bits: u32, for_integers: bool) -> Result<backend::Sampler> {
        let description = SamplerDescription {
            addressing: match bits & ADDRESS_MASK {
                ADDRESS_CLAMP => Addressing::CLAMP_TO_BORDER,
                ADDRESS_REPEAT => Addressing::REPEAT,
                ADDRESS_MIRRORED_REPEAT => Addressing::MIRRORED_REPEAT,
                _ => Addressing::CLAMP_TO_EDGE,
            },
            border: if for_integers { Border::INT_TRANSPARENT_BLACK } else { Border::FLOAT_TRANSPARENT_BLACK },
            linear: bits & FILTER_LINEAR != 0 && !for_integers,
        };
        let (key, mut samplers) = ((self.index_of(device), description), self.shared_samplers.0.lock());
        if let Some(sampler) = samplers.get(&key) {
            return Ok(sampler.clone());
        }
        let sampler = self.backend(device).sampler(description)?;
        samplers.insert(key, sampler.clone());
        Ok(sampler)
    }
}
