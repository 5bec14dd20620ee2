// What Clang accepts without a word, and applications therefore send.

;
typedef unsigned int uint;
typedef struct node Node;
typedef struct node Node;
struct node { Node *next; struct { int x, y; }; int tail[]; };
typedef struct { int a; } First;
typedef struct { int a; } Second;
int __attribute__((overloadable)) pick(First one) { return 1; }
int __attribute__((overloadable)) pick(Second one) { return 2; }
int __attribute__((overloadable)) pick(global int *one) { return 3; }
int __attribute__((overloadable)) pick(local int *one) { return 4; }
inline float mix(int a) { return a; }
static inline __attribute__((always_inline, const)) int (min)(First a, int b[static const 2]);
extern constant int later[];
constant int later[] = {1, 2};
constant int *constant last = &later[1];
const sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant char *constant greeting = "hello %d\n";
void nothing() {}
void forward(void) { return nothing(); }

kernel __attribute__((reqd_work_group_size(1, 2, 3))) void dialect(global int out[], image2d_t image, sampler_t given) {
    const int length = 4;
    int sized[length], asm = 1, typeof = 2, generic = 3;
    unsigned long long wide = 0;
    __typeof__(*out) *same = out;
    local float shared[length];
    sampler_t copy = given;
    event_t none = 0;
    out[0] = ({ int twice = asm * 2; twice + typeof + generic; });
    out[1] = pick((First){0}) + pick((Second){0}) + pick(out) + mix(1) + mix(1.0f, 2.0f, 0.5f);
    out[2] = read_imagef(image, nearest, (int2)0).x + read_imagef(image, copy, (float2)(0)).r;
    atomic_add(out, 1u);
    printf(greeting, 1);
    printf(out[0] ? "%v2hlf %s %%" : "%v2hlg %s", (float2)1, __func__);
    switch (out[0]) {
    case 1 ... 3:
        __attribute__((fallthrough));
    default:
    }
    __attribute__((opencl_unroll_hint(2))) for (int uint = 0; uint < 4; uint++) sized[uint] = uint[out];
    if (__builtin_expect(out[0], 0)) __builtin_unreachable();
}
