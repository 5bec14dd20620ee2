// The functions that work on the bits of a `real` or need only one instruction. These serve half as well.

#define SIGN_BIT ((word)((word)1 << (WORD_BITS - 1)))
#define INFINITY_BITS ((word)(SIGN_BIT - ((word)1 << FRACTION_BITS)))

BUILT_IN real fabs(real x) { return __op_fabs(x); }
BUILT_IN real floor(real x) { return __op_floor(x); }
BUILT_IN real ceil(real x) { return __op_ceil(x); }
BUILT_IN real trunc(real x) { return __op_trunc(x); }
BUILT_IN real rint(real x) { return __op_round_even(x); }
BUILT_IN real fmin(real x, real y) { return __op_fmin(x, y); }
BUILT_IN real fmax(real x, real y) { return __op_fmax(x, y); }
BUILT_IN real mad(real a, real b, real c) { return __op_fma(a, b, c); }

BUILT_IN real copysign(real x, real y) { return as_real((word)((as_word(x) & ~SIGN_BIT) | (as_word(y) & SIGN_BIT))); }

BUILT_IN real nan(word code) {
    word quiet = (word)1 << (FRACTION_BITS - 1);
    return as_real((word)(INFINITY_BITS | quiet | (code & (quiet - 1))));
}

// It compares integers, so that it steps through denormals even on a device that flushes them.
BUILT_IN real nextafter(real x, real y) {
    word from = as_word(x) & ~SIGN_BIT, to = as_word(y) & ~SIGN_BIT;
    bool crosses_zero = ((as_word(x) ^ as_word(y)) & SIGN_BIT) != 0;
    word next = (crosses_zero | (to < from)) ? as_word(x) - 1 : as_word(x) + 1;
    next = from == 0 ? (as_word(y) & SIGN_BIT) | 1 : next;
    next = ((as_word(x) == as_word(y)) | ((from | to) == 0)) ? as_word(y) : next;
    return ((from > INFINITY_BITS) | (to > INFINITY_BITS)) ? nan((word)0) : as_real(next);
}

// Adding one half itself would carry the number just below it up to one.
BUILT_IN real round(real x) { return trunc(x + copysign((real)(0.5f * BELOW_ONE), x)); }

BUILT_IN real fdim(real x, real y) { return x <= y ? (real)0 : x - y; }

// Where denormals are flushed, any two of them tie, and neither may be the answer.
static real after_tie(real x) { return !__has_denormals(real) && x == (real)0 ? copysign((real)0, x) : x; }

BUILT_IN real maxmag(real x, real y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : after_tie(fmax(x, y)); }
BUILT_IN real minmag(real x, real y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : after_tie(fmin(x, y)); }

BUILT_IN real modf(real x, private real *whole) {
    *whole = trunc(x);
    return copysign(fabs(x) == (real)INFINITY ? (real)0 : x - trunc(x), x);
}

BUILT_IN real fract(real x, private real *whole) {
    *whole = floor(x);
    real fraction = x - floor(x);
    fraction = fraction > (real)BELOW_ONE ? (real)BELOW_ONE : fraction;
    return ((x == (real)0) | (fabs(x) == (real)INFINITY)) ? copysign((real)0, x) : fraction;
}
