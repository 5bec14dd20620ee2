//! The contents of character and string literals.

use std::iter::Peekable;
use std::str::Chars;

const SIMPLE_ESCAPES: [(char, u32); 9] =
    [('a', 7), ('b', 8), ('t', 9), ('n', 10), ('v', 11), ('f', 12), ('r', 13), ('e', 27), ('E', 27)];

/// The code units of a literal, without a terminator: UTF-8 bytes, or code points if it has the prefix `L`.
pub fn unescape(spelling: &str) -> Result<Vec<u32>, String> {
    let wide = spelling.starts_with('L');
    let mut characters = contents(spelling).chars().peekable();
    let mut units = Vec::new();
    while let Some(mut character) = characters.next() {
        if character == '\\' {
            if characters.peek().is_some_and(|next| next.is_digit(8) || *next == 'x') {
                let unit = numeric_escape(&mut characters)?;
                let limit = if wide { u32::MAX } else { u8::MAX.into() };
                units.push(unit.filter(|&unit| unit <= limit).ok_or("the escape sequence is out of range")?);
                continue;
            }
            character = character_escape(&mut characters)?;
        }
        if wide {
            units.push(character.into());
        } else {
            units.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from));
        }
    }
    Ok(units)
}

/// What stands between a literal's quotes.
pub(crate) fn contents(spelling: &str) -> &str {
    let quoted = spelling.strip_prefix('L').unwrap_or(spelling);
    quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default()
}

/// Text as it must be written inside a string literal.
pub(crate) fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"")
}

/// The value, unless it overflows.
fn numeric_escape(characters: &mut Peekable<Chars<'_>>) -> Result<Option<u32>, String> {
    let (radix, most) = if characters.next_if_eq(&'x').is_some() { (16, usize::MAX) } else { (8, 3) };
    match digits(characters, radix, most).as_str() {
        "" => Err("`\\x` needs hexadecimal digits".into()),
        digits => Ok(u32::from_str_radix(digits, radix).ok()),
    }
}

fn character_escape(characters: &mut Peekable<Chars<'_>>) -> Result<char, String> {
    let code = match characters.next().unwrap_or('\\') {
        letter @ ('u' | 'U') => {
            let length = if letter == 'u' { 4 } else { 8 };
            let digits = digits(characters, 16, length);
            u32::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == length)
        }
        other => Some(SIMPLE_ESCAPES.iter().find(|(letter, _)| *letter == other).map_or(other.into(), |found| found.1)),
    };
    code.and_then(char::from_u32).ok_or_else(|| "invalid universal character name".into())
}

fn digits(characters: &mut Peekable<Chars<'_>>, radix: u32, most: usize) -> String {
    std::iter::from_fn(|| characters.next_if(|digit| digit.is_digit(radix))).take(most).collect()
}
