// The gamma function and its logarithm: by recurrence from near one for small arguments, by Stirling's series for
// large ones, and by gamma(-a) gamma(a) = -pi / (a sinpi(a)) for large negative ones.

#define STIRLING_FROM 10

// gamma(x) = product / (1 + excess) from one half on, and 1 / (product (1 + excess)) up to there.
typedef struct {
    real product, excess;
} Recurrence;

// Every factor is exact, so small integers give exact factorials.
static Recurrence recur(real x) {
    real n = rint(x);
    bool down = x > 0.5f;
    real product = down ? 1 : x;
    for (real k = 1; k < (down ? n : 1 - n); k += 1) product *= down ? x - k : x + k;
    Recurrence recurrence = {product, (x - n) * gamma_polynomial(x - n)};
    return recurrence;
}

// log(gamma(a)) - (a - 1/2) log(a) + a
static real stirling_tail(real a) {
    real inverse = reciprocal(at_most(a, VAST));
    return multiply_add(stirling_polynomial(inverse * inverse), inverse, LN_SQRT_2PI);
}

// Zero, the negative integers, and negative infinity.
static bool is_pole(real x) { return is_zero(x) | ((x < 0) & (trunc(x) == x)); }

BUILT_IN real tgamma(real x) {
    if (is_pole(x)) return is_zero(x) ? copysign(INFINITE, x) : NOT_A_NUMBER;
    if (fabs(x) < STIRLING_FROM) {
        Recurrence r = recur(x);
        // The reciprocal of a denormal is not left to the device.
        real top = x > 0.5f ? r.product : 1, bottom = x > 0.5f ? 1 : r.product * VAST;
        return quotient(top, multiply_add(bottom, r.excess, bottom)) * (x > 0.5f ? 1 : VAST);
    }

    // Beyond this the result is infinite or zero.
    real a = at_most(fabs(x), 200);
    Pair power = scaled_by(a - 0.5f, logarithm_pair(a));
    Pair head = ordered_sum(power.high, -a);
    Pair sum = ordered_sum(head.high, stirling_tail(a));
    real low = sum.low + (head.low + power.low);

    // The reflection's factor may be large, and lift a power that has underflowed back into range.
    bool reflect = x < 0;
    real result = exp_of_pair(reflect ? pair(-sum.high, -low) : pair(sum.high, low), reflect ? 64 : 0);
    return reflect ? result * quotient(PI, a * sinpi(x)) * 0x1p-64f : result;
}

BUILT_IN real lgamma_r(real x, private int *sign) {
    real a = fabs(x);
    *sign = is_pole(x) ? 0 : ((x < 0) & is_odd(floor(x))) ? -1 : 1;
    if (is_pole(x) | (a == INFINITE)) return INFINITE;
    if (a < STIRLING_FROM) {
        Recurrence r = recur(x);
        real of_product = __strict_log(fabs(r.product));
        return (x > 0.5f ? of_product : -of_product) - log1p_scaled(r.excess, 0);
    }

    real result = multiply_add(a - 0.5f, __strict_log(a) - 1, stirling_tail(a) - 0.5f);
    return x < 0 ? -__strict_log(fabs(a * INVERSE_PI * sinpi(a))) - result : result;
}

BUILT_IN real lgamma(real x) {
    int sign;
    return lgamma_r(x, &sign);
}
