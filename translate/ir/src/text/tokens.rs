//! One line of the text form, as words, punctuation and quoted strings.

use std::str::FromStr;

pub type Result<T> = std::result::Result<T, String>;

const PUNCTUATION: &[char] = &['(', ')', ':', '=', '{', '}'];

/// Quotes bytes, writing those that are not plain ASCII as `\` and two hexadecimal digits.
pub fn quote(bytes: impl AsRef<[u8]>) -> String {
    let escaped = bytes.as_ref().iter().map(|&byte| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02x}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// Commas count as spaces.
#[derive(Clone)]
pub struct Line<'a> {
    pub number: usize,
    rest: &'a str,
}

impl<'a> Line<'a> {
    pub fn new(number: usize, rest: &'a str) -> Self {
        Self { number, rest }
    }

    pub fn error<T>(&self, message: impl std::fmt::Display) -> Result<T> {
        Err(format!("line {}: {message}", self.number))
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.clone().next()
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek() == Some(token) && self.next().is_some()
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        self.read(&format!("`{token}`"), |found| (found == token).then_some(()))
    }

    pub fn end(&mut self) -> Result<()> {
        self.next().map_or(Ok(()), |token| self.error(format_args!("unexpected `{token}`")))
    }

    pub fn read<T>(&mut self, what: &str, parse: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        let token = self.next();
        match token.and_then(parse) {
            Some(item) => Ok(item),
            None => self.error(format_args!("expected {what}, found `{}`", token.unwrap_or("the line's end"))),
        }
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        self.read("a number", |token| token.parse().ok())
    }

    /// A number after its keyword.
    pub fn field<T: FromStr>(&mut self, keyword: &str) -> Result<T> {
        self.expect(keyword)?;
        self.number()
    }

    pub fn bytes(&mut self) -> Result<Vec<u8>> {
        self.read("a string", unquote)
    }

    pub fn string(&mut self) -> Result<String> {
        self.read("a string", |token| String::from_utf8(unquote(token)?).ok())
    }

    /// Items in parentheses, or none if no parenthesis follows.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        if self.eat("(") {
            while !self.eat(")") {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }
}

pub fn unquote(token: &str) -> Option<Vec<u8>> {
    let mut pieces = token.strip_prefix('"')?.strip_suffix('"')?.split('\\');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, plain) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(plain.as_bytes());
    }
    Some(bytes)
}

impl<'a> Iterator for Line<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let is_space = |c: char| c.is_whitespace() || c == ',';
        let rest = self.rest.trim_start_matches(is_space);
        if rest.is_empty() || rest.starts_with("//") {
            return None;
        }
        let mut quoted = false;
        let end = rest.find(|c| {
            quoted ^= c == '"';
            !quoted && (is_space(c) || PUNCTUATION.contains(&c))
        });
        let token;
        (token, self.rest) = rest.split_at(end.map_or(rest.len(), |end| end.max(1)));
        Some(token)
    }
}
