//! Errors and warnings, and the build log that is made of them.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use scoria_interface::{Options, Switches};

use crate::file::raw_byte;
use crate::{Location, Sources, lexer};

const MAX_ERRORS: usize = 20;
const MAX_WARNINGS: usize = 50;
const MAX_NOTES: usize = 16;
/// A longer trail of macros or includes loses its middle.
const MAX_TRAIL: usize = 6;
const MAX_MESSAGE_CHARACTERS: usize = 1000;
/// How much of a line is read on each side of a token. A program made by stringizing is all on one line.
const MAX_CONTEXT_CHARACTERS: usize = 200;

struct Diagnostic {
    level: Level<'static>,
    location: Location,
    message: String,
    notes: Vec<(Location, String)>,
}

#[derive(Default)]
pub struct Diagnostics {
    switches: Switches,
    kept: Vec<Diagnostic>,
    /// Whether the last diagnostic was kept, and so takes notes.
    takes_notes: bool,
    errors: usize,
    warnings: usize,
    fatal: bool,
}

impl Diagnostics {
    pub fn new(options: &Options) -> Self {
        Self { switches: options.switches, ..Self::default() }
    }

    pub fn error(&mut self, location: Location, message: impl Into<String>) {
        let keep = !self.is_full();
        self.errors += 1;
        self.report(keep, Level::ERROR, location, message.into());
    }

    pub fn warning(&mut self, location: Location, message: impl Into<String>) {
        if self.switches.contains(Switches::NO_WARNINGS) {
            self.takes_notes = false;
        } else if self.switches.contains(Switches::WARNINGS_ARE_ERRORS) {
            self.error(location, message.into() + " [-Werror]");
        } else {
            self.warnings += 1;
            self.report(self.warnings <= MAX_WARNINGS && !self.is_full(), Level::WARNING, location, message.into());
        }
    }

    /// Adds to the last error or warning.
    pub fn note(&mut self, location: Location, message: impl Into<String>) {
        if let Some(last) = self.kept.last_mut().filter(|last| self.takes_notes && last.notes.len() < MAX_NOTES) {
            last.notes.push((location, shorten(message.into())));
        }
    }

    /// An error after which any other would be noise.
    pub(crate) fn fatal(&mut self, location: Location, message: impl Into<String>) {
        self.error(location, message);
        self.fatal = true;
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether preprocessing stopped early, so that the tokens are not worth parsing.
    pub fn has_fatal(&self) -> bool {
        self.fatal
    }

    /// Whether further errors are dropped.
    pub fn is_full(&self) -> bool {
        self.fatal || self.errors >= MAX_ERRORS
    }

    fn report(&mut self, keep: bool, level: Level<'static>, location: Location, message: String) {
        self.takes_notes = keep;
        if keep {
            self.kept.push(Diagnostic { level, location, message: shorten(message), notes: Vec::new() });
        }
    }

    pub fn render(&self, sources: &Sources) -> String {
        let mut log = String::new();
        for diagnostic in &self.kept {
            log.extend([&Renderer::plain().render(&diagnostic.groups(sources)), "\n"]);
        }
        if self.warnings > MAX_WARNINGS {
            log += &format!("note: {} more warnings are not shown\n", self.warnings - MAX_WARNINGS);
        }
        if self.errors >= MAX_ERRORS {
            log += &format!("note: the log stops after {MAX_ERRORS} errors\n");
        }
        log
    }
}

impl Diagnostic {
    fn groups<'a>(&self, sources: &'a Sources) -> Vec<Group<'a>> {
        let mut first = group(sources, self.level.clone(), self.location, self.message.clone());
        for includer in ends(sources.include_trail(self.location).collect()) {
            let position = sources.position(includer);
            first = first.element(Level::NOTE.message(format!("included from {}:{}", position.file, position.line)));
        }
        let macros = ends(sources.macro_trail(self.location)).into_iter();
        let macros = macros.map(|(name, location)| (location, shorten(format!("expanded from macro `{name}`"))));
        let notes = macros.chain(self.notes.iter().cloned());
        [first].into_iter().chain(notes.map(|(location, note)| group(sources, Level::NOTE, location, note))).collect()
    }
}

fn group<'a>(sources: &'a Sources, level: Level<'a>, location: Location, message: String) -> Group<'a> {
    let group = Group::with_title(level.primary_title(message));
    let Some(line) = sources.line(location) else { return group };
    let position = sources.position(location);
    let (before, rest) = line.split_at((position.column as usize - 1).min(line.len()));
    let (token, after) = rest.split_at(lexer::scan(rest).1);
    let mut shown: Vec<char> = before.chars().rev().take(MAX_CONTEXT_CHARACTERS).collect();
    shown.reverse();
    let is_cut = before.chars().nth(MAX_CONTEXT_CHARACTERS).is_some();
    let before = as_latin1(shown);
    let [token, after] = [token, after].map(|text| as_latin1(text.chars().take(MAX_CONTEXT_CHARACTERS)));
    let annotation = AnnotationKind::Primary.span(before.len()..before.len() + token.len());
    let (line, column) = (position.line as usize, position.column as usize);
    let snippet = Snippet::source(before + &token + &after).line_start(line).annotation(annotation);
    if is_cut {
        // The renderer would count the column from the cut.
        group.element(Origin::path(position.file).line(line).char_column(column)).element(snippet)
    } else {
        group.element(snippet.path(position.file))
    }
}

fn as_latin1(text: impl IntoIterator<Item = char>) -> String {
    text.into_iter().map(|character| raw_byte(character).map_or(character, char::from)).collect()
}

fn ends<T>(mut trail: Vec<T>) -> Vec<T> {
    if trail.len() > MAX_TRAIL {
        trail.drain(MAX_TRAIL / 2..trail.len() - MAX_TRAIL / 2);
    }
    trail
}

fn shorten(mut message: String) -> String {
    if let Some((end, _)) = message.char_indices().nth(MAX_MESSAGE_CHARACTERS) {
        message.replace_range(end.., "...");
    }
    message
}
