kernel void stencil(global float *out, global const float *in, constant float *weights, int size) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 2 || y < 2 || x >= size - 2 || y >= size - 2) {
        out[y * size + x] = in[y * size + x];
        return;
    }
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += weights[(dy + 2) * 5 + dx + 2] * in[(y + dy) * size + x + dx];
    out[y * size + x] = sum;
}
