//! Memory objects.

use std::sync::Arc;

use opencl_sys::{CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_MEM_USE_HOST_PTR, cl_mem_flags, cl_mem_properties};
use scoria_vk_backend::{Buffer, Layout};

use super::host_memory::HostMemory;
use super::image::{Description, Image};
use super::mapping::Mappings;
use super::notify::Destructors;
use super::place::{Place, in_texels};
use super::storage::Storage;
use super::{Context, Device, Header};
use crate::error::Result;

/// Fields drop in order: the storage goes before the callbacks that may free the application's memory, and those come
/// before the parent's and the context's.
#[repr(C)]
pub struct Memory {
    pub header: Header,
    pub flags: cl_mem_flags,
    pub size: usize,
    /// As the application gave them.
    pub properties: Vec<cl_mem_properties>,
    /// The application's memory, with `CL_MEM_USE_HOST_PTR`.
    pub host_memory: Option<HostMemory>,
    pub mappings: Mappings,
    /// An object that has a parent shares the parent's.
    storage: Option<Storage>,
    pub destructors: Destructors,
    pub kind: MemoryKind,
    pub context: Arc<Context>,
}

pub enum MemoryKind {
    Buffer,
    SubBuffer { parent: Arc<Memory>, origin: usize },
    Image(Image),
}

/// What the application says of any new memory object.
pub struct MemoryRequest {
    pub context: Arc<Context>,
    pub flags: cl_mem_flags,
    pub size: usize,
    pub properties: Vec<cl_mem_properties>,
    /// What `CL_MEM_USE_HOST_PTR` or `CL_MEM_COPY_HOST_PTR` refers to.
    pub contents: Option<HostMemory>,
}

impl Memory {
    pub(super) fn new(request: MemoryRequest, kind: MemoryKind, storage: Option<Storage>) -> Arc<Self> {
        let MemoryRequest { context, flags, size, properties, contents } = request;
        let memory = Arc::new(Self {
            header: Header::default(),
            flags,
            size,
            properties,
            host_memory: contents.filter(|_| flags & CL_MEM_USE_HOST_PTR != 0),
            mappings: Mappings::default(),
            storage,
            destructors: Destructors::default(),
            kind,
            context,
        });
        memory.context.memory_objects.insert(&memory);
        memory
    }

    pub fn new_buffer(request: MemoryRequest) -> Result<Arc<Self>> {
        let lends = request.flags & CL_MEM_USE_HOST_PTR != 0;
        let (context, size, contents) = (&request.context, request.size, request.contents.as_ref());
        let address = contents.filter(|_| lends).map(|contents| contents.pointer().addr() as u64);
        let storage = match address
            .and_then(|address| Some(context.addresses.find_shared(address)?.slice(address, size as u64)))
        {
            None => Storage::for_buffer(context, size, contents, lends)?,
            Some(None) => return Err(error!(CL_INVALID_BUFFER_SIZE, "{size} bytes pass the end of the shared memory")),
            Some(Some(shared)) => {
                let mut storage = Storage::empty(context, [size as u64, 1, 1], None);
                storage.adopt(shared.into());
                storage
            }
        };
        Ok(Self::new(request, MemoryKind::Buffer, Some(storage)))
    }

    pub fn new_sub_buffer(parent: Arc<Self>, flags: cl_mem_flags, origin: usize, size: usize) -> Arc<Self> {
        let contents = parent.host_memory.as_ref().map(|memory| memory.slice(origin, size));
        let request = MemoryRequest { context: parent.context.clone(), flags, size, properties: Vec::new(), contents };
        Self::new(request, MemoryKind::SubBuffer { parent, origin }, None)
    }

    /// An image without a parent is allocated on the context's device `home`.
    pub fn new_image(
        request: MemoryRequest,
        description: Description,
        parent: Option<Arc<Self>>,
        home: usize,
    ) -> Result<Arc<Self>> {
        let (context, contents) = (&request.context, request.contents.as_ref());
        let own = description.for_backend(request.flags).filter(|_| parent.is_none());
        let storage = own.map(|image| Storage::for_image(context, image, description.region(), contents, home));
        let kind = MemoryKind::Image(Image::new(context, description, parent));
        Ok(Self::new(request, kind, storage.transpose()?))
    }

    /// A buffer or an image around memory that `device` shares with another API.
    pub fn around(request: MemoryRequest, image: Option<Description>, place: Place, device: &Device) -> Arc<Self> {
        let (context, home) = (&request.context, request.context.index_of(device));
        let storage = Storage::around(context, place, home);
        let kind = image.map_or(MemoryKind::Buffer, |image| MemoryKind::Image(Image::new(context, image, None)));
        Self::new(request, kind, Some(storage))
    }

    /// The device that an object was made [`around`](Self::around) the memory of.
    pub fn foreign_home(&self) -> Option<&Arc<Device>> {
        Some(&self.context.devices[self.storage.as_ref()?.foreign_home?])
    }

    pub fn is_over_shared_memory(&self) -> bool {
        let address =
            self.host_memory.as_ref().filter(|_| self.is_buffer()).map(|memory| memory.pointer().addr() as u64);
        address.and_then(|address| self.context.addresses.find_shared(address)).is_some()
    }

    /// Whether the application may ask for the addresses of this buffer.
    pub fn tells_addresses(&self) -> bool {
        let asks = |&[name, value]: &[u64; 2]| name == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT && value != 0;
        self.is_buffer() && self.root().0.properties.as_chunks().0.iter().any(asks)
    }

    /// On each of the context's devices.
    pub fn device_addresses(&self) -> Result<Vec<u64>> {
        self.context.devices.iter().map(|device| Ok(self.buffer(device)?.address())).collect()
    }

    pub fn image(&self) -> Option<&Image> {
        if let MemoryKind::Image(image) = &self.kind { Some(image) } else { None }
    }

    pub fn is_buffer(&self) -> bool {
        matches!(self.kind, MemoryKind::Buffer | MemoryKind::SubBuffer { .. })
    }

    /// The object that this one was made from, and the offset in it.
    pub fn parent(&self) -> Option<(&Arc<Self>, usize)> {
        match &self.kind {
            MemoryKind::Buffer => None,
            MemoryKind::SubBuffer { parent, origin } => Some((parent, *origin)),
            MemoryKind::Image(image) => image.parent.as_ref().map(|parent| (parent, 0)),
        }
    }

    /// The object that owns the bytes, and the offset in it.
    pub fn root(&self) -> (&Self, usize) {
        self.parent().map_or((self, 0), |(parent, origin)| {
            let (root, offset) = parent.root();
            (root, offset + origin)
        })
    }

    pub(super) fn storage(&self) -> &Storage {
        self.root().0.storage.as_ref().expect("an object without a parent has storage")
    }

    /// How the object's bytes lie in the host memory or the buffer that it was made from.
    pub fn layout(&self) -> Layout {
        self.image().map_or(Layout::at(0), |image| image.description.region().layout)
    }

    /// The bytes on `device` of an object whose root is a buffer. They are current for a command that lists the object
    /// among its uses.
    pub fn buffer(&self, device: &Device) -> Result<Buffer> {
        let whole = self.storage().copy(self.context.index_of(device))?.buffer().expect("the root is a buffer");
        Ok(whole.slice(self.root().1 as u64, self.size as u64))
    }

    /// The same for any object, from an origin whose first axis counts bytes.
    pub fn place(&self, device: &Device, origin: [u64; 3]) -> Result<Place> {
        Ok(match self.storage().copy(self.context.index_of(device))? {
            Place::Buffer(..) => Place::Buffer(self.buffer(device)?, self.layout().advanced(origin)),
            Place::Image(image, _) => Place::Image(image.clone(), in_texels(image, origin)),
        })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.context.memory_objects.remove(self);
    }
}
