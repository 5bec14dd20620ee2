//! The kernel tests in `kernels/`.

use std::process::Command;

#[test]
fn kernel_tests_pass() {
    let status = Command::new(scoria_tests::driver_path().with_file_name("kernel-tests")).arg("kernels").status();
    assert!(status.unwrap().success());
}
