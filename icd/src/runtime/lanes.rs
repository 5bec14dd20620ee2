//! The streams of a queue. An in-order queue has one. An out-of-order queue spreads independent commands over several,
//! since on one stream nothing overlaps a large transfer or an earlier submission.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use scoria_vk_backend::{self as backend, Point, Stream};

use super::held::Points;

const LANE_COUNT: usize = 3;

/// What a command asks of the lanes of an out-of-order queue.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    AnyLane,
    /// It prints, and the queue's buffers for that serve one stream.
    FirstLane,
    AfterAllLanes,
}

pub struct Lanes {
    device: backend::Device,
    pub first: Stream,
    others: OnceLock<[Stream; LANE_COUNT - 1]>,
    turn: AtomicUsize,
    /// The last barrier command, which every later command comes after.
    barrier: Mutex<Option<Point>>,
}

fn end(stream: &Stream) -> Point {
    stream.record().finish()
}

impl Lanes {
    pub fn new(device: &backend::Device) -> Self {
        let (others, turn, barrier) = Default::default();
        Self { device: device.clone(), first: device.stream(), others, turn, barrier }
    }

    pub fn all(&self) -> impl Iterator<Item = &Stream> {
        [&self.first].into_iter().chain(self.others.get().into_iter().flatten())
    }

    /// The lane of an out-of-order command. Adds to `waits` what else it comes after.
    pub fn choose(&self, demand: Demand, waits: &mut Points) -> &Stream {
        let others = self.others.get_or_init(|| std::array::from_fn(|_| self.device.stream()));
        waits.extend(self.barrier.lock().clone());
        match demand {
            Demand::AnyLane => {}
            Demand::FirstLane => return &self.first,
            Demand::AfterAllLanes => waits.extend(self.all().map(end)),
        }
        // A wait within a lane is free, and one between lanes takes a submission.
        let mut pending = waits.iter().filter(|point| point.status().is_none());
        let continued = pending.find_map(|point| self.all().find(|lane| point.is_in(lane)));
        continued.or_else(|| self.all().find(|lane| end(lane).status().is_some())).unwrap_or_else(|| {
            others.get(self.turn.fetch_add(1, Ordering::Relaxed) % LANE_COUNT).unwrap_or(&self.first)
        })
    }

    pub fn set_barrier(&self, point: &Point) {
        *self.barrier.lock() = Some(point.clone());
    }
}
