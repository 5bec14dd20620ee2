//! The quick checks of the `applications` command.

use std::process::Command;

#[test]
fn the_examples_and_clinfo_run() {
    let names = ["c", "python", "java", "clinfo"];
    let output = Command::new(env!("CARGO_BIN_EXE_applications")).args(names).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{printed}");
    assert!(names.iter().all(|name| printed.contains(&format!("pass {name}: "))), "{printed}");
}
