// Each atomic operation, contended by several work-groups.

/*!
[config]
name: atomics
dimensions: 1

[test]
name: in global and local memory
kernel_name: count
global_size: 64 0 0
local_size: 16 0 0
arg_in: 0 buffer int[8] 0 0 0 0 -1 0 0 5
arg_out: 0 buffer int[8] 2016 -64 -10 53 -65536 65535 64 64
!*/

kernel void count(global int *out) {
    local uint arrived;
    int i = get_global_id(0);
    if (get_local_id(0) == 0) arrived = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&out[0], i);
    atomic_dec(&out[1]);
    atomic_min(&out[2], i - 10);
    atom_max(&out[3], i - 10);
    atomic_and(&out[4], ~(1 << i % 16));
    atomic_or(&out[5], 1 << i % 16);
    if (atomic_inc(&arrived) == 15) atomic_sub(&out[6], -16);
    if (atomic_cmpxchg(&out[7], 5, 6) == 5) atomic_xchg(&out[7], 64);
}
