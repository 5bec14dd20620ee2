//! Nested scopes of one name space.

use rustc_hash::FxHashMap;
use scoria_preprocessor::{Location, Symbol};

#[derive(Clone, Copy)]
pub struct Binding<T> {
    pub entity: T,
    /// None for a name that stands in for an undeclared one.
    pub location: Option<Location>,
    depth: usize,
}

pub struct Scopes<T> {
    visible: FxHashMap<Symbol, Binding<T>>,
    /// What each declaration in an open block hides.
    hidden: Vec<(Symbol, Option<Binding<T>>)>,
    /// The length of `hidden` where each open block began.
    starts: Vec<usize>,
}

impl<T> Default for Scopes<T> {
    fn default() -> Self {
        Self { visible: FxHashMap::default(), hidden: Vec::new(), starts: Vec::new() }
    }
}

impl<T: Copy> Scopes<T> {
    /// Zero at program scope.
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    pub fn open(&mut self) {
        self.starts.push(self.hidden.len());
    }

    pub fn close(&mut self) {
        let start = self.starts.pop().unwrap_or(self.hidden.len());
        for (name, binding) in self.hidden.drain(start..).rev() {
            match binding {
                Some(binding) => self.visible.insert(name, binding),
                None => self.visible.remove(&name),
            };
        }
    }

    pub fn get(&self, name: Symbol) -> Option<Binding<T>> {
        self.visible.get(&name).copied()
    }

    pub fn get_in_innermost(&self, name: Symbol) -> Option<Binding<T>> {
        self.get(name).filter(|binding| binding.depth == self.depth())
    }

    /// The visible names that the program declares.
    pub fn declared(&self) -> impl Iterator<Item = Symbol> {
        self.visible.iter().filter(|(_, binding)| binding.location.is_some()).map(|(&name, _)| name)
    }

    pub fn declare(&mut self, name: Symbol, entity: T, location: Option<Location>) {
        let hidden = self.visible.insert(name, Binding { entity, location, depth: self.depth() });
        if self.depth() > 0 {
            self.hidden.push((name, hidden));
        }
    }
}
