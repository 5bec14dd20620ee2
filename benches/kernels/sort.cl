kernel void bitonic_pass(global uint *keys, uint run, uint distance) {
    uint id = get_global_id(0);
    uint left = id % distance + id / distance * 2 * distance, right = left + distance;
    uint a = keys[left], b = keys[right];
    bool rises = (left & run) == 0;
    keys[left] = rises ? min(a, b) : max(a, b);
    keys[right] = rises ? max(a, b) : min(a, b);
}
