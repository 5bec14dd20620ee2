//! Makes the pipeline of a new kernel's likeliest launch on an idle core. Applications tend to create their kernels
//! together and then wait for each one's first results in turn, which would leave the compiler one at a time.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use scoria_translate::{AddressSpace, Implicit, Interface, ParameterKind, Variant, WORK_GROUP_SIZE_IDS};
use scoria_vk_backend::DeviceKind;

use super::grid::Grid;
use super::{Context, KernelCode, background, launch};
use crate::error::{Result, contain_panic};
use crate::settings;

/// How many more kernels the process may work ahead on. Some applications create hundreds that they never run.
static BUDGET: AtomicUsize = AtomicUsize::new(48);

const LEAST_CORES: usize = 4;

/// A wrong guess about a larger shader would waste seconds.
const MAX_SHADER_WORDS: usize = 50_000;

/// The side of a grid that is large and divisible, as most are.
const TYPICAL_SIDE: u64 = 1 << 20;

/// The work-group that nearly every kernel with tiles is given.
const TYPICAL_TILE: [u32; 3] = [16, 16, 1];

pub fn start(context: &Arc<Context>, code: &KernelCode) {
    let has_idle_cores =
        || code.executable.device.description().kind != DeviceKind::Cpu && background::cores() >= LEAST_CORES;
    // The sizes of local arguments, images' formats and samplers go into the pipeline too, and cannot be guessed.
    let is_plain = |kind| match kind {
        ParameterKind::Pointer { space, .. } => space != AddressSpace::Local,
        other => matches!(other, ParameterKind::Value { .. }),
    };
    let is_worthwhile = settings::get().work_ahead.unwrap_or_else(has_idle_cores)
        && code.signature().parameters.iter().all(|parameter| is_plain(parameter.kind))
        && code.executable.claim_anticipation(code.index)
        && background::has_room()
        && BUDGET.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok();
    if is_worthwhile {
        let (context, code) = (context.clone(), code.clone());
        // Whatever fails here fails again at the launch, which reports it.
        let _ = background::start(move || _ = contain_panic(|| prepare(&context, &code)));
    }
}

fn prepare(context: &Arc<Context>, code: &KernelCode) -> Result<()> {
    let executable = &code.executable;
    let general = executable.translate(code.index, &Variant::default())?;
    if general.spirv.len() > MAX_SHADER_WORDS || executable.has_shader(code.index) {
        return Ok(());
    }
    let dimensions = dimensions(&general.interface);
    let size = std::array::from_fn(|axis| if axis < dimensions as usize { TYPICAL_SIDE } else { 1 });
    let local = match code.signature().required_work_group_size {
        None if dimensions > 1 && code.observes_work_group() => TYPICAL_TILE,
        _ => launch::default_group_size(code, &Grid { dimensions, offset: [0; 3], size }),
    };
    let variant = Variant { local_size: Some(local), plain_grid: true, disjoint_buffers: true, ..Variant::default() };
    let constants = WORK_GROUP_SIZE_IDS.into_iter().zip(local).collect();
    executable.shader(code.index, variant)?.pipeline(context, &executable.device, constants).get().map(drop)
}

/// A shader for any grid asks for the first work-group of each dimension that it uses.
fn dimensions(interface: &Interface) -> u32 {
    let axis = |(implicit, _): &(Implicit, u32)| if let Implicit::GroupBase(axis) = *implicit { axis } else { 0 };
    1 + u32::from(interface.implicit.iter().map(axis).max().unwrap_or(0))
}
