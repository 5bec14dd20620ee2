// The parser reports each mistake once, and goes on.

kernel void several(global int *out) {
    int first = 1 // error: expected ';' after a declaration
    out[0] = first +; // error: expected an expression before ';'
    out[1] = frist; // error: use of undeclared identifier 'frist'; did you mean 'first'?
    out[2] = frist;
    for (int i = 0; i < ); i++) { out[i] = 0; } // error: expected an expression
    if (out[0] { out[1] = 1; } else { out[1] = 2; } // error: expected ')' before '{'
    flaot x = 1; // error: unknown type name 'flaot'
    out[3] = x + get_globl_id(0); // error: did you mean 'get_global_id'?
    int list[] = {1 2}, after; // error: expected '}' before '2'
    ; else out[0] = 1; // error: expected an expression before 'else'
    if (first) int second; // error: needs braces
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(first)); // error: inline assembly is not supported
}
} // error: this '}' closes nothing
struct broken { int a b; int c; }; // error: expected ';' before 'b'
int uses(struct broken value) { return value.c; }
void outer(void) { void inner(void) {} } // error: cannot be defined in another
int unfinished(void) { return 1; // error: expected '}' before the end of the source

// options:
constant int a = 09; // error: invalid integer constant '09'
constant int b = 1uu; // error: invalid integer constant
constant float c = 0x1.8; // error: invalid floating constant
constant float d = 1e; // error: invalid floating constant
constant long e = 99999999999999999999; // error: too large for any type
constant float f = 1e39f; // warning: too large for the type 'float'
constant unsigned float g = 1; // error: do not make a type
constant long double h = 1; // error: do not make a type
constant int i __attribute__((made_up(1, (2)))) = 1; // warning: unknown attribute 'made_up' ignored
constant int j __attribute__((aligned(3))) = 1; // error: power of two
_Static_assert(1 > 2, "order"); // error: static assertion failed: order
