// Promotions, conversions and the order of evaluation.

/*!
[config]
name: operators
clc_version_min: 12
dimensions: 1
global_size: 1 0 0

[test]
name: promotions
kernel_name: promotions
arg_in: 1 int 200
arg_out: 0 buffer int[10] 400 144 -56 1 0 400 1 1 66 -100

[test]
name: side effects
kernel_name: side_effects
arg_in: 1 int 1
arg_out: 0 buffer int[7] 0 1 2 6 3 5 7

[test]
name: vectors
kernel_name: vectors
arg_in: 1 int 2
arg_out: 0 buffer int[10] -1 0 9 2 4 3 1 -1 8 7
!*/

kernel void promotions(global int *out, int x)
{
    uchar byte = x, wrapped = x;
    bool truth = x * 256;
    int scaled = x;
    wrapped += byte;
    scaled *= 0.333f;
    out[0] = byte + byte;
    out[1] = wrapped;
    out[2] = (char)byte;
    out[3] = -x < 1L;
    out[4] = -x < 1u;
    out[5] = x << (x - 167);
    out[6] = truth;
    out[7] = ++truth;
    out[8] = scaled;
    out[9] = -x >> 1;
}

kernel void side_effects(global int *out, int x)
{
    int count = 0, list[3] = {1, 2, 3}, i = 0;
    out[0] = !x && count++;
    out[1] = x || count++;
    list[i++] += x;
    out[2] = list[0] + count;
    out[3] = (i += 2, i * 2);
    out[4] = i++ ?: 9;
    out[5] = x == 0 ? count++ : x == 1 ? ++i : count--;
    out[6] = ({ int local_sum = i + 2; if (count) local_sum = 0; local_sum; });
}

kernel void vectors(global int *out, int x)
{
    int4 v = (int4)(1, x, 3, 4);
    vstore2(v.xy < x, 0, out);
    vstore2((int2)(-1, x) ? (int2)9 : v.xy, 1, out);
    v.wx = v.xw;
    v.hi.lo = 3;
    out[4] = v.x;
    out[5] = v[x];
    out[6] = v.s3;
    out[7] = (v.xy && (int2)(1, 0)).even;
    v.odd += (int2)(6);
    vstore2(v.yw, 4, out);
}
