//! A kernel launch: from a kernel's arguments and an index space to a pipeline and its dispatches.

use std::ops::Range;
use std::sync::Arc;

use opencl_sys::{CL_MEM_READ_ONLY, cl_command_type};
use scoria_translate::{BUFFER_ALIGNMENT, Binding, Implicit, Variant, WORK_GROUP_SIZE_IDS};
use scoria_vk_backend::{Access, Buffer, Dispatch, Placement, Recorder};
use smallvec::{SmallVec, smallvec};

use super::addresses::Pointee;
use super::executable::Executable;
use super::grid::{self, Grid, Tile};
use super::image::binding::{self, Bindings};
use super::kernel::{KernelCode, local_argument_bytes};
use super::lanes::Demand;
use super::pipelines::{Constants, FuturePipeline, KernelShader};
use super::{Argument, Command, Device, Kernel, Memory, Queue, Use, Work, printf};
use crate::error::Result;

/// The work-group size for a launch that gives none. It divides the grid unless the kernel cannot tell.
pub fn default_group_size(code: &KernelCode, grid: &Grid) -> [u32; 3] {
    match code.signature().required_work_group_size {
        None if !code.observes_work_group() => grid.covering_group_size(&code.executable.device.group_limits()),
        _ => visible_group_size(code, grid),
    }
}

/// The work-group size that a kernel which looks would see in a launch that gives none.
pub fn visible_group_size(code: &KernelCode, grid: &Grid) -> [u32; 3] {
    let required = code.signature().required_work_group_size;
    required.unwrap_or_else(|| grid.dividing_group_size(&code.executable.device.group_limits()))
}

/// Takes the kernel's arguments as they are now.
pub fn command(
    kind: cl_command_type,
    queue: &Queue,
    kernel: &Kernel,
    code: &KernelCode,
    grid: Grid,
    local: [u32; 3],
) -> Result<Command<impl Work + use<>>> {
    let (launch, uses) = match grid.is_empty() {
        true => (None, SmallVec::new()),
        false => Launch::prepare(queue, kernel, code, grid, local).map(|(launch, uses)| (Some(launch), uses))?,
    };
    let prints = launch.as_ref().is_some_and(|launch| launch.printf_ring.is_some());
    let compiled = launch.as_ref().and_then(|launch| launch.pipeline.pending());
    Ok(Command::new(kind, uses, |recorder| launch.map_or(Ok(()), |launch| launch.record(recorder)))
        .behind(compiled)
        .demanding(if prints { Demand::FirstLane } else { Demand::AnyLane }))
}

struct Launch {
    executable: Arc<Executable>,
    shader: Arc<KernelShader>,
    pipeline: Arc<FuturePipeline>,
    grid: Grid,
    groups: [u64; 3],
    group_invocations: u64,
    /// With the arguments in place. The implicit values are added when the launch is recorded.
    block: SmallVec<[u8; 256]>,
    buffers: SmallVec<[(Buffer, Access); 8]>,
    bindings: Bindings,
    touches_everything: bool,
    /// Present if the kernel prints.
    printf_ring: Option<Arc<printf::Ring>>,
}

/// For each parameter, the memory object that is its argument and, of a buffer, its bytes on the device.
type MemoryArguments = SmallVec<[Option<(Arc<Memory>, Option<Buffer>)>; 16]>;

impl Launch {
    fn prepare(
        queue: &Queue,
        kernel: &Kernel,
        code: &KernelCode,
        grid: Grid,
        local: [u32; 3],
    ) -> Result<(Self, SmallVec<[Use; 8]>)> {
        let (signature, device) = (code.signature(), &code.executable.device);
        let (name, limits) = (&signature.name, &device.description().limits);
        let arguments = kernel.arguments.lock();
        if let Some(index) = arguments.iter().position(Option::is_none) {
            return Err(error!(CL_INVALID_KERNEL_ARGS, "argument {index} of `{name}` is not set"));
        }
        let memory = memory_arguments(&arguments, device)?;
        let pointers = pointers(&arguments, &memory, queue);

        let groups = grid.group_count(local);
        let is_plain = |axis: usize| {
            grid.offset[axis] == 0 && grid.size[axis] < 1 << 31 && groups[axis] <= limits.work_group_count[axis].into()
        };
        let variant = Variant {
            local_size: Some(local),
            plain_grid: (0..3).all(is_plain),
            disjoint_buffers: are_disjoint(&pointers),
            unaligned_buffers: pointers.iter().any(|pointer| !pointer.address.is_multiple_of(BUFFER_ALIGNMENT.into())),
            guarded: !grid.is_divisible_by(local),
            image_formats: binding::formats(signature, device, |index| Some(&*memory[index].as_ref()?.0))?,
        };
        let shader = code.executable.shader(code.index, variant)?;
        let interface = &shader.shader.interface;

        let mut block = smallvec![0; interface.block_bytes as usize];
        let mut constants: Constants = WORK_GROUP_SIZE_IDS.into_iter().zip(local).collect();
        let mut local_bytes = u64::from(interface.local_memory_bytes);
        let (mut buffers, mut uses, mut bindings) = (SmallVec::new(), SmallVec::new(), Bindings::default());
        for &(implicit, offset) in &interface.implicit {
            if let Some(value) = binding::implicit_value(implicit, |index| Some(&*memory[index as usize].as_ref()?.0)) {
                put(&mut block, offset, &value.to_le_bytes());
            }
        }
        let mut touches_everything = interface.touches_any_buffer;
        let mut reached: SmallVec<[_; 8]> =
            kernel.reach.lock().iter().flatten().map(|&address| (address, Access::Write)).collect();
        for (index, (argument, memory)) in arguments.iter().flatten().zip(memory).enumerate() {
            match (interface.arguments[index], argument, memory) {
                (Binding::Value { offset }, Argument::Value(bytes), _) => put(&mut block, offset, bytes),
                (Binding::Buffer { offset, writes, .. }, _, Some((memory, Some(buffer)))) => {
                    put(&mut block, offset, &buffer.address().to_le_bytes());
                    let access = if writes { Access::Write } else { Access::Read };
                    buffers.push((buffer, access));
                    // A kernel that writes a read-only object gets undefined results, so other copies stay current.
                    let is_read_only = memory.flags & CL_MEM_READ_ONLY != 0;
                    uses.push((memory, if is_read_only { Access::Read } else { access }));
                }
                (Binding::Buffer { offset, writes, .. }, &Argument::Address(address), _) => {
                    put(&mut block, offset, &address.to_le_bytes());
                    reached.push((address, if writes { Access::Write } else { Access::Read }));
                }
                (Binding::Local { size_id }, Argument::Local(size), _) => {
                    let bytes = local_argument_bytes(*size, signature.parameters[index].kind);
                    local_bytes = local_bytes.saturating_add(bytes);
                    constants.push((size_id, bytes as u32));
                }
                (Binding::Image { writes, .. }, _, Some((memory, _))) => {
                    let access = if writes { Access::Write } else { Access::Read };
                    bindings.add_image(&memory, device, access)?;
                    uses.push((memory, access));
                }
                (Binding::Sampler { bits_id }, Argument::Sampler(bits), _) => constants.push((bits_id, *bits)),
                (Binding::Unused, ..) | (_, Argument::Null, _) => {}
                _ => return Err(error!(CL_INVALID_KERNEL_ARGS, "argument {index} of `{name}` was released")),
            }
        }
        for (address, access) in reached {
            // An address outside all objects may still lead into one.
            let Some(Pointee { buffer, object }) = queue.context.pointee(device, address) else {
                touches_everything = true;
                continue;
            };
            buffers.push((buffer, access));
            uses.extend(object.map(|object| (object, access)));
        }
        bindings.add_samplers(interface, &arguments, &kernel.program.context, device)?;
        let limit = limits.local_memory_bytes;
        ensure!(
            local_bytes <= limit.into(),
            CL_OUT_OF_RESOURCES,
            "`{name}` needs {local_bytes} bytes of local memory, and the device has {limit}"
        );

        let needs = |wanted| interface.implicit.iter().any(|(implicit, _)| *implicit == wanted);
        let printf_ring = needs(Implicit::PrintfBuffer).then(|| queue.printf_ring.clone());
        // Uploading waits for the device, which a stream that is being recorded must not.
        if printf_ring.is_some() || needs(Implicit::ProgramData) {
            code.executable.data()?;
        }
        let pipeline = shader.pipeline(&queue.context, device, constants);
        Ok((
            Self {
                executable: code.executable.clone(),
                shader,
                pipeline,
                grid,
                groups,
                group_invocations: local.into_iter().map(u64::from).product(),
                block,
                buffers,
                bindings,
                touches_everything,
                printf_ring,
            },
            uses,
        ))
    }

    fn record(mut self, recorder: &mut Recorder<'_>) -> Result<()> {
        let shader = self.shader.clone();
        let (device, interface) = (recorder.device(), &shader.shader.interface);
        let printf_buffer = self.printf_ring.as_ref().map(|ring| ring.next(recorder)).transpose()?;
        let mut block_buffer = None;
        for &(implicit, offset) in &interface.implicit {
            let value = match implicit {
                Implicit::GlobalOffset(axis) => self.grid.offset[usize::from(axis)],
                Implicit::GlobalSize(axis) => self.grid.size[usize::from(axis)],
                Implicit::GroupCount(axis) => self.groups[usize::from(axis)],
                Implicit::WorkDimensions => self.grid.dimensions.into(),
                Implicit::ProgramData => {
                    let access =
                        if self.executable.code.data().global_bytes > 0 { Access::Write } else { Access::Read };
                    self.bind(&self.executable.data()?.clone(), access)
                }
                Implicit::BlockAddress => {
                    let buffer = device.buffer(interface.block_bytes.into(), Placement::Device)?;
                    self.bind(block_buffer.insert(buffer), Access::Read)
                }
                Implicit::PrintfBuffer => printf_buffer.as_ref().map_or(0, |buffer| self.bind(buffer, Access::Write)),
                Implicit::GroupBase(_)
                | Implicit::ImageChannelOrder(_)
                | Implicit::ImageChannelDataType(_)
                | Implicit::ImageSize(..) => continue,
            };
            put(&mut self.block, offset, &value.to_le_bytes()[..implicit.size() as usize]);
        }

        self.bindings.fill_twins(recorder)?;
        for tile in grid::tiles(self.groups, device.description().limits.work_group_count) {
            self.dispatch(recorder, tile, block_buffer.as_ref())?;
        }
        self.bindings.write_twins_back(recorder)?;

        printf_buffer.map_or(Ok(()), |buffer| printf::print_after(recorder, &buffer, self.executable))
    }

    /// Adds a buffer of the driver's own to the launch, and returns its address.
    fn bind(&mut self, buffer: &Buffer, access: Access) -> u64 {
        self.buffers.push((buffer.clone(), access));
        buffer.address()
    }

    fn dispatch(&mut self, recorder: &mut Recorder<'_>, tile: Tile, block_buffer: Option<&Buffer>) -> Result<()> {
        let interface = &self.shader.shader.interface;
        for &(implicit, offset) in &interface.implicit {
            if let Implicit::GroupBase(axis) = implicit {
                put(&mut self.block, offset, &tile.base[usize::from(axis)].to_le_bytes());
            }
        }
        if let Some(buffer) = block_buffer {
            recorder.update(buffer, 0, &self.block)?;
        }
        let dispatch = Dispatch {
            pipeline: self.pipeline.get()?,
            push_constants: &self.block[..interface.pushed_bytes as usize],
            groups: tile.count,
            buffers: &self.buffers,
            descriptors: &self.bindings.descriptors,
            touches_everything: self.touches_everything,
        };
        Ok(recorder.dispatch_in_parts(&dispatch, self.group_invocations)?)
    }
}

fn put(block: &mut [u8], offset: u32, bytes: &[u8]) {
    block[offset as usize..][..bytes.len()].copy_from_slice(bytes);
}

fn memory_arguments(arguments: &[Option<Argument>], device: &Device) -> Result<MemoryArguments> {
    let resolve = |argument: &Option<Argument>| {
        let Some(Argument::Memory(memory)) = argument else { return None };
        let memory = memory.upgrade()?;
        let buffer = memory.is_buffer().then(|| memory.buffer(device)).transpose();
        Some(buffer.map(|buffer| (memory, buffer)))
    };
    arguments.iter().map(|argument| resolve(argument).transpose()).collect()
}

/// A pointer argument that is not null, with the addresses that a kernel may reach through it.
struct Pointer {
    address: u64,
    range: Range<u64>,
}

/// In the order of their ranges.
fn pointers(arguments: &[Option<Argument>], memory: &MemoryArguments, queue: &Queue) -> SmallVec<[Pointer; 16]> {
    let range = |buffer: &Buffer| buffer.address()..buffer.address() + buffer.size();
    let pointer = |pair| match pair {
        (_, &Some((_, Some(ref buffer)))) => Some(Pointer { address: Buffer::address(buffer), range: range(buffer) }),
        (&Some(Argument::Address(address)), _) => {
            let pointee = queue.context.pointee(&queue.device, address);
            Some(Pointer { address, range: pointee.map_or(0..u64::MAX, |pointee| range(&pointee.buffer)) })
        }
        _ => None,
    };
    let mut pointers: SmallVec<[_; 16]> = arguments.iter().zip(memory).filter_map(pointer).collect();
    pointers.sort_unstable_by_key(|pointer| pointer.range.start);
    pointers
}

fn are_disjoint(pointers: &[Pointer]) -> bool {
    pointers.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start)
}
