//! Differential tests: seeded, well-defined kernels, and the memory that a platform leaves after running one.

mod expression;
mod generator;
mod place;
mod statement;
mod types;

use std::fmt::Write;

use scoria_client::{Grid, Program, Result};

use crate::Fixture;
use generator::{GROUP_SIZE, REGION_BYTES};
pub use generator::{Generated, generate};

const WORK_ITEMS: usize = 2 * GROUP_SIZE;

pub fn program_source(kernels: &[Generated]) -> String {
    generator::prelude() + &String::from_iter(kernels.iter().map(|kernel| kernel.source.as_str()))
}

impl Generated {
    /// Runs the kernel, which `program` holds, and gives its buffers one after the other in hexadecimal.
    pub fn run(&self, fixture: &Fixture, program: &Program) -> Result<String> {
        let mut random = fastrand::Rng::with_seed(self.source.len() as u64);
        let buffers = [WORK_ITEMS * self.record_bytes, WORK_ITEMS * REGION_BYTES, size_of::<u32>()].map(|bytes| {
            // Edge values are where arithmetic goes wrong.
            let byte = |_| [0, 0xFF, 0x80].get(random.usize(..10)).copied().unwrap_or_else(|| random.u8(..));
            fixture.buffer(&Vec::from_iter((0..bytes).map(byte)))
        });
        let kernel = program.kernel(&self.name)?;
        kernel.set_all(&[&buffers[0], &buffers[1], &buffers[2], &2_u32])?;
        fixture.queue.launch(&kernel, Grid::new(&[WORK_ITEMS]).local(&[GROUP_SIZE]))?;
        let mut text = String::new();
        for buffer in &buffers {
            for byte in fixture.queue.read::<u8>(buffer)? {
                write!(text, "{byte:02x}").expect("a string takes any text");
            }
        }
        Ok(text)
    }

    /// Says where two results of [`Self::run`] first differ.
    pub fn difference(&self, got: &str, expected: &str) -> Option<String> {
        let byte = got.bytes().zip(expected.bytes()).position(|(got, expected)| got != expected)? / 2;
        let place = match byte.checked_sub(WORK_ITEMS * self.record_bytes) {
            None => {
                let (item, offset) = (byte / self.record_bytes, byte % self.record_bytes);
                let (start, name) = self.results.iter().rfind(|(start, _)| *start <= offset)?;
                format!("byte {} of `{name}` in work-item {item}", offset - start)
            }
            Some(byte) if byte < WORK_ITEMS * REGION_BYTES => {
                format!("byte {} of `second` in work-item {}", byte % REGION_BYTES, byte / REGION_BYTES)
            }
            Some(_) => "a byte of `*total`".into(),
        };
        Some(format!("{place} is {}, not {}", &got[2 * byte..][..2], &expected[2 * byte..][..2]))
    }
}
