// The first word of the state after one block, whose words count up from the work-item's number.
kernel void sha1(global uint *out) {
    uint w[80];
    for (int i = 0; i < 16; i++)
        w[i] = get_global_id(0) + i;
    for (int i = 16; i < 80; i++)
        w[i] = rotate(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1u);
    uint a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
#pragma unroll
    for (int i = 0; i < 80; i++) {
        uint f;
        if (i < 20)
            f = bitselect(d, c, b) + 0x5a827999;
        else if (i < 40)
            f = (b ^ c ^ d) + 0x6ed9eba1;
        else if (i < 60)
            f = ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
        else
            f = (b ^ c ^ d) + 0xca62c1d6;
        uint next = rotate(a, 5u) + f + e + w[i];
        e = d;
        d = c;
        c = rotate(b, 30u);
        b = a;
        a = next;
    }
    out[get_global_id(0)] = a + 0x67452301;
}
