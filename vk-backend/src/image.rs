//! Images, which stay in the general layout, and views of buffers as texels.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use crate::device::Owned;
use crate::external::{OPAQUE_MEMORY, check_export};
use crate::memory::{Reservation, check_import};
use crate::queue::Ticket;
use crate::{Buffer, Device, Error, ExportedMemory, ForeignMemory, Format, FormatUses, MemoryHandle, Result, Swizzle};

pub(crate) const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: vk::REMAINING_ARRAY_LAYERS,
};

/// In extents and origins, the layers of an array are the axis after its last dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageShape {
    Line,
    LineArray,
    Plane,
    PlaneArray,
    Volume,
}

impl ImageShape {
    pub(crate) fn types(self) -> (vk::ImageType, vk::ImageViewType) {
        match self {
            Self::Line => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D),
            Self::LineArray => (vk::ImageType::TYPE_1D, vk::ImageViewType::TYPE_1D_ARRAY),
            Self::Plane => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D),
            Self::PlaneArray => (vk::ImageType::TYPE_2D, vk::ImageViewType::TYPE_2D_ARRAY),
            Self::Volume => (vk::ImageType::TYPE_3D, vk::ImageViewType::TYPE_3D),
        }
    }

    /// A box of texels as Vulkan names it.
    pub(crate) fn locate(
        self,
        origin: [u64; 3],
        extent: [u64; 3],
    ) -> (vk::ImageSubresourceLayers, vk::Offset3D, vk::Extent3D) {
        let ([x, y, z], [width, height, depth]) = (origin.map(|at| at as i32), extent.map(|length| length as u32));
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        match self {
            Self::Volume => (layers.layer_count(1), vk::Offset3D { x, y, z }, vk::Extent3D { width, height, depth }),
            Self::LineArray => (
                layers.base_array_layer(y as u32).layer_count(height),
                vk::Offset3D { x, y: 0, z: 0 },
                vk::Extent3D { width, height: 1, depth: 1 },
            ),
            _ => (
                layers.base_array_layer(z as u32).layer_count(depth),
                vk::Offset3D { x, y, z: 0 },
                vk::Extent3D { width, height, depth: 1 },
            ),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ImageDescription {
    pub shape: ImageShape,
    pub extent: [u64; 3],
    pub format: Format,
    pub texel_bytes: u64,
    /// Applies to sampling only: Vulkan allows none on a storage image.
    pub swizzle: Swizzle,
    /// `SAMPLED`, `STORAGE` or both.
    pub uses: FormatUses,
}

#[derive(Clone)]
pub struct Image(pub(crate) Arc<ImageParts>);

pub(crate) struct ImageParts {
    pub description: ImageDescription,
    pub sampled: Option<Owned<vk::ImageView>>,
    pub storage: Option<Owned<vk::ImageView>>,
    pub backing: Arc<Backing>,
    /// The submission that puts the image into the general layout. Every use waits for it.
    pub ready: Option<Ticket>,
}

pub(crate) struct Backing {
    pub image: Owned<vk::Image>,
    _memory: Reservation,
}

/// Whose memory an image has.
#[derive(Clone, Copy)]
enum Sharing {
    Private,
    Exported,
    Imported(MemoryHandle),
}

/// A buffer as a line of texels.
#[derive(Clone)]
pub struct TexelView(pub(crate) Arc<(Owned<vk::BufferView>, Buffer)>);

impl Device {
    /// The contents are undefined.
    pub fn image(&self, description: &ImageDescription) -> Result<Image> {
        self.image_in(description, Sharing::Private, |image| {
            // SAFETY: the image is this device's.
            Reservation::for_image(self, unsafe { self.raw().get_image_memory_requirements(image) })
        })
    }

    /// An image of optimal tiling that another API can import. The contents are undefined.
    pub fn exported_image(&self, description: &ImageDescription) -> Result<(Image, ExportedMemory)> {
        let mut exported = None;
        let image = self.image_in(description, Sharing::Exported, |image| {
            let (reservation, memory) = Reservation::for_exported_image(self, image)?;
            exported = Some(memory);
            Ok(reservation)
        })?;
        Ok((image, exported.expect("the image has memory")))
    }

    /// An image of optimal tiling that another API has made, and hands over in the general layout.
    pub fn imported_image(&self, description: &ImageDescription, memory: ForeignMemory) -> Result<Image> {
        self.image_in(description, Sharing::Imported(memory.handle()), |image| memory.reserve_for(self, image))
    }

    fn image_in(
        &self,
        description: &ImageDescription,
        sharing: Sharing,
        reserve: impl FnOnce(vk::Image) -> Result<Reservation>,
    ) -> Result<Image> {
        let device = self.raw();
        let &ImageDescription { shape, format, uses, swizzle: [r, g, b, a], .. } = description;
        let (image_type, view_type) = shape.types();
        let (layers, _, extent) = shape.locate([0; 3], description.extent);
        let mut usage = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        if uses.contains(FormatUses::SAMPLED) {
            usage |= vk::ImageUsageFlags::SAMPLED;
        }
        if uses.contains(FormatUses::STORAGE) {
            usage |= vk::ImageUsageFlags::STORAGE;
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(image_type)
            .format(format)
            .extent(extent)
            .mip_levels(1)
            .array_layers(layers.layer_count)
            .samples(vk::SampleCountFlags::TYPE_1)
            .tiling(vk::ImageTiling::OPTIMAL)
            .usage(usage);
        self.check_image(description, &info)?;
        let handle_type = match sharing {
            Sharing::Private => None,
            Sharing::Exported => {
                check_export(device, self.external_support(&info, OPAQUE_MEMORY))?;
                Some(OPAQUE_MEMORY)
            }
            Sharing::Imported(handle) => {
                check_import(device, handle, || self.external_support(&info, handle.raw()))?;
                Some(handle.raw())
            }
        };
        let mut external = vk::ExternalMemoryImageCreateInfo::default().handle_types(handle_type.unwrap_or_default());
        let info = if handle_type.is_some() { info.push_next(&mut external) } else { info };

        // SAFETY: the device supports such an image, and the reservation meets its requirements.
        let backing = unsafe {
            let image = Owned::new(device, device.create_image(&info, None))?;
            let memory = reserve(image.handle)?;
            device.bind_image_memory(image.handle, memory.block.memory.handle, memory.offset)?;
            Arc::new(Backing { image, _memory: memory })
        };
        let view = |purpose, usage, components| {
            let mut usage = vk::ImageViewUsageCreateInfo::default().usage(usage);
            let info = vk::ImageViewCreateInfo::default()
                .image(backing.image.handle)
                .view_type(view_type)
                .format(format)
                .components(components)
                .subresource_range(WHOLE_IMAGE.layer_count(layers.layer_count))
                .push_next(&mut usage);
            // SAFETY: the image is bound, and was made for this use.
            uses.contains(purpose)
                .then(|| Owned::new(device, unsafe { device.create_image_view(&info, None) }))
                .transpose()
        };
        Ok(Image(Arc::new(ImageParts {
            description: *description,
            sampled: view(FormatUses::SAMPLED, vk::ImageUsageFlags::SAMPLED, vk::ComponentMapping { r, g, b, a })?,
            storage: view(FormatUses::STORAGE, vk::ImageUsageFlags::STORAGE, vk::ComponentMapping::default())?,
            ready: match sharing {
                Sharing::Imported(_) => None,
                Sharing::Private | Sharing::Exported => crate::Stream::new(self, 0).initialise_image(&backing)?,
            },
            backing,
        })))
    }

    fn check_image(&self, description: &ImageDescription, info: &vk::ImageCreateInfo<'_>) -> Result<()> {
        let physical = &self.raw().physical;
        // SAFETY: the handle came from this instance.
        let limits = unsafe {
            physical.instance.raw.get_physical_device_image_format_properties(
                physical.raw,
                info.format,
                info.image_type,
                info.tiling,
                info.usage,
                info.flags,
            )
        };
        let sides = |size: vk::Extent3D, layers: u32| [size.width, size.height, size.depth, layers];
        let limits = limits.ok().filter(|limits| {
            let most = sides(limits.max_extent, limits.max_array_layers);
            sides(info.extent, info.array_layers).iter().zip(most).all(|(length, most)| (1..=most).contains(length))
        });
        let Some(limits) = limits else {
            return Err(Error::Unsupported(format!("the Vulkan driver cannot make the image {description:?}")));
        };
        let bytes = crate::layout::volume(description.extent) * description.texel_bytes;
        let most = self.description().limits.buffer_bytes.min(limits.max_resource_size);
        if bytes > most { Err(Error::OutOfDeviceMemory) } else { Ok(()) }
    }

    fn external_support(
        &self,
        info: &vk::ImageCreateInfo<'_>,
        handle_type: vk::ExternalMemoryHandleTypeFlags,
    ) -> vk::ExternalMemoryProperties {
        let physical = &self.raw().physical;
        let mut external = vk::PhysicalDeviceExternalImageFormatInfo::default().handle_type(handle_type);
        let query = vk::PhysicalDeviceImageFormatInfo2::default()
            .format(info.format)
            .ty(info.image_type)
            .tiling(info.tiling)
            .usage(info.usage)
            .flags(info.flags)
            .push_next(&mut external);
        let mut support = vk::ExternalImageFormatProperties::default();
        let mut answer = vk::ImageFormatProperties2::default().push_next(&mut support);
        // SAFETY: the handle came from this instance.
        let found = unsafe {
            physical.instance.raw.get_physical_device_image_format_properties2(physical.raw, &query, &mut answer)
        };
        found.map(|()| support.external_memory_properties).unwrap_or_default()
    }

    /// The buffer's size is a multiple of the texel's, and within the limit on texels.
    pub fn texel_view(&self, buffer: &Buffer, format: Format) -> Result<TexelView> {
        let (device, alignment) = (self.raw(), self.description().texel_buffer_alignment);
        if !buffer.raw_offset().is_multiple_of(alignment) {
            return Err(Error::Unsupported(format!("a buffer of texels must be aligned to {alignment} bytes")));
        }
        // Vulkan asks this because of how the underlying buffer may be used, however the view is.
        if !device.physical.format_uses(format).contains(FormatUses::UNIFORM_TEXELS | FormatUses::STORAGE_TEXELS) {
            return Err(Error::Unsupported(format!("the Vulkan driver has no buffers of {format:?} texels")));
        }
        let info = vk::BufferViewCreateInfo::default()
            .buffer(buffer.raw())
            .format(format)
            .offset(buffer.raw_offset())
            .range(buffer.size());
        // SAFETY: the format and the alignment were checked, and the view keeps the buffer.
        let view = Owned::new(device, unsafe { device.create_buffer_view(&info, None) })?;
        Ok(TexelView(Arc::new((view, buffer.clone()))))
    }
}

impl Image {
    pub fn description(&self) -> &ImageDescription {
        &self.0.description
    }

    pub(crate) fn raw(&self) -> vk::Image {
        self.0.backing.image.handle
    }

    /// Stands for the whole image among the ranges of buffers. A clash with one would only cost a barrier.
    pub(crate) fn extent(&self) -> Range<u64> {
        let key = Arc::as_ptr(&self.0).addr() as u64;
        key..key + 1
    }
}
