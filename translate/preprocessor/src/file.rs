//! A file after translation phases 1 and 2: UTF-8, with plain line ends and without trigraphs or line splices.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

/// A byte that is not UTF-8 becomes the private-use character this far above it, so that a literal can restore it.
const RAW_BYTE_BASE: u32 = 0x10_FF00;

const TRIGRAPHS: [(u8, char); 9] = [
    (b'=', '#'),
    (b'(', '['),
    (b'/', '\\'),
    (b')', ']'),
    (b'\'', '^'),
    (b'<', '{'),
    (b'!', '|'),
    (b'>', '}'),
    (b'-', '~'),
];

/// Where a file came from, which is its identity and decides where its `#include "…"` looks first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Unnamed,
    Embedded(PathBuf),
    Disk(PathBuf),
}

pub(crate) struct File {
    pub name: Arc<str>,
    pub origin: Origin,
    pub text: String,
    /// Where each line of the original starts in `text`. A spliced line has no line feed before it.
    line_starts: Vec<u32>,
}

impl File {
    pub fn new(name: &str, origin: Origin, bytes: &[u8]) -> Self {
        let decoded = decode(bytes);
        let mut rest = decoded.trim_start_matches('\u{FEFF}').trim_end_matches(['\0', '\x1A']);
        let (mut text, mut line_starts) = (String::with_capacity(rest.len()), vec![0]);
        while let Some(end) = rest.bytes().position(|byte| matches!(byte, b'\n' | b'\r')) {
            let line = replace_trigraphs(&rest[..end]);
            // Like Clang, take a backslash before trailing blanks for a splice.
            match line.trim_end_matches([' ', '\t']).strip_suffix('\\') {
                Some(spliced) => text.push_str(spliced),
                None => text.extend([&line, "\n"]),
            }
            line_starts.push(text.len() as u32);
            rest = rest[end..].strip_prefix("\r\n").unwrap_or(&rest[end + 1..]);
        }
        text.push_str(&replace_trigraphs(rest));
        Self { name: name.into(), origin, text, line_starts }
    }

    /// The number, from 1, of the line that holds `offset`, and the offset of its start.
    pub fn line_at(&self, offset: u32) -> (u32, u32) {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        (line as u32, self.line_starts[line - 1])
    }

    pub fn line(&self, number: u32) -> &str {
        let start = self.line_starts[number as usize - 1] as usize;
        let end = self.line_starts.get(number as usize).map_or(self.text.len(), |&end| end as usize);
        self.text[start..end].trim_end_matches('\n')
    }
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(RAW_BYTE_BASE + u32::from(byte))));
        }
        text.into()
    })
}

fn replace_trigraphs(line: &str) -> Cow<'_, str> {
    if !line.as_bytes().contains(&b'?') {
        return line.into();
    }
    let mut replaced = String::with_capacity(line.len());
    for character in line.chars() {
        match TRIGRAPHS.iter().find(|(last, _)| char::from(*last) == character && replaced.ends_with("??")) {
            Some(&(_, meaning)) => replaced.replace_range(replaced.len() - 2.., meaning.encode_utf8(&mut [0; 4])),
            None => replaced.push(character),
        }
    }
    replaced.into()
}

/// The byte that `character` stands for, if the file was not UTF-8 there.
pub(crate) fn raw_byte(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(RAW_BYTE_BASE)?).ok()
}

pub(crate) fn escape_raw_bytes(spelling: &str) -> Cow<'_, str> {
    if spelling.is_ascii() {
        return spelling.into();
    }
    let mut escaped = String::new();
    for character in spelling.chars() {
        match raw_byte(character) {
            Some(byte) => write!(escaped, "\\{byte:o}").expect("a string takes any text"),
            None => escaped.push(character),
        }
    }
    escaped.into()
}
