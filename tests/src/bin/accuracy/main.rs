//! Measures each math function's worst error against a correctly rounded oracle.

mod device;
mod exact;
mod format;
mod functions;
mod inputs;
mod judge;
mod mpfr;

use std::error::Error;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::thread;

use clap::Parser;
use scoria_client::sys::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
use scoria_tests::{Fixture, platform};

use crate::device::Batch;
use crate::format::Format;
use crate::functions::{FUNCTIONS, Function, ROUNDED, ROUNDED_DIVIDE_SQRT, UNBOUNDED};
use crate::inputs::Shape;
use crate::judge::{Judge, Worst};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Prints each math function's worst error in ulps as a Markdown table, and fails if one is beyond its bound.
///
/// It runs on the driver beside this program, or on the one that OCL_ICD_VENDORS names. The oracle is MPFR 4.2 or later.
#[derive(Parser)]
struct Arguments {
    /// The functions to measure, as the table names them [default: all]
    names: Vec<String>,
    /// How many random inputs each function gets in each type, beside the edge cases
    #[arg(short, long, default_value_t = 1_000_000)]
    inputs: usize,
    /// The types to measure, of those that the device has
    #[arg(short, long, value_delimiter = ',', default_value = "float,double,half")]
    types: Vec<Format>,
    /// How many threads share the work [default: the number of cores]
    #[arg(short, long)]
    jobs: Option<std::num::NonZero<usize>>,
    /// Say where each worst error is, and not only those beyond their bounds
    #[arg(short, long)]
    verbose: bool,
}

static ARGUMENTS: LazyLock<Arguments> = LazyLock::new(Arguments::parse);

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    let names = &ARGUMENTS.names;
    if let Some(name) = names.iter().find(|name| FUNCTIONS.iter().all(|function| function.name != *name)) {
        return Err(format!("no function is named `{name}`").into());
    }
    let is_chosen = |function: &&Function| names.is_empty() || names.iter().any(|name| name == function.name);
    let functions: Vec<_> = FUNCTIONS.iter().filter(is_chosen).collect();
    let fixture = Fixture::new();
    let is_present = |format: &Format| format.extension().is_none_or(|name| fixture.device.has_extension(name));
    let formats: Vec<_> = ARGUMENTS.types.iter().copied().filter(is_present).collect();

    println!("{}: {}. {} inputs and the edge cases.", platform().name(), fixture.device.name(), ARGUMENTS.inputs);
    let columns = formats.iter().map(|format| measure_format(&fixture, &functions, *format));
    let columns = columns.collect::<Result<Vec<_>>>()?;

    let headings: String = formats.iter().map(|format| format!(" {} | bound |", format.name())).collect();
    println!("\n| function |{headings}\n|---|{}", "--:|--:|".repeat(formats.len()));
    let mut failures = 0;
    for (row, function) in functions.iter().enumerate() {
        print!("| {} |", function.name);
        for (format, column) in formats.iter().zip(&columns) {
            match column[row].zip(function.bound(*format)) {
                Some((error, bound)) => {
                    failures += usize::from(error > bound);
                    print!(" {} |", cells(error, bound));
                }
                None => print!(" | |"),
            }
        }
        println!();
    }
    println!("\n{failures} beyond their bounds");
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn cells(error: f64, bound: f64) -> String {
    let emphasis = if error > bound { "**" } else { "" };
    let error = if error < 1e4 { format!("{error:.2}") } else { format!("{error:.1e}") };
    let bound = match bound {
        ROUNDED => "rounded".into(),
        UNBOUNDED => "none".into(),
        _ => bound.to_string(),
    };
    format!("{emphasis}{error}{emphasis} | {bound}")
}

/// Each function's worst error, if the device has it in this format.
fn measure_format(fixture: &Fixture, functions: &[&Function], format: Format) -> Result<Vec<Option<f64>>> {
    let flushes_denormals = device::flushes_denormals(fixture, format)?;
    println!("Denormals of {} are {}.", format.name(), if flushes_denormals { "flushed" } else { "kept" });
    let can_round = device::configuration(fixture, format)? & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0;
    let batches = Shape::ALL.map(|_| OnceLock::new());
    let errors = in_parallel(functions, |&function| {
        let offered = can_round || function.options != ROUNDED_DIVIDE_SQRT;
        let Some(bound) = function.bound(format).filter(|_| offered) else { return Ok(None) };
        let generate = || Batch::new(fixture, inputs::generate(function.shape, format, ARGUMENTS.inputs), format);
        let batch = batches[function.shape as usize].get_or_init(generate);
        let flushes_denormals = flushes_denormals || function.may_flush;
        let judge = Judge { function, format, oracle: function.oracle(format)?, flushes_denormals };
        measure(fixture, batch, &judge, bound).map(Some)
    });
    errors.into_iter().collect()
}

fn measure(fixture: &Fixture, batch: &Batch, judge: &Judge<'_>, bound: f64) -> Result<f64> {
    // Some oracles take a hundred times as long as others, so each function's inputs are shared out too.
    const CHUNK: usize = 1 << 14;

    let (name, real) = (judge.function.name, judge.format.name());
    let results = batch.evaluate(fixture, &judge.function.expression(), judge.function.options);
    let results = results.map_err(|error| format!("{real} {name}: {error}"))?;
    let chunks: Vec<_> = batch.inputs.chunks(CHUNK).zip(results.chunks(CHUNK)).collect();
    let Worst { error, input, result } =
        Worst::of(in_parallel(&chunks, |(inputs, results)| judge.worst(inputs, results)));
    if error > bound || ARGUMENTS.verbose {
        let shape = judge.function.shape;
        let mut operands: Vec<_> = input.reals[..shape.reals()].iter().map(|x| format!("{x:?}")).collect();
        operands.extend((shape == Shape::WithInteger).then(|| input.integer.to_string()));
        let (operands, exact) = (operands.join(", "), (judge.oracle)(input).approximately());
        eprintln!("{real} {name} at {operands} is {result:?}, which is {error:.3} ulp from {exact:?}");
    }
    Ok(error)
}

fn in_parallel<T: Sync, R: Send + Sync>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let threads = ARGUMENTS.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from);
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|index| *index < items.len());
    thread::scope(|scope| {
        for _ in 0..threads.min(items.len()) {
            scope.spawn(|| {
                while let Some(index) = take() {
                    results[index].get_or_init(|| work(&items[index]));
                }
            });
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
