//! The reserved words.

use scoria_interface::Standard;
use scoria_ir::{AddressSpace, ImageAccess};
use scoria_preprocessor::Symbols;

use crate::check::{StorageClass, TagKind};
use crate::types::{Number, Qualifiers};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    Specifier(Specifier),
    If,
    Else,
    Switch,
    Case,
    Default,
    For,
    While,
    Do,
    Goto,
    Continue,
    Break,
    Return,
    Assembly,
    StaticAssert,
    Extension,
    SizeOf,
    AlignOf,
    VecStep,
    Generic,
    OffsetOf,
    TypesCompatible,
    Choose,
    AsType,
    ConvertVector,
}

/// The words that can begin a declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Specifier {
    Storage(StorageClass),
    /// `auto` and `register`
    ForbiddenStorage,
    Inline,
    NoReturn,
    Kernel,
    Qualifier(Qualifiers),
    Space(AddressSpace),
    Access(ImageAccess),
    Attribute,
    AlignAs,
    Void,
    Number(Number),
    Signed,
    Unsigned,
    Tag(TagKind),
    TypeOf,
}

const KEYWORDS: [(&str, Keyword); 24] = [
    ("if", Keyword::If),
    ("else", Keyword::Else),
    ("switch", Keyword::Switch),
    ("case", Keyword::Case),
    ("default", Keyword::Default),
    ("for", Keyword::For),
    ("while", Keyword::While),
    ("do", Keyword::Do),
    ("goto", Keyword::Goto),
    ("continue", Keyword::Continue),
    ("break", Keyword::Break),
    ("return", Keyword::Return),
    ("asm __asm __asm__", Keyword::Assembly),
    ("_Static_assert", Keyword::StaticAssert),
    ("__extension__", Keyword::Extension),
    ("sizeof", Keyword::SizeOf),
    ("_Alignof __alignof __alignof__", Keyword::AlignOf),
    ("vec_step", Keyword::VecStep),
    ("_Generic", Keyword::Generic),
    ("__builtin_offsetof", Keyword::OffsetOf),
    ("__builtin_types_compatible_p", Keyword::TypesCompatible),
    ("__builtin_choose_expr", Keyword::Choose),
    ("__builtin_astype", Keyword::AsType),
    ("__builtin_convertvector", Keyword::ConvertVector),
];

const SPECIFIERS: [(&str, Specifier); 35] = [
    ("typedef", Specifier::Storage(StorageClass::Typedef)),
    ("extern", Specifier::Storage(StorageClass::Extern)),
    ("static", Specifier::Storage(StorageClass::Static)),
    ("auto register", Specifier::ForbiddenStorage),
    ("inline __inline __inline__", Specifier::Inline),
    ("_Noreturn", Specifier::NoReturn),
    ("kernel __kernel", Specifier::Kernel),
    ("const __const __const__", Specifier::Qualifier(Qualifiers::CONST)),
    ("volatile __volatile __volatile__", Specifier::Qualifier(Qualifiers::VOLATILE)),
    ("restrict __restrict __restrict__", Specifier::Qualifier(Qualifiers::RESTRICT)),
    ("private __private", Specifier::Space(AddressSpace::Private)),
    ("global __global", Specifier::Space(AddressSpace::Global)),
    ("constant __constant", Specifier::Space(AddressSpace::Constant)),
    ("local __local", Specifier::Space(AddressSpace::Local)),
    ("generic __generic", Specifier::Space(AddressSpace::Generic)),
    ("read_only __read_only", Specifier::Access(ImageAccess::ReadOnly)),
    ("write_only __write_only", Specifier::Access(ImageAccess::WriteOnly)),
    ("read_write __read_write", Specifier::Access(ImageAccess::ReadWrite)),
    ("__attribute__ __attribute", Specifier::Attribute),
    ("_Alignas", Specifier::AlignAs),
    ("void", Specifier::Void),
    ("bool _Bool", Specifier::Number(Number::Bool)),
    ("char", Specifier::Number(Number::Char)),
    ("short", Specifier::Number(Number::Short)),
    ("int", Specifier::Number(Number::Int)),
    ("long", Specifier::Number(Number::Long)),
    ("half", Specifier::Number(Number::Half)),
    ("float", Specifier::Number(Number::Float)),
    ("double", Specifier::Number(Number::Double)),
    ("signed __signed __signed__", Specifier::Signed),
    ("unsigned", Specifier::Unsigned),
    ("struct", Specifier::Tag(TagKind::Struct)),
    ("union", Specifier::Tag(TagKind::Union)),
    ("enum", Specifier::Tag(TagKind::Enum)),
    ("typeof __typeof __typeof__", Specifier::TypeOf),
];

fn spellings() -> impl Iterator<Item = (&'static str, Keyword)> {
    let rows = KEYWORDS.into_iter().chain(SPECIFIERS.map(|(words, specifier)| (words, Keyword::Specifier(specifier))));
    rows.flat_map(|(words, keyword)| words.split(' ').map(move |word| (word, keyword)))
}

/// The keyword that each symbol is, by its index.
pub fn by_symbol(symbols: &Symbols, standard: Standard) -> Vec<Option<Keyword>> {
    let mut keywords = vec![None; symbols.count()];
    for (word, keyword) in spellings().filter(|&(word, _)| word != "generic" || standard >= Standard::Cl20) {
        if let Some(symbol) = symbols.find(word) {
            keywords[symbol.index()] = Some(keyword);
        }
    }
    keywords
}

/// Answers `__has_builtin`.
pub fn has_builtin(name: &str) -> bool {
    crate::check::is_clang_builtin(name) || name.starts_with("__builtin_") && spellings().any(|(word, _)| word == name)
}
