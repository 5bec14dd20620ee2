// Work-items pass values around their group through global memory. A GPU that takes the accesses for private
// ones keeps a value in a register or a cache, and reads a stale one.

/*!
[config]
name: global-data-across-barrier
clc_version_min: 12
dimensions: 1

[test]
name: rotate
kernel_name: rotate_through_memory
global_size: 8192 0 0
local_size: 128 0 0
arg_in: 0 buffer uint[8192] repeat 0
arg_out: 1 buffer uint[8192] repeat 0
arg_in: 2 uint 50
!*/

kernel void rotate_through_memory(global uint *ring, global uint *errors, uint rounds)
{
    uint own = get_local_id(0), size = get_local_size(0), wrong = 0;
    ring += get_group_id(0) * size;
    for (uint round = 1; round <= rounds; round++) {
        ring[own] = round * 1000 + own;
        barrier(CLK_GLOBAL_MEM_FENCE);
        // In another subgroup, and the same place each time, so that a load that was hoisted or cached shows.
        uint other = (own + 67) % size;
        wrong += ring[other] != round * 1000 + other;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    errors[get_global_id(0)] = wrong;
}
