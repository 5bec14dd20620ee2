//! The quick form of the accuracy command: the edge cases, and a few random inputs.

use std::process::Command;

fn is_within_bounds(arguments: &[&str], emulates: bool) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_accuracy"));
    // The kernel tests cover what the validation layers check, and here they would take most of the time.
    command.env("SCORIA_VALIDATE", "0").env("SCORIA_EMULATE_DIVIDE_SQRT", if emulates { "1" } else { "0" });
    let output = command.args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn float() {
    is_within_bounds(&["--inputs=3000", "--types=float"], false);
}

#[test]
fn double() {
    is_within_bounds(&["--inputs=3000", "--types=double"], false);
}

#[test]
fn half() {
    is_within_bounds(&["--inputs=3000", "--types=half"], false);
}

#[test]
fn what_a_device_with_inexact_division_and_roots_gets() {
    let names = ["x / y", "x / y, on request", "sqrt", "sqrt, on request", "acos", "atan2", "fmod", "hypot", "tan"];
    is_within_bounds(&[&["--inputs=50000", "--types=float,double"], &names[..]].concat(), true);
}
