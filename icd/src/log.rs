//! Lines on the standard error stream.

use std::fmt::Arguments;
use std::io::Write;

/// Writes a line in one piece, so that threads do not mix theirs. A closed stream is not the driver's concern.
pub fn write_line(line: Arguments<'_>) {
    let _ = std::io::stderr().write_all(format!("scoria: {line}\n").as_bytes());
}

/// Writes a line if `SCORIA_LOG` is set.
macro_rules! log {
    ($($line:tt)+) => {
        if $crate::settings::get().log {
            $crate::log::write_line(format_args!($($line)+));
        }
    };
}

/// Writes a line that the user needs to see whatever the settings.
macro_rules! warn {
    ($($line:tt)+) => {
        $crate::log::write_line(format_args!("warning: {}", format_args!($($line)+)))
    };
}
