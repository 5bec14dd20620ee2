// The operations whose accuracy Vulkan does not tell. T is the floating-point type.

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

// A case is three operands and then six results.
kernel void probe(global T *cases) {
    global T *values = cases + 9 * get_global_id(0);
    T a = values[0], b = values[1], c = values[2];
    values[3] = a + b;
    values[4] = a * b;
    values[5] = fma(a, b, c);
    values[6] = a / b;
    values[7] = sqrt(a);
    values[8] = native_divide((float)a, (float)b);
}
