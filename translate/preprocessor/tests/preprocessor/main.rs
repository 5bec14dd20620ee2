//! Tests of the preprocessor through its public interface.

mod diagnostics;
mod directives;
mod includes;
mod limits;
mod macros;

use scoria_interface::{Options, Stage, Target};
use scoria_preprocessor::{Dialect, Header, Preprocessed, preprocess};

const DIALECT: Dialect =
    Dialect { has_builtin: |name| name == "__builtin_expect", has_attribute: |name| name == "packed" };

fn run_with(source: impl AsRef<[u8]>, options: &str, headers: &[(&str, &str)]) -> Preprocessed {
    let options = Options::parse(options.as_bytes(), Stage::Build).unwrap();
    let headers: Vec<_> = headers.iter().map(|&(name, source)| Header { name, source: source.as_bytes() }).collect();
    preprocess(source.as_ref(), &headers, &options, &Target::desktop(), DIALECT)
}

fn run(source: impl AsRef<[u8]>) -> Preprocessed {
    run_with(source, "", &[])
}

fn log(unit: &Preprocessed) -> String {
    unit.diagnostics.render(&unit.sources)
}

/// The tokens of a unit without diagnostics, with a space between them.
#[track_caller]
fn output(unit: &Preprocessed) -> String {
    assert_eq!(log(unit), "");
    Vec::from_iter(unit.tokens.iter().map(|token| &unit.symbols[token.symbol])).join(" ").trim_end().into()
}

/// Each source must give its tokens, and so must its preprocessed text.
#[track_caller]
fn check_outputs(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let unit = run(source);
        assert_eq!(output(&unit), *expected, "{source}");
        assert_eq!(output(&run(unit.text())), *expected, "the text of {source}");
    }
}

#[track_caller]
fn check_error(unit: &Preprocessed, message: &str) {
    assert!(unit.diagnostics.has_errors() && log(unit).contains(message), "expected {message}, got: {}", log(unit));
}
