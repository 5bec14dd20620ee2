kernel void transpose(global float *out, global const float *in, int size) {
    local float tile[16][17];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[get_global_id(1) * size + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int column = get_group_id(1) * 16 + x, row = get_group_id(0) * 16 + y;
    out[row * size + column] = tile[x][y];
}
