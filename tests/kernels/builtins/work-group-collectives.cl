// Each work-item checks the collective functions against a formula, in a work-group whose size is no power of two.

/*!
[config]
name: work-group-collectives
dimensions: 1
build_options: -cl-std=CL3.0

[test]
name: two groups of 7 by 5
kernel_name: collectives
dimensions: 2
global_size: 14 5 0
local_size: 7 5 0
arg_out: 0 buffer int8[70] repeat 1
!*/

kernel void collectives(global int8 *out) {
    int i = get_local_linear_id(), base = 100 * get_group_id(0);
    out[get_global_linear_id()] = (int8)(work_group_reduce_add(base + i) == 35 * base + 595,
                                         work_group_scan_inclusive_add(i) == i * (i + 1) / 2,
                                         work_group_scan_exclusive_add((long)i << 32) == (long)(i * (i - 1) / 2) << 32,
                                         work_group_scan_exclusive_min(-i) == (i ? 1 - i : INT_MAX),
                                         work_group_reduce_max(-1.5f - i) == -1.5f,
                                         work_group_broadcast(base + i, 3, 4) == base + 31,
                                         work_group_any(i == 34) && !work_group_any(i == 35),
                                         work_group_all(i + 1) && !work_group_all(i));
}
