// Conversions of double round once, in each mode. Some of these values round differently by way of float.

/*!
[config]
name: conversions-of-double
dimensions: 1
require_device_extensions: cl_khr_fp64

[test]
name: to float
kernel_name: double_float
global_size: 1 0 0
arg_in: 0 buffer double8[1] \
    1.0000000596046448 -1.000000059604645 1.0004882812509095 1e+300 -1e+300 2.980232238769616e-08 -65519.99 \
    6.103515624999913e-05
arg_out: 1 buffer uint8[4] \
    0x3f800000 0xbf800001 0x3f801000 0x7f800000 0xff800000 0x33000000 0xc77feffd 0x38800000 0x3f800000 \
    0xbf800000 0x3f801000 0x7f7fffff 0xff7fffff 0x33000000 0xc77feffd 0x387fffff 0x3f800001 0xbf800000 \
    0x3f801001 0x7f800000 0xff7fffff 0x33000001 0xc77feffd 0x38800000 0x3f800000 0xbf800001 0x3f801000 \
    0x7f7fffff 0xff800000 0x33000000 0xc77feffe 0x387fffff

[test]
name: from long
kernel_name: long_double
global_size: 1 0 0
arg_in: 0 buffer long8[1] \
    9007199254740993 -9007199254740995 9223372036854775807 -9223372036854775808 0 -1 18014398509481986 \
    -18014398509481985
arg_out: 1 buffer ulong8[4] \
    0x4340000000000000 0xc340000000000002 0x43e0000000000000 0xc3e0000000000000 0 0xbff0000000000000 \
    0x4350000000000000 0xc350000000000000 0x4340000000000000 0xc340000000000001 0x43dfffffffffffff \
    0xc3e0000000000000 0 0xbff0000000000000 0x4350000000000000 0xc350000000000000 0x4340000000000001 \
    0xc340000000000001 0x43e0000000000000 0xc3e0000000000000 0 0xbff0000000000000 0x4350000000000001 \
    0xc350000000000000 0x4340000000000000 0xc340000000000002 0x43dfffffffffffff 0xc3e0000000000000 0 \
    0xbff0000000000000 0x4350000000000000 0xc350000000000001

[test]
name: to half
kernel_name: store_halves
global_size: 1 0 0
arg_in: 0 buffer double8[1] \
    1.0000000596046448 -1.000000059604645 1.0004882812509095 1e+300 -1e+300 2.980232238769616e-08 -65519.99 \
    6.103515624999913e-05
arg_out: 1 buffer ushort8[4] \
    0x3c00 0xbc00 0x3c01 0x7c00 0xfc00 0x1 0xfbff 0x400 0x3c00 0xbc00 0x3c00 0x7bff 0xfbff 0x0 0xfbff 0x3ff \
    0x3c01 0xbc00 0x3c01 0x7c00 0xfbff 0x1 0xfbff 0x400 0x3c00 0xbc01 0x3c00 0x7bff 0xfc00 0x0 0xfc00 0x3ff

[test]
name: from the least numbers
kernel_name: outwards
global_size: 1 0 0
arg_in: 0 buffer ulong[2] 1 0x380fffffc0000001
arg_out: 1 buffer int[3] 1 -1 0x800000
!*/

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define MODES(From, To, suffix)                                      \
    kernel void From##_##To(global From##8 *in, global To##8 *out) { \
        out[0] = convert_##To##8##suffix##_rte(*in);                 \
        out[1] = convert_##To##8##suffix##_rtz(*in);                 \
        out[2] = convert_##To##8##suffix##_rtp(*in);                 \
        out[3] = convert_##To##8##suffix##_rtn(*in);                 \
    }
MODES(double, float, )
MODES(long, double, )

kernel void store_halves(global double8 *in, global half *out) {
    vstore_half8_rte(*in, 0, out);
    vstore_half8_rtz(*in, 1, out);
    vstorea_half8_rtp(*in, 2, out);
    vstorea_half8_rtn(*in, 3, out);
}

kernel void outwards(global double *in, global int *out) {
    out[0] = convert_int_rtp(in[0]);
    out[1] = convert_int_sat_rtn(as_double(as_ulong(in[0]) | 1ul << 63));
    out[2] = as_int(convert_float_rtp(in[1]));
}
