// Division by zero gives any value, but only in its own lane.

/*!
[config]
name: division-by-zero-beside-others
dimensions: 1

[test]
name: the first lane divides by zero
kernel_name: divide
global_size: 1 0 0
arg_in: 0 buffer uchar4[2] 9 39 200 11 0 177 7 3
arg_in: 1 buffer uchar4[2] NULL
arg_out: 2 buffer uchar3[2] 0 28 3 39 4 2
!*/

kernel void divide(global const uchar4 *in, local volatile uchar4 *both, global uchar3 *out)
{
    both[0] = in[0] / in[1];
    both[1] = in[0] % in[1];
    out[0] = both[0].yzw;
    out[1] = both[1].yzw;
}
