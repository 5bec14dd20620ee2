// Each addressing mode outside the image, and writes that saturate or reorder their channels.

/*!
[config]
need_image_support: true
name: image-addressing
dimensions: 1

[test]
name: clamp to edge
kernel_name: sample
global_size: 5 0 0
arg_in: 0 image float \
    10 20 30 40 image_type 2d image_width 4 image_height 1 image_channel_order R image_channel_data_type FLOAT
arg_in: 1 sampler normalized_coords 1 addressing_mode CLAMP_TO_EDGE filter_mode NEAREST
arg_in: 2 buffer float[5] -1.125 -0.125 0.375 1.0 1.375
arg_out: 3 buffer float2[5] 10 1 10 1 20 1 40 1 40 1

[test]
name: clamp
kernel_name: sample
global_size: 5 0 0
arg_in: 0 image float \
    10 20 30 40 image_type 2d image_width 4 image_height 1 image_channel_order R image_channel_data_type FLOAT
arg_in: 1 sampler normalized_coords 1 addressing_mode CLAMP filter_mode NEAREST
arg_in: 2 buffer float[5] -1.125 -0.125 0.375 1.0 1.375
arg_out: 3 buffer float2[5] 0 1 0 1 20 1 0 1 0 1

[test]
name: repeat
kernel_name: sample
global_size: 5 0 0
arg_in: 0 image float \
    10 20 30 40 image_type 2d image_width 4 image_height 1 image_channel_order R image_channel_data_type FLOAT
arg_in: 1 sampler normalized_coords 1 addressing_mode REPEAT filter_mode NEAREST
arg_in: 2 buffer float[5] -1.125 -0.125 0.375 1.0 1.375
arg_out: 3 buffer float2[5] 40 1 40 1 20 1 10 1 20 1

[test]
name: mirrored repeat
kernel_name: sample
global_size: 5 0 0
arg_in: 0 image float \
    10 20 30 40 image_type 2d image_width 4 image_height 1 image_channel_order R image_channel_data_type FLOAT
arg_in: 1 sampler normalized_coords 1 addressing_mode MIRRORED_REPEAT filter_mode NEAREST
arg_in: 2 buffer float[5] -1.125 -0.125 0.375 1.0 1.375
arg_out: 3 buffer float2[5] 40 1 10 1 20 1 40 1 30 1

[test]
name: linear, in texels
kernel_name: sample
global_size: 3 0 0
arg_in: 0 image float \
    10 20 30 40 image_type 2d image_width 4 image_height 1 image_channel_order R image_channel_data_type FLOAT
arg_in: 1 sampler normalized_coords 0 addressing_mode CLAMP_TO_EDGE filter_mode LINEAR
arg_in: 2 buffer float[3] 0 1 2.75
arg_out: 3 buffer float2[3] 10 1 15 1 32.5 1 tolerance 0.1

[test]
name: saturation
kernel_name: write
global_size: 1 0 0
arg_out: 0 image char4 \
    127 -128 5 -6 image_type 2d image_width 1 image_height 1 image_channel_order RGBA image_channel_data_type \
    SIGNED_INT8

[test]
name: channel order
kernel_name: write_colour
global_size: 1 0 0
arg_out: 0 image uchar4 \
    255 51 0 102 image_type 2d image_width 1 image_height 1 image_channel_order BGRA image_channel_data_type \
    UNORM_INT8
!*/

kernel void sample(read_only image2d_t image, sampler_t sampler, global float *x, global float2 *out) {
    size_t i = get_global_id(0);
    out[i] = read_imagef(image, sampler, (float2)(x[i], 0.5f)).xw;
}

kernel void write(write_only image2d_t image) { write_imagei(image, (int2)0, (int4)(300, -300, 5, -6)); }

kernel void write_colour(write_only image2d_t image) { write_imagef(image, (int2)0, (float4)(0, 0.2f, 1, 0.4f)); }
