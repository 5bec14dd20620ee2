//! Sampler objects, and every mode against the specification's formulas.

use scoria_client::Sampler;

use super::*;

#[test]
fn properties_replace_the_defaults() {
    let Fixture { context, .. } = Fixture::new();
    let create = |properties: &[cl_uint]| {
        let properties: Vec<_> = properties.iter().map(|&word| word.into()).chain([0]).collect();
        make!(Sampler, clCreateSamplerWithProperties(context.raw(), properties.as_ptr()))
    };
    let linear = [CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR];
    let sampler = create(&linear).unwrap();
    let names = [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE];
    assert_eq!(names.map(|name| sampler.info::<cl_uint>(name).unwrap()), [CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR]);
    assert_eq!(sampler.info(CL_SAMPLER_PROPERTIES), Ok(vec![u64::from(linear[0]), linear[1].into(), 0]));
    assert_eq!(sampler.info(CL_SAMPLER_CONTEXT), Ok(context.raw().addr()));
    for wrong in [&linear.repeat(2)[..], &[CL_SAMPLER_FILTER_MODE, CL_ADDRESS_CLAMP], &[CL_SAMPLER_CONTEXT, 1]] {
        assert_eq!(create(wrong).err(), Some(CL_INVALID_VALUE));
    }
    assert_eq!(refusal(Sampler::new(&context, true, 0, CL_FILTER_LINEAR)), CL_INVALID_VALUE);
}

const SIZE: [usize; 3] = [5, 3, 2];

/// The texels along one axis that a coordinate, in texels, takes, with their weights. `None` is the border.
fn taps(
    position: f32,
    length: usize,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> [(Option<usize>, f32); 2] {
    let position = if filter == CL_FILTER_LINEAR { position - 0.5 } else { position.floor() };
    let (first, fraction, length) = (position.floor() as i32, position - position.floor(), length as i32);
    let address = |index: i32| match addressing {
        CL_ADDRESS_CLAMP => (0..length).contains(&index).then_some(index),
        CL_ADDRESS_REPEAT => Some(index.rem_euclid(length)),
        CL_ADDRESS_MIRRORED_REPEAT => Some(index.rem_euclid(2 * length).min((-1 - index).rem_euclid(2 * length))),
        _ => Some(index.clamp(0, length - 1)),
    };
    [(first, 1.0 - fraction), (first + 1, fraction)]
        .map(|(index, weight)| (address(index).map(|at| at as usize), weight))
}

fn sample(texels: &[f32], position: [f32; 4], addressing: cl_addressing_mode, filter: cl_filter_mode) -> f32 {
    let axes = [0, 1, 2].map(|axis| taps(position[axis], SIZE[axis], addressing, filter));
    let corner = |bits: usize| {
        let [x, y, z] = [0, 1, 2].map(|axis| axes[axis][bits >> axis & 1]);
        Some(texels[(z.0? * SIZE[1] + y.0?) * SIZE[0] + x.0?] * x.1 * y.1 * z.1)
    };
    (0..8).filter_map(corner).sum()
}

#[test]
fn every_mode_samples_a_volume_of_floats_as_specified() {
    check_every_mode(CL_FLOAT, |byte| f32::from(byte) / 255.0);
}

#[test]
fn every_mode_samples_a_volume_of_bytes_as_specified() {
    check_every_mode(CL_UNORM_INT8, |byte| byte);
}

fn check_every_mode<T>(data_type: cl_channel_type, store: fn(u8) -> T) {
    let fixture = Fixture::new();
    let source = "kernel void sample(read_only image3d_t image, sampler_t sampler, global float4 *points) {
        points[get_global_id(0)] = read_imagef(image, sampler, points[get_global_id(0)]);
    }";
    let (kernel, mut random) = (fixture.kernel(source, "sample"), fastrand::Rng::with_seed(1));
    let bytes = random_bytes(2, SIZE.iter().product());
    let (mut stored, texels): (Vec<_>, Vec<_>) =
        bytes.into_iter().map(|byte| (store(byte), f32::from(byte) / 255.0)).unzip();
    let request = Request { format: [CL_R, data_type], ..Request::new(VOLUME, SIZE) };
    let image = request.with_host(CL_MEM_COPY_HOST_PTR, &mut stored).make(&fixture.context).unwrap();
    // A GPU's filter has weights of 8 bits on each axis.
    let tolerance = if fixture.device.info(CL_DEVICE_TYPE) == Ok(CL_DEVICE_TYPE_CPU) { 0.001 } else { 3.0 / 256.0 };
    // Odd eighths are far from the edges of texels.
    let positions: Vec<_> = (0..512).map(|_| [(); 4].map(|()| (2 * random.i32(-8..24) + 1) as f32 / 8.0)).collect();
    let unnormalised = [CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP].map(|addressing| (false, addressing));
    let normalised = (CL_ADDRESS_CLAMP_TO_EDGE..=CL_ADDRESS_MIRRORED_REPEAT).map(|addressing| (true, addressing));
    for (is_normalised, addressing) in normalised.chain(unnormalised) {
        let scale = |axis: usize| SIZE.get(axis).filter(|_| is_normalised).map_or(1.0, |&length| length as f32);
        let points: Vec<_> = positions.iter().map(|at| [0, 1, 2, 3].map(|axis| at[axis] / scale(axis))).collect();
        for filter in [CL_FILTER_NEAREST, CL_FILTER_LINEAR] {
            let buffer = fixture.buffer(&points);
            let sampler = Sampler::new(&fixture.context, is_normalised, addressing, filter).unwrap();
            kernel.set_all(&[&image, &sampler, &buffer]).unwrap();
            fixture.queue.launch(&kernel, Grid::new(&[points.len()])).unwrap();
            for (&position, got) in positions.iter().zip(fixture.read::<[f32; 4]>(&buffer)) {
                let expected = sample(&texels, position, addressing, filter);
                let is_right = (got[0] - expected).abs() < tolerance && got[1..] == [0.0, 0.0, 1.0];
                assert!(
                    is_right,
                    "{is_normalised} {addressing:#x} {filter:#x} at {position:?}: {got:?}, not {expected}"
                );
            }
        }
    }
}
