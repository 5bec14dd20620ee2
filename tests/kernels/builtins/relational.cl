// Scalar tests give one and vector tests all ones. Selects look at the top bit of a vector only, and shuffles at the
// low bits.

/*!
[config]
name: relational
dimensions: 1

[test]
name: classes
kernel_name: classes
global_size: 1 0 0
arg_in: 0 buffer uint4[1] 0x7fc00000 0xff800000 0x80000000 0x3f800000
arg_out: 1 buffer int4[8] -1 0 0 0 0 -1 0 0 0 0 -1 -1 0 0 0 -1 0 -1 -1 0 0 -1 -1 0 -1 -1 -1 0 1 1 1 0

[test]
name: choices
kernel_name: choices
global_size: 1 0 0
arg_in: 0 buffer int4[3] 10 11 12 13 20 21 22 23 1 -2 7 -4
arg_out: 1 buffer int4[5] 10 21 12 23 20 20 20 20 11 12 13 10 11 22 23 20 10 21 14 21
!*/

kernel void classes(global float4 *in, global int4 *out) {
    float4 x = *in;
    *out++ = isnan(x);
    *out++ = isinf(x);
    *out++ = isfinite(x);
    *out++ = isnormal(x);
    *out++ = signbit(x);
    *out++ = islessgreater(x, x.wwww);
    *out++ = isnotequal(x, x.wwww);
    *out++ = (int4)(isnan(x.x), isunordered(x.w, x.x), any(isinf(x)), all(isinf(x)));
}

kernel void choices(global int4 *in, global int4 *out) {
    int4 a = in[0], b = in[1], c = in[2];
    *out++ = select(a, b, c);
    *out++ = select(a.x, b.x, c.x);
    *out++ = shuffle(a, as_uint4(c));
    *out++ = shuffle2(a, b, as_uint4(c));
    *out++ = bitselect(a, b, c);
}
