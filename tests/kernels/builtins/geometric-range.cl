// Lengths and directions of vectors whose squares overflow or underflow, and the common functions.

/*!
[config]
name: geometric-range
dimensions: 1

[test]
name: scaling
kernel_name: scaling
global_size: 5 0 0
arg_in: 0 buffer float2[5] \
    3 -4 3.802951800684688e+30 5.070602400912918e+30 -2.3665827156630354e-30 3.1554436208840472e-30 0 0 -inf 7
arg_out: 1 buffer float[5] 5 6.338253001141147e+30 3.944304526105059e-30 0 inf tolerance 4 ulp
arg_out: 2 buffer float2[5] 0.6 -0.8 0.6 0.8 -0.6 0.8 0 0 -1 0 tolerance 4 ulp

[test]
name: products and ramps
kernel_name: common
global_size: 1 0 0
arg_in: 0 buffer float4[2] 1 2 3 9 4 -5 6 1
arg_out: 1 buffer float4[7] \
    27 6 -13 0 21 21 21 21 1.75 0.25 3.75 7 0 0.15625 0.5 1 0 1 1 1 1 -1 1 1 4 0 5 1 tolerance 2 ulp

[test]
name: a small lane beside a large one
kernel_name: scaling
global_size: 1 0 0
arg_in: 0 buffer float2[1] 9.5367431640625e-07 1.2676506002282294e+30
arg_out: 1 buffer float[1] 1.2676506002282294e+30 tolerance 4 ulp
arg_out: 2 buffer float2[1] 7.52316384526264e-37 1 tolerance 4 ulp

[test]
name: scalars, denormal ones too
kernel_name: scalar
global_size: 4 0 0
arg_in: 0 buffer uint[4] 0x80000001 0x80000000 0x7f800000 0x40400000
arg_out: 0 buffer uint[4] 0xbf800000 0x80000000 0x3f800000 0x3f800000
!*/

kernel void scaling(global float2 *in, global float *lengths, global float2 *directions) {
    size_t i = get_global_id(0);
    lengths[i] = length(in[i]);
    directions[i] = normalize(in[i]);
}

kernel void scalar(global float *x) { x[get_global_id(0)] = normalize(x[get_global_id(0)]); }

kernel void common(global float4 *in, global float4 *out) {
    float4 p = in[0], q = in[1];
    *out++ = cross(p, q);
    *out++ = dot(p, q);
    *out++ = mix(p, q, 0.25f);
    *out++ = smoothstep(1.0f, 5.0f, p);
    *out++ = step(2.0f, p);
    *out++ = sign(q);
    *out++ = clamp(q, 0.0f, 5.0f);
}
