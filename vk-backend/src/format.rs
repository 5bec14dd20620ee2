//! Texel formats, and what a device can do with each.

use ash::vk;
use bitflags::bitflags;

use crate::adapter::{Features, Physical};
use crate::instance::Instance;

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
        const STORAGE = 1 << 1;
        const UNIFORM_TEXELS = 1 << 2;
        const STORAGE_TEXELS = 1 << 3;
        /// A shader that uses it as storage need not name the format.
        const UNNAMED_WRITES = 1 << 4;
        const UNNAMED_READS = 1 << 5;
    }
}

/// Vulkan promises the linear filter only for channels of 8 bits and of 16-bit floats.
pub(crate) fn has_wide_filters(instance: &Instance, physical: vk::PhysicalDevice) -> bool {
    let formats = [
        [Format::R16_UNORM, Format::R16G16_UNORM, Format::R16G16B16A16_UNORM],
        [Format::R16_SNORM, Format::R16G16_SNORM, Format::R16G16B16A16_SNORM],
        [Format::R32_SFLOAT, Format::R32G32_SFLOAT, Format::R32G32B32A32_SFLOAT],
    ];
    formats.into_iter().flatten().all(|format| {
        // SAFETY: the handle came from this instance.
        let properties = unsafe { instance.raw.get_physical_device_format_properties(physical, format) };
        properties.optimal_tiling_features.contains(vk::FormatFeatureFlags::SAMPLED_IMAGE_FILTER_LINEAR)
    })
}

impl Physical {
    pub fn format_uses(&self, format: Format) -> FormatUses {
        use vk::FormatFeatureFlags2 as Flags;
        let (image, buffer) = self.format_features(format);
        let transfer = Flags::TRANSFER_SRC | Flags::TRANSFER_DST;
        let unnamed = |flag, feature| {
            let for_texels = !buffer.contains(Flags::STORAGE_TEXEL_BUFFER) || buffer.contains(flag);
            self.description.features.contains(feature) && image.contains(flag) && for_texels
        };
        let uses = [
            (FormatUses::SAMPLED, image.contains(transfer | Flags::SAMPLED_IMAGE)),
            (FormatUses::STORAGE, image.contains(transfer | Flags::STORAGE_IMAGE)),
            (FormatUses::UNNAMED_WRITES, unnamed(Flags::STORAGE_WRITE_WITHOUT_FORMAT, Features::UNNAMED_IMAGE_WRITES)),
            (FormatUses::UNNAMED_READS, unnamed(Flags::STORAGE_READ_WITHOUT_FORMAT, Features::UNNAMED_IMAGE_READS)),
            (FormatUses::UNIFORM_TEXELS, buffer.contains(Flags::UNIFORM_TEXEL_BUFFER)),
            (FormatUses::STORAGE_TEXELS, buffer.contains(Flags::STORAGE_TEXEL_BUFFER)),
        ];
        uses.into_iter().filter(|row| row.1).map(|row| row.0).collect()
    }

    /// Of images and of buffers.
    fn format_features(&self, format: Format) -> (vk::FormatFeatureFlags2, vk::FormatFeatureFlags2) {
        use vk::FormatFeatureFlags2 as Flags;
        let mut detailed = vk::FormatProperties3::default();
        let is_detailed = self.extensions.version >= vk::API_VERSION_1_3;
        let head = vk::FormatProperties2::default();
        let mut head = if is_detailed { head.push_next(&mut detailed) } else { head };
        // SAFETY: the handle came from this instance, and the chain has only structures that the device knows.
        unsafe { self.instance.raw.get_physical_device_format_properties2(self.raw, format, &mut head) };
        let plain = head.format_properties;
        if is_detailed {
            return (detailed.optimal_tiling_features, detailed.buffer_features);
        }
        // An older device says for all formats at once whether a shader must name them.
        let unnamed = Flags::STORAGE_WRITE_WITHOUT_FORMAT | Flags::STORAGE_READ_WITHOUT_FORMAT;
        let widened = |flags: vk::FormatFeatureFlags| Flags::from_raw(flags.as_raw().into()) | unnamed;
        (widened(plain.optimal_tiling_features), widened(plain.buffer_features))
    }
}
