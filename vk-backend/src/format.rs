//! Texel formats, and what a device can do with each.

use ash::vk;
use bitflags::bitflags;

use crate::adapter::Physical;

/// Only colour formats whose texels have a power of two of bytes can be used.
pub type Format = vk::Format;

/// Where a component of a sampled texel comes from.
pub type Channel = vk::ComponentSwizzle;

/// The sources of red, green, blue and alpha.
pub type Swizzle = [Channel; 4];

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FormatUses: u32 {
        const SAMPLED = 1 << 0;
        const LINEAR_FILTER = 1 << 1;
        const STORAGE = 1 << 2;
        const UNIFORM_TEXELS = 1 << 3;
        const STORAGE_TEXELS = 1 << 4;
    }
}

impl Physical {
    pub fn format_uses(&self, format: Format) -> FormatUses {
        use vk::FormatFeatureFlags as Flags;
        // SAFETY: the handle came from this instance.
        let properties = unsafe { self.instance.raw.get_physical_device_format_properties(self.raw, format) };
        let (image, buffer) = (properties.optimal_tiling_features, properties.buffer_features);
        let transfer = Flags::TRANSFER_SRC | Flags::TRANSFER_DST;
        let uses = [
            (FormatUses::SAMPLED, image.contains(transfer | Flags::SAMPLED_IMAGE)),
            (FormatUses::LINEAR_FILTER, image.contains(Flags::SAMPLED_IMAGE_FILTER_LINEAR)),
            (FormatUses::STORAGE, image.contains(transfer | Flags::STORAGE_IMAGE)),
            (FormatUses::UNIFORM_TEXELS, buffer.contains(Flags::UNIFORM_TEXEL_BUFFER)),
            (FormatUses::STORAGE_TEXELS, buffer.contains(Flags::STORAGE_TEXEL_BUFFER)),
        ];
        uses.into_iter().filter(|row| row.1).map(|row| row.0).collect()
    }
}
