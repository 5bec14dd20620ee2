//! The preprocessor's state, and its main loop over the open files.

use std::sync::Arc;

use scoria_interface::{Options, Target};

use crate::definition::Macros;
use crate::directives::Conditional;
use crate::expand::Replay;
use crate::file::{File, Origin};
use crate::include::Includes;
use crate::lexer::Lexer;
use crate::{
    Diagnostics, Dialect, Header, Location, Pragma, Preprocessed, Punctuator, Sources, Symbols, Token, TokenKind,
    predefined,
};

/// Bounds the time and memory of a build, since a few lines can expand exponentially. A token that macro expansion
/// makes or moves costs 1, and so do `BYTES_PER_UNIT` bytes of text. It also keeps every location within 31 bits.
const BUDGET: usize = 1 << 25;
const BYTES_PER_UNIT: usize = 8;

pub(crate) struct OpenFile {
    pub lexer: Lexer,
    pub conditionals: Vec<Conditional>,
    /// Where `#include_next` goes on in the list of directories.
    pub next_directory: usize,
}

pub(crate) struct Preprocessor<'a> {
    pub target: &'a Target,
    pub dialect: Dialect,
    pub symbols: Symbols,
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    pub tokens: Vec<Token>,
    pub pragmas: Vec<Pragma>,
    pub macros: Macros,
    pub includes: Includes<'a>,
    pub replay: Replay,
    pub files: Vec<OpenFile>,
    pub counter: u32,
    /// What `#pragma pack` has set, and what it has pushed.
    pub packing: Option<u32>,
    pub saved_packing: Vec<Option<u32>>,
    budget: usize,
}

pub fn preprocess(
    source: &[u8],
    headers: &[Header<'_>],
    options: &Options,
    target: &Target,
    dialect: Dialect,
) -> Preprocessed {
    let mut preprocessor = Preprocessor {
        target,
        dialect,
        symbols: Symbols::default(),
        sources: Sources::default(),
        diagnostics: Diagnostics::new(options),
        tokens: Vec::new(),
        pragmas: Vec::new(),
        macros: Macros::default(),
        includes: Includes::new(headers, &options.include_directories),
        replay: Replay::default(),
        files: Vec::new(),
        counter: 0,
        packing: None,
        saved_packing: Vec::new(),
        budget: BUDGET,
    };
    preprocessor.define_builtin_macros();
    preprocessor.run("<built-in>", predefined::definitions(options, target).as_bytes());
    for option in &options.macros {
        preprocessor.run("<command line>", predefined::directive(option).as_bytes());
    }
    let end = preprocessor.run("<source>", source);
    let Preprocessor { mut tokens, pragmas, symbols, sources, diagnostics, includes, .. } = preprocessor;
    tokens.push(Token::end(tokens.last().map_or(end, |last| last.location)));
    Preprocessed { tokens, pragmas, symbols, sources, diagnostics, dependencies: includes.dependencies }
}

impl Preprocessor<'_> {
    /// Returns the location of the end.
    fn run(&mut self, name: &str, source: &[u8]) -> Location {
        self.open(Arc::new(File::new(name, Origin::Unnamed, source)), None, 0);
        loop {
            let token = self.next_expanded();
            match token.kind {
                TokenKind::End if self.files.is_empty() || self.diagnostics.has_fatal() => return token.location,
                TokenKind::End => {}
                TokenKind::Stray | TokenKind::Punctuator(Punctuator::Hash | Punctuator::HashHash) => self.stray(token),
                TokenKind::Identifier if self.macros.is_pragma_operator(token.symbol) => self.pragma_operator(token),
                _ => self.tokens.push(token),
            }
        }
    }

    fn stray(&mut self, token: Token) {
        let spelling = &self.symbols[token.symbol];
        let message = match spelling.trim_start_matches('L').chars().next() {
            Some(quote @ ('"' | '\'')) => format!("missing terminating {quote} character"),
            _ => format!("unexpected character `{spelling}` in the program"),
        };
        self.diagnostics.error(token.location, message);
    }

    pub fn open(&mut self, file: Arc<File>, included_at: Option<Location>, next_directory: usize) {
        if self.spend_bytes(file.text.len(), included_at.unwrap_or_default()) {
            let start = self.sources.add_inclusion(file.clone(), included_at);
            self.files.push(OpenFile { lexer: Lexer::new(file, start), conditionals: Vec::new(), next_directory });
        }
    }

    /// The next token outside directives. Each file ends with [`TokenKind::End`], so no macro call spans two.
    pub fn next_from_file(&mut self) -> Token {
        while let Some(file) = self.files.last_mut().filter(|_| !self.diagnostics.has_fatal()) {
            match file.lexer.next(&mut self.symbols) {
                (token, true) if token.is(Punctuator::Hash) => self.directive(),
                (token, _) => {
                    if token.is_end() {
                        self.close();
                    }
                    return token;
                }
            }
        }
        Token::end(Location::default())
    }

    fn close(&mut self) {
        let Some(file) = self.files.pop() else { return };
        if let Some(comment) = file.lexer.unterminated_comment {
            self.diagnostics.error(comment, "unterminated `/*` comment");
        }
        for conditional in file.conditionals {
            self.diagnostics.error(conditional.location, "this conditional has no `#endif`");
        }
    }

    pub fn file(&mut self) -> &mut OpenFile {
        self.files.last_mut().expect("a directive is in a file")
    }

    pub fn next_in_line(&mut self) -> Option<Token> {
        self.files.last_mut()?.lexer.next_in_line(&mut self.symbols)
    }

    pub fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::from_fn(|| self.next_in_line()).collect()
    }

    /// Tokens as text, with one space wherever they had any.
    pub fn spell(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            if token.space_before && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(&self.symbols[token.symbol]);
        }
        text
    }

    /// Returns whether to go on.
    pub fn spend(&mut self, units: usize, location: Location) -> bool {
        self.budget = self.budget.saturating_sub(units);
        if self.budget == 0 && !self.diagnostics.has_fatal() {
            self.diagnostics.fatal(location, format!("preprocessing makes more than {BUDGET} tokens"));
        }
        !self.diagnostics.has_fatal()
    }

    pub fn spend_bytes(&mut self, bytes: usize, location: Location) -> bool {
        self.spend(bytes / BYTES_PER_UNIT + 1, location)
    }
}
