//! A device's results, one line for each test: `suite/test status arguments # note`.

use std::collections::BTreeMap;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Pass,
    Skip,
    Fail,
    Crash,
    Timeout,
}

const STATUSES: [(Status, &str); 5] = [
    (Status::Pass, "pass"),
    (Status::Skip, "skip"),
    (Status::Fail, "fail"),
    (Status::Crash, "crash"),
    (Status::Timeout, "timeout"),
];

impl Status {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Pass | Self::Skip)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(STATUSES[*self as usize].1)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub status: Status,
    pub arguments: String,
    /// Whose fault a failure is, and what shows it. Written by hand, and kept as long as the test fails.
    pub note: String,
}

#[derive(Default)]
pub struct Ledger {
    /// The device and its driver.
    pub title: String,
    pub entries: BTreeMap<String, Entry>,
}

impl Ledger {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut ledger = Self::default();
        for line in text.lines() {
            let (result, note) = line.split_once('#').unwrap_or((line, ""));
            let mut words = result.split_whitespace();
            let Some(test) = words.next() else { continue };
            let status = words.next().and_then(|word| STATUSES.iter().find(|entry| entry.1 == word));
            let &(status, _) = status.ok_or_else(|| format!("no status in the ledger's line `{line}`"))?;
            let entry = Entry { status, arguments: words.collect::<Vec<_>>().join(" "), note: note.trim().into() };
            ledger.entries.insert(test.into(), entry);
        }
        Ok(ledger)
    }

    /// Gives whether the result is a regression: a test that passed no longer does, or one fails for the first time.
    pub fn record(&mut self, test: &str, status: Status, arguments: String) -> bool {
        let old = self.entries.remove(test);
        let regressed = match old.as_ref().map(|old| old.status) {
            Some(Status::Pass) => status != Status::Pass,
            old => status.is_failure() && !old.is_some_and(Status::is_failure),
        };
        let note = old.filter(|_| status.is_failure()).map(|old| old.note).unwrap_or_default();
        self.entries.insert(test.into(), Entry { status, arguments, note });
        regressed
    }

    /// Whether the test has passed, or was skipped, with these arguments.
    pub fn is_settled(&self, test: &str, arguments: &str) -> bool {
        self.entries.get(test).is_some_and(|entry| !entry.status.is_failure() && entry.arguments == arguments)
    }

    pub fn summary(&self) -> String {
        let count = |status| self.entries.values().filter(|entry| entry.status == status).count();
        STATUSES.map(|(status, name)| format!("{} {name}", count(status))).join(", ")
    }
}

impl fmt::Display for Ledger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# {}\n# {}", self.title, self.summary())?;
        self.entries.iter().try_for_each(|(test, Entry { status, arguments, note })| {
            let line = format!("{test} {status} {arguments}");
            writeln!(f, "{}{}{note}", line.trim_end(), if note.is_empty() { "" } else { " # " })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn regressions_are_reported_and_notes_last_while_a_test_fails() {
        let mut ledger =
            Ledger::parse("# old\na/1 pass\na/2 fail -w # the driver's\na/3 fail # mended\na/4 pass").unwrap();
        ledger.title = "device".into();
        let results = [Status::Timeout, Status::Crash, Status::Pass, Status::Skip, Status::Fail, Status::Skip];
        let regressed: Vec<_> =
            results.iter().zip(1..).map(|(&status, n)| ledger.record(&format!("a/{n}"), status, "-w".into())).collect();
        assert_eq!(regressed, [true, false, false, true, true, false]);
        assert_eq!(
            ledger.to_string(),
            "# device\n# 1 pass, 2 skip, 1 fail, 1 crash, 1 timeout\na/1 timeout -w\na/2 crash -w # the driver's\n\
             a/3 pass -w\na/4 skip -w\na/5 fail -w\na/6 skip -w\n"
        );
    }
}
