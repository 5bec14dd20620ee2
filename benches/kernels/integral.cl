#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// An elliptic integral by the midpoint rule, with a modulus for each work-item.
kernel void integral(global double *out, int steps) {
    double modulus = (double)get_global_id(0) / get_global_size(0), width = 0.5 / steps, sum = 0;
    for (int i = 0; i < steps; i++) {
        double t = (i + 0.5) * width;
        sum += sqrt((1 - modulus * t * t) / (1 - t * t));
    }
    out[get_global_id(0)] = sum * width;
}
