// The exclusive prefix sums of each block of 512 numbers, by a sweep up a tree and one down it.
kernel void scan(global uint *out, global const uint *in) {
    local uint tree[512];
    int id = get_local_id(0), first = get_group_id(0) * 512, stride = 1;
    tree[id] = in[first + id];
    tree[id + 256] = in[first + id + 256];
    for (int active = 256; active > 0; active >>= 1, stride *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < active)
            tree[stride * (2 * id + 2) - 1] += tree[stride * (2 * id + 1) - 1];
    }
    if (id == 0)
        tree[511] = 0;
    for (int active = 1; active < 512; active *= 2) {
        stride >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < active) {
            int left = stride * (2 * id + 1) - 1, right = left + stride;
            uint carried = tree[left];
            tree[left] = tree[right];
            tree[right] += carried;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[first + id] = tree[id];
    out[first + id + 256] = tree[id + 256];
}
