// A cast to a narrower type and back rounds, although a Vulkan driver would like to drop the pair.

/*!
[config]
name: casts-there-and-back
dimensions: 1
require_device_extensions: cl_khr_fp64

[test]
name: through float
kernel_name: casts
global_size: 1 0 0
arg_in: 0 buffer double[1] 16777217.25
arg_in: 1 buffer int[1] 16777217
arg_in: 2 buffer float[1] 2.75
arg_out: 0 buffer double[1] 16777218
arg_out: 1 buffer int[1] 16777216
arg_out: 2 buffer float[1] 2
!*/

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void casts(global double *wide, global int *integer, global float *fraction) {
    *wide = (float)*wide;
    *integer = (float)*integer;
    *fraction = (int)*fraction;
}
