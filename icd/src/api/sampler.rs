//! Making and querying samplers.

use super::prelude::*;
use crate::runtime::sampler::DEFAULTS;

pub fn create(
    context: Handle<Context>,
    normalised: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<Arc<Sampler>> {
    let values = [(normalised != CL_FALSE).into(), addressing, filter];
    let settings = std::array::from_fn(|index| (DEFAULTS[index].0, values[index]));
    Sampler::new(context.get()?.clone(), settings, Vec::new())
}

pub fn create_with_properties(context: Handle<Context>, properties: In<cl_sampler_properties>) -> Result<Arc<Sampler>> {
    let (context, properties) = (context.get()?.clone(), properties.properties());
    let (mut settings, mut is_given) = (DEFAULTS, [false; DEFAULTS.len()]);
    for pair in properties.chunks_exact(2) {
        let (name, value) = (pair[0], pair[1]);
        let index = settings.iter().position(|setting| u64::from(setting.0) == name);
        let index = index.ok_or_else(|| error!(CL_INVALID_VALUE, "{name:#x} is not a supported sampler property"))?;
        ensure!(!std::mem::replace(&mut is_given[index], true), CL_INVALID_VALUE, "{name:#x} is given twice");
        settings[index].1 = value.try_into().unwrap_or(cl_uint::MAX);
    }
    Sampler::new(context, settings, properties.to_vec())
}

pub fn info(sampler: Handle<Sampler>, name: cl_sampler_info, answer: Answer) -> Result<()> {
    let sampler = sampler.get()?;
    match name {
        CL_SAMPLER_REFERENCE_COUNT => answer.write::<cl_uint>(sampler.reference_count()),
        CL_SAMPLER_CONTEXT => answer.write(Handle::of(&sampler.context)),
        CL_SAMPLER_PROPERTIES => answer.array::<cl_sampler_properties>(&sampler.properties),
        _ => match sampler.settings.iter().find(|setting| setting.0 == name) {
            Some(&(_, value)) => answer.write::<cl_uint>(value),
            None => Err(unknown_query(name)),
        },
    }
}
