//! Locations, and the files and macro expansions that they point into.

use std::sync::Arc;

use crate::file::File;

/// A byte of one inclusion of a file, or a token of one expansion of a macro. The default is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location(u32);

const IN_MACRO: u32 = 1 << 31;

impl Location {
    pub(crate) fn offset(self, by: usize) -> Self {
        Self(self.0 + by as u32)
    }

    fn is_in_macro(self) -> bool {
        self.0 >= IN_MACRO
    }
}

/// A place as a person counts it: from 1, and obeying `#line`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

struct Inclusion {
    start: Location,
    file: Arc<File>,
    included_at: Option<Location>,
    renumberings: Vec<Renumbering>,
}

/// What a `#line` directive says.
struct Renumbering {
    first_line: u32,
    number: u32,
    name: Arc<str>,
}

/// A macro's name, and where each token of its replacement list is written.
pub(crate) struct MacroSpelling {
    pub name: Arc<str>,
    pub tokens: Vec<Location>,
}

struct Expansion {
    start: Location,
    call: Location,
    /// The outermost call, which is in a file.
    root: Location,
    spelling: Arc<MacroSpelling>,
}

#[derive(Default)]
pub struct Sources {
    inclusions: Vec<Inclusion>,
    expansions: Vec<Expansion>,
}

impl Sources {
    /// Where the token is written, or for a token of a macro, where the outermost macro is called.
    pub fn position(&self, location: Location) -> Position<'_> {
        let Some((inclusion, offset)) = self.inclusion(self.root(location)) else { return Position::default() };
        let (line, line_start) = inclusion.file.line_at(offset);
        let column = offset - line_start + 1;
        let renumberings = &inclusion.renumberings;
        match renumberings[..renumberings.partition_point(|renumbering| renumbering.first_line <= line)].last() {
            Some(Renumbering { first_line, number, name }) => {
                Position { file: name, line: number.saturating_add(line - first_line), column }
            }
            None => Position { file: &inclusion.file.name, line, column },
        }
    }

    /// Returns the location of the file's first byte.
    pub(crate) fn add_inclusion(&mut self, file: Arc<File>, included_at: Option<Location>) -> Location {
        let start = self.inclusions.last().map_or(Location(1), |last| last.start.offset(last.file.text.len() + 1));
        self.inclusions.push(Inclusion { start, file, included_at, renumberings: Vec::new() });
        start
    }

    /// Returns the location of the replacement list's first token.
    pub(crate) fn add_expansion(&mut self, spelling: &Arc<MacroSpelling>, call: Location) -> Location {
        let next = |last: &Expansion| last.start.offset(last.spelling.tokens.len());
        let start = self.expansions.last().map_or(Location(IN_MACRO), next);
        if !spelling.tokens.is_empty() {
            self.expansions.push(Expansion { start, call, root: self.root(call), spelling: spelling.clone() });
        }
        start
    }

    /// Gives `number` to the line after the one that holds `location`.
    pub(crate) fn renumber(&mut self, location: Location, number: u32, name: Arc<str>) {
        let index = self.inclusions.partition_point(|inclusion| inclusion.start.0 <= location.0) - 1;
        let inclusion = &mut self.inclusions[index];
        let first_line = inclusion.file.line_at(location.0 - inclusion.start.0).0 + 1;
        inclusion.renumberings.push(Renumbering { first_line, number, name });
    }

    /// The macros that produced a token, outermost first: each one's name and the place in its definition.
    pub(crate) fn macro_trail(&self, mut location: Location) -> Vec<(&str, Location)> {
        let mut trail = Vec::new();
        while let Some(Expansion { start, call, spelling, .. }) = self.expansion(location) {
            trail.push((&*spelling.name, spelling.tokens[(location.0 - start.0) as usize]));
            location = *call;
        }
        trail.reverse();
        trail
    }

    /// The `#include` directives that lead to a token, innermost first.
    pub(crate) fn include_trail(&self, location: Location) -> impl Iterator<Item = Location> {
        let includer = |location: &Location| self.inclusion(self.root(*location))?.0.included_at;
        std::iter::successors(includer(&location), includer)
    }

    /// The line that [`Self::position`] points into.
    pub(crate) fn line(&self, location: Location) -> Option<&str> {
        let (inclusion, offset) = self.inclusion(self.root(location))?;
        Some(inclusion.file.line(inclusion.file.line_at(offset).0))
    }

    fn root(&self, location: Location) -> Location {
        self.expansion(location).map_or(location, |expansion| expansion.root)
    }

    fn expansion(&self, location: Location) -> Option<&Expansion> {
        let end = || self.expansions.partition_point(|expansion| expansion.start.0 <= location.0);
        location.is_in_macro().then(|| &self.expansions[end() - 1])
    }

    fn inclusion(&self, location: Location) -> Option<(&Inclusion, u32)> {
        let end = self.inclusions.partition_point(|inclusion| inclusion.start.0 <= location.0);
        self.inclusions[..end].last().map(|inclusion| (inclusion, location.0 - inclusion.start.0))
    }
}
