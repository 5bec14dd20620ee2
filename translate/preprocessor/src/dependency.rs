//! What a unit took from the disk, so that a cache can tell whether the unit would come out the same again.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

const MAX_FILE_BYTES: u64 = 1 << 28;

/// A place where a header was looked for. An empty one counts too, since a new file there would be found first.
#[derive(Clone, Serialize, Deserialize)]
pub struct Dependency {
    path: PathBuf,
    fingerprint: Option<u128>,
}

impl Dependency {
    /// Also gives the file's contents, if there is a file.
    pub(crate) fn read(path: &Path) -> io::Result<(Self, Option<Vec<u8>>)> {
        // Reading a pipe or a device might never end.
        let contents = match fs::metadata(path).ok().filter(fs::Metadata::is_file) {
            Some(found) if found.len() > MAX_FILE_BYTES => return Err(io::ErrorKind::FileTooLarge.into()),
            Some(_) => Some(fs::read(path)?),
            None => None,
        };
        Ok((Self { path: path.into(), fingerprint: contents.as_deref().map(xxh3_128) }, contents))
    }

    pub fn is_unchanged(&self) -> bool {
        Self::read(&self.path).is_ok_and(|(now, _)| now.fingerprint == self.fingerprint)
    }
}
