//! `#pragma` and `_Pragma`. Those that concern the parser are passed on, and unknown ones are ignored.

use std::sync::Arc;

use crate::file::{File, Origin};
use crate::lexer::Lexer;
use crate::preprocessor::Preprocessor;
use crate::{Location, Symbol, Symbols, Token, TokenKind, condition, literal};

/// Opens preprocessed text, in which no name may be expanded a second time.
pub(crate) const UNDEFINE_ALL: [&str; 2] = ["scoria", "preprocessed"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pragma {
    /// The index of the token that follows.
    pub before: usize,
    pub location: Location,
    pub kind: PragmaKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PragmaKind {
    /// `name` is an extension of the device, or `all`.
    Extension {
        name: Symbol,
        enable: bool,
    },
    FpContract(bool),
    Unroll(Unroll),
    /// The greatest alignment of the members of later structs, if there is one.
    Pack(Option<u32>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroll {
    Full,
    Never,
    By(u32),
}

impl PragmaKind {
    pub(crate) fn spell(self, symbols: &Symbols) -> String {
        match self {
            Self::Extension { name, enable } => {
                format!("OPENCL EXTENSION {} : {}", &symbols[name], if enable { "enable" } else { "disable" })
            }
            Self::FpContract(on) => format!("OPENCL FP_CONTRACT {}", if on { "ON" } else { "OFF" }),
            Self::Unroll(Unroll::Full) => "unroll".into(),
            Self::Unroll(Unroll::Never) => "nounroll".into(),
            Self::Unroll(Unroll::By(count)) => format!("unroll {count}"),
            Self::Pack(align) => format!("pack({})", align.unwrap_or(0)),
        }
    }
}

impl Preprocessor<'_> {
    pub fn pragma_operator(&mut self, name: Token) {
        let Some(operand) = self.parenthesised(name) else { return };
        let [Token { kind: TokenKind::String, symbol, .. }] = self.expand(&operand)[..] else {
            return self.diagnostics.error(name.location, "`_Pragma` needs one string literal");
        };
        let pieces = literal::contents(&self.symbols[symbol]).split(r"\\").map(|piece| piece.replace("\\\"", "\""));
        let file = File::new("", Origin::Unnamed, Vec::from_iter(pieces).join("\\").as_bytes());
        if self.spend_bytes(file.text.len(), name.location) {
            let mut tokens = Lexer::new(Arc::new(file), Location::default()).rest_of_line(&mut self.symbols);
            tokens.iter_mut().for_each(|token| token.location = name.location);
            self.pragma(&tokens, name.location);
        }
    }

    pub fn pragma(&mut self, tokens: &[Token], location: Location) {
        if let Some(kind) = self.read_pragma(tokens, location) {
            self.pragmas.push(Pragma { before: self.tokens.len(), location, kind });
        }
    }

    fn read_pragma(&mut self, tokens: &[Token], location: Location) -> Option<PragmaKind> {
        let spellings: Vec<_> = tokens.iter().map(|token| self.symbols.shared(token.symbol)).collect();
        let words: Vec<&str> = spellings.iter().map(|spelling| &**spelling).collect();
        match words[..] {
            ["OPENCL", "EXTENSION", name, ":", state @ ("enable" | "disable"), ..] => {
                let enable = state == "enable";
                match name {
                    "all" if enable => self.diagnostics.warning(location, "`all` extensions can only be disabled"),
                    _ if name == "all" || self.target.has_extension(name) => {
                        return Some(PragmaKind::Extension { name: tokens[2].symbol, enable });
                    }
                    _ => self.diagnostics.warning(tokens[2].location, format!("the device has no extension `{name}`")),
                }
            }
            ["OPENCL", "EXTENSION", _, ":", "begin" | "end"] => {}
            ["OPENCL", "EXTENSION", ..] => {
                self.diagnostics.warning(location, "expected `NAME : enable` or `NAME : disable` after `EXTENSION`");
            }
            ["OPENCL" | "STDC", "FP_CONTRACT", state @ ("ON" | "OFF" | "DEFAULT")]
            | ["clang", "fp", "contract", "(", state @ ("on" | "off" | "fast"), ")"] => {
                return Some(PragmaKind::FpContract(!state.eq_ignore_ascii_case("off")));
            }
            ["OPENCL" | "STDC", "FP_CONTRACT", ..] => {
                self.diagnostics.warning(location, "expected `ON`, `OFF` or `DEFAULT` after `FP_CONTRACT`");
            }
            ["unroll"] | ["clang", "loop", "unroll", "(", "full" | "enable", ")"] => {
                return Some(PragmaKind::Unroll(Unroll::Full));
            }
            ["nounroll"] | ["clang", "loop", "unroll", "(", "disable", ")"] => {
                return Some(PragmaKind::Unroll(Unroll::Never));
            }
            ["unroll", ..] => return self.unroll_count(&tokens[1..], location),
            ["GCC", "unroll", ..] => return self.unroll_count(&tokens[2..], location),
            ["clang", "loop", "unroll_count", ..] => return self.unroll_count(&tokens[3..], location),
            ["pack", ..] => return self.pack(&tokens[1..], location),
            ["once"] => self.includes.include_once(&self.files.last()?.lexer.file),
            ["push_macro", "(", name, ")"] => {
                let name = self.symbols.intern(literal::contents(name));
                let current = self.macros.get(name).cloned();
                self.macros.saved.entry(name).or_default().push(current);
            }
            ["pop_macro", "(", name, ")"] => {
                let name = self.symbols.find(literal::contents(name))?;
                self.macros.slot(name).current = self.macros.saved.get_mut(&name)?.pop()?;
            }
            ["message", ..] | ["GCC", "warning" | "error", ..] => {
                let strings = self.expand(tokens).into_iter().filter(|token| token.kind == TokenKind::String);
                let message: String = strings.map(|token| literal::contents(&self.symbols[token.symbol])).collect();
                match words[..] {
                    ["GCC", "error", ..] => self.diagnostics.error(location, message),
                    _ => self.diagnostics.warning(location, message),
                }
            }
            _ if words == UNDEFINE_ALL => self.macros.undefine_all(),
            _ => {}
        }
        None
    }

    fn pack(&mut self, tokens: &[Token], location: Location) -> Option<PragmaKind> {
        let tokens = self.expand(tokens);
        let words: Vec<&str> = tokens.iter().map(|token| &self.symbols[token.symbol]).collect();
        match words[..] {
            ["(", "push", ")"] => self.saved_packing.push(self.packing),
            ["(", "pop", ")"] => self.packing = self.saved_packing.pop()?,
            ["(", ")"] => self.packing = None,
            ["(", ref push @ .., align @ ("0" | "1" | "2" | "4" | "8" | "16"), ")"]
                if matches!(push, [] | ["push", ","]) =>
            {
                self.saved_packing.extend(push.first().map(|_| self.packing));
                self.packing = align.parse().ok().filter(|&align| align > 0);
            }
            _ => self
                .diagnostics
                .warning(location, "`pack` takes 1, 2, 4, 8 or 16, `push` or `pop`, and is ignored here"),
        }
        Some(PragmaKind::Pack(self.packing))
    }

    /// A count that only the parser could evaluate is dropped, since the pragma is a hint.
    fn unroll_count(&mut self, tokens: &[Token], location: Location) -> Option<PragmaKind> {
        let tokens = self.expand(tokens);
        Some(PragmaKind::Unroll(match condition::evaluate(&tokens, &self.symbols, location).ok()? {
            ..=1 => Unroll::Never,
            count => Unroll::By(count.try_into().ok()?),
        }))
    }
}
