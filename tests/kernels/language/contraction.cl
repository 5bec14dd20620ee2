// A product that is assigned is rounded, even on a device that fuses: Dekker's split depends on it.

/*!
[config]
name: contraction
clc_version_min: 10
dimensions: 1
global_size: 1 0 0

[test]
name: an assigned product is rounded
kernel_name: rounding_error
arg_in: 1 float 4097.0
arg_in: 2 float 16785408.0
arg_out: 0 buffer float[1] 0.0
!*/

kernel void rounding_error(global float *out, float x, float rounded_square)
{
    float square = x * x;
    *out = square - rounded_square;
}
