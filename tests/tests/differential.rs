//! A sample of the generated kernels. The `differential` command runs thousands.

use std::process::Command;

use scoria_tests::differential::generate;

#[test]
fn generated_kernels_agree_with_pocl() {
    let output = Command::new(env!("CARGO_BIN_EXE_differential")).arg("40").output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && printed.contains("40 of 40"), "{printed}");
}

#[test]
fn a_difference_names_the_variable_and_the_work_item() {
    let kernel = generate(0);
    let expected = "00".repeat(32 * kernel.record_bytes);
    assert_eq!(kernel.difference(&expected, &expected), None);
    let (mut got, byte) = (expected.clone(), 3 * kernel.record_bytes + kernel.results[1].0 + 2);
    got.replace_range(2 * byte..2 * byte + 2, "7f");
    assert_eq!(kernel.difference(&got, &expected).unwrap(), "byte 2 of `trace` in work-item 3 is 7f, not 00");
}
