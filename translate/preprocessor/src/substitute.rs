//! Makes a macro's replacement: arguments, `#`, `##` and `__VA_OPT__`.

use crate::definition::{Definition, Operand, Part};
use crate::preprocessor::Preprocessor;
use crate::{Location, Punctuator, Token, TokenKind, lexer, literal};

struct Call<'a> {
    /// Omitted variable arguments have no entry.
    arguments: &'a [Vec<Token>],
    /// Each argument after macro expansion, once it is needed.
    expanded: Vec<Option<Vec<Token>>>,
    /// The index of the variable arguments.
    variadic: Option<usize>,
    start: Location,
}

impl<'a> Call<'a> {
    fn written(&self, index: usize) -> &'a [Token] {
        self.arguments.get(index).map_or(&[], Vec::as_slice)
    }
}

impl Preprocessor<'_> {
    pub fn substitute(&mut self, definition: &Definition, arguments: &[Vec<Token>], location: Location) -> Vec<Token> {
        let parameters = definition.parameters.as_ref();
        let count = parameters.map_or(0, |parameters| parameters.indices.len());
        if !self.spend(definition.spelling.tokens.len() + 1, location) {
            return Vec::new();
        }
        let mut call = Call {
            arguments,
            expanded: vec![None; count],
            variadic: parameters.filter(|parameters| parameters.variadic).map(|_| count - 1),
            start: self.sources.add_expansion(&definition.spelling, location),
        };
        let mut replacement = Vec::with_capacity(definition.body.len());
        self.substitute_parts(&definition.body, &mut call, &mut replacement);
        replacement
    }

    fn substitute_parts(&mut self, parts: &[Part], call: &mut Call<'_>, output: &mut Vec<Token>) {
        // Where the current run of pasted operands starts, and whether space comes before it.
        let (mut run, mut space) = (output.len(), false);
        for (index, part) in parts.iter().enumerate() {
            let start = output.len();
            if !part.pasted_to_previous {
                (run, space) = (start, part.token.space_before || (space && run == start));
            }
            let pasted = part.pasted_to_previous || parts.get(index + 1).is_some_and(|next| next.pasted_to_previous);
            self.operand(part, pasted, call, output);
            if part.pasted_to_previous && run < start {
                let is_variadic = call.variadic.is_some_and(|index| part.operand == Operand::Argument(index));
                if is_variadic && output[start - 1].is(Punctuator::Comma) {
                    // `, ## __VA_ARGS__` loses its comma if the arguments are omitted, though not if they are empty.
                    output.pop_if(|_| call.variadic == Some(call.arguments.len()));
                } else if start < output.len() {
                    self.paste(output, start, call.start.offset(part.index));
                }
            }
            if let Some(first) = output.get_mut(run) {
                first.space_before = space;
            }
        }
    }

    fn operand(&mut self, part: &Part, pasted: bool, call: &mut Call<'_>, output: &mut Vec<Token>) {
        let (start, location) = (output.len(), call.start.offset(part.index));
        match part.operand {
            Operand::Token => return output.push(Token { location, ..part.token }),
            _ if self.diagnostics.has_fatal() => return,
            Operand::Argument(index) if pasted || part.stringized => output.extend(call.written(index)),
            Operand::Argument(index) => output.extend(self.expanded_argument(call, index)),
            Operand::Optional(ref parts) => {
                if call.variadic.is_some_and(|index| !self.expanded_argument(call, index).is_empty()) {
                    self.substitute_parts(parts, call, output);
                }
            }
        }
        self.spend(output.len() - start, location);
        if part.stringized {
            let string = self.stringize(&output.split_off(start), location);
            output.push(string);
        }
    }

    fn expanded_argument<'c>(&mut self, call: &'c mut Call<'_>, index: usize) -> &'c [Token] {
        let written = call.written(index);
        if call.expanded[index].is_none() && written.iter().all(|token| self.macros.get(token.symbol).is_none()) {
            return written;
        }
        call.expanded[index].get_or_insert_with(|| self.expand(written))
    }

    fn stringize(&mut self, tokens: &[Token], location: Location) -> Token {
        let mut text = String::from('"');
        for (index, token) in tokens.iter().enumerate() {
            if !self.spend_bytes(self.symbols[token.symbol].len(), location) {
                break;
            }
            if token.space_before && index > 0 {
                text.push(' ');
            }
            match token.kind {
                TokenKind::String | TokenKind::Character => text += &literal::escape(&self.symbols[token.symbol]),
                _ => text += &self.symbols[token.symbol],
            }
        }
        text.push('"');
        if lexer::scan(&text) != (TokenKind::String, text.len()) {
            self.diagnostics.error(location, format!("`#` makes {text}, which is not a string literal"));
            text = "\"\"".into();
        }
        Token::new(TokenKind::String, self.symbols.intern(&text), location)
    }

    /// Joins the token at `right` to the one before it.
    fn paste(&mut self, tokens: &mut Vec<Token>, right: usize, location: Location) {
        let left = tokens[right - 1];
        let text = [&self.symbols[left.symbol], &self.symbols[tokens[right].symbol]].concat();
        let (kind, length) = lexer::scan(&text);
        if length < text.len() {
            self.diagnostics.error(location, format!("`##` makes `{text}`, which is not one token"));
        } else if self.spend_bytes(length, location) {
            let symbol = lexer::intern(&mut self.symbols, kind, &text);
            tokens[right - 1] = Token { kind, symbol, inert: false, location, ..left };
            tokens.remove(right);
        }
    }
}
