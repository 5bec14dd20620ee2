use crate::{check_outputs, output, run, run_with};

#[test]
fn replacements_are_rescanned_but_never_recursively() {
    check_outputs(&[
        ("#define A B + 1\n#define B A * 2\nA ; B", "A * 2 + 1 ; B + 1 * 2"),
        ("#define f(x) x + f(x)\nf(f(1))", "1 + f ( 1 ) + f ( 1 + f ( 1 ) )"),
        ("#define f(a) a * g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"),
        ("#define id(x) x\nid(id)(1)", "id ( 1 )"),
        ("#define f(x) [x]\n#define open f(\nopen 1) f + f\n(2)", "[ 1 ] f + [ 2 ]"),
        ("#define f() 1\n#define g (x)\nf( ) g", "1 ( x )"),
        ("#define E\n#define f() 1\n#define id(x) x\nf E () id(f E ())", "f ( ) 1"),
        ("#define f(a, b) b a\nf((1, 2),\n#if 1\n3\n#else\n4\n#endif\n)", "3 ( 1 , 2 )"),
        ("#undef M_PI\nM_PI", "M_PI"),
        ("#define M -\n-M", "- -"),
    ]);
}

#[test]
fn stringizing_keeps_spaces_and_escapes_literals() {
    let with = |rest: &str| format!("#define s(...) #__VA_ARGS__\n#define x(...) s(__VA_ARGS__)\n{rest}");
    check_outputs(&[
        (&with("s(  a  +b /* */ c\n, d ) s()"), r#""a +b c , d" """#),
        (&with(r#"s("a\n" '"' \n)"#), r#""\"a\\n\" '\"' \n""#),
        (&with("#define N 4\n#define E\ns(N) x(N.h) x(a N) x(a E+) x(<:)"), r#""N" "4.h" "a 4" "a +" "<:""#),
        (&with("#define p(a, b) [a b]\nx(p( 1,2)) x(p(1,))"), r#""[1 2]" "[1 ]""#),
    ]);
}

#[test]
fn pasting_joins_unexpanded_operands() {
    check_outputs(&[
        (
            "#define c(a, b) a ## b\n#define N 4\n#define xN 7\nc(x, N) c(1 2, 3 4) c(<, <=) c(1., e)",
            "7 1 23 4 <<= 1.e",
        ),
        ("#define c(a, b, d) [a##b##d]\nc(1,,3) c(,2,) c(,,) c(,,3) c(1,2,3)", "[ 13 ] [ 2 ] [ ] [ 3 ] [ 123 ]"),
        ("#define w(a) L ## #a\nw(x)", "L\"x\""),
        ("#define AB 1\n#define J A ## B\nJ", "1"),
    ]);
}

#[test]
fn variadic_macros_follow_clang() {
    check_outputs(&[
        ("#define f(a, rest...) g(rest; a)\nf(1, 2, 3) f(1)", "g ( 2 , 3 ; 1 ) g ( ; 1 )"),
        ("#define f(a, ...) (a, ## __VA_ARGS__)\nf(1) f(1, 2, 3) f(1,)", "( 1 ) ( 1 , 2 , 3 ) ( 1 , )"),
        ("#define f(...) (0, ## __VA_ARGS__)\nf() f(1)", "( 0 , ) ( 0 , 1 )"),
        ("#define f(a, ...) (a, ## __VA_ARGS__)\nf(1, f(2))", "( 1 , f ( 2 ) )"),
        ("#define E\n#define f(a, ...) a __VA_OPT__(, (__VA_ARGS__))\nf(1) f(2, E) f(3, 4)", "1 2 3 , ( 4 )"),
    ]);
}

#[test]
fn builtin_macros_are_computed() {
    check_outputs(&[
        ("#define L __LINE__\n\nL __FILE__", "3 \"<source>\""),
        ("#define twice(x) x x\n__COUNTER__ twice(__COUNTER__) __COUNTER__", "0 1 1 2"),
        ("__has_builtin(__builtin_expect) __has_builtin(x) __has_attribute(__packed__) __has_feature(y)", "1 0 1 0"),
    ]);
}

#[test]
fn options_define_macros_in_order() {
    let options = "-DA -DB=(1+2) -D 'F(x)=x*x' -DC -UC -DE= -UNULL";
    assert_eq!(output(&run_with("A B F(3) C E NULL", options, &[])), "1 ( 1 + 2 ) 3 * 3 C NULL");
}

#[test]
fn predefined_macros_follow_the_options_and_the_device() {
    let source = "__OPENCL_C_VERSION__ __FAST_RELAXED_MATH__ __opencl_c_images cl_khr_fp64 M_PI_F";
    assert_eq!(output(&run(source)), "120 __FAST_RELAXED_MATH__ __opencl_c_images 1 3.141592653589793f");
    let unit = run_with(source, "-cl-std=CL3.0 -cl-fast-relaxed-math", &[]);
    assert_eq!(output(&unit), "300 1 1 1 3.141592653589793f");
}
