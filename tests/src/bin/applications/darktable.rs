//! darktable: develops a made-up raw photograph with OpenCL and without.

use std::fs;

use crate::Result;
use crate::session::{Session, require, text};

const SIDE: u32 = 256;
/// The two ways of demosaicing differ this near to the edge.
const BORDER: usize = 16;

pub fn check(session: &Session<'_>) -> Result<String> {
    session.write("photograph.dng", photograph())?;
    let (expected, _) = develop(session, &["--disable-opencl"])?;
    // The checksum setting keeps a slow device from being turned off, and `+0` insists on the first.
    let settings = ["opencl=TRUE", "opencl_checksum=OFF", "opencl_device_priority=+0/+0/+0/+0/+0"];
    let settings = settings.map(|setting| ["--conf", setting]).concat();
    let (mut got, mut log) = develop(session, &settings)?;
    if log.contains("discarding new device") {
        enable_cpu_device(session)?;
        (got, log) = develop(session, &settings)?;
    }
    let modules = log.matches("' on GPU").count();
    require(modules >= 6 && !log.contains("falling back") && !log.contains("fall back"), "it used the CPU", &log)?;
    require(got.len() == expected.len() && expected.iter().any(|&level| level > 0.2), "there is no picture", &log)?;
    let errors = got.iter().zip(&expected).map(|(got, expected)| (got - expected).abs());
    let (at, error) = errors.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    require(error < 0.01, &format!("level {at} is {}, not {}", got[at], expected[at]), "")?;
    Ok(format!("{modules} modules ran as kernels, and the picture matches the CPU's"))
}

/// The levels away from the border, and the log.
fn develop(session: &Session<'_>, options: &[&str]) -> Result<(Vec<f32>, String)> {
    let mut command = session.command("darktable-cli");
    command.args("photograph.dng out.pfm --core --library :memory: -d opencl -d perf".split(' '));
    let log = text(command.args(options))?;
    let file = fs::read(session.path("out.pfm"))?;
    fs::remove_file(session.path("out.pfm"))?;
    let pixels = file.splitn(4, |&byte| byte == b'\n').last().unwrap_or_default().as_chunks::<12>().0;
    let inner = BORDER..SIDE as usize - BORDER;
    let rows = pixels.chunks_exact(SIDE as usize).take(inner.end).skip(inner.start);
    let levels = rows.flat_map(|row| row[inner.clone()].as_flattened().as_chunks().0);
    Ok((levels.copied().map(f32::from_le_bytes).collect(), log))
}

/// darktable disables a CPU device when it first sees one, in the eighth field of the device's setting.
fn enable_cpu_device(session: &Session<'_>) -> Result<()> {
    let enable = |line: &str| {
        let mut fields: Vec<_> = line.split(' ').collect();
        if let Some(disabled) = fields.get_mut(7).filter(|_| line.starts_with("cldevice_")) {
            *disabled = "0";
        }
        fields.join(" ") + "\n"
    };
    let settings = fs::read_to_string(session.path("darktable/darktablerc"))?;
    session.write("darktable/darktablerc", String::from_iter(settings.lines().map(enable)))
}

/// A DNG of coloured rings behind a Bayer mosaic.
fn photograph() -> Vec<u8> {
    const BYTE: u16 = 1;
    const ASCII: u16 = 2;
    const SHORT: u16 = 3;
    const LONG: u16 = 4;
    const SIGNED_RATIONAL: u16 = 10;
    let sample = |index: u32| {
        let (x, y) = (index % SIDE, index / SIDE);
        let phase = (x as f32 - 100.0).hypot(y as f32 - 140.0) / 14.0 + 2.0 * (x % 2 + y % 2) as f32;
        ((0.25 + 0.18 * phase.cos()) * 65535.0) as u16
    };
    let samples: Vec<u8> = (0..SIDE * SIDE).map(sample).flat_map(u16::to_le_bytes).collect();
    // From XYZ to the camera's colours. Without it, darktable's results differ from run to run.
    let matrix = [9, -3, -1, -4, 12, 2, -1, 2, 7].map(|tenths: i32| [tenths, 10].map(i32::to_le_bytes));
    let matrix = matrix.as_flattened().as_flattened();
    let neutral = [1, 0, 1, 0, 1, 0];
    let data = [&neutral, matrix, &samples].concat();
    let [neutral_at, matrix_at, samples_at, directory_at] =
        [0, neutral.len(), neutral.len() + matrix.len(), data.len()].map(|offset| 8 + offset as u32);
    let word = |bytes: &[u8; 4]| u32::from_le_bytes(*bytes);
    // The tag, the type, the count, and the value or its offset.
    let tags: &[(u16, u16, u32, u32)] = &[
        (254, LONG, 1, 0),                      // NewSubfileType
        (256, LONG, 1, SIDE),                   // ImageWidth
        (257, LONG, 1, SIDE),                   // ImageLength
        (258, SHORT, 1, 16),                    // BitsPerSample
        (259, SHORT, 1, 1),                     // Compression
        (262, SHORT, 1, 32803),                 // PhotometricInterpretation
        (271, ASCII, 4, word(b"Any\0")),        // Make
        (272, ASCII, 4, word(b"One\0")),        // Model
        (273, LONG, 1, samples_at),             // StripOffsets
        (277, SHORT, 1, 1),                     // SamplesPerPixel
        (278, LONG, 1, SIDE),                   // RowsPerStrip
        (279, LONG, 1, samples.len() as u32),   // StripByteCounts
        (33421, SHORT, 2, word(&[2, 0, 2, 0])), // CFARepeatPatternDim
        (33422, BYTE, 4, word(&[0, 1, 1, 2])),  // CFAPattern
        (50706, BYTE, 4, word(&[1, 4, 0, 0])),  // DNGVersion
        (50708, ASCII, 4, word(b"One\0")),      // UniqueCameraModel
        (50721, SIGNED_RATIONAL, 9, matrix_at), // ColorMatrix1
        (50728, SHORT, 3, neutral_at),          // AsShotNeutral
        (50778, SHORT, 1, 21),                  // CalibrationIlluminant1
    ];
    let mut file = [b"II*\0", &directory_at.to_le_bytes()[..], &data, &(tags.len() as u16).to_le_bytes()].concat();
    for (tag, kind, count, value) in tags {
        file.extend([tag.to_le_bytes(), kind.to_le_bytes()].as_flattened());
        file.extend([count.to_le_bytes(), value.to_le_bytes()].as_flattened());
    }
    file.extend([0; 4]);
    file
}
