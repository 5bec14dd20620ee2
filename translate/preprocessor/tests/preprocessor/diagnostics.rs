use crate::{check_error, log, run, run_with};

#[test]
fn the_log_shows_the_line_and_both_trails() {
    let header = "#define INNER a @\n#define OUTER(x) x INNER\n  OUTER(1)\n";
    let expected = "\
error: unexpected character `@` in the program
 --> a.h:3:3
  |
3 |   OUTER(1)
  |   ^^^^^
  |
  = note: included from <source>:2
note: expanded from macro `OUTER`
 --> a.h:2:20
  |
2 | #define OUTER(x) x INNER
  |                    ^^^^^
note: expanded from macro `INNER`
 --> a.h:1:17
  |
1 | #define INNER a @
  |                 ^
";
    assert_eq!(log(&run_with("\n#include \"a.h\"", "", &[("a.h", header)])), expected);
}

#[test]
fn each_mistake_is_named() {
    for (source, message) in [
        ("#error it's wrong", "it's wrong"),
        ("#frobnicate", "unknown directive"),
        ("#define", "name of a macro"),
        ("#define defined", "cannot be the name"),
        ("#define f(a, a)", "two parameters"),
        ("#define f(a", "no `)`"),
        ("#define f(..., a)", "last parameter"),
        ("#define f(a) #b", "not followed by a macro parameter"),
        ("#define f(a) a ##", "each side"),
        ("#define f(a) a ## +\nf(x)", "`x+`"),
        ("#define f(a, b)\nf(1)", "too few"),
        ("#define f()\nf(1)", "too many"),
        ("#define f(a)\nf(1", "has no `)`"),
        ("#if\n#endif", "expected a value"),
        ("#if 1.5\n#endif", "expected an integer"),
        ("#if 1 / 0\n#endif", "division by zero"),
        ("#if (1\n#endif", "expected `)`"),
        ("#if defined\n#endif", "`defined` needs"),
        ("#if F(1)\n#endif", "not a function-like macro"),
        ("#if 0", "no `#endif`"),
        ("#else", "without `#if`"),
        ("#if 1\n#else\n#elif 1\n#endif", "after `#else`"),
        ("#include", "expected \"FILE\""),
        ("#include \"absent.h\"", "`absent.h` is not found"),
        ("#line x", "line number"),
        ("/* a", "unterminated"),
        ("\"a\nb", "missing terminating \""),
        ("_Pragma(1)", "string literal"),
    ] {
        check_error(&run(source), message);
    }
}

#[test]
fn warnings_obey_the_options() {
    for source in
        ["#define A 1\n#define A 2", "#warning hm", "#pragma OPENCL EXTENSION none : enable", "#if 1\n#endif x"]
    {
        let unit = run(source);
        assert!(log(&unit).starts_with("warning: ") && !unit.diagnostics.has_errors(), "{source}");
        assert_eq!(log(&run_with(source, "-w -Werror", &[])), "");
        check_error(&run_with(source, "-Werror", &[]), "[-Werror]");
    }
    assert_eq!(log(&run("#define A(x) x + 1\n#define A(x)  x /**/ + 1")), "");
}

#[test]
fn the_log_is_bounded() {
    for source in ["@ ".repeat(20_000), "#warning again\n".repeat(20_000), format!("#error {}", "é".repeat(20_000))] {
        assert!((100..20_000).contains(&log(&run(source)).len()));
    }
}

#[test]
fn a_long_line_is_shown_around_its_true_column() {
    let log = log(&run(format!("{0}left @ right {0}", "word ".repeat(2000))));
    assert!(log.contains("<source>:1:10006") && log.contains("left @ right") && log.len() < 1000, "{log}");
}
