//! The `scoria` command.

mod demo;
mod driver;
mod run;

use std::error::Error;
use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Scoria: OpenCL on any GPU that has a Vulkan driver.
#[derive(Parser)]
#[command(version)]
enum Arguments {
    /// Run a program with Scoria as its only OpenCL platform
    #[command(after_help = run::STATUSES)]
    Run {
        /// The program and its arguments
        #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
        command: Vec<OsString>,
    },
    /// Render a picture with a kernel, check it against the CPU and write it as a PNG
    Demo(demo::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse() {
        Arguments::Run { command } => run::run(&command[0], &command[1..]),
        Arguments::Demo(arguments) => demo::run(&arguments).map(|()| 0).map_err(|error| (1, error)),
    };
    ExitCode::from(outcome.unwrap_or_else(|(status, error)| {
        eprintln!("scoria: {error}");
        status
    }))
}
