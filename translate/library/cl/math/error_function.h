// The error function and its complement.

// For |x| <= 1.
static real small_erf(real x) { return x * erf_polynomial(x * x); }

// For a >= 0. The polynomial is in a / (a + 3), which maps the whole tail into a short interval.
static real erfc_tail(real a) {
    // The result is zero from here on.
    a = at_most(a, BY_TYPE(10.5f, 28));
    real inverse = quotient(1, a + 3);
    real factor = erfc_polynomial(multiply_add(a, inverse, -0.5f)) * inverse;
    return factor * exp_of_pair(exact_product(a, -a), 0);
}

BUILT_IN real erf(real x) {
    real a = fabs(x);
    if (a < 1) return small_erf(x);
#ifdef REAL_IS_DOUBLE
    return copysign(1 - erfc_tail(a), x);
#else
    // The complement is small enough here for the error of Vulkan's exp2 not to matter.
    return copysign(a < 4 ? 1 - __op_exp2(log2_erfc_polynomial(a - 1)) : at_most(a, 1), x);
#endif
}

BUILT_IN real erfc(real x) {
    if (fabs(x) < 0.5f) return 1 - small_erf(x);
    real tail = erfc_tail(fabs(x));
    return x < 0 ? 2 - tail : tail;
}
