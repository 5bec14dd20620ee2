// One radix-2 pass of Stockham's algorithm, over each row.
kernel void fft_pass(global float2 *out, global const float2 *in, int span) {
    int i = get_global_id(0), half_length = get_global_size(0), k = i & (span - 1);
    size_t row = get_global_id(1) * 2 * half_length;
    float angle = -M_PI_F * k / span, c = cos(angle), s = sin(angle);
    float2 a = in[row + i], b = in[row + i + half_length];
    b = (float2)(b.x * c - b.y * s, b.x * s + b.y * c);
    out[row + 2 * i - k] = a + b;
    out[row + 2 * i - k + span] = a - b;
}
