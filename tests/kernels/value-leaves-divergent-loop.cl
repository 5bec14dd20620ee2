// Work-items leave the loop one after another, and each must keep the value that it loaded last.

/*!
[config]
name: a value loaded in a divergent loop and used after it
dimensions: 1

[test]
kernel_name: first_odd
global_size: 4 0 0
local_size: 4 0 0
arg_in: 0 buffer int[4] 2 4 6 7
arg_out: 1 buffer int[4] 7 7 7 7
!*/

kernel void first_odd(global const int *in, global int *out)
{
    int at = get_global_id(0), value;
    do {
        value = in[at++];
    } while (value % 2 == 0);
    out[get_global_id(0)] = value;
}
