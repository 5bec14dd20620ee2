// The math functions for half. Most compute in float, which has so many more bits that the result is all but
// correctly rounded.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

#define BUILT_IN __attribute__((overloadable))

typedef half real;
typedef ushort word;
#define as_real as_half
#define as_word as_ushort
#define WORD_BITS 16
#define FRACTION_BITS 10
#define BELOW_ONE 0x1.ffcp-1f

#include "bits.h"

#define UNARY(name) \
    BUILT_IN half name(half x) { return (half)name((float)x); }
#define BINARY(name, Second, Wide) \
    BUILT_IN half name(half x, Second y) { return (half)name((float)x, (Wide)y); }
#define WITH_INT_RESULT(name) \
    BUILT_IN half name(half x, private int *second) { return (half)name((float)x, second); }

// Relaxed math loosens no bound on half.
#define STRICT_UNARY(name)                  \
    BUILT_IN float __strict_##name(float x); \
    BUILT_IN half name(half x) { return (half)__strict_##name((float)x); }
#define STRICT_BINARY(name)                          \
    BUILT_IN float __strict_##name(float x, float y); \
    BUILT_IN half name(half x, half y) { return (half)__strict_##name((float)x, (float)y); }

UNARY(acos)
UNARY(acosh)
UNARY(acospi)
UNARY(asin)
UNARY(asinh)
UNARY(asinpi)
UNARY(atan)
UNARY(atanh)
UNARY(atanpi)
UNARY(cbrt)
UNARY(cosh)
UNARY(cospi)
UNARY(erf)
UNARY(erfc)
UNARY(expm1)
UNARY(lgamma)
UNARY(log1p)
UNARY(logb)
UNARY(sinh)
UNARY(sinpi)
UNARY(tanh)
UNARY(tanpi)
UNARY(tgamma)
BINARY(atan2, half, float)
BINARY(atan2pi, half, float)
BINARY(fmod, half, float)
BINARY(hypot, half, float)
BINARY(remainder, half, float)
BINARY(ldexp, int, int)
BINARY(pown, int, int)
BINARY(rootn, int, int)
WITH_INT_RESULT(frexp)
WITH_INT_RESULT(lgamma_r)
STRICT_UNARY(cos)
STRICT_UNARY(exp)
STRICT_UNARY(exp10)
STRICT_UNARY(exp2)
STRICT_UNARY(log)
STRICT_UNARY(log10)
STRICT_UNARY(log2)
STRICT_UNARY(sin)
STRICT_UNARY(tan)
STRICT_BINARY(pow)
STRICT_BINARY(powr)

BUILT_IN int ilogb(half x) { return ilogb((float)x); }
BUILT_IN half remquo(half x, half y, private int *quotient) { return (half)remquo((float)x, (float)y, quotient); }

BUILT_IN float __strict_sincos(float x, private float *cosine);
BUILT_IN half sincos(half x, private half *cosine) {
    float wide_cosine;
    half sine = (half)__strict_sincos((float)x, &wide_cosine);
    *cosine = (half)wide_cosine;
    return sine;
}

// Every half is in the range where Vulkan bounds the error of these.
BUILT_IN half __divide(half x, half y) { return (half)__op_divide((float)x, (float)y); }
BUILT_IN half sqrt(half x) { return (half)__op_sqrt((float)x); }
BUILT_IN half rsqrt(half x) { return (half)__op_rsqrt((float)x); }

// The product is exact in float. An inexact sum is rounded to odd, so that rounding it again is harmless.
BUILT_IN half fma(half a, half b, half c) {
    if (__has_fused_fma(half)) return __op_fma(a, b, c);
    float product = (float)a * (float)b;
    float sum = product + (float)c;
    float from_c = sum - product;
    float lost = (product - (sum - from_c)) + ((float)c - from_c);
    bool inexact = fabs(lost) > 0;
    return (half)as_float((as_uint(sum) - (inexact & ((sum < 0) != (lost < 0)))) | inexact);
}
