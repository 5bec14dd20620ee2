kernel void reduce(global float *sums, global const float *in, local float *partial, uint count) {
    uint id = get_local_id(0);
    float sum = 0;
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        sum += in[i];
    partial[id] = sum;
    for (uint half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < half_size)
            partial[id] += partial[id + half_size];
    }
    if (id == 0)
        sums[get_group_id(0)] = partial[0];
}
