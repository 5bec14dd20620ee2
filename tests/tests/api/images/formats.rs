//! Each format's channels, as fills and kernels write them and kernels read them.

use super::*;

const ONE_TEXEL: [usize; 3] = [1; 3];

#[test]
fn the_required_formats_are_listed() {
    let Fixture { context, .. } = Fixture::new();
    let data_types = [CL_UNORM_INT8, CL_UNORM_INT16, CL_HALF_FLOAT, CL_FLOAT].into_iter();
    let rgba = data_types.chain(CL_SIGNED_INT8..=CL_UNSIGNED_INT32).map(|data_type| [CL_RGBA, data_type]);
    let required: Vec<Format> = rgba.chain([[CL_BGRA, CL_UNORM_INT8], [CL_R, CL_FLOAT]]).collect();
    for kind in [LINE, LINE_BUFFER, LINE_ARRAY, PLANE, PLANE_ARRAY, VOLUME] {
        let listed = supported_formats(&context, CL_MEM_READ_WRITE, kind);
        assert!(required.iter().all(|format| listed.contains(format)), "{kind:#x}: {listed:x?}");
        assert_eq!(listed.contains(&[CL_DEPTH, CL_FLOAT]), matches!(kind, PLANE | PLANE_ARRAY));
    }
    let has_srgb = |flags| supported_formats(&context, flags, PLANE).contains(&[CL_sRGBA, CL_UNORM_INT8]);
    assert_eq!([CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY].map(has_srgb), [true, false]);
}

#[test]
fn a_fill_rounds_and_saturates_its_colour() {
    let Fixture { context, queue, .. } = Fixture::new();
    let floats = |colour: [f32; 4]| colour.map(f32::to_bits);
    let integers = [-200, 300, 5, -1].map(i32::cast_unsigned);
    let cases: [(Format, [u32; 4], &[u8]); 9] = [
        ([CL_RGBA, CL_UNORM_INT8], floats([0.5, 2.0, f32::NAN, -1.0]), &[128, 255, 0, 0]),
        ([CL_BGRA, CL_UNORM_INT8], floats([1.0, 0.2, 0.0, 0.4]), &[0, 51, 255, 102]),
        ([CL_sRGBA, CL_UNORM_INT8], floats([0.5, 0.001, 1.0, 0.5]), &[188, 3, 255, 128]),
        ([CL_RG, CL_SNORM_INT16], floats([-2.0, 0.5, 0.0, 0.0]), &[0x01, 0x80, 0x00, 0x40]),
        ([CL_RA, CL_HALF_FLOAT], floats([1.0, 0.0, 0.0, -2.0]), &[0x00, 0x3c, 0x00, 0xc0]),
        ([CL_RGB, CL_UNORM_SHORT_565], floats([1.0, 0.0, 0.1, 0.0]), &[0x03, 0xf8]),
        ([CL_RGB, CL_UNORM_INT_101010], floats([1.0, 0.0, 0.001, 0.0]), &[0x01, 0x00, 0xf0, 0x3f]),
        ([CL_RGBA, CL_SIGNED_INT8], integers, &[0x80, 0x7f, 5, 0xff]),
        ([CL_RGBA, CL_UNSIGNED_INT8], integers, &[0xff, 0xff, 5, 0xff]),
    ];
    let listed = supported_formats(&context, CL_MEM_READ_ONLY, PLANE);
    for (format, colour, texel) in cases.into_iter().filter(|case| listed.contains(&case.0)) {
        let image =
            Request { format, flags: CL_MEM_READ_ONLY, ..Request::new(PLANE, ONE_TEXEL) }.make(&context).unwrap();
        fill(&queue, &image, colour, [0; 3], ONE_TEXEL).unwrap();
        assert_eq!(queue.read_image::<u8>(&image, ONE_TEXEL).unwrap(), texel, "{format:x?}");
    }
}

const SOURCE: &str = "
    #define BOTH(suffix, type) \\
        kernel void read##suffix(read_only IMAGE image, global float4 *colour) { \\
            *colour = convert_float4(read_image##suffix(image, ORIGIN)); \\
        } \\
        kernel void write##suffix(write_only IMAGE image, type colour) { write_image##suffix(image, ORIGIN, colour); }
    BOTH(f, float4) BOTH(i, int4) BOTH(ui, uint4)";

/// The suffix of the functions for a data type, and a colour for them, as bits and as numbers.
fn colour_for(data_type: cl_channel_type) -> (&'static str, [u32; 4], [f32; 4]) {
    let (floats, integers) = ([0.2f32, 0.4, 0.8, 0.6], [3, 5, 100, 7]);
    match data_type {
        CL_SIGNED_INT8..=CL_SIGNED_INT32 => ("i", integers, integers.map(|value| value as f32)),
        CL_UNSIGNED_INT8..=CL_UNSIGNED_INT32 => ("ui", integers, integers.map(|value| value as f32)),
        _ => ("f", floats.map(f32::to_bits), floats),
    }
}

fn as_read(order: cl_channel_order, [red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    match order {
        CL_R | CL_DEPTH => [red, 0.0, 0.0, 1.0],
        CL_A => [0.0, 0.0, 0.0, alpha],
        CL_RG => [red, green, 0.0, 1.0],
        CL_RA => [red, 0.0, 0.0, alpha],
        CL_RGB => [red, green, blue, 1.0],
        CL_INTENSITY => [red; 4],
        CL_LUMINANCE => [red, red, red, 1.0],
        _ => [red, green, blue, alpha],
    }
}

fn check_every_format(kind: cl_mem_object_type, options: &str) {
    let fixture = Fixture::new();
    let Fixture { context, queue, .. } = &fixture;
    let program = Program::built(context, SOURCE, options).unwrap();
    let (result, storage) = (fixture.buffer(&[0f32; 4]), fixture.buffer(&[0u8; 16]));
    let parent = if kind == LINE_BUFFER { storage.raw() } else { null_mut() };
    let writable = supported_formats(context, CL_MEM_READ_WRITE, kind);
    for format in supported_formats(context, CL_MEM_READ_ONLY, kind) {
        let flags = if writable.contains(&format) { CL_MEM_READ_WRITE } else { CL_MEM_READ_ONLY };
        let image = Request { format, flags, parent, ..Request::new(kind, ONE_TEXEL) }.make(context).unwrap();
        let (suffix, bits, numbers) = colour_for(format[1]);
        let run = |name: &str, argument: &dyn scoria_client::Argument| {
            let kernel = program.kernel(&format!("{name}{suffix}")).unwrap();
            kernel.set_all(&[&image, argument]).unwrap();
            queue.launch(&kernel, Grid::new(&[1])).unwrap();
        };
        let check = |writer: &str| {
            run("read", &result);
            let (got, expected) = (fixture.read::<f32>(&result), as_read(format[0], numbers));
            let is_close = got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() < 0.02);
            assert!(is_close, "{format:x?} after {writer}: {got:?}, not {expected:?}");
        };
        fill(queue, &image, bits, [0; 3], ONE_TEXEL).unwrap();
        check("a fill");
        if flags == CL_MEM_READ_WRITE {
            fill(queue, &image, [0u32; 4], [0; 3], ONE_TEXEL).unwrap();
            run("write", &bits);
            check("a kernel");
        }
    }
}

#[test]
fn kernels_read_and_write_every_format_of_a_plane() {
    check_every_format(PLANE, "-DIMAGE=image2d_t -DORIGIN=(int2)0");
}

#[test]
fn a_device_that_needs_formats_named_has_them_too() {
    isolated(&[("SCORIA_PROFILE", "minimum")], || {
        the_required_formats_are_listed();
        kernels_read_and_write_every_format_of_a_plane();
    });
}

#[test]
fn kernels_read_and_write_every_format_of_a_line_in_a_buffer() {
    check_every_format(LINE_BUFFER, "-DIMAGE=image1d_buffer_t -DORIGIN=0");
}
