//! Names this build of the compiler by a hash of its sources. IR in a program binary is used only by the build that
//! wrote it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn hash_sources(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        if path.is_file() {
            fs::read(&path)?.hash(hasher);
        } else if !path.ends_with("tests") {
            hash_sources(&path, hasher)?;
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    hash_sources(Path::new("."), &mut hasher)?;
    println!("cargo::rerun-if-changed=.");
    println!("cargo::rustc-env=SCORIA_COMPILER_BUILD={:016x}", hasher.finish());
    Ok(())
}
