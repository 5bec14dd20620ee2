// Declarations that C or OpenCL C forbids.

int mutable = 1; // error: must reside in the constant address space
constant int blank; // error: must be initialized
constant int twice = 1;
constant int twice = 2; // error: redefinition of 'twice'
int function(int);
constant int called = function(1); // error: not a compile-time constant
float function(int); // error: conflicting types for 'function'
typedef int size_t; // error: redefinition of the type 'size_t'
void variadic(int first, ...); // error: no variadic functions
void callback(int (*pointer)(int)); // error: no pointers to functions
void spaced(global int value); // error: a parameter is private
void both(global local int *pointer); // error: both the global and the local address space
struct bits { int low : 3; }; // error: no bit-fields
struct again { int a; union { int a; }; }; // error: duplicate member 'a'
struct itself { struct itself inner; }; // error: incomplete type
struct holder { image2d_t image; }; // error: a member cannot have the type
union again *wrong_tag(void); // error: does not match the tag's declaration
void defined(void) {}
void defined(void) {} // error: redefinition of 'defined'

// options:
void helper(int length) {
    local int shared; // error: only in the outermost scope of a kernel
    global int outside; // error: a function's variable cannot have the type
    static int kept; // error: cannot be static before OpenCL C 2.0
    register int quick; // error: does not support the 'register' storage class
    int variable[length]; // error: no variable length arrays
    int negative[-1]; // error: negative length
    char vast[1l << 40]; // error: is larger than
    int length; // error: redefinition of 'length'
    int unsized[]; // error: incomplete type
    int excess[1] = {1, 2}; // warning: excess elements
    int missed[2] = {[2] = 1}; // error: there is no element 2
    image2d_t image; // error: a variable cannot have the type
    sampler_t *pointer; // error: nothing may point to 'sampler_t'
    read_only int number; // error: only an image may have an access qualifier
}
kernel void scopes(void) {
    local int set = 1; // error: cannot have an initializer
    { local int inner; } // error: only in the outermost scope of a kernel
}

// options: -cl-std=CL3.0
local int everywhere; // error: must be in global or constant memory
void spaces(int *any, constant int *fixed, global int *out, local atomic_int *counter) {
    any = out;
    out = any; // error: changes the address space
    any = fixed; // error: changes the address space
    global float *floats = to_global(any); // warning: incompatible pointer types
    *counter += 1; // error: only through the atomic functions
}

// options:
kernel int result(void); // error: a kernel must return void
kernel void unspaced(int *pointer); // error: must point to the global, constant or local address space
kernel void indirect(global int *global *rows); // error: a pointer to a pointer
kernel void truth(bool value); // error: cannot have the type 'bool'
typedef size_t Index;
kernel void sized(Index value); // error: cannot have the type 'Index' (aka 'ulong')
struct flagged { struct { bool flag[2]; } inner; };
kernel void nested(struct flagged value); // error: cannot have the type 'struct flagged'
static kernel void hidden(void); // error: a kernel cannot be static
kernel void main(void); // error: cannot be called 'main'
kernel void access(read_write image2d_t image); // error: read_write needs OpenCL C 3.0
__attribute__((reqd_work_group_size(1, 0, 1))) kernel void empty(void); // error: must be from 1
__attribute__((reqd_work_group_size(1, 1, 1))) void plain(void); // error: only a kernel
