@group(0) @binding(0) var<storage, read_write> accelerations: array<vec4f>;
@group(0) @binding(1) var<storage> bodies: array<vec4f>;
@group(0) @binding(2) var<storage> count: u32;

var<workgroup> tile: array<vec4f, 256>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) place: u32) {
    let own = bodies[id.x].xyz;
    var sum = vec3f();
    for (var start = 0u; start < count; start += 256) {
        tile[place] = bodies[start + place];
        workgroupBarrier();
        for (var j = 0u; j < 256; j++) {
            let to = tile[j].xyz - own;
            let inverse = inverseSqrt(dot(to, to) + 0.01);
            sum += to * (tile[j].w * inverse * inverse * inverse);
        }
        workgroupBarrier();
    }
    accelerations[id.x] = vec4f(sum / f32(count), 0);
}
