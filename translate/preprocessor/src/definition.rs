//! Macro definitions: the table of them, and the reading of `#define`.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::builtin_macros::Builtin;
use crate::preprocessor::Preprocessor;
use crate::sources::MacroSpelling;
use crate::{Location, Punctuator, Symbol, Token, TokenKind};

#[derive(Clone)]
pub(crate) enum Macro {
    Defined(Rc<Definition>),
    Builtin(Builtin),
}

pub(crate) struct Definition {
    pub location: Location,
    /// `None` for an object-like macro.
    pub parameters: Option<Parameters>,
    pub body: Vec<Part>,
    pub spelling: Arc<MacroSpelling>,
}

#[derive(Default, PartialEq)]
pub(crate) struct Parameters {
    pub indices: FxHashMap<Symbol, usize>,
    /// The last parameter takes all remaining arguments.
    pub variadic: bool,
}

/// An operand of the replacement list, with the operators that apply to it.
pub(crate) struct Part {
    pub token: Token,
    /// The token's place in the replacement list.
    pub index: usize,
    pub operand: Operand,
    pub stringized: bool,
    pub pasted_to_previous: bool,
}

#[derive(PartialEq)]
pub(crate) enum Operand {
    Token,
    Argument(usize),
    /// `__VA_OPT__(…)`.
    Optional(Vec<Part>),
}

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        let key = |part: &Self| (part.token.symbol, part.token.space_before, part.stringized, part.pasted_to_previous);
        key(self) == key(other) && self.operand == other.operand
    }
}

#[derive(Clone, Default)]
pub(crate) struct Slot {
    pub current: Option<Macro>,
    /// The macro's replacement is being rescanned.
    pub active: bool,
}

#[derive(Default)]
pub(crate) struct Macros {
    slots: Vec<Slot>,
    /// What `#pragma push_macro` saved.
    pub saved: FxHashMap<Symbol, Vec<Option<Macro>>>,
}

impl Macros {
    pub fn get(&self, name: Symbol) -> Option<&Macro> {
        self.slots.get(name.index())?.current.as_ref()
    }

    pub fn is_active(&self, name: Symbol) -> bool {
        self.slots.get(name.index()).is_some_and(|slot| slot.active)
    }

    pub fn is_pragma_operator(&self, name: Symbol) -> bool {
        matches!(self.get(name), Some(Macro::Builtin(Builtin::Pragma)))
    }

    pub fn slot(&mut self, name: Symbol) -> &mut Slot {
        if self.slots.len() <= name.index() {
            self.slots.resize(name.index() + 1, Slot::default());
        }
        &mut self.slots[name.index()]
    }

    pub fn undefine_all(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.current = None);
    }
}

type Result<T> = std::result::Result<T, (Location, &'static str)>;

impl Preprocessor<'_> {
    pub fn define(&mut self, name: Token) {
        let line = self.rest_of_line();
        let (parameters, replacement, body) = match read_definition(name, &line) {
            Ok(read) => read,
            Err((location, message)) => return self.diagnostics.error(location, message),
        };
        let text = self.symbols.shared(name.symbol);
        match self.macros.get(name.symbol) {
            Some(Macro::Defined(old)) if old.parameters != parameters || old.body != body => {
                self.diagnostics.warning(name.location, format!("macro `{text}` is redefined"));
                self.diagnostics.note(old.location, "the previous definition is here");
            }
            Some(Macro::Builtin(_)) => {
                self.diagnostics.warning(name.location, format!("built-in macro `{text}` is redefined"));
            }
            _ => {}
        }
        let tokens = replacement.iter().map(|token| token.location).collect();
        let spelling = Arc::new(MacroSpelling { name: text, tokens });
        let definition = Definition { location: name.location, parameters, body, spelling };
        self.macros.slot(name.symbol).current = Some(Macro::Defined(Rc::new(definition)));
    }
}

fn read_definition(name: Token, line: &[Token]) -> Result<(Option<Parameters>, &[Token], Vec<Part>)> {
    if name.symbol == Symbol::DEFINED {
        return Err((name.location, "`defined` cannot be the name of a macro"));
    }
    let (parameters, replacement) = match line {
        [paren, rest @ ..] if paren.is(Punctuator::LeftParen) && !paren.space_before => {
            let end = rest.iter().position(|token| token.is(Punctuator::RightParen));
            let end = end.ok_or((paren.location, "the macro's parameter list has no `)`"))?;
            (Some(read_parameters(&rest[..end], rest[end].location)?), &rest[end + 1..])
        }
        _ => (None, line),
    };
    let mut body = BodyReader { tokens: replacement, next: 0, parameters: parameters.as_ref() }.parts(None)?;
    if let Some(first) = body.first_mut() {
        first.token.space_before = false;
    }
    Ok((parameters, replacement, body))
}

fn read_parameters(list: &[Token], end: Location) -> Result<Parameters> {
    let mut parameters = Parameters::default();
    for tokens in list.split(|token| token.is(Punctuator::Comma)).filter(|_| !list.is_empty()) {
        let location = tokens.first().map_or(end, |token| token.location);
        if parameters.variadic {
            return Err((location, "`...` must be the macro's last parameter"));
        }
        parameters.variadic = tokens.last().is_some_and(|last| last.is(Punctuator::Ellipsis));
        let name = match tokens[..tokens.len() - usize::from(parameters.variadic)] {
            [] if parameters.variadic => Symbol::VA_ARGS,
            [Token { kind: TokenKind::Identifier, symbol, .. }] => symbol,
            _ => return Err((location, "expected the name of a macro parameter")),
        };
        if parameters.indices.insert(name, parameters.indices.len()).is_some() {
            return Err((location, "the macro has two parameters of this name"));
        }
    }
    Ok(parameters)
}

struct BodyReader<'a> {
    tokens: &'a [Token],
    next: usize,
    parameters: Option<&'a Parameters>,
}

impl BodyReader<'_> {
    /// Reads to the end, or to the `)` of the `__VA_OPT__` at `optional`.
    fn parts(&mut self, optional: Option<Location>) -> Result<Vec<Part>> {
        const MISPLACED_PASTE: &str = "`##` needs a token on each side";
        let (mut parts, mut paste, mut depth) = (Vec::new(), None, 0_usize);
        loop {
            let Some(token) = self.take() else {
                optional.map_or(Ok(()), |location| Err((location, "`__VA_OPT__` has no `)`")))?;
                break;
            };
            match token.kind {
                TokenKind::Punctuator(Punctuator::RightParen) if optional.is_some() && depth == 0 => break,
                TokenKind::Punctuator(Punctuator::RightParen) => depth = depth.saturating_sub(1),
                TokenKind::Punctuator(Punctuator::LeftParen) => depth += 1,
                TokenKind::Punctuator(Punctuator::HashHash) if parts.is_empty() => {
                    return Err((token.location, MISPLACED_PASTE));
                }
                TokenKind::Punctuator(Punctuator::HashHash) => {
                    paste = Some(token.location);
                    continue;
                }
                _ => {}
            }
            parts.push(Part { pasted_to_previous: paste.take().is_some(), ..self.part(token, optional.is_some())? });
        }
        paste.map_or(Ok(parts), |location| Err((location, MISPLACED_PASTE)))
    }

    fn part(&mut self, first: Token, in_optional: bool) -> Result<Part> {
        let index = self.next - 1;
        let stringized = self.parameters.is_some() && first.is(Punctuator::Hash);
        let token = if stringized { self.take().unwrap_or(first) } else { first };
        let operand = match self.parameters {
            Some(parameters) if parameters.variadic && token.symbol == Symbol::VA_OPT => {
                if in_optional || !self.take().is_some_and(|paren| paren.is(Punctuator::LeftParen)) {
                    return Err((token.location, "`__VA_OPT__` needs `(`, and cannot be nested"));
                }
                Operand::Optional(self.parts(Some(token.location))?)
            }
            Some(parameters) => {
                parameters.indices.get(&token.symbol).copied().map_or(Operand::Token, Operand::Argument)
            }
            None => Operand::Token,
        };
        if stringized && operand == Operand::Token {
            return Err((first.location, "`#` is not followed by a macro parameter"));
        }
        let token = Token { space_before: first.space_before, ..token };
        Ok(Part { token, index, operand, stringized, pasted_to_previous: false })
    }

    fn take(&mut self) -> Option<Token> {
        self.next += 1;
        self.tokens.get(self.next - 1).copied()
    }
}
