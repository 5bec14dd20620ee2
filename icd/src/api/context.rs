//! Contexts.

use super::prelude::*;
use super::{device, gl};

pub fn check_properties(properties: &[cl_context_properties]) -> Result<()> {
    let pairs = properties.as_chunks().0;
    for (index, &[name, value]) in pairs.iter().enumerate() {
        let is_repeated = pairs[..index].iter().any(|&[earlier, _]| earlier == name);
        ensure!(!is_repeated, CL_INVALID_PROPERTY, "the property {name:#x} is given twice");
        match name {
            CL_CONTEXT_PLATFORM => {
                let is_ours = value.cast_unsigned() == Handle::of(Platform::get()).as_pointer().addr();
                ensure!(is_ours, CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is not Scoria's platform");
            }
            CL_CONTEXT_INTEROP_USER_SYNC => {
                ensure!(matches!(value, 0 | 1), CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is not a cl_bool");
            }
            _ if gl::PROPERTIES.contains(&name) => {}
            _ => return Err(error!(CL_INVALID_PROPERTY, "{name:#x} is not a supported context property")),
        }
    }
    Ok(())
}

fn create_with(
    properties: In<cl_context_properties>,
    callback: Callback<ErrorFunction>,
    devices: impl FnOnce() -> Result<Vec<Arc<Device>>>,
) -> Result<Arc<Context>> {
    let properties = properties.properties();
    check_properties(properties)?;
    callback.check()?;
    let (devices, group) = (devices()?, gl::share_group(properties)?);
    Context::new(devices, properties.to_vec(), group, callback.reporter().map(|reporter| Box::new(reporter) as _))
}

pub fn create(
    properties: In<cl_context_properties>,
    devices: List<Handle<Device>>,
    callback: Callback<ErrorFunction>,
) -> Result<Arc<Context>> {
    create_with(properties, callback, || device::distinct(devices.non_empty()?))
}

pub fn create_from_type(
    properties: In<cl_context_properties>,
    types: cl_device_type,
    callback: Callback<ErrorFunction>,
) -> Result<Arc<Context>> {
    create_with(properties, callback, || device::of_types(Platform::get(), types))
}

pub fn info(context: Handle<Context>, name: cl_context_info, answer: Answer) -> Result<()> {
    let context = context.get()?;
    match name {
        CL_CONTEXT_REFERENCE_COUNT => answer.write::<cl_uint>(context.reference_count()),
        CL_CONTEXT_NUM_DEVICES => answer.write::<cl_uint>(context.devices.len() as cl_uint),
        CL_CONTEXT_DEVICES => answer.array(&device::handles(&context.devices)),
        CL_CONTEXT_PROPERTIES => answer.array::<cl_context_properties>(&context.properties),
        _ => Err(unknown_query(name)),
    }
}

pub fn on_destruction(context: Handle<Context>, callback: Callback<ObjectFunction>) -> Result<()> {
    context.get()?.destructors.add(callback.bound_to(context)?);
    Ok(())
}
