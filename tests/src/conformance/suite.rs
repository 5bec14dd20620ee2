//! Finds the tests of the suites in `suites.txt`, and runs one.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Status;

/// What coreutils' `timeout` exits with when it has ended the program.
const TIMED_OUT: i32 = 124;

pub struct Test {
    /// `suite/test`
    pub name: String,
    program: PathBuf,
    pub arguments: Vec<String>,
}

/// The tests whose names begin with one of `filters`, or all if there is none.
pub fn list_tests(suites: &str, cts: &Path, filters: &[String]) -> io::Result<Vec<Test>> {
    let lines = suites.lines().filter(|line| !line.starts_with('#'));
    let lines: Vec<Vec<_>> = lines.map(|line| line.split_whitespace().collect()).collect();
    let wanted = |test: &dyn Fn(&str) -> bool| filters.is_empty() || filters.iter().any(|filter| test(filter));
    let mut tests = Vec::new();
    for line in &lines {
        let &[suite, program, ref arguments @ ..] = &line[..] else { continue };
        let prefix = format!("{suite}/");
        if suite.contains('/') || !wanted(&|filter| prefix.starts_with(filter) || filter.starts_with(&prefix)) {
            continue;
        }
        let program = std::path::absolute(cts.join(program))?;
        let listing = Command::new(&program).arg("--list").output();
        let listing = listing.map_err(|error| io::Error::other(format!("{}: {error}", program.display())))?;
        let listing = String::from_utf8_lossy(&listing.stdout);
        for name in listing.lines().filter_map(|line| line.strip_prefix('\t')).map(|test| format!("{prefix}{test}")) {
            if wanted(&|filter| name.starts_with(filter)) {
                let own = lines.iter().find(|line| line.first() == Some(&name.as_str()));
                let arguments = own.map_or(arguments, |line| &line[1..]).iter().map(|&word| word.into()).collect();
                tests.push(Test { name, program: program.clone(), arguments });
            }
        }
    }
    Ok(tests)
}

impl Test {
    /// Writes what it prints into `logs`.
    pub fn run(&self, timeout: u32, logs: &Path) -> io::Result<Status> {
        let (suite, test) = self.name.split_once('/').expect("a name has a suite");
        let log = File::create(logs.join(format!("{suite}.{test}.log")))?;
        let results = tempfile::NamedTempFile::new()?;
        let mut command = Command::new("timeout");
        command.args(["--kill-after=10", &timeout.to_string()]).arg(&self.program).args(&self.arguments);
        // A suite that is one test takes names of its own, and not that test's.
        command.args((test != suite).then_some(test));
        command.current_dir(self.program.parent().expect("an absolute path"));
        command.env("CL_CONFORMANCE_RESULTS_FILENAME", results.path());
        let exit = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).status()?;
        let results = fs::read_to_string(results.path())?;
        Ok(match exit.code() {
            Some(0) if results.contains(&format!("\"{test}\": \"pass\"")) => Status::Pass,
            // A suite that the device cannot run at all writes no results.
            Some(0) if !results.contains("\"fail\"") => Status::Skip,
            Some(TIMED_OUT) => Status::Timeout,
            Some(..TIMED_OUT | 255) => Status::Fail,
            _ => Status::Crash,
        })
    }
}
