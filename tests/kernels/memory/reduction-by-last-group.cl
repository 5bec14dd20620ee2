// Each group publishes a partial sum and takes a ticket; the last one adds them up. It must see what the others
// wrote, though it has read the same places before.

/*!
[config]
name: reduction-by-last-group
clc_version_min: 12
dimensions: 1

[test]
name: sum of ids
kernel_name: reduce
global_size: 32768 0 0
local_size: 64 0 0
arg_in: 0 buffer uint[512] repeat 0
arg_in: 1 buffer uint[1] 0
arg_out: 2 buffer uint[1] 536854528
!*/

kernel void reduce(volatile global uint *partial, global uint *tickets, global uint *total)
{
    local uint sum, ticket;
    uint own = get_local_id(0), groups = get_num_groups(0);
    if (own == 0)
        sum = partial[get_group_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&sum, (uint)get_global_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own == 0) {
        partial[get_group_id(0)] = sum;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        ticket = atomic_inc(tickets);
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        sum = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (ticket == groups - 1)
        for (uint group = own; group < groups; group += get_local_size(0))
            atomic_add(&sum, partial[group]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ticket == groups - 1 && own == 0)
        *total = sum;
}
