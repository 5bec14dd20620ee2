//! Tokens, as the parser receives them.

use crate::{Location, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub(crate) space_before: bool,
    /// The token named a macro during that macro's own expansion, so it is never replaced (C99 6.10.3.4).
    pub(crate) inert: bool,
    /// The spelling. A literal has its prefix, quotes and escapes, and bytes that are not UTF-8 as octal escapes.
    pub symbol: Symbol,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Keywords too.
    Identifier,
    /// A preprocessing number, which may be no valid constant.
    Number,
    Character,
    String,
    Punctuator(Punctuator),
    /// A character that starts no token, or a literal without its closing quote. It never reaches the parser.
    Stray,
    End,
}

impl Token {
    pub(crate) fn new(kind: TokenKind, symbol: Symbol, location: Location) -> Self {
        Self { kind, space_before: false, inert: false, symbol, location }
    }

    pub(crate) fn is_end(self) -> bool {
        self.kind == TokenKind::End
    }

    pub(crate) fn end(location: Location) -> Self {
        Self::new(TokenKind::End, Symbol::EMPTY, location)
    }

    pub fn is(self, punctuator: Punctuator) -> bool {
        self.kind == TokenKind::Punctuator(punctuator)
    }
}

macro_rules! punctuators {
    ($($name:ident $spelling:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Punctuator {
            $($name,)*
        }

        impl Punctuator {
            pub(crate) const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$name => $spelling,)*
                }
            }

            fn spelled(bytes: &[u8]) -> Option<Self> {
                #[allow(non_upper_case_globals)]
                mod spellings {
                    $(pub const $name: &[u8] = $spelling.as_bytes();)*
                }
                match bytes {
                    $(spellings::$name => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

impl Punctuator {
    /// The longest one that fits.
    pub(crate) fn at_start_of(bytes: &[u8]) -> Option<Self> {
        let spelled = |length| Self::spelled(bytes.get(..length)?);
        spelled(3).or_else(|| spelled(2)).or_else(|| spelled(1))
    }
}

punctuators! {
    LeftParen "(" RightParen ")" LeftBracket "[" RightBracket "]" LeftBrace "{" RightBrace "}"
    Comma "," Semicolon ";" Colon ":" Question "?" Dot "." Arrow "->" Ellipsis "..."
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Ampersand "&" Pipe "|" Caret "^" Tilde "~" Bang "!"
    ShiftLeft "<<" ShiftRight ">>" PlusPlus "++" MinusMinus "--" AmpersandAmpersand "&&" PipePipe "||"
    Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" EqualEqual "==" BangEqual "!="
    Equal "=" PlusEqual "+=" MinusEqual "-=" StarEqual "*=" SlashEqual "/=" PercentEqual "%="
    AmpersandEqual "&=" PipeEqual "|=" CaretEqual "^=" ShiftLeftEqual "<<=" ShiftRightEqual ">>="
    Hash "#" HashHash "##"
}
