//! A box of bytes in linear memory.

use scoria_vk_backend::Layout;

/// Rows and slices do not overlap: each pitch is at least the size of what it steps over.
#[derive(Clone, Copy)]
pub struct Region {
    pub layout: Layout,
    /// Bytes in a row, rows in a slice, and slices.
    pub extent: [u64; 3],
}

impl Region {
    pub fn linear(offset: usize, size: usize) -> Self {
        Self { layout: Layout::at(offset as u64), extent: [size as u64, 1, 1] }
    }

    /// Without gaps.
    pub fn packed(extent: [u64; 3]) -> Self {
        Self { layout: Layout::packed(extent), extent }
    }

    pub fn is_empty(self) -> bool {
        self.extent.contains(&0)
    }

    /// The offset after the last byte, unless that overflows.
    pub fn end(self) -> Option<u64> {
        let [width, height, depth] = self.extent;
        let rows = height.saturating_sub(1).checked_mul(self.layout.row_pitch)?;
        let slices = depth.saturating_sub(1).checked_mul(self.layout.slice_pitch)?;
        self.layout.offset.checked_add(slices)?.checked_add(rows)?.checked_add(width)
    }

    pub fn moved(self, distance: usize) -> Self {
        Self { layout: Layout { offset: self.layout.offset + distance as u64, ..self.layout }, ..self }
    }

    /// Where each row starts, in rising order.
    fn rows(self) -> impl Iterator<Item = u64> {
        let (Layout { offset, row_pitch, slice_pitch }, [_, height, depth]) = (self.layout, self.extent);
        (0..depth).flat_map(move |z| (0..height).map(move |y| offset + z * slice_pitch + y * row_pitch))
    }

    /// Whether a byte lies in both. The pitches may differ, so it merges the two lists of rows.
    pub fn overlaps(self, other: Self) -> bool {
        let (mut rows, mut other_rows) = (self.rows().peekable(), other.rows().peekable());
        while let (Some(&start), Some(&other_start)) = (rows.peek(), other_rows.peek()) {
            if start + self.extent[0] <= other_start {
                rows.next();
            } else if other_start + other.extent[0] <= start {
                other_rows.next();
            } else {
                return true;
            }
        }
        false
    }
}
