//! Runs generated kernels on Scoria and on an oracle, and compares the memory that they leave.

use std::error::Error;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, fs};

use clap::Parser;
use scoria_client::Program;
use scoria_tests::differential::{generate, program_source};
use scoria_tests::{Fixture, for_each_parallel};

/// Kernels in one program, since the oracle takes long to start a build.
const BATCH: u64 = 25;
const BATCH_SECONDS: &str = "600";

/// PoCL builds twice as fast without its optimiser. It mistranslates a few kernels either way, so the second way gives a
/// second opinion.
const ORACLE_OPTIONS: [&str; 2] = ["-w -cl-opt-disable", "-w"];

/// Compares generated kernels on the driver beside this program, or the one that OCL_ICD_VENDORS names, with an oracle.
#[derive(Parser)]
struct Arguments {
    /// How many kernels
    #[arg(default_value_t = 5000)]
    count: u32,
    /// The seed of the first kernel
    #[arg(long, default_value_t = 0)]
    first: u32,
    /// The oracle, as a value of OCL_ICD_VENDORS
    #[arg(long, default_value = "/etc/OpenCL/vendors/pocl.icd")]
    oracle: PathBuf,
    /// How many processes run at once [default: the number of cores]
    #[arg(short, long)]
    jobs: Option<usize>,
    /// Print the kernels' source
    #[arg(long)]
    print: bool,
    /// Run the kernels in this process, and print the memory that each leaves on a line
    #[arg(long)]
    here: bool,
    /// With --here, take the source from this file, which is an edited copy of what --print gives
    #[arg(long, requires = "here")]
    source: Option<PathBuf>,
    /// With --here, the build options
    #[arg(long, default_value = "-w", allow_hyphen_values = true)]
    options: String,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments = Arguments::parse();
    let seeds = u64::from(arguments.first)..u64::from(arguments.first) + u64::from(arguments.count);
    if !arguments.print && !arguments.here {
        return Ok(compare(seeds, &arguments));
    }
    let kernels: Vec<_> = seeds.map(generate).collect();
    let source = arguments.source.map_or_else(|| Ok(program_source(&kernels)), fs::read_to_string)?;
    if arguments.print {
        print!("{source}");
    } else {
        let fixture = Fixture::new();
        let program = Program::built(&fixture.context, source, &arguments.options)?;
        for kernel in kernels {
            println!("{}", kernel.run(&fixture, &program)?);
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn compare(seeds: Range<u64>, arguments: &Arguments) -> ExitCode {
    let batches = seeds.clone().step_by(BATCH as usize).map(|start| start..seeds.end.min(start + BATCH)).collect();
    let agreed = AtomicU64::new(0);
    for_each_parallel(batches, arguments.jobs, |batch: Range<u64>| {
        let oracle = |options| Some((arguments.oracle.as_path(), options));
        let (got, expected) = (results(batch.clone(), None), results(batch.clone(), oracle(ORACLE_OPTIONS[0])));
        for (seed, (got, expected)) in batch.zip(got.into_iter().zip(expected)) {
            let problem = match (&got, &expected) {
                (Err(reason), _) => Some(reason.clone()),
                _ if got == expected => None,
                _ if got == results(seed..seed + 1, oracle(ORACLE_OPTIONS[1]))[0] => {
                    println!("note: on seed {seed} the oracle agrees only when it optimises");
                    None
                }
                (_, Err(reason)) => Some(format!("the oracle failed: {reason}")),
                (Ok(got), Ok(expected)) => generate(seed).difference(got, expected),
            };
            match problem {
                Some(problem) => println!("FAIL seed {seed}: {problem}"),
                None => _ = agreed.fetch_add(1, Ordering::Relaxed),
            }
        }
    });
    let agreed = agreed.into_inner();
    println!("{agreed} of {} kernels agree", arguments.count);
    if agreed == u64::from(arguments.count) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// One for each seed. They come from a child process, so that a crash or a hang is pinned on one kernel.
fn results(seeds: Range<u64>, oracle: Option<(&Path, &str)>) -> Vec<Result<String, String>> {
    let count = seeds.end - seeds.start;
    let mut command = Command::new("timeout");
    command.arg(BATCH_SECONDS).arg(env::current_exe().expect("this program's path"));
    command.args([&count.to_string(), "--here", "--first", &seeds.start.to_string()]);
    if let Some((oracle, options)) = oracle {
        command.env("OCL_ICD_VENDORS", oracle).env("POCL_WORK_GROUP_METHOD", "loops").args(["--options", options]);
    }
    let output = command.output().expect("the `timeout` command");
    let mut lines: Vec<_> = String::from_utf8_lossy(&output.stdout).lines().map(|line| Ok(line.to_owned())).collect();
    if output.status.success() && lines.len() as u64 == count {
        return lines;
    }
    if count == 1 {
        let errors = String::from_utf8_lossy(&output.stderr);
        return vec![Err(format!("{}\n    {}", output.status, Vec::from_iter(errors.lines().take(8)).join("\n    ")))];
    }
    lines.truncate(count as usize - 1);
    let suspect = seeds.start + lines.len() as u64;
    let rest = [suspect..suspect + 1, suspect + 1..seeds.end].into_iter().filter(|rest| !rest.is_empty());
    lines.extend(rest.flat_map(|rest| results(rest, oracle)));
    lines
}
