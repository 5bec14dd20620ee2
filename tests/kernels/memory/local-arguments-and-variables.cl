// A pointer that may be a local variable or either local argument, which have odd sizes; and pointers to them that
// went through integers.

/*!
[config]
name: local-arguments-and-variables
clc_version_min: 12
dimensions: 1

[test]
name: choose
kernel_name: choose
global_size: 3 0 0
local_size: 3 0 0
arg_out: 0 buffer int[9] 10 11 12 1 1 1 3 3 3
arg_in: 1 buffer char[5] NULL
arg_in: 2 buffer short[3] NULL
!*/

kernel void choose(global int *out, local char *first, local short *second)
{
    local char own[3];
    int i = get_local_id(0);
    local char *p = i == 0 ? own : i == 1 ? first + 2 : (local char *)second;
    p[2] = 10 + i;
    barrier(CLK_LOCAL_MEM_FENCE);
    ulong bits[3] = { (ulong)own, (ulong)(first + 2), (ulong)second };
    out[i] = ((local char *)bits[i])[2];
    out[3 + i] = p != 0 && bits[i] != 0 && (ulong)second % 2 == 0;
    out[6 + i] = (bits[0] != bits[1]) + (bits[1] != bits[2]) + (bits[0] != bits[2]);
}
