// Macros of OpenCL C 2.0 and later.

#define ATOMIC_VAR_INIT(value) (value)
#define ATOMIC_FLAG_INIT 0
