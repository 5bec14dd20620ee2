// Types, layouts and constant expressions. An assertion that fails is an unexpected error.

#define SAME(expression, type) _Static_assert(_Generic((expression), type: 1, default: 0), #expression)
#define HOLDS(condition) _Static_assert(condition, #condition)

SAME(2147483647, int);
SAME(2147483648, long);
SAME(0x80000000, uint);
SAME(1ULL, ulong);
SAME(1lu, ulong);
SAME('a', int);
SAME(1.0, double);
SAME(1.f, float);
SAME(1e0h, half);
SAME((char)1 + (uchar)1, int);
SAME(1u + 1l, long);
SAME(1 ? 1 : 2.0f, float);
SAME((char4)1 << 9, char4);
SAME((float2)1 < 2, int2);
SAME(!(double3)1, long3);
SAME((ushort8)1 && (ushort8)1, short8);
SAME(((int3)1).hi, int2);
SAME(sizeof(int), size_t);
SAME(abs((char)1), uchar);
SAME(max((float4)1, 0), float4);
SAME(pow(1.0f, 2), float);
SAME(convert_float4(1), float4);

HOLDS(010 == 8 && 0b101 == 5 && '\377' == -1 && '\x41' == 'A');
HOLDS(-7 / 2 == -3 && -7 % 2 == -1 && -1 > 0u && -1l < 0u);
HOLDS(1 << 33 == 2 && 1l << 33 == 0x200000000 && -8 >> 1 == -4);
HOLDS((bool)0.5f == 1 && (uchar)257 == 1 && (int)-1.9 == -1);
HOLDS(((int4)(1, 2, 3, 4) > 2).z == -1 && ((int4)((int2)(1, 2), 3, 4)).wzyx.s3 == 1);
HOLDS(((int2)true).x == -1 && (0 ?: 5) == 5);
HOLDS(as_uint(0x1p-149f) == 1 && as_uint(0x1.8p-149f) == 2 && as_uint(0x1p-150f) == 0);
HOLDS(as_uint(0x1.000001p0f) == 0x3f800000 && as_uint(0x1.00000100000000000000000001p0f) == 0x3f800001);
HOLDS(as_ulong(0x1p-1074) == 1 && as_ulong(0x1.fffffffffffffp1023) == 0x7fefffffffffffff);
HOLDS(as_uint(1.00000005960464477539062501f) == 0x3f800001 && as_ushort(0x1p-24h) == 1);
HOLDS(as_uchar4(0x04030201).z == 3 && as_uint(-0.0f) == 0x80000000 && NAN != NAN);
HOLDS(vec_step(float3) == 4 && vec_step(1) == 1 && sizeof(char3) == 4 && sizeof("ab" "c") == 4);
HOLDS(__builtin_clz(1) == 31 && __builtin_ctzl(1l << 40) == 40 && __builtin_popcount(0xff) == 8);
HOLDS(__builtin_bswap32(0x01020304) == 0x04030201 && __builtin_bswap16(0x0102) == 0x0201);
HOLDS(__builtin_bitreverse8(1) == 128 && __builtin_bitreverse64(3) == 0xc000000000000000);
HOLDS(__builtin_rotateleft8(0x81, 1) == 3 && __builtin_rotateright32(1, 0) == 1);
HOLDS(__builtin_ffs(8) == 4 && __builtin_ffs(0) == 0 && __builtin_parity(7) == 1);
HOLDS(__builtin_choose_expr(0, 1, 2) == 2 && __builtin_types_compatible_p(uint, unsigned));
HOLDS(__has_builtin(__builtin_expect) && !__has_builtin(__builtin_amdgcn_s_sleep) && __has_attribute(packed));

struct padded { char c; float3 v; short tail[3]; };
HOLDS(sizeof(struct padded) == 48 && __builtin_offsetof(struct padded, tail[2]) == 36);
struct __attribute__((packed)) tight { char c; long l; int i __attribute__((aligned(2))); };
HOLDS(sizeof(struct tight) == 14 && __alignof__(struct tight) == 2);
typedef struct { char c; } __attribute__((aligned(32))) Spread;
HOLDS(sizeof(Spread[2]) == 64);
struct anonymous { char c; union { int i; struct { char low; long wide; }; }; };
HOLDS(__builtin_offsetof(struct anonymous, wide) == 16);
#pragma pack(push, 2)
struct by_pragma { char c; long l; };
#pragma pack(pop)
struct after_pragma { char c; long l; };
HOLDS(sizeof(struct by_pragma) == 10 && sizeof(struct after_pragma) == 16);

enum small { NEGATIVE = -1, NEXT };
enum wide { HUGE = 1l << 40, HUGER };
enum __attribute__((packed)) tiny { BYTE = 255 };
HOLDS(NEXT == 0 && sizeof(enum small) == 4 && sizeof(HUGER) == 8 && sizeof(enum tiny) == 1);

constant int table[] = {[4] = 5, 6, [0 ... 1] = 7};
HOLDS(sizeof(table) == 24 && table[5] == 6 && table[0] == 7 && table[2] == 0);
typedef int Row[3];
HOLDS(sizeof(Row *[2]) == 16 && sizeof(int (*)[7]) == 8 && sizeof(*(int (*)[7])0) == 28);
typedef float Four __attribute__((ext_vector_type(4)));
SAME((Four)1, float4);

// options: -cl-single-precision-constant
_Static_assert(sizeof(1.0) == 4, "");

// options: -cl-std=CL3.0
_Static_assert(sizeof(atomic_uint) == 4 && memory_order_relaxed != memory_order_seq_cst, "");
int counted(void) { static constant int first = 1; return first; }
kernel void indirect(global int *global *rows, read_write image2d_t image) {}
