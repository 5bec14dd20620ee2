//! `cl_khr_command_buffer`.

use std::ffi::c_void;

use crate::prelude::*;

/// A handle, or a pointer that these tests leave null.
type Raw = *mut c_void;

const NONE: Raw = null_mut();

struct CommandBuffer(Raw);

impl CommandBuffer {
    fn new(queue: &Queue) -> Self {
        let create = extension!(c"clCreateCommandBufferKHR", fn(cl_uint, &cl_command_queue, Raw, Raw) -> Raw);
        Self(create(1, &queue.raw(), NONE, NONE))
    }

    /// Gives the sync point or the error code.
    fn launch(&self, kernel: &Kernel, size: usize, after: Option<&u32>) -> Result<u32, cl_int> {
        let record = extension!(
            c"clCommandNDRangeKernelKHR",
            fn(Raw, Raw, Raw, cl_kernel, cl_uint, Raw, &usize, Raw, cl_uint, Option<&u32>, &mut u32, Raw) -> cl_int
        );
        let (count, mut point) = (after.is_some().into(), 0);
        match record(self.0, NONE, NONE, kernel.raw(), 1, NONE, &size, NONE, count, after, &mut point, NONE) {
            CL_SUCCESS => Ok(point),
            code => Err(code),
        }
    }

    fn finalise(&self) -> cl_int {
        extension!(c"clFinalizeCommandBufferKHR", fn(Raw) -> cl_int)(self.0)
    }

    fn enqueue(&self, queue: &Queue) -> cl_int {
        let enqueue = extension!(c"clEnqueueCommandBufferKHR", fn(cl_uint, &Raw, Raw, cl_uint, Raw, Raw) -> cl_int);
        enqueue(1, &queue.raw(), self.0, 0, NONE, NONE)
    }
}

impl Drop for CommandBuffer {
    fn drop(&mut self) {
        extension!(c"clReleaseCommandBufferKHR", fn(Raw) -> cl_int)(self.0);
    }
}

const SOURCE: &str = "
    kernel void step(global uint *data, uint n) { data[get_global_id(0)] = data[get_global_id(0)] * 3 + n; }
    kernel void say(void) { printf(\"hello\"); }";

#[test]
fn replays_keep_their_place_among_other_commands() {
    let fixture = Fixture::new();
    let (kernel, data) = (fixture.kernel(SOURCE, "step"), fixture.buffer(&[0u32; 64]));
    let buffer = CommandBuffer::new(&fixture.queue);
    (0..100u32).fold(None, |last, n| {
        kernel.set_all(&[&data, &n]).unwrap();
        Some(buffer.launch(&kernel, 64, last.as_ref()).unwrap())
    });
    assert_eq!(buffer.finalise(), CL_SUCCESS);
    drop(kernel);

    let other = Queue::new(&fixture.context, fixture.device, CL_QUEUE_PROFILING_ENABLE).unwrap();
    other.fill(&data, 5u32, 0, 256, &[]).unwrap();
    assert_eq!([(); 3].map(|()| buffer.enqueue(&other)), [CL_SUCCESS; 3]);
    drop(buffer);
    let expected = (0..300).fold(5u32, |value, n| value.wrapping_mul(3).wrapping_add(n % 100));
    assert_eq!(other.read::<u32>(&data).unwrap(), [expected; 64]);
}

#[test]
fn a_command_buffer_is_recorded_and_then_run_and_not_the_other_way() {
    let fixture = Fixture::new();
    let (program, data, buffer) = (fixture.program(SOURCE), fixture.buffer(&[1]), CommandBuffer::new(&fixture.queue));
    let kernel = program.kernel("step").unwrap();
    kernel.set_all(&[&data, &1]).unwrap();
    assert_eq!(buffer.launch(&kernel, 1, Some(&1)), Err(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR));
    assert_eq!(buffer.launch(&program.kernel("say").unwrap(), 1, None), Err(CL_INVALID_OPERATION));
    assert_eq!(buffer.enqueue(&fixture.queue), CL_INVALID_OPERATION);
    assert_eq!([buffer.finalise(), buffer.finalise()], [CL_SUCCESS, CL_INVALID_OPERATION]);
    assert_eq!(buffer.launch(&kernel, 1, None), Err(CL_INVALID_OPERATION));
    assert_eq!(buffer.enqueue(&Fixture::new().queue), CL_INVALID_CONTEXT);
    assert_eq!(buffer.enqueue(&fixture.queue), CL_SUCCESS);
    assert_eq!(fixture.read::<i32>(&data), [1]);
}
