// Two discs of stars around two masses that circle each other. A star is its position and then its velocity.

#define ORBIT_RADIUS 0.42f
#define MASS 0.1f
#define SOFTENING 0.002f
#define TIME_STEP 0.004f

float angular_speed(void) { return sqrt(MASS / (4 * pown(ORBIT_RADIUS, 3))); }

float2 direction(float angle) { return (float2)(cos(angle), sin(angle)); }

float2 turned_left(float2 v) { return (float2)(-v.y, v.x); }

float2 pull(float2 towards) { return towards * MASS * pown(rsqrt(dot(towards, towards) + SOFTENING), 3); }

float fraction(uint seed) {
    seed = (seed ^ seed >> 16) * 0x7feb352d;
    seed = (seed ^ seed >> 15) * 0x846ca68b;
    return (seed >> 8) * 0x1p-24f;
}

kernel void scatter(global float4 *stars) {
    uint id = get_global_id(0);
    float2 centre = (float2)(id & 1 ? ORBIT_RADIUS : -ORBIT_RADIUS, 0);
    float radius = 0.01f + 0.36f * fraction(2 * id);
    float2 outwards = direction(2 * M_PI_F * fraction(2 * id + 1));
    float speed = sqrt(length(pull(radius * outwards)) * radius);
    stars[id] = (float4)(centre + radius * outwards, turned_left(angular_speed() * centre + speed * outwards));
}

kernel void advance(global float4 *stars, uint first_step, uint steps) {
    float4 star = stars[get_global_id(0)];
    for (uint i = 0; i < steps; i++) {
        float2 centre = ORBIT_RADIUS * direction((first_step + i) * TIME_STEP * angular_speed());
        star.zw += TIME_STEP * (pull(centre - star.xy) + pull(-centre - star.xy));
        star.xy += TIME_STEP * star.zw;
    }
    stars[get_global_id(0)] = star;
}
