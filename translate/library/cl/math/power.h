// Powers, as exp(y log(x)) with the product held in a pair. Zeros and infinities follow from that formula.

// For an integer.
static bool is_odd(real n) { return trunc(0.5f * n) != 0.5f * n; }

// Gives x^y from |x|^y.
static real signed_power(real magnitude, real x, real y) {
    bool integer = trunc(y) == y;
    bool odd = integer & is_odd(y);
    real result = ((x < 0) & is_ordinary(x) & !integer) ? NOT_A_NUMBER : flip_sign(magnitude, odd ? high_bits(x) : 0);
    return ((y == 0) | (x == 1) | ((x == -1) & (fabs(y) == INFINITE))) ? 1 : result;
}

BUILT_IN real __strict_powr(real x, real y) { return exp_of_pair(scaled_by(y, logarithm_pair(x)), 0); }

BUILT_IN real __strict_pow(real x, real y) {
    // Programs often square with pow, and then this is all that is left of it.
    if (y == 2) return x * x;
    return signed_power(__strict_powr(fabs(x), y), x, y);
}

BUILT_IN real pown(real x, int n) {
    if (n == 2) return x * x;
    // A float does not hold every int.
    Pair y = BY_TYPE(ordered_sum(n & ~255, n & 255), exactly(n));
    real magnitude = exp_of_pair(pair_product(y, logarithm_pair(fabs(x))), 0);
    return n == 0 ? 1 : flip_sign(magnitude, n & 1 ? high_bits(x) : 0);
}

BUILT_IN real rootn(real x, int n) {
    real inverse = reciprocal(n);
    Pair y = pair(inverse, fused(-inverse, n, 1) * inverse);
    real magnitude = exp_of_pair(pair_product(y, logarithm_pair(fabs(x))), 0);
    bool undefined = (n == 0) | ((x < 0) & !is_zero(x) & !(n & 1));
    return undefined ? NOT_A_NUMBER : flip_sign(magnitude, n & 1 ? high_bits(x) : 0);
}
