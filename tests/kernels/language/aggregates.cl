// Structs passed and returned by value, unions, and packed layouts.

/*!
[config]
name: aggregates
clc_version_min: 12
dimensions: 1
global_size: 1 0 0

[test]
name: by value
kernel_name: by_value
arg_in: 1 int 5
arg_out: 0 buffer int[5] 5 6 7 1 12

[test]
name: packed
kernel_name: packed
arg_in: 1 int 258
arg_out: 0 buffer int[5] 2 1 258 7 11
!*/

typedef struct { int a; short list[3]; } Value;

static Value bumped(Value value)
{
    value.a++;
    value.list[2] = value.a + 1;
    return value;
}

kernel void by_value(global int *out, int x)
{
    Value first = {x, {1}}, second, third;
    third = second = bumped(first);
    out[0] = first.a;
    out[1] = third.a;
    out[2] = bumped(first).list[2];
    out[3] = (x ? second : first).list[0];
    *(global Value *)&out[2] = (Value){7, {1, 0, 0}};
    out[4] = bumped(bumped(second)).a + 4;
}

struct __attribute__((packed)) Tight { char tag; int numbers[2]; short last; };

kernel void packed(global int *out, int x)
{
    union { struct Tight tight; uchar bytes[11]; } both = {{1, {x, 0}, 7}};
    both.tight.numbers[x & 1 ^ 1] = x;
    out[0] = both.bytes[5];
    out[1] = both.bytes[6];
    out[2] = both.tight.numbers[0];
    out[3] = both.tight.last;
    out[4] = sizeof both;
}
