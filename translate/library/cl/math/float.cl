// The math functions for float. None of them uses double or a 64-bit integer, which a device may lack.

typedef float real;
typedef uint word;
typedef int signed_word;
#define BY_TYPE(for_float, for_double) (for_float)
#define as_real as_float
#define as_word as_uint

#include "coefficients_float.h"
#include "functions.h"
#include "native.h"
