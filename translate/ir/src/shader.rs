//! Operations that only a legalised kernel has: they stand for things of Vulkan's.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Effect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ShaderOp {
    /// The `i32` specialisation constant with this id.
    Specialisation(u32),
}

impl ShaderOp {
    pub fn effect(self) -> Effect {
        match self {
            Self::Specialisation(_) => Effect::Pure,
        }
    }

    /// Reads the dot-separated words that [`fmt::Display`] writes.
    pub(crate) fn from_words(words: &[&str]) -> Option<Self> {
        match words {
            ["specialisation", id] => Some(Self::Specialisation(id.parse().ok()?)),
            _ => None,
        }
    }
}

impl fmt::Display for ShaderOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Specialisation(id) => write!(f, "specialisation.{id}"),
        }
    }
}
