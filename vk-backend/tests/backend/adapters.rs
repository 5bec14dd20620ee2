//! Discovery, and masks.

use scoria_vk_backend::*;

fn masked(mask: Mask) -> Discovery {
    discover(&Settings { mask, ..Settings::default() }).unwrap()
}

#[test]
fn a_device_below_the_floor_is_rejected_with_its_reason() {
    let discovery = masked(Mask { hidden: Features::BUFFER_DEVICE_ADDRESS, limits: None });
    assert!(discovery.adapters.is_empty());
    assert!(discovery.rejected[0].reason.contains("bufferDeviceAddress"), "{:?}", discovery.rejected);
}

#[test]
fn a_mask_hides_features_and_only_lowers_limits() {
    let full = masked(Mask::default()).adapters[0].description().clone();
    let ceiling = Limits { buffer_bytes: 1 << 20, local_memory_bytes: u32::MAX, ..full.limits };
    let adapter = masked(Mask { hidden: Features::INT64, limits: Some(ceiling) }).adapters.remove(0);
    assert_eq!(adapter.description().features, full.features - Features::INT64);
    assert_eq!(adapter.description().limits, Limits { buffer_bytes: 1 << 20, ..full.limits });

    let device = adapter.device().unwrap();
    assert!(device == adapter.device().unwrap());
    assert!(device.buffer(1 << 20, Placement::Device).is_ok());
    assert_eq!(device.buffer((1 << 20) + 1, Placement::Device).err(), Some(Error::OutOfDeviceMemory));
}
