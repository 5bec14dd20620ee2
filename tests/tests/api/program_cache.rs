//! The disk cache of compiled units.

use std::path::Path;
use std::{env, fs};

use scoria_tests::isolated_output;

use crate::prelude::*;

/// Builds a program whose kernel gives `VALUE` from a header, and prints that and the log.
fn build_and_run() {
    let fixture = Fixture::new();
    let source = "#include <value.h>\n#warning remembered\nkernel void get(global int *out) { *out = VALUE + EXTRA; }";
    let program = Program::built(&fixture.context, source, &env::var("OPTIONS").unwrap()).unwrap();
    let (kernel, out) = (program.kernel("get").unwrap(), fixture.buffer(&[0]));
    kernel.set(0, &out).unwrap();
    fixture.queue.launch(&kernel, Grid::new(&[1])).unwrap();
    println!("value {:?} {}", fixture.read::<i32>(&out), program.log().unwrap());
}

#[test]
fn a_unit_is_compiled_again_only_if_an_input_changed() {
    let folder = tempfile::tempdir().unwrap();
    let [cache, early, late] = ["cache", "early", "late"].map(|name| folder.path().join(name));
    let define = |folder: &Path, value: i32| {
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join("value.h"), format!("#define VALUE {value}")).unwrap();
    };
    let check = |extra: i32, value: i32, compiles: bool| {
        let options = format!("-I '{}' -I '{}' -D EXTRA={extra}", early.display(), late.display());
        let settings = [("SCORIA_CACHE_DIR", cache.to_str().unwrap()), ("SCORIA_LOG", "1"), ("OPTIONS", &options)];
        let (printed, errors) = isolated_output(&settings, build_and_run)?;
        assert!(printed.contains(&format!("value [{value}]")) && printed.contains("remembered"), "{printed}");
        assert_eq!(errors.contains("compiling"), compiles, "{errors}");
        Some(())
    };
    define(&late, 1);
    let Some(()) = check(0, 1, true) else { return };
    check(0, 1, false);
    check(10, 11, true);
    define(&late, 2);
    check(0, 2, true);
    define(&early, 3);
    check(0, 3, true);
    check(0, 3, false);
}
