//! Samplers, always with normalised coordinates.

use std::sync::Arc;

use ash::vk;

use crate::device::Owned;
use crate::{Device, Result};

pub type Addressing = vk::SamplerAddressMode;
pub type Border = vk::BorderColor;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerDescription {
    pub addressing: Addressing,
    pub border: Border,
    pub linear: bool,
}

#[derive(Clone)]
pub struct Sampler(pub(crate) Arc<Owned<vk::Sampler>>);

impl Device {
    /// A device may allow only 4,000 samplers at a time, so equal ones should be shared.
    pub fn sampler(&self, description: SamplerDescription) -> Result<Sampler> {
        let filter = if description.linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .address_mode_u(description.addressing)
            .address_mode_v(description.addressing)
            .address_mode_w(description.addressing)
            .border_color(description.border);
        // SAFETY: every combination of these core values is valid.
        Ok(Sampler(Arc::new(Owned::new(self.raw(), unsafe { self.raw().create_sampler(&info, None) })?)))
    }
}
