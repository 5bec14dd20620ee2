//! The quick form of the accuracy command: the edge cases, and a few random inputs.

use std::process::Command;

fn is_within_bounds(real: &str) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_accuracy"));
    // The kernel tests cover what the validation layers check, and here they would take most of the time.
    let output = command.args(["--types", real, "--inputs", "3000"]).env("SCORIA_VALIDATE", "0").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn float() {
    is_within_bounds("float");
}

#[test]
fn double() {
    is_within_bounds("double");
}

#[test]
fn half() {
    is_within_bounds("half");
}
