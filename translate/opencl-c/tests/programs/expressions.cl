// Operands that do not fit their operators, and calls that fit no function.

constant int fixed = 1;
kernel void spaces(global int *out, local int *shared, constant int *table, sampler_t sampler, const int count) {
    table[0] = 1; // error: cannot assign to a read-only object
    fixed++; // error: cannot assign to a read-only object
    count += 1; // error: cannot assign to a read-only object
    out = shared; // error: changes the address space of a pointer
    out = (global int *)shared; // error: changes the address space of a pointer
    out[0] = out == shared; // error: different address spaces
    out = count ? out : table; // error: different address spaces
    out[0] = sampler + 1; // error: invalid operands to a binary operator ('sampler_t' and 'int')
    out[0] = sampler; // error: incompatible types assigning to 'int' from 'sampler_t'
    sampler = 1; // error: cannot assign to an object of type 'sampler_t'
    global float *floats = out; // warning: incompatible pointer types
    global int *writable = (const global int *)out; // warning: discards qualifiers
    char small = 1000; // warning: changes the value from 1000 to -24
    out[0] = count / 0; // warning: division by zero
    out[0] = spaces; // error: must be called
    out[0] = count(1); // error: is not a function
}

// options:
void vectors(float4 f, int4 i, int2 pair) {
    f = i; // error: incompatible types assigning to 'float4' from 'int4'
    f = (float4)i; // error: convert_ or as_
    i = i + pair; // error: vectors of different types
    i = i * 1.5f; // error: greater rank
    f++; // error: cannot increment
    f = f % f; // error: invalid operands
    pair.z = 1; // error: 'z' is past the last component of 'int2'
    f.xx = 1; // error: names a component twice
    f.xg = 1; // error: is not a component
    float *lane = &f.x; // error: cannot take the address of a vector's component
    f = (float4)(1, 2, 3); // error: needs 4 components, but 3 are given
    f = as_float4(pair); // error: cannot reinterpret 'int2' as 'float4'
    if (i) {} // error: a condition must be a scalar
    f = f ? f : f; // error: a vector condition needs integer lanes
}

// options:
int one(int value);
void calls(float4 f, int2 pair, write_only image2d_t image, constant char *format, char *name) {
    one(); // error: too few arguments in the call to 'one': expected 1, have 0
    one(f); // error: passing 'float4' to a parameter of type 'int'
    dot(f, pair); // error: candidate: float dot(float4, float4): argument 2 does not convert
    max(1, 2u); // error: the call to 'max(int, uint)' is ambiguous
    read_imagef(image, pair); // error: no matching function
    ctz(1); // error: this device or version of OpenCL C lacks it
    printf(format); // error: known at compile time
    printf("%d %d", 1); // warning: takes 2 arguments, but has 1
    printf("%f", 1); // warning: does not match this argument of type 'int'
    printf("%v2hlf", f); // warning: does not match
    printf("%s", name); // warning: does not match
    printf("%y"); // warning: invalid conversion
}

// options:
int jumps(int value) {
    break; // error: not in a loop or a switch
    switch (value) {
    case 1: continue; // error: not in a loop
    case 0 ... 2: // error: duplicate case value 1
    case value: // error: must be an integer constant expression
    default:
    default:; // error: two default labels
    }
    case 3: // error: not in a switch
    switch (1.0f) {} // error: a switch needs an integer
    goto nowhere; // error: undeclared label 'nowhere'
    goto inside; // error: cannot jump into a statement expression
    value = ({ inside: 1; });
    return; // error: should return a value
}
void nothing(void) { return 1; } // error: should not return a value

// options:
int partial(int value) {
    if (value) return 1;
} // warning: control reaches the end
int endless(void) { while (1) {} }

// options: -w
constant char quiet = 1000;

// options: -Werror
constant char loud = 1000; // error: changes the value
