//! Decides where barriers go: before a command that conflicts with one recorded since the last barrier.

use std::ops::Range;

/// With this many ranges outstanding a barrier is forced, which bounds the cost of a command.
const CAPACITY: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Also for what is both read and written.
    Write,
}

pub(super) type Touch = (Range<u64>, Access);

/// Conflicts with every touch.
pub(super) const EVERYTHING: Touch = (0..u64::MAX, Access::Write);

#[derive(Default)]
pub(super) struct Hazards {
    reads: Vec<Range<u64>>,
    writes: Vec<Range<u64>>,
}

impl Hazards {
    /// Notes a command's touches, and says whether it needs a barrier before it.
    pub fn admit(&mut self, touches: impl Iterator<Item = Touch> + Clone) -> bool {
        let conflicts = |(range, access): Touch| {
            let overlaps = |other: &Range<u64>| range.start < other.end && other.start < range.end;
            self.writes.iter().any(overlaps) || (access == Access::Write && self.reads.iter().any(overlaps))
        };
        let barrier = self.reads.len() + self.writes.len() >= CAPACITY || touches.clone().any(conflicts);
        if barrier {
            self.clear();
        }
        for (range, access) in touches {
            match access {
                Access::Read => self.reads.push(range),
                Access::Write => self.writes.push(range),
            }
        }
        barrier
    }

    pub fn clear(&mut self) {
        self.reads.clear();
        self.writes.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The model keeps the strongest access to each byte since the last barrier.
    #[test]
    fn barriers_are_exactly_those_of_a_model_of_each_byte() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut hazards = Hazards::default();
        let (mut bytes, mut barriers) = ([None; 300], 0);
        for _ in 0..10_000 {
            let touches: Vec<Touch> = (0..random.usize(..4))
                .map(|_| {
                    let start = random.u64(..290);
                    (start..start + random.u64(1..10), if random.u8(..4) == 0 { Access::Write } else { Access::Read })
                })
                .collect();
            let each_byte =
                || touches.iter().flat_map(|(range, access)| range.clone().map(|at| (at as usize, *access)));
            let expected = each_byte()
                .any(|(at, access)| bytes[at].is_some_and(|old| old == Access::Write || access == Access::Write));
            assert_eq!(hazards.admit(touches.iter().cloned()), expected);
            if expected {
                (bytes, barriers) = ([None; 300], barriers + 1);
            }
            for (at, access) in each_byte() {
                bytes[at] = bytes[at].filter(|&old| old == Access::Write).or(Some(access));
            }
        }
        assert!((1000..5000).contains(&barriers), "{barriers} barriers say little");
    }

    #[test]
    fn independent_commands_keep_the_lists_bounded() {
        let mut hazards = Hazards::default();
        let barriers = (0..10 * CAPACITY as u64).filter(|&at| hazards.admit([(at..at + 1, Access::Write)].into_iter()));
        assert_eq!(barriers.count(), 9);
    }
}
