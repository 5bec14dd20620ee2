@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(1) var<storage> rounds: u32;

fn round_of(hash: u32, i: u32) -> u32 {
    let h = (hash ^ (hash >> 16)) * 0x85ebca6b;
    return (h ^ (h >> 13)) + i;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let end = rounds;
    var h = id.x;
    var i = 0u;
    for (; i + 4 <= end; i += 4) {
        h = round_of(round_of(round_of(round_of(h, i), i + 1), i + 2), i + 3);
    }
    for (; i < end; i++) {
        h = round_of(h, i);
    }
    out[id.x] = h;
}
