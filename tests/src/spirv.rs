//! Makes Kernel SPIR-V with other people's tools.

use std::fs;
use std::process::Command;

/// Gives the file that the tool makes of `input`.
fn convert(command: &mut Command, input: &[u8]) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
    let (from, to) = (folder.path().join("input"), folder.path().join("output"));
    fs::write(&from, input).map_err(|error| error.to_string())?;
    let tool = command.get_program().to_string_lossy().into_owned();
    let output = command.arg(from).arg("-o").arg(&to).output().map_err(|error| format!("{tool}: {error}"))?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{tool}: {}", errors.lines().find(|line| line.contains("error")).unwrap_or(&errors)));
    }
    fs::read(to).map_err(|error| format!("{tool}: {error}"))
}

pub fn assemble(text: &str) -> Result<Vec<u8>, String> {
    convert(Command::new("spirv-as").args(["--target-env", "spv1.4"]), text.as_bytes())
}

/// Compiles OpenCL C with Clang at an optimisation level, and then with `llvm-spirv`.
pub fn compile(source: &[u8], options: &str, level: u8) -> Result<Vec<u8>, String> {
    let mut clang = Command::new("clang-15");
    clang.args(["-c", "-x", "cl", "--target=spir64", "-emit-llvm", "-Xclang", "-no-opaque-pointers", "-cl-std=CL1.2"]);
    let bitcode = convert(clang.arg(format!("-O{level}")).args(options.split_whitespace()), source)?;
    convert(&mut Command::new("llvm-spirv-15"), &bitcode)
}
