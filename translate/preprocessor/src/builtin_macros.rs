//! Macros whose value the preprocessor computes.

use crate::definition::Macro;
use crate::preprocessor::Preprocessor;
use crate::{Token, TokenKind, literal};

#[derive(Clone, Copy)]
pub(crate) enum Builtin {
    File,
    FileName,
    Line,
    Counter,
    IncludeLevel,
    Pragma,
    Has(Query),
}

#[derive(Clone, Copy)]
pub(crate) enum Query {
    Include,
    IncludeNext,
    Builtin,
    Attribute,
    Extension,
    /// Something of which there is none.
    Nothing,
}

const BUILTINS: &[(&str, Builtin)] = &[
    ("__FILE__", Builtin::File),
    ("__FILE_NAME__", Builtin::FileName),
    ("__LINE__", Builtin::Line),
    ("__COUNTER__", Builtin::Counter),
    ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
    ("_Pragma", Builtin::Pragma),
    ("__has_include", Builtin::Has(Query::Include)),
    ("__has_include_next", Builtin::Has(Query::IncludeNext)),
    ("__has_builtin", Builtin::Has(Query::Builtin)),
    ("__has_attribute", Builtin::Has(Query::Attribute)),
    ("__has_extension", Builtin::Has(Query::Extension)),
    // A feature is what the language's standard requires, and C99 requires none of those that have a name.
    ("__has_feature", Builtin::Has(Query::Nothing)),
    ("__has_warning", Builtin::Has(Query::Nothing)),
    ("__has_c_attribute", Builtin::Has(Query::Nothing)),
    ("__has_declspec_attribute", Builtin::Has(Query::Nothing)),
];

/// Clang's names for the extensions of C that the parser has.
const LANGUAGE_EXTENSIONS: &[&str] = &["attribute_overloadable", "c_alignof", "c_static_assert"];

impl Preprocessor<'_> {
    pub fn define_builtin_macros(&mut self) {
        for &(name, builtin) in BUILTINS {
            self.macros.slot(self.symbols.intern(name)).current = Some(Macro::Builtin(builtin));
        }
    }

    pub fn expand_builtin(&mut self, builtin: Builtin, name: Token) -> Token {
        let position = self.sources.position(name.location);
        let string = |text: &str| (TokenKind::String, format!("\"{}\"", literal::escape(text)));
        let number = |value: u32| (TokenKind::Number, value.to_string());
        let (kind, text) = match builtin {
            Builtin::File => string(position.file),
            Builtin::FileName => string(position.file.rsplit(['/', '\\']).next().unwrap_or_default()),
            Builtin::Line => number(position.line),
            Builtin::Counter => {
                self.counter += 1;
                number(self.counter - 1)
            }
            Builtin::IncludeLevel => number(self.sources.include_trail(name.location).count() as u32),
            Builtin::Pragma => return name,
            Builtin::Has(query) => number(self.answer(query, name).unwrap_or(false).into()),
        };
        Token { kind, symbol: self.symbols.intern(&text), ..name }
    }

    fn answer(&mut self, query: Query, name: Token) -> Option<bool> {
        let operand = self.parenthesised(name)?;
        let subject = self.spell(&operand);
        let bare = subject.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(&subject);
        Some(match query {
            Query::Include => self.has_include(&operand, name.location, false),
            Query::IncludeNext => self.has_include(&operand, name.location, true),
            Query::Builtin => (self.dialect.has_builtin)(&subject),
            Query::Attribute => (self.dialect.has_attribute)(bare),
            Query::Extension => LANGUAGE_EXTENSIONS.contains(&bare),
            Query::Nothing => false,
        })
    }
}
