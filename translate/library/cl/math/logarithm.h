// Logarithms. Each splits its argument into 2^n (1 + f), with 1 + f between sqrt(1/2) and sqrt(2). Vulkan's own log2
// has only an absolute bound near one.

static bool has_finite_logarithm(real x) {
    return (__has_denormals(real) ? x > 0 : x >= SMALLEST_NORMAL) & (x < INFINITE);
}

// The logarithm of any other x.
static real special_logarithm(real x) { return is_zero(x) ? -INFINITE : x > 0 ? x : NOT_A_NUMBER; }

// log(1 + f) - f
static real logarithm_tail(real f) {
#ifdef REAL_IS_DOUBLE
    // log(1 + f) = 2 atanh(s) for s = f / (2 + f), and 2 s = f - s f. A polynomial in f would need 20 terms.
    real s = quotient(f, 2 + f);
    return s * multiply_add(s * s, atanh_polynomial(s * s), -f);
#else
    return f * f * log_polynomial(f);
#endif
}

// The logarithm to the base in which e and 2 have these logarithms.
static real logarithm(real x, real of_e, real of_two) {
    if (!has_finite_logarithm(x)) return special_logarithm(x);
    Parts parts = split_from(x, SQRT_HALF);
    real f = parts.significand - 1;
    return multiply_add(parts.exponent, of_two, multiply_add(f, of_e, logarithm_tail(f) * of_e));
}

BUILT_IN real __strict_log(real x) { return logarithm(x, 1, LN_2); }
BUILT_IN real __strict_log2(real x) { return logarithm(x, LOG2_E, 1); }
BUILT_IN real __strict_log10(real x) { return logarithm(x, LOG10_E, LOG10_2); }

// log((1 + x) 2^offset)
static real log1p_scaled(real x, int offset) {
    real sum = 1 + x;
    if (!has_finite_logarithm(sum)) return special_logarithm(sum);
    Parts parts = split_from(sum, SQRT_HALF);
    real n = parts.exponent + offset;

    // What the sum lost adds lost / sum to the logarithm. A few bits of that are enough.
    bool reduced = parts.exponent != 0;
    real lost = reduced ? x - (sum - 1) : 0;
    real correction = lost * __op_divide(1.0f, (float)fmin(sum, (real)VAST));
    real f = reduced ? parts.significand - 1 : x;
    return multiply_add(n, LN_2_HIGH, f + (logarithm_tail(f) + multiply_add(n, LN_2_LOW, correction)));
}

BUILT_IN real log1p(real x) { return x == 0 ? x : log1p_scaled(x, 0); }

// log(x), with the further bits that a power needs: it multiplies the error by up to the logarithm of the largest
// number. Where the logarithm is not finite, only the high part has meaning.
static Pair logarithm_pair(real x) {
    Parts parts = split_from(x, SQRT_HALF);
    real n = parts.exponent;
    real f = parts.significand - 1;

    // s = f / (2 + f) has the residual f - s (2 + f), in which f - 2 s is exact.
    real inverse = reciprocal(2 + f);
    real s = f * inverse;
    real s_low = fused(-s, f, multiply_add(-2, s, f)) * inverse;

    // 2 atanh(s) - 2 s is up to a hundredth of the whole, so double needs more than one number for it too.
#ifdef REAL_IS_DOUBLE
    Pair square = exact_product(s, s);
    real z = square.high;
    Pair series = ordered_sum(TWO_THIRDS_HIGH, multiply_add(z, atanh_rest_polynomial(z), TWO_THIRDS_LOW));
    Pair tail = pair_product(scaled_by(s, square), series);
#else
    real z = s * s;
    Pair tail = exactly(s * z * atanh_polynomial(z));
#endif
    Pair head = ordered_sum(n * LN_2_HIGH, 2 * s);
    real low = multiply_add(n, LN_2_LOW, multiply_add(s_low, multiply_add(2, z, 2), tail.low)) + head.low;
    Pair sum = ordered_sum(head.high, tail.high);
    sum = ordered_sum(sum.high, sum.low + low);
    return pair(has_finite_logarithm(x) ? sum.high : special_logarithm(x), sum.low);
}
