//! Reads directives, and skips the groups that conditionals leave out.

use crate::preprocessor::Preprocessor;
use crate::{Location, Token, TokenKind, literal};

pub(crate) struct Conditional {
    pub location: Location,
    /// One of its groups has been kept.
    taken: bool,
    after_else: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Test {
    Expression,
    Defined,
    Undefined,
    Otherwise,
}

#[derive(Clone, Copy)]
enum Directive {
    If(Test),
    Else(Test),
    EndIf,
    Define,
    Undefine,
    Include { next: bool },
    Line,
    Error,
    Warning,
    Pragma,
    Ignored,
}

impl Directive {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "if" => Self::If(Test::Expression),
            "ifdef" => Self::If(Test::Defined),
            "ifndef" => Self::If(Test::Undefined),
            "elif" => Self::Else(Test::Expression),
            "elifdef" => Self::Else(Test::Defined),
            "elifndef" => Self::Else(Test::Undefined),
            "else" => Self::Else(Test::Otherwise),
            "endif" => Self::EndIf,
            "define" => Self::Define,
            "undef" => Self::Undefine,
            "include" => Self::Include { next: false },
            "include_next" => Self::Include { next: true },
            "line" => Self::Line,
            "error" => Self::Error,
            "warning" => Self::Warning,
            "pragma" => Self::Pragma,
            "ident" | "sccs" => Self::Ignored,
            _ => return None,
        })
    }
}

impl Preprocessor<'_> {
    /// Obeys the line whose `#` has just been read.
    pub fn directive(&mut self) {
        let Some(name) = self.next_in_line() else { return };
        let location = name.location;
        match Directive::named(&self.symbols[name.symbol]) {
            Some(Directive::If(test)) => {
                self.file().conditionals.push(Conditional { location, taken: false, after_else: false });
                self.enter_or_skip(test, name);
            }
            Some(Directive::Else(test)) => self.enter_or_skip(test, name),
            Some(Directive::EndIf) => self.end_conditional(name),
            Some(Directive::Define) => {
                if let Some(macro_name) = self.macro_name(name) {
                    self.define(macro_name);
                }
            }
            Some(Directive::Undefine) => {
                if let Some(macro_name) = self.macro_name(name) {
                    self.macros.slot(macro_name.symbol).current = None;
                    self.end_line(name);
                }
            }
            Some(Directive::Include { next }) => self.include(location, next),
            Some(Directive::Line) => self.line_directive(location, None),
            Some(directive @ (Directive::Error | Directive::Warning)) => {
                let text = self.file().lexer.skip_line().trim().to_owned();
                match directive {
                    Directive::Error => self.diagnostics.error(location, format!("#error {text}")),
                    _ => self.diagnostics.warning(location, format!("#warning {text}")),
                }
            }
            Some(Directive::Pragma) => {
                let line = self.rest_of_line();
                self.pragma(&line, location);
            }
            Some(Directive::Ignored) => _ = self.file().lexer.skip_line(),
            // The line marker of another preprocessor's output.
            None if name.kind == TokenKind::Number => self.line_directive(location, Some(name)),
            None => {
                self.diagnostics.error(location, format!("unknown directive `#{}`", &self.symbols[name.symbol]));
                self.file().lexer.skip_line();
            }
        }
    }

    fn enter_or_skip(&mut self, test: Test, name: Token) {
        if self.enters_group(test, name) {
            return;
        }
        let mut depth = 0_usize;
        while self.file().lexer.skip_to_directive() {
            let Some(name) = self.next_in_line() else { continue };
            match Directive::named(&self.symbols[name.symbol]) {
                Some(Directive::If(_)) => depth += 1,
                Some(Directive::EndIf) if depth > 0 => depth -= 1,
                Some(Directive::EndIf) => return self.end_conditional(name),
                Some(Directive::Else(test)) if depth == 0 && self.enters_group(test, name) => return,
                _ => {}
            }
        }
    }

    fn enters_group(&mut self, test: Test, name: Token) -> bool {
        let Some(mut conditional) = self.file().conditionals.pop() else {
            self.diagnostics.error(name.location, format!("`#{}` without `#if`", &self.symbols[name.symbol]));
            self.file().lexer.skip_line();
            return true;
        };
        if conditional.after_else {
            self.diagnostics.error(name.location, format!("`#{}` after `#else`", &self.symbols[name.symbol]));
        }
        let enters = !conditional.taken && self.passes(test, name);
        conditional.taken |= enters;
        conditional.after_else |= test == Test::Otherwise;
        self.file().conditionals.push(conditional);
        enters
    }

    fn passes(&mut self, test: Test, directive: Token) -> bool {
        let passes = match test {
            Test::Expression => self.condition(directive.location),
            Test::Defined | Test::Undefined => self
                .macro_name(directive)
                .is_some_and(|name| self.macros.get(name.symbol).is_some() == (test == Test::Defined)),
            Test::Otherwise => true,
        };
        self.end_line(directive);
        passes
    }

    fn end_conditional(&mut self, name: Token) {
        if self.file().conditionals.pop().is_none() {
            self.diagnostics.error(name.location, "`#endif` without `#if`");
        }
        self.end_line(name);
    }

    fn macro_name(&mut self, directive: Token) -> Option<Token> {
        let token = self.next_in_line();
        let name = token.filter(|token| token.kind == TokenKind::Identifier);
        if name.is_none() {
            self.diagnostics.error(token.unwrap_or(directive).location, "expected the name of a macro");
            self.file().lexer.skip_line();
        }
        name
    }

    fn end_line(&mut self, directive: Token) {
        if let Some(extra) = self.rest_of_line().first() {
            let message = format!("extra tokens at the end of `#{}`", &self.symbols[directive.symbol]);
            self.diagnostics.warning(extra.location, message);
        }
    }

    fn line_directive(&mut self, location: Location, number: Option<Token>) {
        let line: Vec<_> = number.into_iter().chain(self.rest_of_line()).collect();
        let line = self.expand(&line);
        let Some(number) = line.first().and_then(|number| self.symbols[number.symbol].parse().ok()) else {
            return self.diagnostics.error(location, "`#line` needs a decimal line number");
        };
        let name = match line.get(1) {
            None => Some(self.sources.position(location).file.into()),
            Some(name) if name.kind == TokenKind::String => literal::unescape(&self.symbols[name.symbol])
                .ok()
                .map(|units| String::from_utf8_lossy(&Vec::from_iter(units.iter().map(|&unit| unit as u8))).into()),
            Some(_) => None,
        };
        let end = self.file().lexer.location();
        match name {
            Some(name) => self.sources.renumber(end, number, name),
            None => self.diagnostics.error(location, "the file name of `#line` must be a string literal"),
        }
    }
}
