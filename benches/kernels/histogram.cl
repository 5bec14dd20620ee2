kernel void clear_bins(global uint *bins) {
    bins[get_global_id(0)] = 0;
}

kernel void histogram(global uint *bins, global const uchar *in, int count) {
    local uint own[256];
    int id = get_local_id(0);
    own[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < count; i += get_global_size(0))
        atomic_inc(&own[in[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[id], own[id]);
}
