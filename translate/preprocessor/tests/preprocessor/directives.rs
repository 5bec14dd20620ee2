use scoria_preprocessor::{PragmaKind, Unroll, unescape};

use crate::{check_outputs, output, run};

#[test]
fn conditions_compute_like_c() {
    for condition in [
        "1 + 2 * 3 == 7 && 7 / 2 == 3 && -7 % 4 == -3 && 8 - 2 - 1 == 5",
        "-1 < 0 && -1 > 0u && (1 ? -1 : 0u) > 0 && -8 >> 1 == -4 && 1 << 40 == 0x10000000000",
        "010 == 8 && 0b11 == 3 && 0xFFul == 255 && 'a' == 97 && '\\xff' < 0 && '\\n' == 10",
        "!(0 && 1 / 0) && (1 || 1 % 0) && (1 ? 2 : 1 / 0) == 2 && (0 ? 1 : 0 ? 2 : 3) == 3",
        "(5 & 3 | 8 ^ 1) == 9 && ~0 == -1 && (1, 2) == 2",
        "defined NULL && defined(NULL) && !defined X && !X && true && !false && HAS",
        "defined __has_include && INT_MIN < 0 && ULONG_MAX > LONG_MAX",
    ] {
        let source = format!("#define HAS defined(NULL)\n#if {condition}\nyes\n#else\nno\n#endif");
        check_outputs(&[(&source, "yes")]);
    }
}

#[test]
fn skipped_groups_may_hold_anything() {
    check_outputs(&[
        ("#if 0\nit's \"@\n#nonsense\n#if 1 +\n#else\n#endif\n/*\n#endif\n*/\n#elif 1\na\n#elif 1 / 0\nb\n#endif", "a"),
        ("#ifdef X\n\"/*\"\n#elifndef Y\na\n#else\nb\n#endif\n#\n /* */ # if 1\nc\n# endif", "a c"),
    ]);
}

#[test]
fn the_early_phases_clean_the_text() {
    check_outputs(&[
        ("\u{FEFF}#define A 1 \\\r\n + 2\r\nA\rA\0", "1 + 2 1 + 2"),
        ("a\\\nb // c \\\n d\n+\\ \n= __LINE__", "ab += 5"),
        ("%:define A <:1:>\nA ??( ??) ???! a\u{A0}\u{FEFF}größe", "<: 1 :> [ ] ? | a größe"),
        ("1e+5 0x1p-3f .5 a.b a--->b ...", "1e+5 0x1p-3f .5 a . b a -- -> b ..."),
    ]);
    assert_eq!(output(&run(b"/* \xE9 */ \"\xE91\" // \xFF")), r#""\3511""#);
}

#[test]
fn line_directives_renumber() {
    check_outputs(&[(
        "#define N 40\n#line N\n__LINE__\n#line 7 \"a.cl\"\n\n__LINE__ __FILE__\n# 3 \"b.cl\" 1\n__LINE__ __FILE__",
        "40 8 \"a.cl\" 3 \"b.cl\"",
    )]);
}

#[test]
fn pragmas_reach_the_parser_and_survive_as_text() {
    let unit = run(r#"
        #pragma OPENCL EXTENSION cl_khr_fp64 : enable
        #pragma nobody's business
        #define N 2
        #define DO(text) _Pragma(#text)
        #define SWAP(x, y) y x
        a
        #pragma unroll (N * 2)
        SWAP(DO(unroll) c, b) _Pragma("OPENCL FP_CONTRACT OFF")
        #pragma unroll 1
    "#);
    for unit in [run(unit.text()), unit] {
        assert_eq!(output(&unit), "a b c");
        let expected = [
            (0, PragmaKind::Extension { name: unit.symbols.find("cl_khr_fp64").unwrap(), enable: true }),
            (1, PragmaKind::Unroll(Unroll::By(4))),
            (2, PragmaKind::Unroll(Unroll::Full)),
            (3, PragmaKind::FpContract(false)),
            (3, PragmaKind::Unroll(Unroll::Never)),
        ];
        assert_eq!(Vec::from_iter(unit.pragmas.iter().map(|pragma| (pragma.before, pragma.kind))), expected);
    }
}

#[test]
fn macros_can_be_saved() {
    check_outputs(&[("#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA", "A 1")]);
}

#[test]
fn escapes_are_decoded() {
    assert_eq!(unescape(r#""a\n\0\1011\x41\"é\u00e9""#).unwrap(), [97, 10, 0, 65, 49, 65, 34, 195, 169, 195, 169]);
    assert_eq!(unescape(r"L'é\x1234'").unwrap(), [0xE9, 0x1234]);
    for invalid in [r"'\x'", r"'\x100'", r"'\777'", r"'\u12'", r"'\ud800'"] {
        assert!(unescape(invalid).is_err(), "{invalid}");
    }
}
