//! A recursive-descent parser. This file has the cursor, the nesting limit and the recovery from syntax errors.

mod attribute;
mod declaration;
mod declarator;
mod expression;
mod initializer;
mod keyword;
mod record;
mod specifiers;
mod statement;
mod type_operator;

pub use attribute::has_attribute;
pub use keyword::has_builtin;
use scoria_ir::{Flags, Unroll};
use scoria_preprocessor::{self as preprocessor, Location, Pragma, PragmaKind, Punctuator, Sources, Token, TokenKind};

use self::keyword::{Keyword, Specifier};
use crate::MAX_NESTING;
use crate::check::Checker;
use crate::tree::Program;

/// It has been reported. Mistakes of other kinds do not interrupt the parser.
struct SyntaxError;

type Result<T> = std::result::Result<T, SyntaxError>;

struct Parser<'a> {
    tokens: &'a [Token],
    position: usize,
    /// Those that have not taken effect yet.
    pragmas: &'a [Pragma],
    keywords: Vec<Option<Keyword>>,
    sources: &'a Sources,
    checker: Checker<'a>,
    /// From `#pragma pack`.
    packing: Option<u32>,
    depth: u32,
    has_given_up: bool,
}

pub fn parse<'a>(tokens: &'a [Token], pragmas: &'a [Pragma], sources: &'a Sources, checker: Checker<'a>) -> Program {
    let keywords = keyword::by_symbol(checker.symbols, checker.dialect.standard);
    let mut parser = Parser {
        tokens,
        position: 0,
        pragmas,
        keywords,
        sources,
        checker,
        packing: None,
        depth: 0,
        has_given_up: false,
    };
    while parser.peek().kind != TokenKind::End {
        parser.obey_pragmas();
        if parser.at(Punctuator::RightBrace) {
            let location = parser.advance().location;
            parser.checker.report(location, "this '}' closes nothing");
        } else if !parser.eat(Punctuator::Semicolon) {
            parser.recovering(|parser| parser.declaration(Default::default(), &mut Vec::new()));
        }
    }
    parser.checker.program
}

impl Parser<'_> {
    fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Token {
        self.tokens[self.position]
    }

    fn location(&self) -> Location {
        self.peek().location
    }

    fn advance(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != TokenKind::End);
        token
    }

    fn punctuator(&self) -> Option<Punctuator> {
        match self.peek().kind {
            TokenKind::Punctuator(punctuator) => Some(punctuator),
            _ => None,
        }
    }

    fn at(&self, punctuator: Punctuator) -> bool {
        self.peek().is(punctuator)
    }

    fn eat(&mut self, punctuator: Punctuator) -> bool {
        let found = self.at(punctuator);
        self.position += usize::from(found);
        found
    }

    /// OpenCL C does not reserve `asm` and `typeof`, so they are keywords only where they can be nothing else.
    fn keyword_ahead(&self, distance: usize) -> Option<Keyword> {
        let keyword = self.keywords[self.ahead(distance).symbol.index()]?;
        let is_contextual = matches!(keyword, Keyword::Assembly | Keyword::Specifier(Specifier::TypeOf));
        let next = self.ahead(distance + 1);
        (!is_contextual || next.is(Punctuator::LeftParen) || next.kind == TokenKind::Identifier).then_some(keyword)
    }

    fn keyword(&self) -> Option<Keyword> {
        self.keyword_ahead(0)
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.keyword() == Some(keyword);
        self.position += usize::from(found);
        found
    }

    fn is_identifier(&self, distance: usize) -> bool {
        self.ahead(distance).kind == TokenKind::Identifier && self.keyword_ahead(distance).is_none()
    }

    fn eat_identifier(&mut self) -> Option<Token> {
        self.is_identifier(0).then(|| self.advance())
    }

    fn identifier(&mut self) -> Result<Token> {
        self.eat_identifier().ok_or_else(|| self.expected("an identifier"))
    }

    fn fail(&mut self, location: Location, problem: impl Into<String>) -> SyntaxError {
        if !self.has_given_up {
            self.checker.report(location, problem);
        }
        SyntaxError
    }

    fn expected(&mut self, what: &str) -> SyntaxError {
        let token = self.peek();
        match token.kind {
            TokenKind::End => {
                let last = self.tokens[self.position.saturating_sub(1)].location;
                let error = self.fail(last, format!("expected {what} before the end of the source"));
                self.has_given_up = true;
                error
            }
            _ => self.fail(token.location, format!("expected {what} before '{}'", self.checker.text(token.symbol))),
        }
    }

    fn expect(&mut self, punctuator: Punctuator) -> Result<()> {
        if self.eat(punctuator) { Ok(()) } else { Err(self.expected(&format!("'{}'", punctuator.spelling()))) }
    }

    /// A semicolon that is missing at the end of a line or a block is taken to be there.
    fn expect_semicolon(&mut self, after: &str) -> Result<()> {
        if self.eat(Punctuator::Semicolon) {
            return Ok(());
        }
        let previous = self.tokens[self.position - 1].location;
        let line = |location| self.sources.position(location).line;
        if line(previous) == line(self.location()) && !self.at(Punctuator::RightBrace) {
            return Err(self.expected("';'"));
        }
        self.fail(previous, format!("expected ';' after {after}"));
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            let error = self.fail(self.location(), format!("the source nests more than {MAX_NESTING} deep"));
            self.give_up();
            return Err(error);
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Parses between `open`, which must come next, and `close`.
    fn bracketed<T>(
        &mut self,
        [open, close]: [Punctuator; 2],
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let opening = self.location();
        self.expect(open)?;
        let inner = self.nested(parse)?;
        let was_quiet = self.has_given_up;
        self.expect(close).inspect_err(|_| {
            if !was_quiet {
                self.checker.note(opening, format!("to match this '{}'", open.spelling()));
            }
        })?;
        Ok(inner)
    }

    fn in_parentheses<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.bracketed([Punctuator::LeftParen, Punctuator::RightParen], parse)
    }

    fn in_brackets<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.bracketed([Punctuator::LeftBracket, Punctuator::RightBracket], parse)
    }

    fn in_braces<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.bracketed([Punctuator::LeftBrace, Punctuator::RightBrace], parse)
    }

    /// Parses statements or members up to a closing brace.
    fn items(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) {
        while !self.at(Punctuator::RightBrace) && self.peek().kind != TokenKind::End {
            self.recovering(&mut item);
        }
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.checker.open_scope();
        let result = parse(self);
        self.checker.close_scope();
        result
    }

    fn give_up(&mut self) {
        (self.position, self.has_given_up) = (self.tokens.len() - 1, true);
    }

    /// Parses a statement or a declaration, and after a syntax error skips the rest of it.
    fn recovering(&mut self, parse: impl FnOnce(&mut Self) -> Result<()>) {
        let (start, is_for) = (self.position, self.keyword() == Some(Keyword::For));
        let result = parse(self);
        if self.checker.diagnostics.is_full() {
            return self.give_up();
        }
        if result.is_ok() || self.has_given_up {
            return;
        }
        let failed_at = std::mem::replace(&mut self.position, start);
        let (mut braces, mut semicolons_to_pass) = (0, if is_for { 2 } else { 0 });
        while self.peek().kind != TokenKind::End && (braces > 0 || !self.at(Punctuator::RightBrace)) {
            let may_end = match self.advance().kind {
                TokenKind::Punctuator(Punctuator::LeftBrace) => {
                    braces += 1;
                    false
                }
                TokenKind::Punctuator(Punctuator::RightBrace) => {
                    braces -= 1;
                    !matches!(self.punctuator(), Some(Punctuator::Comma | Punctuator::RightParen))
                }
                TokenKind::Punctuator(Punctuator::Semicolon) => {
                    semicolons_to_pass -= i32::from(braces == 0);
                    semicolons_to_pass < 0
                }
                _ => false,
            };
            if may_end && braces == 0 && self.position > failed_at && self.keyword() != Some(Keyword::Else) {
                break;
            }
        }
    }

    /// Applies the pragmas that stand before the next token, and gives what they ask of a loop there.
    fn obey_pragmas(&mut self) -> Option<Unroll> {
        let mut unroll = None;
        while let Some((pragma, rest)) = self.pragmas.split_first().filter(|(first, _)| first.before <= self.position) {
            self.pragmas = rest;
            match pragma.kind {
                PragmaKind::FpContract(allowed) => self.checker.float_flags.set(Flags::CONTRACT, allowed),
                PragmaKind::Unroll(preprocessor::Unroll::Full) => unroll = Some(Unroll::Full),
                PragmaKind::Unroll(preprocessor::Unroll::Never) => unroll = Some(Unroll::By(1)),
                PragmaKind::Unroll(preprocessor::Unroll::By(count)) => unroll = Some(Unroll::By(count.max(1))),
                PragmaKind::Pack(packing) => self.packing = packing,
                // What a device has can be used without asking.
                PragmaKind::Extension { .. } => {}
            }
        }
        unroll
    }
}
