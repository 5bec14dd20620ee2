//! A random chain of dependent launches and transfers, checked against a model. On a GPU, a missing barrier or a wait
//! between queues that does not hold shows here.

use scoria_client::sys::CL_COMPLETE;
use scoria_client::{Context, Event, Grid, Memory, Program, Queue, Result};

/// Each work-item reads what a distant one wrote before.
const MIRROR: &str = "
    kernel void mirror(global const uint *in, global uint *out, uint salt) {
        size_t id = get_global_id(0);
        out[id] = in[get_global_size(0) - 1 - id] * FACTOR + salt;
    }";

/// The commands run between this many windows of one buffer.
const WINDOWS: usize = 5;

#[derive(Clone, Copy, Debug)]
pub struct Chain {
    pub seed: u64,
    pub commands: u32,
    /// The size of a window: a multiple of 32.
    pub words: usize,
}

impl Chain {
    /// With several queues, each command waits by an event for the last ones that touched its windows. The last third
    /// is held behind a user event, which a callback or the calling thread sets. Panics on a wrong result.
    pub fn check(self, context: &Context, queues: &[Queue]) -> Result<()> {
        let (words, bytes, mut random) = (self.words, 4 * self.words, fastrand::Rng::with_seed(self.seed));
        let factor = 2 * random.u32(1..5) + 1;
        let kernel = Program::built(context, MIRROR, &format!("-DFACTOR={factor}"))?.kernel("mirror")?;
        let whole = Memory::from_slice(context, &vec![0u32; WINDOWS * words])?;
        let windows = (0..WINDOWS).map(|index| whole.sub_buffer(index * bytes, bytes)).collect::<Result<Vec<_>>>()?;
        let (mut model, mut last) = (vec![vec![0; words]; WINDOWS], vec![queues[0].marker(&[])?; WINDOWS]);
        let (gate, mut loans) = (Event::user(context)?, Loans(Vec::new(), queues));
        let mut unopened = Some(gate.clone());
        for step in 0..self.commands {
            let (queue, from) = (&queues[random.usize(..queues.len())], random.usize(..WINDOWS));
            let to = (from + random.usize(1..WINDOWS)) % WINDOWS;
            let mut waits = if queues.len() > 1 { vec![last[from].clone(), last[to].clone()] } else { Vec::new() };
            if step == self.commands / 3 * 2 {
                waits.push(gate.clone());
                if let Some(gate) = unopened.take_if(|_| random.bool()) {
                    last[to].on_end(move |status| gate.set_status(status).expect("the gate is set once"))?;
                }
            }
            let event = match random.u8(..6) {
                0 => {
                    model[to].fill(step);
                    queue.fill(&windows[to], step, 0, bytes, &waits)
                }
                1 => {
                    model[to] = model[from].clone();
                    queue.copy((&whole, from * bytes), (&windows[to], 0), bytes, &waits)
                }
                2 => {
                    random.fill(scoria_client::bytemuck::cast_slice_mut(&mut model[to]));
                    // SAFETY: the loan lasts until the queues have finished.
                    unsafe { queue.start_write(&whole, to * bytes, loans.lend(model[to].clone(), &model[to]), &waits) }
                }
                3 => {
                    // SAFETY: as above.
                    unsafe { queue.start_read(&windows[from], 0, loans.lend(vec![0; words], &model[from]), &waits) }
                }
                _ => {
                    let mirrored = model[from].iter().rev().map(|word| word.wrapping_mul(factor).wrapping_add(step));
                    model[to] = mirrored.collect();
                    kernel.set_all(&[&windows[from], &windows[to], &step])?;
                    queue.launch_after(&kernel, Grid::new(&[words]), &waits)
                }
            };
            let event = event.inspect_err(|error| _ = gate.set_status(error.code))?;
            (last[from], last[to]) = (event.clone(), event);
        }
        unopened.map_or(Ok(()), |gate| gate.set_status(CL_COMPLETE))?;
        last.iter().try_for_each(Event::wait)?;
        assert!(queues[0].read::<u32>(&whole)? == model.concat(), "{self:?} ends with a wrong buffer");
        assert!(loans.0.iter().all(|(actual, expected)| actual == expected), "{self:?} has a wrong read");
        Ok(())
    }
}

/// Host memory that the queues' commands use, each with what it must hold in the end.
struct Loans<'a>(Vec<(Vec<u32>, Vec<u32>)>, &'a [Queue]);

impl Loans<'_> {
    fn lend(&mut self, memory: Vec<u32>, expected: &[u32]) -> &mut [u32] {
        let index = self.0.len();
        self.0.push((memory, expected.to_vec()));
        &mut self.0[index].0
    }
}

impl Drop for Loans<'_> {
    fn drop(&mut self) {
        self.1.iter().for_each(|queue| _ = queue.finish());
    }
}
