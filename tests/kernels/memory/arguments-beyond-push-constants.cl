// The arguments take more bytes than any device pushes, and the narrow ones lie between the wide.

/*!
[config]
name: arguments-beyond-push-constants
clc_version_min: 12
dimensions: 1

[test]
name: last lanes
kernel_name: last_lanes
global_size: 1 0 0
arg_in: 0 long16 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 4294967312
arg_in: 1 char3 -1 -2 -3
arg_in: 2 long16 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 -17
arg_in: 3 ushort 65535
arg_in: 4 float16 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 18
arg_out: 5 buffer long[5] 4294967312 -3 -17 65535 18
!*/

kernel void last_lanes(long16 a, char3 b, long16 c, ushort d, float16 e, global long *out)
{
    out[0] = a.sf;
    out[1] = b.z;
    out[2] = c.sf;
    out[3] = d;
    out[4] = e.sf;
}
