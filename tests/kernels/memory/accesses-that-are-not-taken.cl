// A driver that runs both sides of a branch under a mask must not touch what only the other side would.

/*!
[config]
name: accesses-that-are-not-taken
clc_version_min: 12
dimensions: 1

[test]
name: null and far pointers
kernel_name: guarded
global_size: 16 0 0
local_size: 16 0 0
arg_out: 0 buffer int[16] 1 1 1 1 1 8 1 1 1 1 1 1 1 1 1 1
arg_in: 1 buffer int[1] NULL
arg_in: 2 buffer int[1] 7
arg_in: 3 int 1000000000

[test]
name: an empty loop, in a group of one
kernel_name: sum_none
global_size: 1 0 0
local_size: 1 0 0
arg_out: 0 buffer int[1] 1
arg_in: 1 buffer int[1] NULL
arg_in: 2 int 0
!*/

kernel void sum_none(global int *out, global const int *absent, int count)
{
    int sum = 1;
    for (int k = 0; k < count; k++)
        sum += absent[k];
    *out = sum;
}

kernel void guarded(global int *out, global int *absent, global const int *present, int far)
{
    local int shared[16];
    int own[16], i = get_global_id(0), sum = 1;
    for (int k = 0; k < far % 7 + 10; k++)
        own[k] = k;
    shared[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (absent)
        sum += absent[0]++;
    if (i > far)
        sum += absent[1] + present[far] + shared[far] + own[far];
    if (i == 5)
        sum += present[0];
    for (int k = far; k < i; k++)
        absent[2] = sum += own[k] + shared[k];
    out[i] = sum;
}
