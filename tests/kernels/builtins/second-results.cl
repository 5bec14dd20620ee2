// Math functions store their second result, lane by lane, in any address space.

/*!
[config]
name: second-results
dimensions: 1

[test]
name: three lanes
kernel_name: parts
global_size: 1 0 0
arg_in: 0 buffer float[4] 1.25 -6.5 40 0
arg_out: 1 buffer float[9] 0.25 -0.5 0 1 -6 40 0.625 -0.8125 0.625
arg_out: 2 buffer int3[1] 1 3 6
!*/

kernel void parts(global float *in, global float *out, global int3 *exponents) {
    local float3 whole;
    float3 x = vload3(0, in);
    vstore3(modf(x, &whole), 0, out);
    vstore3(whole, 1, out);
    vstore3(frexp(x, exponents), 2, out);
}
