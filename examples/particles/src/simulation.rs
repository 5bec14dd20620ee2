//! The OpenCL side: kernels that change GL's vertex buffer.

use scoria_client::sys::CL_MEM_READ_WRITE;
use scoria_client::{Device, GlContext, Grid, Kernel, Memory, Program, Queue, Result};

pub struct Simulation {
    queue: Queue,
    stars: [Memory; 1],
    advance: Kernel,
    count: usize,
    step: u32,
}

impl Simulation {
    pub fn new(gl: GlContext, device: Device, vertex_buffer: u32, count: usize) -> Result<Self> {
        let context = gl.share(device)?;
        let program = Program::built(&context, include_str!("galaxies.cl"), "")?;
        let stars = [Memory::from_gl_buffer(&context, CL_MEM_READ_WRITE, vertex_buffer)?];
        let (queue, advance) = (Queue::new(&context, device, 0)?, program.kernel("advance")?);
        let simulation = Self { queue, stars, advance, count, step: 0 };
        simulation.launch(&program.kernel("scatter")?)?;
        Ok(simulation)
    }

    pub fn advance(&mut self, steps: u32) -> Result<()> {
        self.advance.set(1, &self.step)?;
        self.advance.set(2, &steps)?;
        self.step += steps;
        self.launch(&self.advance)
    }

    /// With `cl_khr_gl_event`, the two commands order themselves against the current context: no `glFinish` before,
    /// and no `clFinish` after.
    fn launch(&self, kernel: &Kernel) -> Result<()> {
        kernel.set(0, &self.stars[0])?;
        self.queue.acquire_gl(&self.stars, &[])?;
        self.queue.launch(kernel, Grid::new(&[self.count]))?;
        self.queue.release_gl(&self.stars, &[]).map(drop)
    }
}

impl Drop for Simulation {
    /// OpenCL has to be done with GL's objects before their context goes.
    fn drop(&mut self) {
        drop(self.queue.finish());
    }
}
