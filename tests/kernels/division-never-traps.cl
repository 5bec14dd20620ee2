// Division by zero and the one that overflows give any value, and a CPU's driver must survive them.

/*!
[config]
name: division-never-traps
clc_version_min: 12
dimensions: 1

[test]
name: every width
kernel_name: divide
global_size: 3 0 0
arg_in: 0 buffer long[3] 5 -9223372036854775808 -7
arg_in: 1 buffer long[3] 0 -1 2
arg_in: 2 buffer long[3] repeat 0
arg_out: 3 buffer int[1] 1
!*/

#define BOTH(T, a, b) ((ulong)(T)((T)(a) / (T)(b)) + (ulong)(T)((T)(a) % (T)(b)))

kernel void divide(global const long *as, global const long *bs, global ulong *unchecked, global int *is_right)
{
    long a = as[get_global_id(0)], b = bs[get_global_id(0)];
    char2 bytes = (char2)(a >> 56) / (char2)(b) + (char2)(a >> 56) % (char2)(b);
    short2 shorts = (short2)(a >> 48) / (short2)(b) + (short2)(a >> 48) % (short2)(b);
    unchecked[get_global_id(0)] = BOTH(long, a, b) ^ BOTH(ulong, a, b) ^ BOTH(int, a >> 32, b) ^ BOTH(uint, a, b)
        ^ BOTH(uchar, a, b) ^ BOTH(ushort, a, b) ^ bytes.x ^ shorts.y;
    if (b == 2)
        *is_right = a / b == -3 && a % b == -1;
}
