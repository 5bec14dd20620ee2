// Images and samplers pass through functions, and samplers come from program scope, a kernel's scope and an argument.

/*!
[config]
name: images-through-functions
need_image_support: true
dimensions: 1
global_size: 1 0 0

[test]
kernel_name: three_samplers
arg_in: 0 image float 10 20 30 40 \
    image_type 2d image_width 2 image_height 2 image_depth 1 image_channel_order R image_channel_data_type FLOAT
arg_in: 1 sampler normalized_coords 1 addressing_mode REPEAT filter_mode NEAREST
arg_out: 2 buffer float[4] 25 0 40 20 tolerance 0.01
!*/

constant sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

float red(read_only image2d_t image, sampler_t sampler, float x, float y) {
    return read_imagef(image, sampler, (float2)(x, y)).x;
}

kernel void three_samplers(read_only image2d_t image, sampler_t repeating, global float *out) {
    const sampler_t bordered = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    out[0] = red(image, smooth, 1, 1);
    out[1] = red(image, bordered, -0.5f, 0);
    out[2] = red(image, repeating, -0.25f, 2.75f);
    out[3] = red(image, smooth, 9, -9);
}
