// The math functions for double.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef double real;
typedef ulong word;
typedef long signed_word;
#define BY_TYPE(for_float, for_double) (for_double)
#define as_real as_double
#define as_word as_ulong
#define REAL_IS_DOUBLE

#include "coefficients_double.h"
#include "functions.h"

// Relaxed math loosens no bound on double.
#define STRICT(name) \
    BUILT_IN double name(double x) { return __strict_##name(x); }
STRICT(cos)
STRICT(exp)
STRICT(exp10)
STRICT(exp2)
STRICT(log)
STRICT(log10)
STRICT(log2)
STRICT(sin)
STRICT(tan)
BUILT_IN double sincos(double x, private double *cosine) { return __strict_sincos(x, cosine); }
BUILT_IN double pow(double x, double y) { return __strict_pow(x, y); }
BUILT_IN double powr(double x, double y) { return __strict_powr(x, y); }
