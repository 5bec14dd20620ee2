//! The programs under `examples/`.

use std::process::Command;

use crate::Result;
use crate::session::{Session, require, text};

pub fn c(session: &Session<'_>) -> Result<String> {
    session.write("saxpy.c", include_str!("../../../../examples/c/saxpy.c"))?;
    text(session.command("cc").args(["saxpy.c", "-o", "saxpy", "-lOpenCL"]))?;
    saxpy(&mut session.command("./saxpy"), &[])
}

pub fn python(session: &Session<'_>) -> Result<String> {
    session.write("saxpy.py", include_str!("../../../../examples/python/saxpy.py"))?;
    saxpy(session.command(&session.arguments.python).arg("saxpy.py"), &[])
}

pub fn java(session: &Session<'_>) -> Result<String> {
    session.write("Saxpy.java", include_str!("../../../../examples/java/Saxpy.java"))?;
    let arguments = ["-cp", "/usr/share/java/lwjgl.jar", "-Djava.library.path=/usr/lib/jni", "Saxpy.java"];
    saxpy(session.command("java").args(arguments), &["Address bits: 64\n", "Work-item sizes: ["])
}

/// The sum of the first thousand odd numbers is a million.
fn saxpy(command: &mut Command, also: &[&str]) -> Result<String> {
    let printed = text(command)?;
    require(also.iter().chain(&["Sum: 1000000\n"]).all(|part| printed.contains(part)), "wrong output", &printed)?;
    Ok(Vec::from_iter(printed.lines()).join("; "))
}
