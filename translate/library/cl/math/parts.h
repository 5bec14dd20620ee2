// The functions that read or change the exponent of a number.

BUILT_IN real frexp(real x, private int *exponent) {
    Parts parts = split_from(fabs(x), 0.5f);
    *exponent = is_ordinary(x) ? parts.exponent : 0;
    return copysign(is_ordinary(x) ? parts.significand : is_zero(x) ? 0 : x, x);
}

BUILT_IN real ldexp(real x, int n) {
    Parts parts = split(x);
    // The limits keep the sum from wrapping.
    int exponent = parts.exponent + min(max(n, -4 * BIAS), 4 * BIAS);
    return copysign(is_ordinary(x) ? scale(parts.significand, exponent) : is_zero(x) ? 0 : x, x);
}

BUILT_IN int ilogb(real x) {
    return is_ordinary(x) ? split(x).exponent : is_zero(x) ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : INT_MAX;
}

BUILT_IN real logb(real x) { return is_ordinary(x) ? (real)split(x).exponent : is_zero(x) ? -INFINITE : x * x; }
