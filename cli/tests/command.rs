//! Drives the `scoria` command as a user does. The driver must have been built beside it.

use std::fs;
use std::io::Cursor;
use std::process::Command;

const SCORIA: &str = env!("CARGO_BIN_EXE_scoria");

fn scoria(arguments: &[&str]) -> Command {
    let mut command = Command::new(SCORIA);
    command.args(arguments).env("SCORIA_CACHE_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
    command
}

/// The standard output and the standard error, in that order.
#[track_caller]
fn expect(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(status), "{printed}");
    printed
}

#[test]
fn the_demo_writes_a_checked_picture() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = scoria(&["demo", "--width", "97", "--height", "61"]);
    let printed = expect(command.current_dir(&folder).env("SCORIA_VALIDATE", "abort"), 0);
    for part in ["Device", "Build", "Kernel", "all 5917 pixels match"] {
        assert!(printed.contains(part), "{printed}");
    }
    let file = fs::read(folder.path().join("scoria-demo.png")).unwrap();
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
    assert_eq!(reader.info().size(), (97, 61));
    let mut pixels = vec![0; 97 * 61 * 4];
    reader.next_frame(&mut pixels).unwrap();
    assert!(pixels.chunks(4).any(|pixel| pixel[0] > 200) && pixels.chunks(4).any(|pixel| pixel[0] < 50));
}

#[test]
fn the_demo_refuses_bad_arguments() {
    assert!(expect(&mut scoria(&["demo", "--width", "0"]), 2).contains("--width"));
    let printed = expect(&mut scoria(&["demo", "--width=1", "--height=1", "-o", "no such folder/a.png"]), 1);
    assert!(printed.contains("cannot write no such folder/a.png"), "{printed}");
}

#[test]
fn a_program_sees_scoria_alone_from_any_folder() {
    let printed = expect(&mut scoria(&["run", "sh", "-c", "cd / && clinfo --list"]), 0);
    assert!(printed.contains("Platform #0: Scoria") && !printed.contains("Platform #1"), "{printed}");
    assert!(printed.contains("Device #0"), "{printed}");
}

#[test]
fn arguments_and_the_status_pass_through() {
    let printed = expect(&mut scoria(&["run", "sh", "-c", "echo \"$0|$1|$2\"; exit 7", "--help", "--", "a b"]), 7);
    assert!(printed.starts_with("--help|--|a b\n"), "{printed}");
    assert!(expect(&mut scoria(&["run", "no-such-program"]), 127).contains("cannot run no-such-program"));
    assert!(expect(&mut scoria(&["run"]), 2).contains("PROGRAM"));
}

#[test]
fn a_missing_vulkan_driver_is_named() {
    for (arguments, status) in [(&["demo"][..], 1), (&["run", "true"], 125)] {
        let none = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|variable| (variable, "/no-such-driver.json"));
        let printed = expect(scoria(arguments).envs(none), status);
        assert!(printed.contains("no usable device") && printed.contains("mesa-vulkan-drivers"), "{printed}");
    }
}

#[test]
fn a_choice_that_leaves_no_device_is_named() {
    let printed = expect(scoria(&["run", "true"]).env("SCORIA_DEVICE", "no such device"), 125);
    assert!(printed.contains("SCORIA_DEVICE"), "{printed}");
}

#[test]
fn a_missing_library_is_named() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let alone = folder.path().join("scoria");
    fs::hard_link(SCORIA, &alone).unwrap();
    assert!(expect(Command::new(alone).arg("demo"), 1).contains("libscoria.so is not in"));
}
