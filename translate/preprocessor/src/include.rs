//! `#include`: finds a header among the embedded ones, beside its includer, and in the `-I` and working directories.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::file::{File, Origin};
use crate::preprocessor::Preprocessor;
use crate::{Dependency, Header, Location, Punctuator, Token, TokenKind, literal};

const MAX_DEPTH: usize = 200;
/// What an inclusion is charged besides its text, so that tiny headers cannot include each other for minutes.
const INCLUSION_COST: usize = 256;

pub(crate) struct Includes<'a> {
    embedded: FxHashMap<PathBuf, &'a Header<'a>>,
    directories: &'a [PathBuf],
    /// Every place that has been looked at, and what is there.
    visited: FxHashMap<Origin, Option<Arc<File>>>,
    /// The identities of the files that said `#pragma once`.
    once: FxHashSet<Origin>,
    pub dependencies: Vec<Dependency>,
}

struct Request {
    name: String,
    quoted: bool,
    next: bool,
}

impl<'a> Includes<'a> {
    pub fn new(headers: &'a [Header<'a>], directories: &'a [PathBuf]) -> Self {
        // Of two headers with one name, the first is used.
        let embedded = headers.iter().rev().map(|header| (normalise(header.name.as_ref()), header)).collect();
        Self {
            embedded,
            directories,
            visited: FxHashMap::default(),
            once: FxHashSet::default(),
            dependencies: Vec::new(),
        }
    }

    pub fn include_once(&mut self, file: &File) {
        self.once.insert(identity(file));
    }

    /// The file, and the index of the directory after its own.
    fn find(&mut self, request: &Request, includer: &Origin, next: usize) -> Result<(Arc<File>, usize), String> {
        let name = Path::new(&request.name);
        let mut places = vec![(Origin::Embedded(normalise(name)), 0)];
        let beside = |includer: &Path| includer.parent().unwrap_or(includer).join(name);
        match includer {
            _ if request.next && *includer != Origin::Unnamed => places.clear(),
            Origin::Embedded(path) if request.quoted => {
                places.insert(0, (Origin::Embedded(normalise(&beside(path))), 0))
            }
            Origin::Disk(path) if request.quoted => places.push((Origin::Disk(beside(path)), next)),
            _ => {}
        }
        let directories = self.directories.iter().map(PathBuf::as_path).chain([Path::new("")]).enumerate();
        let directories = directories.skip(if request.next { next } else { 0 });
        places.extend(directories.map(|(index, directory)| (Origin::Disk(directory.join(name)), index + 1)));
        for (place, next) in places {
            if let Some(file) = self.load(place).map_err(|error| format!("cannot read `{}`: {error}", request.name))? {
                return Ok((file, next));
            }
        }
        Err(format!("header `{}` is not found", request.name))
    }

    fn load(&mut self, place: Origin) -> io::Result<Option<Arc<File>>> {
        if let Some(known) = self.visited.get(&place) {
            return Ok(known.clone());
        }
        let file = match &place {
            Origin::Embedded(path) => self.embedded.get(path).map(|at| File::new(at.name, place.clone(), at.source)),
            Origin::Disk(path) => {
                let (dependency, contents) = Dependency::read(path)?;
                self.dependencies.push(dependency);
                contents.map(|contents| File::new(&path.to_string_lossy(), place.clone(), &contents))
            }
            Origin::Unnamed => None,
        };
        Ok(self.visited.entry(place).or_insert(file.map(Arc::new)).clone())
    }
}

/// The same for every path that leads to a file.
fn identity(file: &File) -> Origin {
    match &file.origin {
        Origin::Disk(path) => Origin::Disk(path.canonicalize().unwrap_or_else(|_| path.clone())),
        other => other.clone(),
    }
}

/// Resolves `.` and `..` in the name of an embedded header.
fn normalise(name: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in name.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}

impl Preprocessor<'_> {
    pub fn include(&mut self, location: Location, next: bool) {
        let line = self.rest_of_line();
        let Some(request) = self.request(&line, location, next) else { return };
        match self.find(&request) {
            Ok((file, _)) if !self.includes.once.is_empty() && self.includes.once.contains(&identity(&file)) => {}
            Ok(_) if self.files.len() > MAX_DEPTH => {
                self.diagnostics.fatal(location, format!("`#include` is nested more than {MAX_DEPTH} deep"));
            }
            Ok((file, next_directory)) => {
                self.spend(INCLUSION_COST, location);
                self.open(file, Some(location), next_directory);
            }
            Err(message) => self.diagnostics.fatal(line[0].location, message),
        }
    }

    pub fn has_include(&mut self, operand: &[Token], location: Location, next: bool) -> bool {
        self.request(operand, location, next).is_some_and(|request| self.find(&request).is_ok())
    }

    fn find(&mut self, request: &Request) -> Result<(Arc<File>, usize), String> {
        let includer = self.files.last().map(|file| (&file.lexer.file.origin, file.next_directory));
        let (origin, next_directory) = includer.unwrap_or((&Origin::Unnamed, 0));
        self.includes.find(request, origin, next_directory)
    }

    fn request(&mut self, written: &[Token], location: Location, next: bool) -> Option<Request> {
        let computed = written.first().is_some_and(|first| first.kind == TokenKind::Identifier);
        let tokens = if computed { &self.expand(written) } else { written };
        let closing = tokens.iter().position(|token| token.is(Punctuator::Greater));
        let (name, quoted, length) = match (tokens.first(), closing) {
            (Some(first), _) if first.kind == TokenKind::String => {
                (literal::contents(&self.symbols[first.symbol]).to_owned(), true, 1)
            }
            (Some(first), Some(end)) if first.is(Punctuator::Less) => (self.spell(&tokens[1..end]), false, end + 1),
            _ => {
                self.diagnostics.error(location, "expected \"FILE\" or <FILE>");
                return None;
            }
        };
        if let Some(extra) = tokens.get(length) {
            self.diagnostics.warning(extra.location, "extra tokens after the name of the header");
        }
        Some(Request { name, quoted, next })
    }
}
