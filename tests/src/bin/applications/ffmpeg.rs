//! FFmpeg: each OpenCL filter beside its counterpart on the CPU.

use crate::Result;
use crate::session::{Session, bytes, require};

/// The filter, its options, and the greatest mean error in levels. The two versions treat borders differently.
const FILTERS: &[(&str, &str, f64)] = &[
    ("avgblur", "2", 1.0),
    ("boxblur", "2:1", 1.0),
    ("dilation", "", 0.0),
    ("erosion", "", 0.0),
    ("prewitt", "", 1.0),
    ("roberts", "", 1.0),
    ("transpose", "cclock", 0.0),
    ("unsharp", "5:5:1.5", 1.0),
];

pub fn check(session: &Session<'_>) -> Result<String> {
    let filter = |options: &str, graph: String| {
        let mut command = session.command("ffmpeg");
        command.args("-nostdin -loglevel error -xerror -f lavfi -i testsrc2=size=192x128:rate=3:duration=1".split(' '));
        let graph = format!("format=yuv420p,{graph},format=yuv420p,crop=iw-16:ih-16");
        bytes(command.args(options.split_whitespace()).args(["-vf", &graph, "-f", "rawvideo", "-"]))
    };
    for (name, options, bound) in FILTERS {
        let options = if options.is_empty() { String::new() } else { format!("={options}") };
        let expected = filter("", format!("{name}{options}"))?;
        let device = "-init_hw_device opencl=device:0.0 -filter_hw_device device";
        let got = filter(device, format!("hwupload,{name}_opencl{options},hwdownload"))?;
        let total: f64 = got.iter().zip(&expected).map(|(got, expected)| f64::from(got.abs_diff(*expected))).sum();
        let error = total / expected.len() as f64;
        require(got.len() == expected.len() && error <= *bound, &format!("{name} has a mean error of {error:.2}"), "")?;
    }
    Ok(format!("{} filters match the CPU", FILTERS.len()))
}
