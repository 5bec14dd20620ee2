// A Julia set. The orbits are chaotic, so the CPU gets the same picture only if each operation is rounded on its own.
#pragma OPENCL FP_CONTRACT OFF

float3 shade(float2 z, float2 c) {
    for (int step = 0; step < STEPS; step++) {
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        float square = z.x * z.x + z.y * z.y;
        if (square > 256) {
            float heat = sqrt(max(step + 3 - log2(log2(square)), 0.0f) / STEPS);
            return clamp(heat * (float3)(3.0f, 2.2f, 2.6f) - (float3)(0.15f, 0.45f, 1.3f), 0.0f, 1.0f);
        }
    }
    return 0;
}

kernel void julia(global uchar4 *pixels, float2 corner, float spacing, float2 c) {
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float3 sum = 0;
    for (int sample = 0; sample < 4; sample++) {
        sum += shade(corner + convert_float2(2 * pixel + (int2)(sample % 2, sample / 2)) * spacing, c);
    }
    pixels[pixel.y * get_global_size(0) + pixel.x] = (uchar4)(convert_uchar3_sat_rte(sum * (255.0f / 4)), 255);
}
