kernel void transcendental(global float *out, global const float *in) {
    float x = in[get_global_id(0)], sum = 0;
    for (int i = 1; i <= 16; i++) {
        float t = x + i;
        sum += exp(-x * i) * sin(t) + log(t) / sqrt(t) + pow(t, x);
    }
    out[get_global_id(0)] = sum;
}
