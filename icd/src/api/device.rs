//! Finding devices, and their timers.

use scoria_vk_backend::host_time;

use super::platform;
use super::prelude::*;

const KNOWN_TYPES: cl_device_type = CL_DEVICE_TYPE_DEFAULT
    | CL_DEVICE_TYPE_CPU
    | CL_DEVICE_TYPE_GPU
    | CL_DEVICE_TYPE_ACCELERATOR
    | CL_DEVICE_TYPE_CUSTOM;

/// The devices of any of `types`. There is at least one.
pub fn of_types(platform: &Platform, types: cl_device_type) -> Result<Vec<Arc<Device>>> {
    // OpenCV passes `CL_DEVICE_TYPE_ALL` through an `int`, which sets the upper bits too.
    let is_valid = types & CL_DEVICE_TYPE_ALL == CL_DEVICE_TYPE_ALL || (types != 0 && types & !KNOWN_TYPES == 0);
    ensure!(is_valid, CL_INVALID_DEVICE_TYPE, "{types:#x} is not a set of device types");
    let matches = |(index, device): &(usize, &Arc<Device>)| {
        device.device_type() & types != 0 || (*index == 0 && types & CL_DEVICE_TYPE_DEFAULT != 0)
    };
    let devices: Vec<_> =
        platform.devices.iter().enumerate().filter(matches).map(|(_, device)| device.clone()).collect();
    ensure!(!devices.is_empty(), CL_DEVICE_NOT_FOUND, "no device has a type in {types:#x}");
    Ok(devices)
}

/// The devices behind `handles`, each once.
pub fn distinct(handles: &[Handle<Device>]) -> Result<Vec<Arc<Device>>> {
    let mut devices = Vec::new();
    for handle in handles {
        let device = handle.get()?;
        if !devices.iter().any(|earlier| Arc::ptr_eq(earlier, &device)) {
            devices.push(device.clone());
        }
    }
    Ok(devices)
}

pub fn check_among(device: &Arc<Device>, devices: &[Arc<Device>], owner: &str) -> Result<()> {
    let is_among = devices.iter().any(|other| Arc::ptr_eq(other, device));
    ensure!(is_among, CL_INVALID_DEVICE, "{} is not a device of the {owner}", device.description().name);
    Ok(())
}

pub fn handles(devices: &[Arc<Device>]) -> Vec<Handle<Device>> {
    devices.iter().map(Handle::of).collect()
}

pub fn list(platform: Handle<Platform>, types: cl_device_type, results: Results<Handle<Device>>) -> Result<()> {
    let platform = platform::resolve(platform)?;
    results.check_wanted()?;
    let devices = of_types(platform, types);
    // Applications read the count without looking at the code.
    results.write(devices.as_deref().unwrap_or_default().iter().map(Handle::of));
    devices.map(drop)
}

pub fn partition(device: Handle<Device>) -> Result<()> {
    device.get()?;
    Err(error!(CL_INVALID_VALUE, "the device supports no kind of partition"))
}

/// Root devices are not counted.
pub fn retain_or_release(device: Handle<Device>) -> Result<()> {
    device.get().map(drop)
}

/// The backend gives the device's timestamps on the host's clock, so the two timers are one.
pub fn both_timers(device: Handle<Device>, device_time: Out<cl_ulong>, time: Out<cl_ulong>) -> Result<()> {
    device.get()?;
    ensure!(!device_time.is_null() && !time.is_null(), CL_INVALID_VALUE, "a timestamp's pointer is null");
    let now = host_time();
    device_time.write(now);
    time.write(now);
    Ok(())
}

pub fn host_timer(device: Handle<Device>, time: Out<cl_ulong>) -> Result<()> {
    both_timers(device, time, time)
}
