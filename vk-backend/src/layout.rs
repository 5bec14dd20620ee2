//! Boxes of bytes in linear memory. An extent counts bytes in a row, rows in a slice, and slices.

/// Where a box lies in a buffer or behind a host pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    pub offset: u64,
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

impl Layout {
    /// For a single row.
    pub fn at(offset: u64) -> Self {
        Self { offset, ..Self::default() }
    }

    /// Without gaps.
    pub fn packed(extent: [u64; 3]) -> Self {
        Self { offset: 0, row_pitch: extent[0], slice_pitch: extent[0] * extent[1] }
    }

    /// The layout of the part of the box that starts at `origin`.
    pub fn advanced(self, [byte, row, slice]: [u64; 3]) -> Self {
        Self { offset: self.offset + byte + row * self.row_pitch + slice * self.slice_pitch, ..self }
    }

    /// The distance from the first byte of a box, which is not empty, to the end of its last row.
    pub fn span(self, [bytes, rows, slices]: [u64; 3]) -> u64 {
        bytes + (rows - 1) * self.row_pitch + (slices - 1) * self.slice_pitch
    }
}

pub(crate) fn volume(extent: [u64; 3]) -> u64 {
    extent.iter().product()
}

/// The contiguous runs of a copy between two layouts, as source offset, target offset and length.
pub(crate) fn runs(source: Layout, target: Layout, extent: [u64; 3]) -> impl Iterator<Item = (u64, u64, u64)> {
    let [mut length, mut rows, mut slices] = extent;
    if source.row_pitch == length && target.row_pitch == length {
        length *= std::mem::replace(&mut rows, 1);
    }
    if rows == 1 && source.slice_pitch == length && target.slice_pitch == length {
        length *= std::mem::replace(&mut slices, 1);
    }
    let origins = (0..slices).flat_map(move |slice| (0..rows).map(move |row| [0, row, slice]));
    origins.map(move |origin| (source.advanced(origin).offset, target.advanced(origin).offset, length))
}

/// Cuts a box into boxes of at most `limit` elements, as origin and extent. Rows and slices stay whole where they fit.
pub(crate) fn pieces(extent: [u64; 3], limit: u64) -> impl Iterator<Item = ([u64; 3], [u64; 3])> {
    let [width, rows, slices] = extent;
    let step = [limit, limit / width, limit / (width * rows)].map(|count| count.max(1));
    let starts = move |length: u64, axis: usize| (0..length.div_ceil(step[axis])).map(move |index| index * step[axis]);
    starts(slices, 2)
        .flat_map(move |z| starts(rows, 1).flat_map(move |y| starts(width, 0).map(move |x| [x, y, z])))
        .map(move |origin| (origin, std::array::from_fn(|axis| step[axis].min(extent[axis] - origin[axis]))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_cover_a_box_once_within_the_limit() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (extent, limit) = ([(); 3].map(|()| random.u64(1..9)), random.u64(1..200));
            let mut visits = vec![0; volume(extent) as usize];
            for (origin, piece) in pieces(extent, limit) {
                assert!(volume(piece) <= limit);
                for (start, _, length) in runs(Layout::packed(extent).advanced(origin), Layout::packed(piece), piece) {
                    visits[start as usize..][..length as usize].iter_mut().for_each(|count| *count += 1);
                }
            }
            assert!(visits.iter().all(|&count| count == 1), "{extent:?} by {limit}");
        }
    }

    #[test]
    fn packed_rows_and_slices_are_one_run() {
        let layout = Layout::packed([3, 4, 5]);
        assert_eq!(runs(layout, layout, [3, 4, 5]).collect::<Vec<_>>(), [(0, 0, 60)]);
    }
}
