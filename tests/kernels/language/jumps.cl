// Gotos that make a loop with two entries, case ranges, and jumps out of a statement expression.

/*!
[config]
name: jumps
clc_version_min: 12
dimensions: 1
global_size: 1 0 0

[test]
name: two entries
kernel_name: two_entries
arg_in: 1 int 1
arg_out: 0 buffer int[1] 32

[test]
name: ranges
kernel_name: ranges
arg_in: 1 int 4
arg_out: 0 buffer int[5] 1 2 2 2 3

[test]
name: out of an expression
kernel_name: out_of_an_expression
arg_in: 1 int 3
arg_out: 0 buffer int[1] 4
!*/

kernel void two_entries(global int *out, int x)
{
    int sum = 0, turns = 0;
    if (x) goto second;
first:
    sum += 1;
second:
    sum += 10;
    if (++turns < 3) goto first;
    *out = sum;
}

kernel void ranges(global int *out, int x)
{
    for (int i = 0; i <= x; i++) {
        switch ((char)(i - 2)) {
        case -2: out[i] = 1; break;
        default: out[i] = 3; continue;
        case -1 ... 1: out[i] = 2;
        }
    }
}

kernel void out_of_an_expression(global int *out, int x)
{
    int sum = 0;
    for (int i = 0;; i++) sum += ({ if (i == 2) continue; if (i > x) break; i; });
    *out = sum;
}
