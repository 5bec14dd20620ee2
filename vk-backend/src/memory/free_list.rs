//! The free ranges of a set of blocks: best fit and coalescing, each in logarithmic time.

use std::collections::{BTreeMap, BTreeSet};

/// A block's number and an offset in it.
pub(super) type Place = (u64, u64);

#[derive(Default)]
pub(super) struct FreeList {
    sizes: BTreeMap<Place, u64>,
    by_size: BTreeSet<(u64, Place)>,
}

impl FreeList {
    /// Takes the start of the smallest range that is large enough.
    pub fn take(&mut self, size: u64) -> Option<Place> {
        let &(available, (block, offset)) = self.by_size.range((size, (0, 0))..).next()?;
        self.remove((block, offset));
        if available > size {
            self.insert((block, offset + size), available - size);
        }
        Some((block, offset))
    }

    /// Returns the size of the free range that this one has become part of.
    pub fn give(&mut self, (block, mut offset): Place, mut size: u64) -> u64 {
        size += self.remove((block, offset + size));
        if let Some((&(_, start), &length)) = self.sizes.range((block, 0)..(block, offset)).next_back()
            && start + length == offset
        {
            size += self.remove((block, start));
            offset = start;
        }
        self.insert((block, offset), size);
        size
    }

    /// Returns the size of the range that started there, or zero.
    pub fn remove(&mut self, place: Place) -> u64 {
        let size = self.sizes.remove(&place).unwrap_or(0);
        self.by_size.remove(&(size, place));
        size
    }

    fn insert(&mut self, place: Place, size: u64) {
        self.sizes.insert(place, size);
        self.by_size.insert((size, place));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_never_overlap_and_all_coalesce_again() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut list = FreeList::default();
        list.give((0, 0), 500);
        list.give((1, 0), 500);
        let mut taken: Vec<(Place, u64)> = Vec::new();
        for _ in 0..5000 {
            let size = random.u64(1..60);
            if random.bool() && !taken.is_empty() {
                let (place, size) = taken.swap_remove(random.usize(..taken.len()));
                list.give(place, size);
            } else if let Some((block, start)) = list.take(size) {
                assert!(start + size <= 500);
                let apart = |&((other, at), length): &(Place, u64)| {
                    other != block || at + length <= start || start + size <= at
                };
                assert!(taken.iter().all(apart));
                taken.push(((block, start), size));
            }
        }
        for (place, size) in taken {
            list.give(place, size);
        }
        assert_eq!(Vec::from_iter(list.sizes), [((0, 0), 500), ((1, 0), 500)]);
    }
}
