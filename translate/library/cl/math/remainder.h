// Exact remainders, by long division that takes many bits of the quotient at a time.

// So many that an estimate from `reciprocal` is out by less than one.
#define DIGIT_BITS BY_TYPE(18, 47)

typedef struct {
    real remainder;
    // The low seven bits are right.
    uint quotient;
} Division;

// Divides a 2^shift by b, for a and b in [1, 2) and a shift of -1 or more. The remainder is in [0, b).
static Division divide_significands(real a, real b, int shift) {
    real inverse = reciprocal(b);
    uint digits = 0;
    do {
        int step = min(shift, DIGIT_BITS);
        a *= power_of_two(step);
        real sum = multiply_add(a, inverse, ROUNDER);
        a = fused(ROUNDER - sum, b, a);
        digits = (digits << min(max(step, 0), 8)) + (uint)rounded_integer(sum);
        shift -= step;
    } while (shift > 0);
    Division division = {a < 0 ? a + b : a, a < 0 ? digits - 1 : digits};
    return division;
}

// The remainder where there is nothing to divide: x is zero or much the smaller, or an operand is not finite.
static real undivided(real x, real y) { return (is_finite(x) & !is_zero(y) & (y == y)) ? flushed(x) : NOT_A_NUMBER; }

// `remainder` is in units of 2^exponent, and may have lost many leading bits.
static real restore_remainder(real remainder, int exponent, real x) {
    real magnitude = remainder * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
    return flip_sign(magnitude, high_bits(x));
}

BUILT_IN real fmod(real x, real y) {
    if (!(is_finite(x) & !is_zero(y) & (fabs(x) >= fabs(y)))) return undivided(x, y);
    Parts top = split(x), bottom = split(y);
    Division division = divide_significands(top.significand, bottom.significand, top.exponent - bottom.exponent);
    return restore_remainder(division.remainder, bottom.exponent, x);
}

BUILT_IN real remquo(real x, real y, private int *low_quotient) {
    Parts top = split(x), bottom = split(y);
    int shift = top.exponent - bottom.exponent;
    *low_quotient = 0;
    if (!(is_ordinary(x) & is_ordinary(y) & (shift >= -1))) return undivided(x, y);

    Division division = divide_significands(top.significand, bottom.significand, shift);
    real twice = 2 * division.remainder;
    bool round_up = (twice > bottom.significand) | ((twice == bottom.significand) & (division.quotient & 1));
    int digits = (division.quotient + round_up) & 127;
    *low_quotient = is_negative(x) != is_negative(y) ? -digits : digits;
    real nearest = round_up ? division.remainder - bottom.significand : division.remainder;
    return restore_remainder(nearest, bottom.exponent, x);
}

BUILT_IN real remainder(real x, real y) {
    int low_quotient;
    return remquo(x, y, &low_quotient);
}
