//! Splits a file into preprocessing tokens.

use std::sync::Arc;

use crate::file::{File, escape_raw_bytes};
use crate::{Location, Punctuator, Symbol, Symbols, Token, TokenKind};

pub(crate) struct Lexer {
    pub file: Arc<File>,
    start: Location,
    offset: usize,
    /// No token has been read from the current line.
    at_line_start: bool,
    pub unterminated_comment: Option<Location>,
}

impl Lexer {
    pub fn new(file: Arc<File>, start: Location) -> Self {
        Self { file, start, offset: 0, at_line_start: true, unterminated_comment: None }
    }

    pub fn location(&self) -> Location {
        self.start.offset(self.offset)
    }

    /// The next token, and whether it is the first of its line.
    pub fn next(&mut self, symbols: &mut Symbols) -> (Token, bool) {
        let space_before = self.skip_space(true);
        let first = self.at_line_start;
        (Token { space_before, ..self.token(symbols) }, first)
    }

    pub fn next_in_line(&mut self, symbols: &mut Symbols) -> Option<Token> {
        let space_before = self.skip_space(false);
        (!self.at_line_end()).then(|| Token { space_before, ..self.token(symbols) })
    }

    pub fn rest_of_line(&mut self, symbols: &mut Symbols) -> Vec<Token> {
        std::iter::from_fn(|| self.next_in_line(symbols)).collect()
    }

    pub fn is_before_left_paren(&mut self) -> bool {
        let saved = (self.offset, self.at_line_start);
        self.skip_space(true);
        let found = self.rest().starts_with('(');
        (self.offset, self.at_line_start) = saved;
        found
    }

    /// Passes the rest of the line, and returns it as written.
    pub fn skip_line(&mut self) -> &str {
        let start = self.offset;
        loop {
            let plain = self.rest().bytes().position(|byte| matches!(byte, b'\n' | b'/' | b'"' | b'\''));
            self.offset += plain.unwrap_or(self.rest().len());
            self.skip_space(false);
            if self.at_line_end() {
                return &self.file.text[start..self.offset];
            }
            self.offset += scan(self.rest()).1;
        }
    }

    /// Passes lines until one starts with `#`, and passes that. Returns false at the end of the file.
    pub fn skip_to_directive(&mut self) -> bool {
        loop {
            self.skip_line();
            self.skip_space(true);
            let (kind, length) = scan(self.rest());
            self.offset += length;
            if matches!(kind, TokenKind::End | TokenKind::Punctuator(Punctuator::Hash)) {
                return kind != TokenKind::End;
            }
        }
    }

    fn rest(&self) -> &str {
        &self.file.text[self.offset..]
    }

    fn at_line_end(&self) -> bool {
        matches!(self.file.text.as_bytes().get(self.offset), None | Some(b'\n'))
    }

    fn token(&mut self, symbols: &mut Symbols) -> Token {
        let (kind, length) = scan(self.rest());
        let token = Token::new(kind, intern(symbols, kind, &self.rest()[..length]), self.location());
        self.offset += length;
        self.at_line_start = false;
        token
    }

    /// Returns whether there was any white space or comment.
    fn skip_space(&mut self, across_lines: bool) -> bool {
        let start = self.offset;
        loop {
            self.offset += match self.file.text.as_bytes()[self.offset..] {
                [b' ' | b'\t' | b'\x0B' | b'\x0C' | b'\0', ..] => 1,
                [b'\n', ..] if across_lines => {
                    self.at_line_start = true;
                    1
                }
                [b'/', b'/', ..] => self.rest().find('\n').unwrap_or(self.rest().len()),
                [b'/', b'*', ..] => self.rest()[2..].find("*/").map(|end| end + 4).unwrap_or_else(|| {
                    self.unterminated_comment = Some(self.location());
                    self.rest().len()
                }),
                // A program joined from several files has a byte-order mark at the start of each.
                [0x80..=0xFF, ..] => match self.rest().chars().next() {
                    Some(space) if space.is_whitespace() || space == '\u{FEFF}' => space.len_utf8(),
                    _ => break,
                },
                _ => break,
            };
        }
        self.offset > start
    }
}

pub(crate) fn intern(symbols: &mut Symbols, kind: TokenKind, spelling: &str) -> Symbol {
    match kind {
        TokenKind::Punctuator(punctuator) if punctuator.spelling().len() == spelling.len() => Symbol::of(punctuator),
        TokenKind::Identifier | TokenKind::Number => symbols.intern(spelling),
        _ => symbols.intern(&escape_raw_bytes(spelling)),
    }
}

/// The kind and length of the token that `text` starts with.
pub(crate) fn scan(text: &str) -> (TokenKind, usize) {
    let bytes = text.as_bytes();
    match bytes {
        [] => (TokenKind::End, 0),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, number_length(bytes)),
        [b'"' | b'\'', ..] => literal(bytes, 0),
        [b'L', b'"' | b'\'', ..] => literal(bytes, 1),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80..=0xFF, ..] => match identifier_length(text) {
            0 => (TokenKind::Stray, text.chars().next().map_or(1, char::len_utf8)),
            length => (TokenKind::Identifier, length),
        },
        _ => punctuator(bytes).map_or((TokenKind::Stray, 1), |(found, length)| (TokenKind::Punctuator(found), length)),
    }
}

fn continues_identifier(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$')
}

fn identifier_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut length = 0;
    while length < bytes.len() {
        length += match bytes[length] {
            byte if continues_identifier(byte) => 1,
            0x80.. => match text[length..].chars().next() {
                Some(letter) if letter.is_alphanumeric() => letter.len_utf8(),
                _ => break,
            },
            _ => break,
        };
    }
    length
}

fn number_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += match bytes[length..] {
            [b'e' | b'E' | b'p' | b'P', b'+' | b'-', ..] => 2,
            [byte, ..] if byte == b'.' || continues_identifier(byte) => 1,
            _ => return length,
        };
    }
}

/// An unterminated literal takes the rest of its line.
fn literal(bytes: &[u8], prefix: usize) -> (TokenKind, usize) {
    let quote = bytes[prefix];
    let kind = if quote == b'"' { TokenKind::String } else { TokenKind::Character };
    let mut length = prefix + 1;
    loop {
        length += match bytes[length..] {
            [] | [b'\n', ..] => return (TokenKind::Stray, length),
            [b'\\', escaped, ..] if escaped != b'\n' => 2,
            [byte, ..] if byte == quote => return (kind, length + 1),
            _ => 1,
        };
    }
}

fn punctuator(bytes: &[u8]) -> Option<(Punctuator, usize)> {
    Some(match bytes {
        [b'%', b':', b'%', b':', ..] => (Punctuator::HashHash, 4),
        [b'%', b':', ..] => (Punctuator::Hash, 2),
        [b'<', b':', ..] => (Punctuator::LeftBracket, 2),
        [b':', b'>', ..] => (Punctuator::RightBracket, 2),
        [b'<', b'%', ..] => (Punctuator::LeftBrace, 2),
        [b'%', b'>', ..] => (Punctuator::RightBrace, 2),
        _ => Punctuator::at_start_of(bytes).map(|found| (found, found.spelling().len()))?,
    })
}
