// Clang's own built-in functions, on values that are known only at run time.

/*!
[config]
name: clang-builtins
clc_version_min: 12
dimensions: 1
global_size: 1 0 0

[test]
name: bits
kernel_name: bits
arg_in: 1 int 16909060
arg_out: 0 buffer int[7] 67305985 7 2 5 3 33752065 549470336

[test]
name: checked arithmetic
kernel_name: checked_arithmetic
arg_in: 1 int 2147483647
arg_out: 0 buffer int[6] 1 -2147483648 0 1 0 -2147483647

[test]
name: memory and vectors
kernel_name: memory_and_vectors
arg_in: 1 int 3
arg_out: 0 buffer int[10] 3 4 0 -1 4 3 2 3 4 4
!*/

kernel void bits(global int *out, int x)
{
    out[0] = __builtin_bswap32(x);
    out[1] = __builtin_clz(x);
    out[2] = __builtin_ctz(x);
    out[3] = __builtin_popcount(x);
    out[4] = __builtin_ffs(x);
    out[5] = __builtin_rotateleft32(x, 8);
    out[6] = __builtin_bitreverse32(x);
}

kernel void checked_arithmetic(global int *out, int x)
{
    int result;
    out[0] = __builtin_add_overflow(x, 1, &result);
    out[1] = result;
    out[2] = __builtin_sub_overflow(-1, x, &result);
    out[3] = __builtin_smul_overflow(x, 2, &result);
    out[4] = __builtin_mul_overflow(x, -1, &result);
    out[5] = result;
}

kernel void memory_and_vectors(global int *out, int x)
{
    int list[4] = {x, x + 1, x + 2, x + 3};
    __builtin_memset(list + 2, 0, 4);
    __builtin_memset(list + 3, 255, 4);
    __builtin_memcpy(out, list, sizeof list);
    __builtin_memmove(list + 1, list, 4 * x);
    __builtin_memmove(list, list + 1, 4 * (x - 1));
    __builtin_memcpy(out + 7, list, 4 * x);
    vstore2(__builtin_shufflevector((int2)(1, x), (int2)(4, 5), 2, 1), 2, out);
    out[6] = __builtin_convertvector((float2)(x - 0.5f), int2).y;
}
