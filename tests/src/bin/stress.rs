//! Stresses the built driver, and fails on a wrong result or a process that keeps growing.

use std::process::ExitCode;

use clap::Parser;
use scoria_tests::Fixture;
use scoria_tests::stress::{Footprint, run_contexts, run_threads};

/// The work is done in this many equal rounds. The first two warm the process up.
const ROUNDS: u64 = 10;

/// Runs threads over shared contexts, queues, user events and builds, and then makes and releases contexts.
#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 8)]
    threads: u32,
    #[arg(long, default_value_t = 1_000_000)]
    commands: u64,
    #[arg(long, default_value_t = 1000)]
    contexts: u64,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> scoria_client::Result<ExitCode> {
    let Arguments { threads, commands, contexts, seed } = Arguments::parse();
    let (device, mut random, mut footprints) = (Fixture::new().device, fastrand::Rng::with_seed(seed), Vec::new());
    println!("{}\nround  resident MiB  threads  descriptors", device.name());
    for round in 1..=ROUNDS {
        run_threads(device, threads, commands.div_ceil(ROUNDS), random.u64(..))?;
        run_contexts(device, contexts.div_ceil(ROUNDS), random.u64(..))?;
        if let Some(now) = Footprint::measure() {
            println!("{round:5}  {:12}  {:7}  {:11}", now.resident_mebibytes, now.threads, now.descriptors);
            footprints.push(now);
        }
    }
    match footprints[..] {
        [_, warm, .., last] if !last.is_level_with(warm) => {
            println!("every result is right, but the process grew");
            return Ok(ExitCode::FAILURE);
        }
        [] => println!("every result is right; this system does not tell the process's size"),
        _ => println!("every result is right, and the process stayed level"),
    }
    Ok(ExitCode::SUCCESS)
}
