// A correctly rounded `fma`, built from exact sums and products where the device's rounds twice.

// x, rounded so that an inexact result has an odd last bit. Rounding that again to fewer bits is then harmless.
static real round_to_odd(Pair x) {
    bool inexact = x.low != 0;
    bool rounded_outwards = inexact & (is_negative(x.high) != is_negative(x.low));
    return as_real((as_word(x.high) - rounded_outwards) | inexact);
}

// a b + c where nothing overflows or underflows, by the method of Boldo and Melquiond. The high part is correctly
// rounded, and the low part has the sign of what is left.
static Pair sum_with_product(real a, real b, real c) {
    Pair product = exact_product(a, b);
    Pair sum = exact_sum(product.high, c);
    return exact_sum(sum.high, round_to_odd(exact_sum(sum.low, product.low)));
}

static bool is_moderate(real x) {
    return (fabs(x) > BY_TYPE(0x1p-36f, 0x1p-400)) & (fabs(x) < BY_TYPE(0x1p60f, 0x1p500));
}

BUILT_IN real fma(real a, real b, real c) {
    if (__has_fused_fma(real)) return __op_fma(a, b, c);

    bool moderate = is_moderate(a) & is_moderate(b) & is_moderate(c);
    int exponent = 0;
    if (!moderate) {
        if (!(is_ordinary(a) & is_ordinary(b))) return a * b + c;
        if (!is_ordinary(c)) return is_zero(c) ? a * b : c + c;

        Parts first = split(a), second = split(b), addend = split(c);
        exponent = first.exponent + second.exponent;
        int lead = addend.exponent - exponent;
        if (lead > FRACTION_BITS + 4) return c;
        a = flip_sign(first.significand, high_bits(a) ^ high_bits(b));
        b = second.significand;
        // An addend below the last bit of the exact product acts through its sign alone.
        c = flip_sign(add_exponent(addend.significand, max(lead, -2 * FRACTION_BITS - 8)), high_bits(c));
    }

    Pair sum = sum_with_product(a, b, c);
    if (moderate | (sum.high == 0)) return sum.high;
    int size = split(sum.high).exponent;
    return scale_pair(pair(add_exponent(sum.high, -size), sum.low), exponent + size);
}
