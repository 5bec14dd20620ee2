// Bytes and shorts that different work-items, of different groups too, store into the same words of a buffer and of
// local memory that also has atomics.

/*!
[config]
name: neighbouring-narrow-stores
clc_version_min: 12
dimensions: 1

[test]
name: global
kernel_name: scatter
global_size: 4096 0 0
local_size: 64 0 0
arg_in: 0 buffer uchar[4096] repeat 255
arg_out: 0 buffer uchar[4096] repeat 1 2 3 4
arg_in: 1 buffer ushort[4096] repeat 65535
arg_out: 1 buffer ushort[4096] repeat 256 513

[test]
name: local
kernel_name: beside_counters
global_size: 16 0 0
local_size: 16 0 0
arg_out: 0 buffer uint[8] repeat 0x04030201 4
!*/

kernel void scatter(global uchar *bytes, global ushort *shorts)
{
    uint place = get_local_id(0) * get_num_groups(0) + get_group_id(0);
    bytes[place] = place % 4 + 1;
    shorts[place] = place % 2 * 257 + 256;
}

kernel void beside_counters(global uint *out)
{
    local struct { uchar marks[4]; uint count; } cells[4];
    uint own = get_local_id(0);
    if (own < 8)
        ((local uint *)cells)[own] = own % 2 ? 0 : ~0u;
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[own / 4].marks[own % 4] = own % 4 + 1;
    atomic_inc(&cells[own % 4].count);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < 8)
        out[own] = ((local uint *)cells)[own];
}
