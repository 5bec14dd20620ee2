// Large arrays of calls that follow each other share memory, but not with one that is in use across them.

/*!
[config]
name: private-arrays-share-memory
clc_version_min: 12
dimensions: 1

[test]
name: nested
kernel_name: nested
global_size: 1 0 0
arg_out: 0 buffer int[3] 25 75 1050
arg_in: 1 int 100
!*/

int middle(int count, int step)
{
    int values[100];
    for (int i = 0; i < count; i++)
        values[i] = i * step;
    return values[count / 4];
}

kernel void nested(global int *out, int count)
{
    int kept[100];
    for (int i = 0; i < count; i++)
        kept[i] = 1000 + i;
    for (int round = 0; round < count / 100; round++) {
        out[0] = middle(count, 1);
        out[1] = middle(count, 3);
    }
    out[2] = kept[count / 2];
}
