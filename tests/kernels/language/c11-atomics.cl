// The atomics of OpenCL C 2.0: a count that is published to whichever work-item finishes last.

/*!
[config]
name: c11-atomics
clc_version_min: 12
build_options: -cl-std=CL3.0
dimensions: 1

[test]
name: the last work-item sees every count
kernel_name: count
global_size: 256 0 0
local_size: 16 0 0
arg_out: 0 buffer int[3] 32640 256 1
!*/

global atomic_int sum = ATOMIC_VAR_INIT(0);
global atomic_uint finished;
global atomic_flag taken = ATOMIC_FLAG_INIT;

void add(atomic_int *total, int amount)
{
    atomic_fetch_add_explicit(total, amount, memory_order_relaxed, memory_scope_device);
}

kernel void count(global int *out)
{
    add(&sum, get_global_id(0));
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
    if (atomic_fetch_add(&finished, 1) + 1 < get_global_size(0)) return;
    out[0] = atomic_load(&sum);
    uint expected = 0;
    atomic_compare_exchange_strong(&finished, &expected, 0);
    out[1] = expected;
    out[2] = atomic_flag_test_and_set(&taken) + atomic_flag_test_and_set(&taken);
}
