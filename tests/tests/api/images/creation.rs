//! Making and querying images.

use super::*;

#[test]
fn queries_give_the_sizes_that_each_type_has() {
    let Fixture { context, .. } = Fixture::new();
    let buffer = Memory::buffer(&context, 0, 64).unwrap();
    let names = [
        CL_IMAGE_WIDTH,
        CL_IMAGE_HEIGHT,
        CL_IMAGE_DEPTH,
        CL_IMAGE_ARRAY_SIZE,
        CL_IMAGE_ROW_PITCH,
        CL_IMAGE_SLICE_PITCH,
    ];
    let cases = [
        (LINE, [5, 0, 0, 0, 20, 0], 20),
        (LINE_BUFFER, [5, 0, 0, 0, 20, 0], 20),
        (LINE_ARRAY, [5, 0, 0, 3, 20, 20], 60),
        (PLANE, [5, 3, 0, 0, 20, 0], 60),
        (PLANE_ARRAY, [5, 3, 0, 2, 20, 60], 120),
        (VOLUME, [5, 3, 2, 0, 20, 60], 120),
    ];
    for (kind, expected, bytes) in cases {
        let parent = if kind == LINE_BUFFER { buffer.raw() } else { null_mut() };
        let image = Request { parent, ..Request::new(kind, [5, 3, 2]) }.make(&context).unwrap();
        assert_eq!(names.map(|name| image.image_info::<usize>(name).unwrap()), expected);
        assert_eq!((image.info(CL_MEM_TYPE), image.size()), (Ok(kind), Ok(bytes)));
        assert_eq!(image.image_info(CL_IMAGE_FORMAT), Ok(BYTES.to_vec()));
        assert_eq!(image.info(CL_MEM_ASSOCIATED_MEMOBJECT), Ok(parent.addr()));
    }
    assert_eq!(refusal(buffer.image_info::<usize>(CL_IMAGE_WIDTH)), CL_INVALID_MEM_OBJECT);
}

#[test]
fn wrong_requests_get_their_codes() {
    let Fixture { context, device, .. } = Fixture::new();
    let widest: usize = device.info(CL_DEVICE_IMAGE2D_MAX_WIDTH).unwrap();
    let (mut host, buffer) = ([0u8; 4096], Memory::buffer(&context, CL_MEM_READ_ONLY, 256).unwrap());
    let plane = Request::new(PLANE, [8, 8, 1]);
    let (other, copied) = (plane.make(&context).unwrap(), plane.with_host(CL_MEM_COPY_HOST_PTR, &mut host));
    let over_buffer = Request { parent: buffer.raw(), ..plane };
    let cases = [
        (Request { flags: CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, ..plane }, CL_INVALID_VALUE),
        (Request { flags: CL_MEM_READ_WRITE, ..over_buffer }, CL_INVALID_VALUE),
        (Request { flags: CL_MEM_USE_HOST_PTR, ..plane }, CL_INVALID_HOST_PTR),
        (Request { flags: 0, ..copied }, CL_INVALID_HOST_PTR),
        (Request { format: [CL_RGBA, 7], ..plane }, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        (Request { format: [CL_R, CL_UNORM_SHORT_565], ..plane }, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
        (Request { format: [CL_Rx, CL_FLOAT], ..plane }, CL_IMAGE_FORMAT_NOT_SUPPORTED),
        (Request { format: [CL_DEPTH, CL_FLOAT], kind: VOLUME, ..plane }, CL_IMAGE_FORMAT_NOT_SUPPORTED),
        (Request { size: [widest + 1, 1, 1], ..plane }, CL_INVALID_IMAGE_SIZE),
        (Request { size: [usize::MAX; 3], kind: VOLUME, ..plane }, CL_INVALID_IMAGE_SIZE),
        (Request { size: [8, 0, 1], ..plane }, CL_INVALID_IMAGE_DESCRIPTOR),
        (Request { kind: CL_MEM_OBJECT_BUFFER, ..plane }, CL_INVALID_IMAGE_DESCRIPTOR),
        (Request { kind: LINE_BUFFER, ..plane }, CL_INVALID_IMAGE_DESCRIPTOR),
        (Request { kind: VOLUME, ..over_buffer }, CL_INVALID_IMAGE_DESCRIPTOR),
        (Request { size: [8, 9, 1], ..over_buffer }, CL_INVALID_IMAGE_DESCRIPTOR),
        (Request { pitches: [32, 0], ..plane }, CL_INVALID_IMAGE_DESCRIPTOR),
        (Request { pitches: [28, 0], ..copied }, CL_INVALID_IMAGE_DESCRIPTOR),
        (Request { pitches: [34, 0], ..copied }, CL_INVALID_IMAGE_DESCRIPTOR),
        (Request { pitches: [usize::MAX - 3, 0], ..copied }, CL_INVALID_IMAGE_DESCRIPTOR),
        (Request { pitches: [32, 260], kind: VOLUME, ..copied }, CL_INVALID_IMAGE_DESCRIPTOR),
        (Request { parent: other.raw(), size: [4, 8, 1], ..plane }, CL_INVALID_IMAGE_DESCRIPTOR),
        (Request { parent: other.raw(), format: [CL_R, CL_FLOAT], ..plane }, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
    ];
    for (index, (request, code)) in cases.into_iter().enumerate() {
        assert_eq!(request.make(&context).err(), Some(code), "case {index}");
    }
}

#[test]
fn the_entry_points_of_opencl_1_1_make_planes_and_volumes() {
    let Fixture { context, queue, .. } = Fixture::new();
    let mut texels: Vec<u32> = (0..12).collect();
    let (format, flags, host) = (BYTES.as_ptr().cast_mut().cast(), CL_MEM_COPY_HOST_PTR, texels.as_mut_ptr().cast());
    let plane = |pitch| make!(Memory, clCreateImage2D(context.raw(), flags, format, 2, 2, pitch, host));
    let volume = |depth| make!(Memory, clCreateImage3D(context.raw(), flags, format, 1, 2, depth, 8, 24, host));
    assert_eq!(queue.read_image(&plane(12).unwrap(), [2, 2, 1]), Ok(vec![0u32, 1, 3, 4]));
    assert_eq!(queue.read_image(&volume(2).unwrap(), [1, 2, 2]), Ok(vec![0u32, 2, 6, 8]));
    assert_eq!([plane(4).err(), volume(1).err()], [Some(CL_INVALID_IMAGE_SIZE); 2]);
}

#[test]
fn an_image_inherits_its_buffers_flags_and_keeps_it_alive() {
    let Fixture { context, queue, .. } = Fixture::new();
    let flags = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_READ_ONLY;
    let buffer = buffer_with(&context, flags, &mut [1u32, 2, 3, 4]).unwrap();
    let image = Request { parent: buffer.raw(), ..Request::new(LINE_BUFFER, [3, 1, 1]) }.make(&context).unwrap();
    drop(buffer);
    assert_eq!(image.info(CL_MEM_FLAGS), Ok(flags));
    assert_eq!(queue.read_image(&image, [3, 1, 1]), Ok(vec![1u32, 2, 3]));
    assert_eq!(refusal(queue.write_image(&image, [1; 3], &[0u32])), CL_INVALID_OPERATION);
}
