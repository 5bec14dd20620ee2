//! Making and releasing buffers and sub-buffers.

use crate::prelude::*;

#[test]
fn flags_sizes_and_host_pointers_are_checked() {
    let Fixture { context, device, .. } = Fixture::new();
    let limit = device.info::<usize>(CL_DEVICE_MAX_MEM_ALLOC_SIZE).unwrap();
    let cases = [
        (0, 0, CL_INVALID_BUFFER_SIZE),
        (0, limit + 1, CL_INVALID_BUFFER_SIZE),
        (0, usize::MAX, CL_INVALID_BUFFER_SIZE),
        (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, CL_INVALID_VALUE),
        (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 4, CL_INVALID_VALUE),
        (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 4, CL_INVALID_VALUE),
        (1 << 40, 4, CL_INVALID_VALUE),
        (CL_MEM_COPY_HOST_PTR, 4, CL_INVALID_HOST_PTR),
    ];
    for (flags, size, code) in cases {
        assert_eq!(refusal(Memory::buffer(&context, flags, size)), code, "flags {flags:#x}, size {size}");
    }
    assert_eq!(buffer_with(&context, 0, &mut [0]), Err(CL_INVALID_HOST_PTR));
}

#[test]
fn host_access_flags_are_enforced() {
    let Fixture { context, queue, .. } = Fixture::new();
    let cases = [(CL_MEM_HOST_READ_ONLY, true, false), (CL_MEM_HOST_WRITE_ONLY, false, true)];
    for (flags, may_read, may_write) in cases.into_iter().chain([(CL_MEM_HOST_NO_ACCESS, false, false)]) {
        let buffer = Memory::buffer(&context, flags, 4).unwrap().sub_buffer(0, 4).unwrap();
        let expected = |allowed: bool| (!allowed).then_some(CL_INVALID_OPERATION);
        assert_eq!(queue.read::<u8>(&buffer).err().map(|error| error.code), expected(may_read));
        assert_eq!(queue.write(&buffer, 0, &[0]).err().map(|error| error.code), expected(may_write));
    }
}

#[test]
fn a_sub_buffer_is_a_window_that_outlives_its_parents_handle() {
    let (fixture, bytes) = (Fixture::new(), random_bytes(1, 1024));
    let parent = fixture.buffer(&bytes);
    let window = parent.sub_buffer(256, 100).unwrap();
    assert_eq!(window.info::<usize>(CL_MEM_OFFSET).unwrap(), 256);
    assert_eq!(window.info::<usize>(CL_MEM_ASSOCIATED_MEMOBJECT).unwrap(), parent.raw().addr());
    assert_eq!(refusal(parent.sub_buffer(4, 4)), CL_MISALIGNED_SUB_BUFFER_OFFSET);
    assert_eq!(refusal(parent.sub_buffer(256, usize::MAX)), CL_INVALID_VALUE);
    assert_eq!(refusal(parent.sub_buffer(0, 0)), CL_INVALID_BUFFER_SIZE);
    assert_eq!(refusal(window.sub_buffer(0, 4)), CL_INVALID_MEM_OBJECT);
    drop(parent);
    assert_eq!(fixture.read::<u8>(&window), bytes[256..356]);
}

#[test]
fn a_sub_buffer_cannot_allow_more_than_its_parent() {
    let parent = Memory::buffer(&Fixture::new().context, CL_MEM_READ_ONLY, 4).unwrap();
    let region = cl_buffer_region { origin: 0, size: 4 };
    let create = |flags| {
        make!(Memory, clCreateSubBuffer(parent.raw(), flags, CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast()))
    };
    assert_eq!(create(CL_MEM_READ_WRITE), Err(CL_INVALID_VALUE));
    assert_eq!(create(0).unwrap().info::<u64>(CL_MEM_FLAGS).unwrap(), CL_MEM_READ_ONLY);
}

#[test]
fn a_released_buffer_lives_until_its_commands_end() {
    let (fixture, reports) = (Fixture::new(), Reports::new());
    let (source, target) = (fixture.buffer(&[5u32; 64]), fixture.buffer(&[0u32; 64]));
    for label in [1, 2] {
        assert_eq!(call!(clSetMemObjectDestructorCallback(source.raw(), Some(report_label), reports.data(label))), 0);
    }
    let gate = Event::user(&fixture.context).unwrap();
    fixture.queue.copy((&source, 0), (&target, 0), 256, std::slice::from_ref(&gate)).unwrap();
    drop(source);
    assert!(reports.received.try_recv().is_err());
    gate.set_status(CL_COMPLETE).unwrap();
    assert_eq!(fixture.read::<u32>(&target), [5; 64]);
    assert_eq!([reports.next(), reports.next()], [2, 1]);
}
