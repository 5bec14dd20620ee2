kernel void mix32(global uint *out, int rounds) {
    uint h = get_global_id(0);
    for (int i = 0; i < rounds; i++) {
        h = (h ^ (h >> 16)) * 0x85ebca6b;
        h = (h ^ (h >> 13)) + i;
    }
    out[get_global_id(0)] = h;
}

kernel void mix64(global uint *out, int rounds) {
    ulong h = get_global_id(0);
    for (int i = 0; i < rounds; i++) {
        h += 0x9e3779b97f4a7c15;
        h = (h ^ (h >> 30)) * 0xbf58476d1ce4e5b9;
        h = rotate(h, 27ul) ^ i;
    }
    out[get_global_id(0)] = h ^ (h >> 32);
}
