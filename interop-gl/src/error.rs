//! Why an object or a context cannot be shared.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The handles are not those of a context that can share.
    Context,
    /// The name is not that of a complete object of the kind.
    Object,
    MipLevel,
    Format,
    /// The object has a border or several samples, or the window system is absent.
    Unsupported,
    Failed,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    pub reason: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl ErrorKind {
    pub(crate) fn because(self, reason: impl fmt::Display) -> Error {
        Error { kind: self, reason: reason.to_string() }
    }

    pub(crate) fn unless(self, condition: bool, reason: impl fmt::Display) -> Result<()> {
        if condition { Ok(()) } else { Err(self.because(reason)) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.reason)
    }
}

impl std::error::Error for Error {}

impl From<scoria_vk_backend::Error> for Error {
    fn from(error: scoria_vk_backend::Error) -> Self {
        ErrorKind::Failed.because(error)
    }
}
