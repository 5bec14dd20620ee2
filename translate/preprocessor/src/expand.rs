//! Finds macro calls, collects their arguments and rescans their replacements (C99 6.10.3).

use crate::builtin_macros::Builtin;
use crate::definition::{Definition, Macro, Parameters};
use crate::preprocessor::Preprocessor;
use crate::{Location, Punctuator, Symbol, Token, TokenKind};

/// Calls within arguments are expanded by recursion, which this bounds.
const MAX_NESTING: usize = 256;

/// Tokens that are read before the file goes on.
#[derive(Default)]
pub(crate) struct Replay {
    /// The next is the last.
    tokens: Vec<Token>,
    /// Each macro that is being rescanned, with the length of `tokens` at which its replacement is used up.
    active: Vec<(Symbol, usize)>,
    nesting: usize,
    /// A call with space before it has vanished, and the space goes to the next token.
    space: bool,
}

impl Preprocessor<'_> {
    pub fn next_unexpanded(&mut self) -> Token {
        self.leave_finished_macros();
        let Some(mut token) = self.replay.tokens.pop() else { return self.next_from_file() };
        token.inert |= self.macros.is_active(token.symbol);
        token
    }

    pub fn next_expanded(&mut self) -> Token {
        loop {
            let mut token = self.next_unexpanded();
            token.space_before |= std::mem::take(&mut self.replay.space);
            if token.kind != TokenKind::Identifier || token.inert || self.diagnostics.has_fatal() {
                return token;
            }
            match self.macros.get(token.symbol).cloned() {
                // `_Pragma` takes effect only where it reaches the output.
                None | Some(Macro::Builtin(Builtin::Pragma)) => return token,
                Some(Macro::Builtin(builtin)) => return self.expand_builtin(builtin, token),
                Some(Macro::Defined(definition)) => {
                    if definition.parameters.is_some() && !self.is_before_left_paren() {
                        return token;
                    }
                    self.call(token, &definition);
                }
            }
        }
    }

    /// Expands `tokens` as if they were all that is left of the source.
    pub fn expand(&mut self, tokens: &[Token]) -> Vec<Token> {
        self.read_isolated(tokens, Self::next_expanded)
    }

    /// Collects what `next` makes of `tokens`.
    pub fn read_isolated(&mut self, tokens: &[Token], next: fn(&mut Self) -> Token) -> Vec<Token> {
        let Some(last) = tokens.last() else { return Vec::new() };
        if self.replay.nesting == MAX_NESTING {
            self.diagnostics.fatal(last.location, format!("macro calls are nested more than {MAX_NESTING} deep"));
            return Vec::new();
        }
        self.replay.nesting += 1;
        self.replay.tokens.push(Token::end(last.location));
        self.replay.tokens.extend(tokens.iter().rev());
        let mut read = Vec::with_capacity(tokens.len());
        loop {
            match next(self) {
                end if end.is_end() => break,
                token => read.push(token),
            }
        }
        self.replay.nesting -= 1;
        read
    }

    pub fn unread(&mut self, token: Token) {
        self.replay.tokens.push(token);
    }

    /// The tokens between the `(` that comes next and its `)`.
    pub fn parenthesised(&mut self, name: Token) -> Option<Vec<Token>> {
        if self.is_before_left_paren() {
            return self.read_arguments(name, 1)?.pop();
        }
        self.diagnostics.error(name.location, format!("expected `(` after `{}`", &self.symbols[name.symbol]));
        None
    }

    fn leave_finished_macros(&mut self) {
        let left = self.replay.tokens.len();
        while let Some((name, _)) = self.replay.active.pop_if(|(_, end)| *end >= left) {
            self.macros.slot(name).active = false;
        }
    }

    fn is_before_left_paren(&mut self) -> bool {
        match self.replay.tokens.last() {
            Some(token) => token.is(Punctuator::LeftParen),
            None => self.files.last_mut().is_some_and(|file| file.lexer.is_before_left_paren()),
        }
    }

    fn call(&mut self, name: Token, definition: &Definition) {
        let arguments = match &definition.parameters {
            Some(parameters) => self.arguments(name, parameters, definition.location),
            None => Some(Vec::new()),
        };
        let Some(arguments) = arguments else { return };
        let mut replacement = self.substitute(definition, &arguments, name.location);
        if let Some(first) = replacement.first_mut() {
            first.space_before = false;
        }
        self.replay.space = name.space_before;
        self.replay.active.push((name.symbol, self.replay.tokens.len()));
        self.macros.slot(name.symbol).active = true;
        self.replay.tokens.extend(replacement.iter().rev());
    }

    fn arguments(&mut self, name: Token, parameters: &Parameters, defined_at: Location) -> Option<Vec<Vec<Token>>> {
        let count = parameters.indices.len();
        let mut arguments = self.read_arguments(name, if parameters.variadic { count } else { usize::MAX })?;
        if count == 0 && arguments == [[]] {
            arguments.clear();
        }
        let least = count - usize::from(parameters.variadic);
        if (least..=count).contains(&arguments.len()) {
            return Some(arguments);
        }
        let (name_text, given) = (&self.symbols[name.symbol], arguments.len());
        let amount = if given < least { "few" } else { "many" };
        let message = format!("too {amount} arguments for macro `{name_text}`: it takes {least}, and has {given}");
        self.diagnostics.error(name.location, message);
        self.diagnostics.note(defined_at, "the macro is defined here");
        None
    }

    /// Reads from `(` to `)`. The last of `most` arguments keeps its commas.
    fn read_arguments(&mut self, name: Token, most: usize) -> Option<Vec<Vec<Token>>> {
        self.next_unexpanded();
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0_usize);
        loop {
            let token = self.next_unexpanded();
            match token.kind {
                TokenKind::End => {
                    self.unread(token);
                    let message = format!("the call of macro `{}` has no `)`", &self.symbols[name.symbol]);
                    self.diagnostics.error(name.location, message);
                    return None;
                }
                TokenKind::Punctuator(Punctuator::RightParen) if depth == 0 => break,
                TokenKind::Punctuator(Punctuator::RightParen) => depth -= 1,
                TokenKind::Punctuator(Punctuator::LeftParen) => depth += 1,
                TokenKind::Punctuator(Punctuator::Comma) if depth == 0 && arguments.len() + 1 < most => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                _ => {}
            }
            argument.push(token);
        }
        arguments.push(argument);
        self.spend(arguments.iter().map(Vec::len).sum(), name.location).then_some(arguments)
    }
}
