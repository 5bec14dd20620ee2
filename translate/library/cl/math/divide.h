// Division: what `/` becomes, and the cheaper forms that the other functions use.

// Triples the bits that are right in `r`, a guess at 1 / y.
static real refined_reciprocal(real y, real r) {
    real error = multiply_add(-y, r, 1);
    return multiply_add(r, multiply_add(error, error, error), r);
}

// 1 / y for a y of moderate size, within 2.5 ulp. Vulkan promises double no more than the precision of float.
static real reciprocal(real y) {
#ifdef REAL_IS_DOUBLE
    return __has_exact_divide(real) ? __op_careful_divide((real)1, y) : refined_reciprocal(y, __op_divide((real)1, y));
#else
    return __op_divide((real)1, y);
#endif
}

// x / y for a y of moderate size, within about 1 ulp.
static real quotient(real x, real y) {
    if (BY_TYPE(false, __has_exact_divide(real))) return __op_careful_divide(x, y);
    real r = reciprocal(y);
    real q = BY_TYPE(__op_divide(x, y), x * r);
    return multiply_add(multiply_add(-q, y, x), r, q);
}

static real correctly_rounded_divide(real x, real y) {
    if (__has_exact_divide(real)) return __op_careful_divide(x, y);
#ifdef REAL_IS_DOUBLE
    if (is_tame(high_bits(x) & INT_MAX) & is_tame(high_bits(y) & INT_MAX)) {
        int fraction = high_bits(y) & 0xfffff, one = BIAS << 20;
        int guess = widened(__op_divide(1.0f, narrowed(fraction | one))) + one;
        // Subtracting the sign bit flips it, as adding it would.
        guess = as_int((uint)guess - (uint)(high_bits(y) - fraction));
        real estimate = x * refined_reciprocal(y, from_high_bits(guess)), result;
        if (round_correction(estimate, fused(-estimate, y, x), guess, &result)) return result;
    }
#endif
    int sign = high_bits(x) ^ high_bits(y);
    if (!(is_ordinary(x) & is_ordinary(y))) {
        real dividend = is_zero(x) ? 0 : fabs(x);
        real factor = is_zero(y) ? INFINITE : fabs(y) == INFINITE ? 0 : y != y ? y : 1;
        return flip_sign(dividend * factor, sign);
    }

    Parts top = split(x), bottom = split(y);
    bool less = top.significand < bottom.significand;
    real a = less ? 2 * top.significand : top.significand, b = bottom.significand;

    // q is in [1, 2] and is one of the two nearest numbers, so its residual is exact and tells which.
    real r = reciprocal(b);
    real q = a * r;
    q = multiply_add(fused(-q, b, a), r, q);
    real residual = fused(-q, b, a);
    bool other = fabs(residual) > b * (0.5f * EPSILON);
    Pair nearest = pair(other ? q + copysign(EPSILON, residual) : q, other ? -residual : residual);
    return flip_sign(scale_pair(nearest, top.exponent - bottom.exponent - less), sign);
}

#ifdef REAL_IS_DOUBLE

BUILT_IN real __divide(real x, real y) { return correctly_rounded_divide(x, y); }

static real wide_quotient(real x, real y) { return correctly_rounded_divide(x, y); }

#else

// Vulkan's bound holds for divisors from 2^-126 to 2^126. Scaling both operands by this brings any other one there,
// and spoils the dividend only if the quotient is out of range as well.
static real divisor_scale(real y) { return fabs(y) > 0x1p126f ? 0x1p-2f : is_denormal(y) ? 0x1p24f : 1; }

static real bounded_divide(real x, real y) {
    if (__has_close_divide(real)) return __op_divide(x, y);
    return __op_divide(x * divisor_scale(y), y * divisor_scale(y));
}

BUILT_IN real __divide(real x, real y) {
    if (__correctly_rounded_divide_sqrt()) return correctly_rounded_divide(x, y);
    return __relaxed_math() ? __op_divide(x, y) : bounded_divide(x, y);
}

// Like `quotient`, for any ordinary y and an x that is no larger.
static real wide_quotient(real x, real y) {
    real factor = fabs(y) > VAST ? 0x1p-32f : fabs(y) < 0x1p-30f ? 0x1p64f : 1;
    return quotient(x * factor, y * factor);
}

#endif
