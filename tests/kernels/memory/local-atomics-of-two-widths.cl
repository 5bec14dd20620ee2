// One local struct has both 32- and 64-bit atomics.

/*!
[config]
name: local-atomics-of-two-widths
clc_version_min: 12
require_device_extensions: cl_khr_int64_base_atomics
dimensions: 1

[test]
name: count and sum
kernel_name: tally
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer long[3] 274877906944 64 -63
!*/

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

kernel void tally(global long *out)
{
    local struct { long sum; int count, least; } shared;
    int own = get_local_id(0);
    if (own == 0)
        shared.sum = shared.count = shared.least = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atom_add(&shared.sum, 1L << 32);
    atomic_inc(&shared.count);
    atomic_min(&shared.least, -own);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own == 0) {
        out[0] = shared.sum;
        out[1] = shared.count;
        out[2] = shared.least;
    }
}
