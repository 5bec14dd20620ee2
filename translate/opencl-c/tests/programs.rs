//! Compiles the files in `programs/`, whose comments say which errors and warnings each line must get.
//!
//! A line `// options: …` begins another program in the same file.

use std::fs;
use std::path::Path;

use scoria_interface::{Options, Stage, Target};
use scoria_opencl_c::compile;

struct Program {
    file: String,
    options: Options,
    /// Padded so that its lines have their numbers in the file.
    source: String,
}

fn programs() -> Vec<Program> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let mut programs = Vec::new();
    for path in paths {
        let (text, mut lines_before) = (format!("\n{}", fs::read_to_string(&path).unwrap()), 0);
        for (index, part) in text.split("// options:").enumerate() {
            let (options, source) = part.split_once('\n').unwrap();
            let source = "\n".repeat(lines_before + usize::from(index > 0)) + source;
            lines_before = source.matches('\n').count();
            programs.push(Program {
                file: path.display().to_string(),
                options: Options::parse(options.as_bytes(), Stage::Build).unwrap(),
                source,
            });
        }
    }
    programs
}

/// The line and the text of each error and warning.
fn diagnostics(log: &str) -> Vec<(usize, String)> {
    let mut found = Vec::<(usize, String)>::new();
    for line in log.lines() {
        if line.starts_with("error: ") || line.starts_with("warning: ") {
            found.push((0, line.into()));
        } else if let Some((number @ 0, text)) = found.last_mut() {
            match line.trim_start().strip_prefix("--> <source>:") {
                Some(place) => *number = place.split(':').next().unwrap().parse().unwrap(),
                None => text.push_str(line),
            }
        }
    }
    found
}

#[test]
fn each_line_gets_the_diagnostics_that_it_names() {
    let mut failures = Vec::new();
    for Program { file, options, source } in programs() {
        let compilation = compile(source.as_bytes(), &[], &options, &Target::desktop());
        let mut found = diagnostics(&compilation.log);
        for (number, line) in (1..).zip(source.lines()) {
            for level in ["error: ", "warning: "] {
                let Some((_, wanted)) = line.split_once(&format!("// {level}")) else { continue };
                match found
                    .iter()
                    .position(|(at, text)| *at == number && text.starts_with(level) && text.contains(wanted))
                {
                    Some(index) => _ = found.remove(index),
                    None => failures.push(format!("{file}:{number}: missing {level}{wanted}")),
                }
            }
        }
        failures.extend(found.iter().map(|(number, text)| format!("{file}:{number}: unexpected {text}")));
        if compilation.module.is_some() == source.contains("// error: ") {
            failures.push(format!("{file}: the outcome disagrees with the comments"));
        }
        failures.extend(compilation.module.and_then(|module| scoria_ir::verify(&module).err()));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_damaged_program_gets_an_error_or_valid_ir() {
    let mut random = fastrand::Rng::with_seed(1);
    for Program { options, source, .. } in programs() {
        let code = source.lines().map(|line| line.split("//").next().unwrap().to_owned() + "\n").collect::<String>();
        let words: Vec<&str> = code.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').collect();
        for _ in 0..20 {
            let mut damaged = words.clone();
            for _ in 0..random.usize(1..4) {
                damaged[random.usize(..words.len())] =
                    if random.bool() { "" } else { words[random.usize(..words.len())] };
            }
            let damaged = damaged.concat();
            let compilation = compile(damaged.as_bytes(), &[], &options, &Target::desktop());
            match compilation.module {
                Some(module) => assert_eq!(scoria_ir::verify(&module), Ok(()), "{damaged}"),
                None => assert!(compilation.log.contains("error: "), "{damaged}"),
            }
        }
    }
}
