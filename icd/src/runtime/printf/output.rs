//! The buffers that a queue's launches print into, and the way from there to the standard output.

use std::io::Write;
use std::sync::Arc;

use parking_lot::Mutex;
use scoria_translate::{PRINTF_BUFFER_BYTES, PRINTF_HEADER_BYTES};
use scoria_vk_backend::{Buffer, Placement, Recorder};

use super::{Strings, render};
use crate::error::Result;
use crate::runtime::executable::Executable;
use crate::runtime::host_memory::HostMemory;

/// This many launches that print can be on the device at once.
const RING_LENGTH: usize = 4;

/// Many kernels print only on an error, so a buffer is used again, and only the part that was written is cleared.
#[derive(Default)]
pub struct Ring(Mutex<(Vec<Buffer>, usize)>);

impl Ring {
    /// A buffer that is zero when the stream's next command runs. It goes to [`print_after`] behind that command.
    pub fn next(&self, recorder: &mut Recorder<'_>) -> Result<Buffer> {
        let (buffers, taken) = &mut *self.0.lock();
        if *taken == RING_LENGTH {
            recorder.join_host_steps();
            *taken = 0;
        }
        if *taken == buffers.len() {
            let buffer = recorder.device().buffer(PRINTF_BUFFER_BYTES.into(), Placement::Host)?;
            recorder.fill(&buffer, 0, buffer.size(), &[0])?;
            buffers.push(buffer);
        }
        *taken += 1;
        Ok(buffers[*taken - 1].clone())
    }
}

/// Prints and clears what the commands so far leave in `buffer`.
pub fn print_after(recorder: &mut Recorder<'_>, buffer: &Buffer, executable: Arc<Executable>) -> Result<()> {
    let (memory, address) = (HostMemory::of(buffer).expect("host memory is mapped"), executable.data()?.address());
    Ok(recorder.after(move || {
        let claimed = memory.slice(0, 4).to_vec().try_into().map_or(0, u32::from_le_bytes);
        if claimed == 0 {
            return;
        }
        let used = memory.slice(0, claimed.saturating_add(PRINTF_HEADER_BYTES).min(PRINTF_BUFFER_BYTES) as usize);
        let strings = Strings { address, bytes: &executable.code.data().bytes };
        let text = render(&used.to_vec()[PRINTF_HEADER_BYTES as usize..], executable.code.printf_formats(), strings);
        used.clear();
        let mut stream = std::io::stdout().lock();
        if let Err(error) = stream.write_all(&text).and_then(|()| stream.flush()) {
            log!("a kernel's printf output is lost: {error}");
        }
    })?)
}
