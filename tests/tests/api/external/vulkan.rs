//! A small Vulkan application, with an instance and a device of its own, that exports what OpenCL imports.
//!
//! It never destroys anything, since a test of it has a process to itself.

use ash::{ext, khr, vk};

const ALL_ACCESS: vk::AccessFlags =
    vk::AccessFlags::from_raw(vk::AccessFlags::MEMORY_READ.as_raw() | vk::AccessFlags::MEMORY_WRITE.as_raw());
const ALL_STAGES: vk::PipelineStageFlags = vk::PipelineStageFlags::ALL_COMMANDS;
const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// Of 32-bit texels or words.
pub const SIDE: u32 = 256;
pub const BYTES: u64 = 4 * (SIDE * SIDE) as u64;

pub struct Application {
    instance: ash::Instance,
    device: ash::Device,
    memory_types: vk::PhysicalDeviceMemoryProperties,
    /// What the application writes to a shared object, and where it reads that back to.
    staging: (vk::Buffer, *mut u32),
}

#[derive(Clone, Copy)]
pub enum Object {
    Buffer(vk::Buffer),
    Image(vk::Image),
}

impl Application {
    /// With the extensions for those of dma-bufs and semaphores that the device has.
    pub fn on(uuid: &[u8]) -> Self {
        // SAFETY: each call gets valid structures, and the first queue family of every tested driver can copy.
        unsafe {
            let entry = Box::leak(Box::new(ash::Entry::load().unwrap()));
            let about = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&about), None).unwrap();
            let has_uuid = |&physical: &vk::PhysicalDevice| {
                let mut identity = vk::PhysicalDeviceIDProperties::default();
                let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut identity);
                instance.get_physical_device_properties2(physical, &mut properties);
                identity.device_uuid == uuid
            };
            let physical = instance.enumerate_physical_devices().unwrap().into_iter().find(has_uuid).unwrap();
            let listed = instance.enumerate_device_extension_properties(physical).unwrap();
            let wanted =
                [khr::external_memory_fd::NAME, khr::external_semaphore_fd::NAME, ext::external_memory_dma_buf::NAME];
            let is_listed = |name: &&_| listed.iter().any(|found| found.extension_name_as_c_str() == Ok(*name));
            let names: Vec<_> = wanted.into_iter().filter(is_listed).map(std::ffi::CStr::as_ptr).collect();
            let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
            let device = instance.create_device(physical, &info, None).unwrap();
            let memory_types = instance.get_physical_device_memory_properties(physical);
            let mut this = Self { instance, device, memory_types, staging: Default::default() };

            let buffer = this.device.create_buffer(&buffer_info(), None).unwrap();
            let mapped = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let info = this.allocation(this.device.get_buffer_memory_requirements(buffer), mapped);
            let memory = this.device.allocate_memory(&info, None).unwrap();
            this.device.bind_buffer_memory(buffer, memory, 0).unwrap();
            this.staging = (buffer, this.device.map_memory(memory, 0, BYTES, Default::default()).unwrap().cast());
            this
        }
    }

    fn allocation(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> vk::MemoryAllocateInfo<'_> {
        let types = &self.memory_types.memory_types;
        let index = (0..32)
            .find(|&index| needs.memory_type_bits >> index & 1 == 1 && types[index].property_flags.contains(flags));
        vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index.unwrap() as u32)
    }

    /// A new buffer or image, and a file descriptor of its memory.
    pub fn export(&self, is_image: bool, handle: vk::ExternalMemoryHandleTypeFlags) -> (Object, i32) {
        let device = &self.device;
        let mut for_buffer = vk::ExternalMemoryBufferCreateInfo::default().handle_types(handle);
        let mut for_image = vk::ExternalMemoryImageCreateInfo::default().handle_types(handle);
        let (mut export, mut owner) =
            (vk::ExportMemoryAllocateInfo::default().handle_types(handle), vk::MemoryDedicatedAllocateInfo::default());
        // SAFETY: each call gets valid structures, and the device exports such memory.
        unsafe {
            let (object, needs) = if is_image {
                owner.image = device.create_image(&image_info().push_next(&mut for_image), None).unwrap();
                (Object::Image(owner.image), device.get_image_memory_requirements(owner.image))
            } else {
                let buffer = device.create_buffer(&buffer_info().push_next(&mut for_buffer), None).unwrap();
                (Object::Buffer(buffer), device.get_buffer_memory_requirements(buffer))
            };
            let info = self.allocation(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL);
            let memory = device.allocate_memory(&info.push_next(&mut export).push_next(&mut owner), None).unwrap();
            match object {
                Object::Buffer(buffer) => device.bind_buffer_memory(buffer, memory, 0).unwrap(),
                Object::Image(image) => device.bind_image_memory(image, memory, 0).unwrap(),
            }
            let info = vk::MemoryGetFdInfoKHR::default().memory(memory).handle_type(handle);
            (object, khr::external_memory_fd::Device::new(&self.instance, device).get_memory_fd(&info).unwrap())
        }
    }

    pub fn export_semaphore(&self) -> (vk::Semaphore, i32) {
        let handle = vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;
        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(handle);
        let functions = khr::external_semaphore_fd::Device::new(&self.instance, &self.device);
        // SAFETY: the device exports such semaphores.
        unsafe {
            let semaphore =
                self.device.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut export), None).unwrap();
            let info = vk::SemaphoreGetFdInfoKHR::default().semaphore(semaphore).handle_type(handle);
            (semaphore, functions.get_semaphore_fd(&info).unwrap())
        }
    }

    /// Fills the object and gives it up. Without a semaphore to signal, this waits.
    pub fn write(&self, object: Object, words: &[u32], signal: Option<vk::Semaphore>) {
        assert_eq!(size_of_val(words) as u64, BYTES);
        // SAFETY: the staging buffer has this size, and no command is using it.
        unsafe { self.staging.1.copy_from(words.as_ptr(), words.len()) };
        self.submit(None, signal, |commands| {
            self.barrier(commands, object, [0, 0], vk::ImageLayout::UNDEFINED);
            self.copy(commands, object, true);
            self.barrier(commands, object, [0, vk::QUEUE_FAMILY_EXTERNAL], GENERAL);
        });
    }

    /// Takes the object back.
    pub fn read(&self, object: Object, wait: Option<vk::Semaphore>) -> Vec<u32> {
        self.submit(wait, None, |commands| {
            self.barrier(commands, object, [vk::QUEUE_FAMILY_EXTERNAL, 0], GENERAL);
            self.copy(commands, object, false);
            self.barrier(commands, Object::Buffer(self.staging.0), [0, 0], GENERAL);
        });
        // SAFETY: the copy to the staging buffer has finished.
        unsafe { std::slice::from_raw_parts(self.staging.1, BYTES as usize / 4) }.to_vec()
    }

    fn submit(
        &self,
        wait: Option<vk::Semaphore>,
        signal: Option<vk::Semaphore>,
        record: impl FnOnce(vk::CommandBuffer),
    ) {
        let device = &self.device;
        // SAFETY: the command buffer is new, and the signal that it waits for has been submitted.
        unsafe {
            let pool = device.create_command_pool(&Default::default(), None).unwrap();
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info).unwrap();
            device.begin_command_buffer(commands[0], &Default::default()).unwrap();
            record(commands[0]);
            device.end_command_buffer(commands[0]).unwrap();
            let info = vk::SubmitInfo::default().command_buffers(&commands).wait_dst_stage_mask(&[ALL_STAGES]);
            let info = info.wait_semaphores(wait.as_slice()).signal_semaphores(signal.as_slice());
            device.queue_submit(device.get_device_queue(0, 0), &[info], vk::Fence::null()).unwrap();
            if signal.is_none() {
                device.device_wait_idle().unwrap();
            }
        }
    }

    fn barrier(&self, commands: vk::CommandBuffer, object: Object, [from, to]: [u32; 2], layout: vk::ImageLayout) {
        let (buffer, image) = match object {
            Object::Buffer(buffer) => (Some(vk::BufferMemoryBarrier::default().buffer(buffer).size(BYTES)), None),
            Object::Image(image) => (None, Some(vk::ImageMemoryBarrier::default().image(image))),
        };
        let whole =
            vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(1).layer_count(1);
        let buffer = buffer.map(|barrier| {
            barrier
                .src_queue_family_index(from)
                .dst_queue_family_index(to)
                .src_access_mask(ALL_ACCESS)
                .dst_access_mask(ALL_ACCESS)
        });
        let image = image.map(|barrier| {
            let barrier = barrier.subresource_range(whole).old_layout(layout).new_layout(GENERAL);
            barrier
                .src_access_mask(ALL_ACCESS)
                .dst_access_mask(ALL_ACCESS)
                .src_queue_family_index(from)
                .dst_queue_family_index(to)
        });
        let (buffers, images, later) = (buffer.as_slice(), image.as_slice(), ALL_STAGES | vk::PipelineStageFlags::HOST);
        // SAFETY: the command buffer is recording.
        unsafe {
            self.device.cmd_pipeline_barrier(commands, ALL_STAGES, later, Default::default(), &[], buffers, images)
        };
    }

    fn copy(&self, commands: vk::CommandBuffer, object: Object, is_upload: bool) {
        let (device, staging, bytes) = (&self.device, self.staging.0, [vk::BufferCopy::default().size(BYTES)]);
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let texels = [vk::BufferImageCopy::default().image_subresource(layer).image_extent(image_info().extent)];
        // SAFETY: the command buffer is recording, and both sides have the same size.
        unsafe {
            match (object, is_upload) {
                (Object::Buffer(buffer), true) => device.cmd_copy_buffer(commands, staging, buffer, &bytes),
                (Object::Buffer(buffer), false) => device.cmd_copy_buffer(commands, buffer, staging, &bytes),
                (Object::Image(image), true) => {
                    device.cmd_copy_buffer_to_image(commands, staging, image, GENERAL, &texels)
                }
                (Object::Image(image), false) => {
                    device.cmd_copy_image_to_buffer(commands, image, GENERAL, staging, &texels)
                }
            }
        }
    }
}

fn buffer_info<'a>() -> vk::BufferCreateInfo<'a> {
    use vk::BufferUsageFlags as Usage;
    vk::BufferCreateInfo::default().size(BYTES).usage(Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::STORAGE_BUFFER)
}

fn image_info<'a>() -> vk::ImageCreateInfo<'a> {
    use vk::ImageUsageFlags as Usage;
    vk::ImageCreateInfo {
        image_type: vk::ImageType::TYPE_2D,
        format: vk::Format::R32_UINT,
        extent: vk::Extent3D { width: SIDE, height: SIDE, depth: 1 },
        mip_levels: 1,
        array_layers: 1,
        samples: vk::SampleCountFlags::TYPE_1,
        usage: Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::SAMPLED | Usage::STORAGE,
        ..Default::default()
    }
}
