use crate::{check_error, log, output, run, run_with};

#[test]
fn deep_nesting_is_an_error() {
    let calls = |depth| format!("#define f(x) x\n{}1{}", "f(".repeat(depth), ")".repeat(depth));
    assert_eq!(output(&run(calls(200))), "1");
    check_error(&run(calls(1000)), "nested more than");
    check_error(&run(format!("#if {}\n#endif", "(-".repeat(50_000))), "nested more than");
    check_error(&run_with("#include <a>", "", &[("a", "#include <a>\n#include <a>")]), "nested more than");
}

#[test]
fn long_chains_need_no_recursion() {
    let chain: String = (0..20_000).map(|index| format!("#define M{index} M{}\n", index + 1)).collect();
    assert_eq!(output(&run(chain + "M0")), "M20000");
    assert_eq!(output(&run("#if 1\n".repeat(20_000) + "a\n" + &"#endif\n".repeat(20_000))), "a");
}

#[test]
fn explosive_expansion_is_an_error() {
    let source = format!("#define many(x) {}\nmany(many(many(1)))", "x ".repeat(400));
    check_error(&run(source), "more than");
}

#[test]
fn random_text_never_panics() {
    let pieces = "\n#define f(a,...) |\n#define g |\n#if |\n#elif |\n#else|\n#endif|\n#undef |\n#line |\n#include |\
        \n#pragma |unroll |\n|\r|\\\n|\\|f|f(|g |a |(|)|,|#|##|1|'|\"|/*|*/|<h>|?|:|-|é|??/|defined |_Pragma|\
        __VA_ARGS__ |__VA_OPT__(|__has_include|__LINE__ ";
    let pieces: Vec<&[u8]> = pieces.split('|').map(str::as_bytes).chain([&b"\xE9"[..]]).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let source: Vec<u8> = (0..40).flat_map(|_| *random.choice(&pieces).unwrap()).copied().collect();
        let unit = run_with(&source, "-w", &[("h", "f(g")]);
        assert_eq!(unit.diagnostics.has_errors(), !log(&unit).is_empty(), "{}", source.escape_ascii());
    }
}
