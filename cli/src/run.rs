//! `scoria run`: starts a program on Scoria.

use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::io;
use std::process::Command;

use crate::driver;

pub const STATUSES: &str = "\
The exit status is the program's, or 125 if Scoria has no device, 126 if the program cannot be started and 127 if it is
not found.";

/// Gives the exit status, and with a failure of our own its reason.
pub fn run(program: &OsStr, arguments: &[OsString]) -> Result<u8, (u8, Box<dyn Error>)> {
    driver::select().map_err(|error| (125, error))?;
    hand_over(Command::new(program).args(arguments)).map_err(|error| {
        let status = if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 };
        (status, format!("cannot run {}: {error}", program.display()).into())
    })
}

/// Replaces this process, so that signals reach the program and its status reaches the caller.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> io::Result<u8> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> io::Result<u8> {
    std::process::exit(command.status()?.code().unwrap_or(1))
}
