kernel void n_body(global float4 *accelerations, global const float4 *bodies, local float4 *tile, int count) {
    int id = get_local_id(0), size = get_local_size(0);
    float4 own = bodies[get_global_id(0)];
    float3 sum = 0;
    for (int start = 0; start < count; start += size) {
        tile[id] = bodies[start + id];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < size; j++) {
            float3 to = tile[j].xyz - own.xyz;
            float inverse = rsqrt(dot(to, to) + 0.01f);
            sum += to * (tile[j].w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    accelerations[get_global_id(0)] = (float4)(sum / count, 0);
}
