//! Interned spellings.

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Punctuator;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

/// The spellings of the symbols that have a constant, in their order. The punctuators follow them.
const FIXED: [&str; 4] = ["", "defined", "__VA_ARGS__", "__VA_OPT__"];

impl Symbol {
    pub const EMPTY: Self = Self(0);
    pub(crate) const DEFINED: Self = Self(1);
    pub(crate) const VA_ARGS: Self = Self(2);
    pub(crate) const VA_OPT: Self = Self(3);

    pub(crate) fn of(punctuator: Punctuator) -> Self {
        Self(FIXED.len() as u32 + punctuator as u32)
    }

    /// Less than [`Symbols::count`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Symbols {
    spellings: Vec<Arc<str>>,
    by_spelling: FxHashMap<Arc<str>, Symbol>,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Self { spellings: Vec::new(), by_spelling: FxHashMap::default() };
        for spelling in FIXED.into_iter().chain(Punctuator::ALL.iter().map(|punctuator| punctuator.spelling())) {
            symbols.intern(spelling);
        }
        symbols
    }
}

impl Symbols {
    pub fn intern(&mut self, spelling: &str) -> Symbol {
        self.find(spelling).unwrap_or_else(|| {
            let (symbol, spelling) = (Symbol(self.spellings.len() as u32), Arc::<str>::from(spelling));
            self.spellings.push(spelling.clone());
            self.by_spelling.insert(spelling, symbol);
            symbol
        })
    }

    pub fn find(&self, spelling: &str) -> Option<Symbol> {
        self.by_spelling.get(spelling).copied()
    }

    pub fn count(&self) -> usize {
        self.spellings.len()
    }

    pub(crate) fn shared(&self, symbol: Symbol) -> Arc<str> {
        self.spellings[symbol.index()].clone()
    }
}

impl Index<Symbol> for Symbols {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.spellings[symbol.index()]
    }
}
