//! Times `clBuildProgram`: a small program on two platforms, and programs of growing size on the first.

use std::time::{Duration, Instant, SystemTime};

use clap::Parser;
use scoria_benches::{Result, Side};
use scoria_client::Program;
use scoria_tests::differential::{generate, program_source};

/// Times clBuildProgram. No source is built twice, so no cache can answer.
#[derive(Parser)]
struct Arguments {
    /// Part of the name of the platform to measure.
    #[arg(default_value = "Scoria")]
    subject: String,
    /// Part of the name of the platform to measure it against.
    #[arg(default_value = "Portable")]
    baseline: String,
    /// Each time is the median of this many builds.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
}

const SMALL: &str = concat!(
    include_str!("../../kernels/transcendental.cl"),
    include_str!("../../kernels/n_body.cl"),
    include_str!("../../kernels/fft.cl"),
    include_str!("../../kernels/blur.cl"),
    include_str!("../../kernels/integral.cl"),
    include_str!("../../kernels/matrix.cl"),
    include_str!("../../kernels/reduction.cl"),
    include_str!("../../kernels/scan.cl"),
    include_str!("../../kernels/stencil.cl"),
    include_str!("../../kernels/sha1.cl"),
    include_str!("../../kernels/histogram.cl"),
    include_str!("../../kernels/sort.cl"),
    include_str!("../../kernels/sparse.cl"),
);

const KILOBYTES: [usize; 5] = [125, 250, 500, 1000, 2000];

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let sides = [Side::open(&arguments.subject)?, Side::open(&arguments.baseline)?];
    println!("A program of {} lines with math built-ins", SMALL.lines().count());
    let mut medians = Vec::new();
    for side in &sides {
        let (first, median) = (time(side, SMALL, 1)?, time(side, SMALL, arguments.rounds)?);
        println!("  {median:>9.2?}, and {first:.2?} as the process's first build: {}", side.title());
        medians.push(median);
    }
    println!("  {:.1} times as fast", medians[1].div_duration_f64(medians[0]));
    for (shape, make) in [("Many kernels", many_kernels as fn(_) -> _), ("One kernel", one_kernel)] {
        println!("{shape} on {}", sides[0].name);
        for source in KILOBYTES.map(|kilobytes| make(kilobytes * 1000)) {
            let (median, megabytes) = (time(&sides[0], &source, arguments.rounds)?, source.len() as f64 / 1e6);
            println!("  {megabytes:.2} MB {median:>9.1?} {:>9.1?} per MB", median.div_f64(megabytes));
        }
    }
    Ok(())
}

fn time(side: &Side, source: &str, rounds: u16) -> Result<Duration> {
    let build = |_| {
        let salt = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos();
        let program = Program::from_source(&side.context, format!("typedef int salt{salt};\n{source}"))?;
        let start = Instant::now();
        program.build("-w")?;
        Ok(start.elapsed())
    };
    let mut times = (0..rounds).map(build).collect::<Result<Vec<_>>>()?;
    Ok(*times.select_nth_unstable(usize::from(rounds) / 2).1)
}

/// Takes items until their sizes add up to `bytes`.
fn fill<T>(bytes: usize, items: impl Iterator<Item = T>, size: impl Fn(&T) -> usize) -> Vec<T> {
    let mut total = 0;
    let fits = |item: &T| {
        total += size(item);
        total <= bytes
    };
    items.take_while(fits).collect()
}

fn many_kernels(bytes: usize) -> String {
    program_source(&fill(bytes, (0..).map(generate), |kernel| kernel.source.len()))
}

/// Long and flat, like an unrolled hash function.
fn one_kernel(bytes: usize) -> String {
    let step = |index: usize| {
        let (slot, next) = (index % 16, index + 1);
        format!(
            "uint v{next} = rotate(v{index}, {slot}u) + data[{slot}]; if (v{next} > {index}) data[{slot}] ^= v{index};\n"
        )
    };
    format!(
        "kernel void steps(global uint *data, uint v0) {{\n{}}}\n",
        fill(bytes, (0..).map(step), String::len).concat()
    )
}
