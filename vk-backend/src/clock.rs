//! The host's clock, and the device's timestamps converted to it.

use std::sync::{Arc, LazyLock, OnceLock};
use std::time::Instant;

use ash::vk;
use parking_lot::Mutex;

use crate::device::RawDevice;

/// How long a pairing of the two clocks is used before their drift calls for a new one.
const ANCHOR_LIFE_NANOSECONDS: u64 = 1_000_000_000;

/// Monotonic nanoseconds. Never zero.
pub fn host_time() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64 + 1
}

/// The time at which a stream passed some place.
#[derive(Clone, Debug, Default)]
pub struct Timestamp(Arc<OnceLock<u64>>);

impl Timestamp {
    /// On the clock of [`host_time`]. It is known once the command that took it has completed without an error.
    pub fn nanoseconds(&self) -> Option<u64> {
        self.0.get().copied()
    }

    pub(crate) fn set(&self, nanoseconds: u64) {
        self.0.get_or_init(|| nanoseconds);
    }
}

/// One instant on both clocks.
#[derive(Clone, Copy)]
struct Anchor {
    ticks: u64,
    nanoseconds: u64,
}

impl Anchor {
    /// The device's counter has `bits` bits and wraps, so the distance is the shorter way round.
    fn convert(self, ticks: u64, bits: u32, period: f32) -> u64 {
        let distance = (ticks.wrapping_sub(self.ticks) << (64 - bits)) as i64 >> (64 - bits);
        self.nanoseconds.saturating_add_signed((distance as f64 * f64::from(period)) as i64)
    }
}

#[derive(Default)]
pub(crate) struct Clock(Mutex<Option<Anchor>>);

impl Clock {
    /// Converts in place the rising timestamps of work that has just finished and began no sooner than `earliest`.
    pub fn convert(&self, device: &RawDevice, times: &mut [u64], earliest: u64) {
        let (Some(&first), Some(&last)) = (times.first(), times.last()) else { return };
        let (bits, period) = (device.physical.family.timestamp_bits, device.physical.description.timestamp_period);
        let now = host_time();
        let anchor = {
            let mut slot = self.0.lock();
            let usable = slot.filter(|anchor| {
                now.saturating_sub(anchor.nanoseconds) < ANCHOR_LIFE_NANOSECONDS
                    && anchor.convert(last, bits, period) <= now
            });
            *slot.insert(usable.or_else(|| calibrate(device)).unwrap_or(Anchor { ticks: last, nanoseconds: now }))
        };
        // An error of the anchor moves all the times together, which keeps durations exact.
        let shift = earliest.saturating_sub(anchor.convert(first, bits, period));
        for time in times {
            *time = anchor.convert(*time, bits, period) + shift;
        }
    }
}

fn calibrate(device: &RawDevice) -> Option<Anchor> {
    let request = [vk::CalibratedTimestampInfoEXT::default().time_domain(vk::TimeDomainEXT::DEVICE)];
    let before = host_time();
    // SAFETY: the extension is enabled, and the device's own domain is the one it exists to read.
    let (ticks, _) = unsafe { device.calibration.as_ref()?.get_calibrated_timestamps(&request) }.ok()?;
    Some(Anchor { ticks: ticks[0], nanoseconds: before.midpoint(host_time()) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_counter_converts_across_its_wrap() {
        let anchor = Anchor { ticks: (1 << 36) - 10, nanoseconds: 1000 };
        assert_eq!(anchor.convert(5, 36, 2.0), 1030);
        assert_eq!(anchor.convert((1 << 36) - 30, 36, 2.0), 960);
    }
}
