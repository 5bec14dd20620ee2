//! Turns the records that a launch's `printf` calls left into text.

mod conversion;
mod float;
mod output;

use scoria_translate::{PrintfArgument, PrintfFormat};

use conversion::Conversion;
pub use output::{Ring, print_after};

/// A program's data and its device address. The strings of `%s` lie in it.
#[derive(Clone, Copy)]
struct Strings<'a> {
    address: u64,
    bytes: &'a [u8],
}

impl Strings<'_> {
    fn at(&self, address: u64) -> Option<&[u8]> {
        let rest = self.bytes.get(usize::try_from(address.checked_sub(self.address)?).ok()?..)?;
        rest.split(|&byte| byte == 0).next()
    }
}

/// The text of `records`. It ends at the first record that is not whole, since a kernel can write anywhere.
fn render(mut records: &[u8], formats: &[PrintfFormat], strings: Strings<'_>) -> Vec<u8> {
    let mut text = Vec::new();
    while let Some((number, rest)) = records.split_first_chunk() {
        let index = u32::from_le_bytes(*number).checked_sub(1);
        let Some(format) = index.and_then(|index| formats.get(index as usize)) else { break };
        let size = format.arguments.iter().map(|argument| argument.size() as usize).sum();
        let Some((values, rest)) = rest.split_at_checked(size) else { break };
        render_call(format, values, strings, &mut text);
        records = rest;
    }
    text
}

fn render_call(call: &PrintfFormat, mut values: &[u8], strings: Strings<'_>, text: &mut Vec<u8>) {
    let mut arguments = call.arguments.iter().map(|&argument| {
        let (bytes, lanes) = match argument {
            PrintfArgument::Integer { bytes, lanes } | PrintfArgument::Float { bytes, lanes } => (bytes, lanes),
            PrintfArgument::Pointer => (8, 1),
        };
        let (value, rest) = values.split_at(argument.size() as usize);
        values = rest;
        value.chunks_exact(bytes.into()).take(lanes.into())
    });
    let mut format = call.format.split(|&byte| byte == 0).next().unwrap_or_default();
    while let Some((&byte, rest)) = format.split_first() {
        format = rest;
        if byte != b'%' {
            text.push(byte);
        } else if let Some(rest) = format.strip_prefix(b"%") {
            text.push(b'%');
            format = rest;
        } else if let Some((conversion, rest)) = Conversion::parse(format)
            && let Some(lanes) = arguments.next()
        {
            for (index, lane) in lanes.enumerate() {
                if index > 0 {
                    text.push(b',');
                }
                conversion.write(lane, strings, text);
            }
            format = rest;
        } else {
            // What is no conversion, or has no argument, is printed as it stands.
            text.push(b'%');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(format: &str, argument: PrintfArgument, value: &[u8]) -> String {
        let mut records = [&1u32.to_le_bytes(), value].concat();
        records.resize(4 + argument.size() as usize, 0);
        let formats = [PrintfFormat { format: format.into(), arguments: vec![argument] }];
        String::from_utf8(render(&records, &formats, Strings { address: 256, bytes: b"a\0word\0" })).unwrap()
    }

    #[test]
    fn integers_print_as_in_c() {
        let cases = [
            ("%d", -12, "-12"),
            ("%+5i|", 12, "  +12|"),
            ("%-5d|", 12, "12   |"),
            ("%05d", -12, "-0012"),
            ("%06.3d", 7, "   007"),
            ("%.0d", 0, ""),
            ("% d", 3, " 3"),
            ("%u", -1, "4294967295"),
            ("%hhd", 200, "-56"),
            ("%#06x", 255, "0x00ff"),
            ("%#X", 0, "0"),
            ("%#o", 8, "010"),
            ("%3c", 65, "  A"),
            ("%n %d%% %d", 1, "%n 1% %d"),
        ];
        for (format, value, expected) in cases {
            let argument = PrintfArgument::Integer { bytes: 4, lanes: 1 };
            assert_eq!(print(format, argument, &i32::to_le_bytes(value)), expected, "{format}");
        }
    }

    #[test]
    fn floats_print_as_in_c() {
        let cases = [
            ("%f", 10.3456, "10.345600"),
            ("%.0f", 2.5, "2"),
            ("%#.0f", 3.0, "3."),
            ("%+08.2f", 1.005, "+0001.00"),
            ("%e", 12345.678, "1.234568e+04"),
            ("%.1E", 1e-100, "1.0E-100"),
            ("%g", 100000.0, "100000"),
            ("%g", 999999.5, "1e+06"),
            ("%g", 0.0001, "0.0001"),
            ("%#.3g", 1.0, "1.00"),
            ("%g", -0.0, "-0"),
            ("%a", 0.1, "0x1.999999999999ap-4"),
            ("%.1A", 1.97, "0X2.0P+0"),
            ("%010a", 2.0, "0x00001p+1"),
            ("%a", 5e-324, "0x0.0000000000001p-1022"),
            ("%05f", f64::NEG_INFINITY, " -inf"),
            ("%F", f64::NAN, "NAN"),
        ];
        for (format, value, expected) in cases {
            let argument = PrintfArgument::Float { bytes: 8, lanes: 1 };
            assert_eq!(print(format, argument, &value.to_le_bytes()), expected, "{format}");
        }
    }

    #[test]
    fn vectors_are_separated_by_commas() {
        assert_eq!(print("%#v3hhx", PrintfArgument::Integer { bytes: 1, lanes: 3 }, &[1, 2, 250]), "0x1,0x2,0xfa");
        assert_eq!(print("%4.1v2hf", PrintfArgument::Float { bytes: 2, lanes: 2 }, &[0, 0x3c, 0, 0xc1]), " 1.0,-2.5");
    }

    #[test]
    fn strings_come_only_from_the_programs_data() {
        assert_eq!(print("%5.3s", PrintfArgument::Pointer, &258u64.to_le_bytes()), "  wor");
        assert_eq!(print("%s", PrintfArgument::Pointer, &9999u64.to_le_bytes()), "(null)");
    }

    #[test]
    fn damaged_records_end_the_text() {
        let formats = [PrintfFormat { format: "x".into(), arguments: Vec::new() }];
        assert_eq!(render(&[1, 0, 0, 0, 7, 0, 0, 0, 1, 0, 0, 0], &formats, Strings { address: 0, bytes: &[] }), b"x");
    }
}
