// Every half, denormals and infinities included, survives a trip through float in each rounding mode.

/*!
[config]
name: half-round-trip
dimensions: 1

[test]
name: all halves
kernel_name: round_trip
global_size: 256 0 0
arg_in: 0 buffer uint[1] 0
arg_out: 0 buffer uint[1] 63490
!*/

kernel void round_trip(global uint *survivors) {
    for (uint low = 0; low < 256; low++) {
        ushort bits = get_global_id(0) << 8 | low, back[4];
        float wide = vload_half(0, (half *)&bits);
        vstore_half_rte(wide, 0, (half *)back);
        vstore_half_rtz(wide, 1, (half *)back);
        vstore_half_rtp(wide, 2, (half *)back);
        vstore_half_rtn(wide, 3, (half *)back);
        if (!isnan(wide) && all(vload4(0, back) == bits)) atomic_inc(survivors);
    }
}
