//! Commands on images against a model, and descriptors.

use scoria_vk_backend::*;

use crate::{assemble, copy_box, download, on_each_setup, random_bytes, random_layout, upload};

const SHAPES: [(ImageShape, [u64; 3]); 5] = [
    (ImageShape::Line, [17, 1, 1]),
    (ImageShape::LineArray, [9, 4, 1]),
    (ImageShape::Plane, [11, 7, 1]),
    (ImageShape::PlaneArray, [8, 5, 3]),
    (ImageShape::Volume, [7, 6, 5]),
];

const FORMATS: [(Format, u64); 3] =
    [(Format::R8_UNORM, 1), (Format::R8G8B8A8_UINT, 4), (Format::R32G32B32A32_UINT, 16)];

fn random_commands(device: &Device, format: Format, texel_bytes: u64) {
    let mut random = fastrand::Rng::with_seed(texel_bytes);
    let in_bytes = |[x, y, z]: [u64; 3]| [x * texel_bytes, y, z];
    let stream = device.stream();
    let (swizzle, uses) = (Swizzle::default(), FormatUses::SAMPLED | FormatUses::STORAGE);
    let images = SHAPES.map(|(shape, extent)| {
        device.image(&ImageDescription { shape, extent, format, texel_bytes, swizzle, uses }).unwrap()
    });
    let mut models = images.each_ref().map(|image| {
        let extent = image.description().extent;
        stream.record().fill_image(image, [0; 3], extent, &vec![9; texel_bytes as usize]).unwrap();
        vec![9; in_bytes(extent).iter().product::<u64>() as usize]
    });
    let within = |index: usize, origin| Layout::packed(in_bytes(SHAPES[index].1)).advanced(in_bytes(origin));

    for _ in 0..150 {
        let one = random.usize(..5);
        let other = (one + random.usize(1..5)) % 5;
        let extent = std::array::from_fn(|axis| random.u64(1..=SHAPES[one].1[axis].min(SHAPES[other].1[axis])));
        let [origin, from] =
            [one, other].map(|index| std::array::from_fn(|axis| random.u64(..=SHAPES[index].1[axis] - extent[axis])));
        let (image, inside, bytes) = (&images[one], within(one, origin), in_bytes(extent));
        let mut layout = random_layout(&mut random, bytes);
        layout.offset *= u64::from(random.bool());
        let mut linear = random_bytes(&mut random, layout.offset + layout.span(bytes));
        let buffer = upload(&stream, &linear);
        let mut expected = linear.clone();
        copy_box(&models[one], inside, &mut expected, layout, bytes);
        match random.u8(..5) {
            0 => {
                stream.record().copy_image(&images[other], from, image, origin, extent).unwrap();
                let [source, target] = models.get_disjoint_mut([other, one]).unwrap();
                copy_box(source, within(other, from), target, inside, bytes);
            }
            1 => {
                stream.record().copy_buffer_to_image(&buffer, layout, image, origin, extent).unwrap();
                copy_box(&linear, layout, &mut models[one], inside, bytes);
            }
            2 => {
                stream.record().copy_image_to_buffer(image, origin, &buffer, layout, extent).unwrap();
                assert_eq!(download(&stream, &buffer), expected);
            }
            3 => {
                // SAFETY: the bytes outlive the wait.
                unsafe { stream.record().write_image(image, origin, linear.as_ptr(), layout, extent) }.unwrap();
                stream.finish().unwrap();
                copy_box(&linear, layout, &mut models[one], inside, bytes);
            }
            _ => {
                // SAFETY: as above.
                unsafe { stream.record().read_image(image, origin, linear.as_mut_ptr(), layout, extent) }.unwrap();
                stream.finish().unwrap();
                assert_eq!(linear, expected);
            }
        }
    }
    stream.finish().unwrap();
}

#[test]
fn image_commands_match_a_model() {
    on_each_setup(|device| FORMATS.into_iter().for_each(|(format, bytes)| random_commands(device, format, bytes)));
}

#[test]
fn each_launch_samples_its_swizzled_image_into_its_own_texels() {
    on_each_setup(|device| {
        let format = Format::R8G8B8A8_UNORM;
        let bindings =
            &[(0, DescriptorKind::SampledImage), (3, DescriptorKind::Sampler), (1, DescriptorKind::StorageTexels)];
        let spirv = &assemble(include_str!("shaders/sample.spvasm"));
        let description =
            PipelineDescription { spirv, entry_point: "main", constants: &[], push_constant_bytes: 0, bindings };
        let pipeline = &device.pipeline(&description).unwrap();
        let (addressing, border) = (Addressing::CLAMP_TO_EDGE, Border::FLOAT_TRANSPARENT_BLACK);
        let sampler = device.sampler(SamplerDescription { addressing, border, linear: false }).unwrap();
        let description = ImageDescription {
            shape: ImageShape::Plane,
            extent: [3, 3, 1],
            format,
            texel_bytes: 4,
            swizzle: [Channel::B, Channel::R, Channel::ZERO, Channel::ONE],
            uses: FormatUses::SAMPLED,
        };
        let image = device.image(&description).unwrap();

        // More launches in one batch than a descriptor pool holds.
        let stream = device.stream();
        let results = upload(&stream, &[0; 100 * 256]);
        let mut recorder = stream.record();
        for index in 0..100 {
            recorder.fill_image(&image, [1, 1, 0], [1; 3], &[index, 1, 2, 3]).unwrap();
            let texels = device.texel_view(&results.slice(256 * u64::from(index), 4), format).unwrap();
            let descriptors = &[
                Descriptor::Image(image.clone(), Access::Read),
                Descriptor::Sampler(sampler.clone()),
                Descriptor::Texels(texels, Access::Write),
            ];
            let (push_constants, buffers) = (&[], &[]);
            let dispatch =
                Dispatch { pipeline, push_constants, groups: [1; 3], buffers, descriptors, touches_everything: false };
            recorder.dispatch(&dispatch).unwrap();
        }
        drop(recorder);
        for (index, texel) in (0..).zip(download(&stream, &results).chunks(256)) {
            assert_eq!(texel[..4], [2, index, 0, 255]);
        }
    });
}
