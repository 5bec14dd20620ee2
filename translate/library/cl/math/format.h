// The layout of a `real`: taking one apart into significand and exponent, and putting it together again.

#define WORD_BITS BY_TYPE(32, 64)
#define FRACTION_BITS BY_TYPE(23, 52)
#define BIAS BY_TYPE(127, 1023)
#define EPSILON BY_TYPE(0x1p-23f, 0x1p-52)
#define SMALLEST_NORMAL BY_TYPE(0x1p-126f, 0x1p-1022)
#define BELOW_ONE BY_TYPE(0x1.fffffep-1f, 0x1.fffffffffffffp-1)
#define INFINITE ((real)INFINITY)
#define NOT_A_NUMBER ((real)NAN)

// One is nothing beside this, and its square is still finite.
#define VAST 0x1p60f

// Adding this rounds a number to an integer, which the low bits of the sum then hold. GPUs round and convert at a
// fraction of the rate at which they add.
#define ROUNDER BY_TYPE(0x1.8p23f, 0x1.8p52)

// The exponent lies in the high 32 bits, so 32-bit arithmetic is enough to change it.
#define EXPONENT_SHIFT BY_TYPE(23, 20)
#ifdef REAL_IS_DOUBLE
static int high_bits(real x) { return as_int2(x).y; }
static int low_bits(real x) { return as_int2(x).x; }
static real with_high_bits(real x, int high) { return as_double((int2)(low_bits(x), high)); }
#else
static int high_bits(real x) { return as_int(x); }
static int low_bits(real x) { return as_int(x); }
static real with_high_bits(real x, int high) { return as_float(high); }
#endif

static bool is_negative(real x) { return high_bits(x) < 0; }

// `x`, negated if the top bit of `sign` is set.
static real flip_sign(real x, int sign) { return with_high_bits(x, high_bits(x) ^ (sign & INT_MIN)); }

// A device without denormals may still load one. It then counts as zero.
static bool is_zero(real x) { return __has_denormals(real) ? x == 0 : __op_fabs(x) < SMALLEST_NORMAL; }
static bool is_finite(real x) { return __op_fabs(x) < INFINITE; }
static bool is_denormal(real x) { return __has_denormals(real) && __op_fabs(x) < SMALLEST_NORMAL; }

// A device that flushes may keep a denormal in some instructions, so a result that took one for zero must not pass it on.
static real flushed(real x) { return !__has_denormals(real) && is_zero(x) ? flip_sign(0, high_bits(x)) : x; }

// Not zero, infinite or NaN.
static bool is_ordinary(real x) { return !is_zero(x) & is_finite(x); }

// Like fmin, except that a NaN stays.
static real at_most(real x, real limit) { return x > limit ? limit : x; }

// The low bits of the integer n, given n + ROUNDER.
static int rounded_integer(real sum) { return as_int((uint)low_bits(sum) - (uint)low_bits(ROUNDER)); }

// x 2^n, where both that and x are normal.
static real add_exponent(real x, int n) {
    return with_high_bits(x, as_int((uint)high_bits(x) + ((uint)n << EXPONENT_SHIFT)));
}

static real power_of_two(int n) { return add_exponent(1, n); }

// x 2^n for an x near one and any n, with one rounding.
static real scale(real x, int n) {
    n = min(max(n, 8 - 2 * BIAS), 2 * BIAS - 8);
    return x * power_of_two(n >> 1) * power_of_two(n - (n >> 1));
}

typedef struct {
    real significand;
    int exponent;
} Parts;

// Splits a positive, ordinary x so that its significand is from `least` up to twice that.
static Parts split_from(real x, real least) {
    bool denormal = is_denormal(x);
    x = denormal ? x * 0x1p60f : x;
    int exponent = as_int((uint)high_bits(x) - (uint)high_bits(least)) >> EXPONENT_SHIFT;
    Parts parts = {add_exponent(x, -exponent), denormal ? exponent - 60 : exponent};
    return parts;
}

// Splits the magnitude of an ordinary x so that its significand is in [1, 2).
static Parts split(real x) { return split_from(__op_fabs(x), 1); }
