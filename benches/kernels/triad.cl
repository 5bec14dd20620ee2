kernel void triad(global float *out, global const float *a, global const float *b, float scale) {
    size_t i = get_global_id(0);
    out[i] = a[i] + scale * b[i];
}

kernel void triad4(global float4 *out, global const float4 *a, global const float4 *b, float scale) {
    size_t i = get_global_id(0);
    out[i] = a[i] + scale * b[i];
}
