//! Evaluates an expression on the device.

use scoria_client::sys::{CL_FP_DENORM, CL_MEM_WRITE_ONLY, cl_device_fp_config};
use scoria_client::{Grid, Memory, Program, Queue, Result};
use scoria_tests::Fixture;

use crate::format::Format;
use crate::inputs::Input;

/// Inputs, with their copy on the device.
pub struct Batch {
    pub inputs: Vec<Input>,
    format: Format,
    reals: Memory,
    integers: Memory,
}

impl Batch {
    pub fn new(fixture: &Fixture, inputs: Vec<Input>, format: Format) -> Self {
        let bytes = |x| format.encode(x).to_le_bytes().into_iter().take(format.bytes());
        let reals: Vec<u8> = inputs.iter().flat_map(|input| input.reals).flat_map(bytes).collect();
        let integers: Vec<i32> = inputs.iter().map(|input| input.integer).collect();
        Self { reals: fixture.buffer(&reals), integers: fixture.buffer(&integers), inputs, format }
    }

    pub fn evaluate(&self, fixture: &Fixture, expression: &str, options: &str) -> Result<Vec<f64>> {
        let (format, count) = (self.format, self.inputs.len());
        let pragma = format.extension().map(|name| format!("#pragma OPENCL EXTENSION {name} : enable"));
        let (pragma, real) = (pragma.unwrap_or_default(), format.name());
        let source = format!(
            "{pragma}
            typedef {real} real;
            kernel void evaluate(global real *results, global real *reals, global int *integers, uint count) {{
                size_t id = get_global_id(0);
                if (id >= count) return;
                real x = reals[3 * id], y = reals[3 * id + 1], z = reals[3 * id + 2], r;
                int n = integers[id], i;
                results[id] = ({expression});
            }}"
        );
        let kernel = Program::built(&fixture.context, source, options)?.kernel("evaluate")?;
        let results = Memory::buffer(&fixture.context, CL_MEM_WRITE_ONLY, count * format.bytes())?;
        kernel.set_all(&[&results, &self.reals, &self.integers, &(count as u32)])?;
        let queue = Queue::new(&fixture.context, fixture.device, 0)?;
        queue.launch(&kernel, Grid::new(&[count.next_multiple_of(64)]))?;
        let decode = |bytes: &[u8]| format.decode(bytes.iter().rfold(0, |bits, byte| bits << 8 | u64::from(*byte)));
        Ok(queue.read::<u8>(&results)?.chunks(format.bytes()).map(decode).collect())
    }
}

pub fn configuration(fixture: &Fixture, format: Format) -> Result<cl_device_fp_config> {
    fixture.device.info(format.configuration_query())
}

/// A device with double has to report its denormals, so only trying shows whether they are kept.
pub fn flushes_denormals(fixture: &Fixture, format: Format) -> Result<bool> {
    if format != Format::Double {
        return Ok(configuration(fixture, format)? & CL_FP_DENORM == 0);
    }
    let input = Input { reals: [format.smallest_normal(), 0.5, 0.0], integer: 0 };
    Ok(Batch::new(fixture, vec![input], format).evaluate(fixture, "x * y", "")? == [0.0])
}
