// The layer of an array is rounded and clamped, never filtered or normalised. Volumes can be written.

/*!
[config]
name: image-arrays-and-volumes
need_image_support: true
dimensions: 1

[test]
name: layers of lines
kernel_name: lines
global_size: 4 0 0
arg_in: 0 image float 1 3 10 30 100 300 \
    image_type 1d_array image_width 2 image_height 3 image_depth 1 image_channel_order R image_channel_data_type FLOAT
arg_in: 1 buffer float[4] -3 0.6 1.5 7
arg_out: 1 buffer float[4] 2 20 200 200 tolerance 0.01

[test]
name: planes into a volume
kernel_name: transpose
dimensions: 3
global_size: 2 1 3
arg_in: 0 image int 1 2 3 4 5 -600 \
    image_type 2d_array image_width 2 image_height 1 image_depth 3 image_channel_order R image_channel_data_type SIGNED_INT32
arg_out: 1 image char 1 3 5 2 4 -128 \
    image_type 3d image_width 1 image_height 3 image_depth 2 image_channel_order R image_channel_data_type SIGNED_INT8
arg_out: 2 buffer int[6] 2 1 3 1 3 2
!*/

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

kernel void lines(read_only image1d_array_t image, global float *layers) {
    const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
    global float *layer = layers + get_global_id(0);
    *layer = read_imagef(image, sampler, (float2)(0.5f, *layer)).x;
}

kernel void transpose(read_only image2d_array_t planes, write_only image3d_t volume, global int *sizes) {
    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    write_imagei(volume, at.yzxw, read_imagei(planes, at));
    vstore3((int3)(get_image_dim(planes), get_image_array_size(planes)), 0, sizes);
    vstore3(get_image_dim(volume).xyz, 1, sizes);
}
