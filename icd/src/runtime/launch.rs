//! A kernel launch: from a kernel's arguments and an index space to a pipeline and its dispatches.

use std::mem::take;
use std::sync::Arc;

use opencl_sys::cl_command_type;
use scoria_translate::{Implicit, Variant, WORK_GROUP_SIZE_IDS};
use scoria_vk_backend::{Access, Buffer, Dispatch, Placement, Recorder};

use super::arguments::{Arguments, Bound};
use super::executable::Executable;
use super::grid::{self, Grid, Tile};
use super::kernel::KernelCode;
use super::lanes::Demand;
use super::pipelines::{FuturePipeline, KernelShader};
use super::{Command, Kernel, Queue, Work, printf};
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
    let mut launch = (!grid.is_empty()).then(|| Launch::prepare(queue, kernel, code, grid, local)).transpose()?;
    let uses = launch.as_mut().map(|launch| take(&mut launch.arguments.uses)).unwrap_or_default();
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
    /// The implicit values are added when the launch is recorded.
    arguments: Bound,
    /// Present if the kernel prints.
    printf_ring: Option<Arc<printf::Ring>>,
}

impl Launch {
    fn prepare(queue: &Queue, kernel: &Kernel, code: &KernelCode, grid: Grid, local: [u32; 3]) -> Result<Self> {
        let (arguments, limits) = (Arguments::of(kernel, code)?, &queue.device.description().limits);
        let groups = grid.group_count(local);
        let is_plain = |axis: usize| {
            grid.offset[axis] == 0 && grid.size[axis] < 1 << 31 && groups[axis] <= limits.work_group_count[axis].into()
        };
        let variant = Variant {
            local_size: Some(local),
            plain_grid: (0..3).all(is_plain),
            guarded: !grid.is_divisible_by(local),
            ..arguments.variant()?
        };
        let shader = code.executable.shader(code.index, variant)?;
        let interface = &shader.shader.interface;
        let arguments = arguments.bind(interface)?;
        let (name, needed, limit) = (&code.signature().name, arguments.local_bytes, limits.local_memory_bytes);
        let fits = needed <= limit.into();
        ensure!(fits, CL_OUT_OF_RESOURCES, "`{name}` needs {needed} bytes of local memory, and the device has {limit}");

        let needs = |wanted| interface.implicit.iter().any(|(implicit, _)| *implicit == wanted);
        let printf_ring = needs(Implicit::PrintfBuffer).then(|| queue.printf_ring.clone());
        // Uploading waits for the device, which a stream that is being recorded must not.
        if printf_ring.is_some() || needs(Implicit::ProgramData) {
            code.executable.data()?;
        }
        let constants = WORK_GROUP_SIZE_IDS.into_iter().zip(local).chain(arguments.constants.iter().copied());
        let pipeline = shader.pipeline(&queue.context, &queue.device, constants.collect());
        let (executable, group_invocations) = (code.executable.clone(), local.into_iter().map(u64::from).product());
        Ok(Self { executable, shader, pipeline, grid, groups, group_invocations, arguments, printf_ring })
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
            self.arguments.put(offset, &value.to_le_bytes()[..implicit.size() as usize]);
        }

        self.arguments.bindings.fill_twins(recorder)?;
        for tile in grid::tiles(self.groups, device.description().limits.work_group_count) {
            self.dispatch(recorder, tile, block_buffer.as_ref())?;
        }
        self.arguments.bindings.write_twins_back(recorder)?;

        printf_buffer.map_or(Ok(()), |buffer| printf::print_after(recorder, &buffer, self.executable))
    }

    /// Adds a buffer of the driver's own to the launch, and returns its address.
    fn bind(&mut self, buffer: &Buffer, access: Access) -> u64 {
        self.arguments.buffers.push((buffer.clone(), access));
        buffer.address()
    }

    fn dispatch(&mut self, recorder: &mut Recorder<'_>, tile: Tile, block_buffer: Option<&Buffer>) -> Result<()> {
        let interface = &self.shader.shader.interface;
        for &(implicit, offset) in &interface.implicit {
            if let Implicit::GroupBase(axis) = implicit {
                self.arguments.put(offset, &tile.base[usize::from(axis)].to_le_bytes());
            }
        }
        if let Some(buffer) = block_buffer {
            recorder.update(buffer, 0, &self.arguments.block)?;
        }
        let dispatch = Dispatch {
            pipeline: self.pipeline.get()?,
            push_constants: &self.arguments.block[..interface.pushed_bytes as usize],
            groups: tile.count,
            buffers: &self.arguments.buffers,
            descriptors: &self.arguments.bindings.descriptors,
            touches_everything: self.arguments.touches_everything,
        };
        Ok(recorder.dispatch_in_parts(&dispatch, self.group_invocations)?)
    }
}
