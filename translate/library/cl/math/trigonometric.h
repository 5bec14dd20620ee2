// Sine, cosine and tangent, of radians and of half turns. Each reduces the magnitude of its argument to an `Angle`.

// `quarters` right angles, and `rest` radians of about pi/4 at most. Only the low two bits of `quarters` count.
typedef struct {
    int quarters;
    real rest;
} Angle;

// The word that starts `offset` bits into this word of 2/pi.
static word bits_of_two_over_pi(int index, int offset) {
    return two_over_pi[index] << offset | two_over_pi[index + 1] >> 1 >> (WORD_BITS - 1 - offset);
}

// Payne and Hanek's reduction. Earlier bits of 2/pi than the three words used would add whole turns, and later ones
// are too small to matter even for the number that comes closest to a multiple of pi/2.
static Angle reduce_huge(real a) {
    word leading = (word)1 << FRACTION_BITS;
    word significand = (as_word(a) & (leading - 1)) | leading;
    int position = ((high_bits(a) >> EXPONENT_SHIFT) & (2 * BIAS + 1)) - BIAS - FRACTION_BITS - 2 + WORD_BITS;
    int index = (uint)position / WORD_BITS, offset = (uint)position % WORD_BITS;

    // A number of right angles in fixed point, with two bits before the point.
    word middle = bits_of_two_over_pi(index + 1, offset);
    word carried = mul_hi(significand, bits_of_two_over_pi(index + 2, offset));
    word low = significand * middle + carried;
    word high = significand * bits_of_two_over_pi(index, offset) + mul_hi(significand, middle) + (low < carried);

    // Both words become signed, so that nothing cancels when the fraction is tiny.
    high += low >> (WORD_BITS - 1);
    word quarters = (high + ((word)1 << (WORD_BITS - 3))) >> (WORD_BITS - 2);
    signed_word fraction = high - (quarters << (WORD_BITS - 2));
    real head = fraction;
    real tail = multiply_add((signed_word)low, power_of_two(-WORD_BITS), fraction - (signed_word)head);
    Pair radians = pair_product(ordered_sum(head, tail), pair(PI, PI_LOW));
    Angle angle = {quarters, is_finite(a) ? (radians.high + radians.low) * power_of_two(1 - WORD_BITS) : NOT_A_NUMBER};
    return angle;
}

static Angle reduce_radians(real x) {
    real a = fabs(x);
    if (a > BY_TYPE(0x1p17f, 0x1p40)) return reduce_huge(a);
    real sum = multiply_add(a, 2 * INVERSE_PI, ROUNDER);
    real n = sum - ROUNDER;
    real rest = fused(n, -0.5f * PI_LOW, fused(n, -0.5f * PI, a));
    Angle angle = {low_bits(sum), multiply_add(n, -0.5f * PI_LOWEST, rest)};
    return angle;
}

static Angle reduce_half_turns(real x) {
    real a = multiply_add(-2, trunc(0.5f * fabs(x)), fabs(x));
    real sum = multiply_add(a, 2, ROUNDER);
    real rest = multiply_add(sum - ROUNDER, -0.5f, a);
    Angle angle = {low_bits(sum), multiply_add(rest, PI, rest * PI_LOW)};
    return angle;
}

static real small_sine(real r) { return multiply_add(sin_polynomial(r * r) * (r * r), r, r); }
static real small_cosine(real r) { return multiply_add(cos_polynomial(r * r), r * r, 1); }

// The sine of the angle and `more` right angles.
static real sine(Angle angle, int more) {
    uint quarters = (uint)angle.quarters + more;
    real even = small_sine(angle.rest), odd = small_cosine(angle.rest);
    return flip_sign(quarters & 1 ? odd : even, quarters << 30);
}

static real tangent(Angle angle) {
    real s = small_sine(angle.rest), c = small_cosine(angle.rest);
    bool odd = angle.quarters & 1;
    return quotient(odd ? -c : s, odd ? s : c);
}

BUILT_IN real __strict_sin(real x) { return flip_sign(sine(reduce_radians(x), 0), high_bits(x)); }
BUILT_IN real __strict_cos(real x) { return sine(reduce_radians(x), 1); }
BUILT_IN real __strict_tan(real x) { return flip_sign(tangent(reduce_radians(x)), high_bits(x)); }

BUILT_IN real __strict_sincos(real x, private real *cosine) {
    Angle angle = reduce_radians(x);
    *cosine = sine(angle, 1);
    return flip_sign(sine(angle, 0), high_bits(x));
}

// The specification gives the zeros of sinpi and cospi the same sign in every quadrant.
static real without_negative_zero(real x) { return x == 0 ? fabs(x) : x; }

BUILT_IN real sinpi(real x) { return flip_sign(without_negative_zero(sine(reduce_half_turns(x), 0)), high_bits(x)); }
BUILT_IN real cospi(real x) { return without_negative_zero(sine(reduce_half_turns(x), 1)); }

BUILT_IN real tanpi(real x) {
    Angle angle = reduce_half_turns(x);
    real on_axis = flip_sign(angle.quarters & 1 ? INFINITE : 0, (uint)angle.quarters << 30);
    return flip_sign(angle.rest == 0 ? on_axis : tangent(angle), high_bits(x));
}
