// Bit fields, empty and whole ones included, and dot products of bytes with each mix of signs.

/*!
[config]
name: bit-fields
dimensions: 1
require_device_extensions: cl_khr_extended_bit_ops cl_khr_integer_dot_product

[test]
name: fields
kernel_name: fields
global_size: 1 0 0
arg_in: 0 buffer uint[5] 0x12345af8 4 8 32 0
arg_out: 1 buffer uint[8] 0xaf 0xffffffaf 0x12345008 0 0x12345af8 0x12345af8 0x1f5a2c48 0x1f

[test]
name: products
kernel_name: products
global_size: 1 0 0
arg_in: 0 buffer uint[2] 0xff020180 0x80ff0302
arg_out: 1 buffer int[5] 33409 -127 -32383 129 2147483647
!*/

kernel void fields(global uint *in, global uint *out) {
    uint x = in[0], offset = in[1], count = in[2], all = in[3], none = in[4];
    *out++ = bitfield_extract_unsigned(x, offset, count);
    *out++ = bitfield_extract_signed(x, offset, count);
    *out++ = bitfield_insert(x, 0xf00u, offset, count);
    *out++ = bitfield_extract_signed(x, all, none);
    *out++ = bitfield_extract_unsigned(x, none, all);
    *out++ = bitfield_insert(x, ~0u, all, none);
    *out++ = bit_reverse(x);
    *out++ = bit_reverse((uchar)x);
}

kernel void products(global uint *in, global int *out) {
    *out++ = dot(as_uchar4(in[0]), as_uchar4(in[1]));
    *out++ = dot_4x8packed_ss_int(in[0], in[1]);
    *out++ = dot_4x8packed_us_int(in[0], in[1]);
    *out++ = dot(as_char4(in[0]), as_uchar4(in[1]));
    *out++ = dot_acc_sat_4x8packed_su_int(in[0], in[1], INT_MAX - 5);
}
