// A depth image has one channel, and its border is zero.

/*!
[config]
name: depth-images
require_device_extensions: cl_khr_depth_images
dimensions: 1
global_size: 3 0 0

[test]
kernel_name: shift
arg_in: 0 image ushort 65535 13107 0 \
    image_type 2d image_width 3 image_height 1 image_depth 1 image_channel_order DEPTH image_channel_data_type UNORM_INT16
arg_out: 1 image float 0 1 0.2 \
    image_type 2d image_width 3 image_height 1 image_depth 1 image_channel_order DEPTH image_channel_data_type FLOAT tolerance 0.0001
!*/

#pragma OPENCL EXTENSION cl_khr_depth_images : enable

kernel void shift(read_only image2d_depth_t source, write_only image2d_depth_t target) {
    const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    int x = get_global_id(0);
    write_imagef(target, (int2)(x, 0), read_imagef(source, sampler, (int2)(x - 1, 0)));
}
