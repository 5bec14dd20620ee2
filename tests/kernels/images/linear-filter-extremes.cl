// A linear read at a texel's centre has no trace of its neighbours, and the least signed byte counts as -1.

/*!
[config]
name: linear-filter-extremes
need_image_support: true
kernel_name: filter
dimensions: 1

[test]
name: centres beside huge neighbours
global_size: 165 0 0
arg_in: 0 image float repeat 1 1e30 \
    image_type 2d image_width 329 image_height 1 image_channel_order R image_channel_data_type FLOAT
arg_in: 1 float 0.5
arg_out: 2 buffer float[165] repeat 1

[test]
name: beside the least byte
global_size: 1 0 0
arg_in: 0 image char -128 0 \
    image_type 2d image_width 2 image_height 1 image_channel_order R image_channel_data_type SNORM_INT8
arg_in: 1 float 0.75
arg_out: 2 buffer float[1] -0.75 tolerance 0.002

[test]
name: between sRGB texels
global_size: 5 0 0
arg_in: 0 image uchar4 131 0 0 0 150 0 0 0 97 0 0 0 182 0 0 0 66 0 0 0 203 0 0 0 120 0 0 0 161 0 0 0 141 0 0 0 140 0 0 0 \
    image_type 2d image_width 10 image_height 1 image_channel_order sRGBA image_channel_data_type UNORM_INT8
arg_in: 1 float 1
arg_out: 2 buffer float[5] 0.26598 0.29366 0.32584 0.27211 0.26430 tolerance 0.0018
!*/

kernel void filter(read_only image2d_t image, float offset, global float *out) {
    const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    int index = get_global_id(0);
    out[index] = read_imagef(image, sampler, (float2)(2 * index + offset, 0.5f)).x;
}
