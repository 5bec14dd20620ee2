//! The digits of C's `%f`, `%e`, `%g` and `%a`.

const DEFAULT_PRECISION: usize = 6;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const FRACTION_DIGITS: usize = FRACTION_BITS as usize / 4;

/// Formats a value without a sign. `style` is the specifier in lower case, and `alternate` is the `#` flag.
pub fn format(value: f64, style: u8, precision: Option<usize>, alternate: bool) -> String {
    if !value.is_finite() {
        return if value.is_nan() { "nan" } else { "inf" }.into();
    }
    let decimals = precision.unwrap_or(DEFAULT_PRECISION);
    let (mut digits, exponent) = match style {
        b'f' => (format!("{value:.decimals$}"), String::new()),
        b'e' => {
            let (digits, power) = scientific(value, decimals);
            (digits, format!("e{power:+03}"))
        }
        b'g' => general(value, decimals.max(1)),
        _ => hexadecimal(value, precision),
    };
    let drops_zeros = if style == b'a' { precision.is_none() } else { style == b'g' && !alternate };
    if drops_zeros && digits.contains('.') {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
    if alternate && !digits.contains('.') {
        digits.push('.');
    }
    digits + &exponent
}

fn scientific(value: f64, decimals: usize) -> (String, isize) {
    let text = format!("{value:.decimals$e}");
    let (digits, power) = text.split_once('e').expect("a finite number has an exponent");
    (digits.into(), power.parse().expect("the exponent is an integer"))
}

fn general(value: f64, significant: usize) -> (String, String) {
    let (digits, power) = scientific(value, significant - 1);
    match (significant - 1).checked_add_signed(-power) {
        Some(decimals) if power >= -4 => (format!("{value:.decimals$}"), String::new()),
        _ => (digits, format!("e{power:+03}")),
    }
}

fn hexadecimal(value: f64, precision: Option<usize>) -> (String, String) {
    let biased_power = (value.to_bits() >> FRACTION_BITS) as i32;
    let power = if value == 0.0 { 0 } else { biased_power.max(1) - (f64::MAX_EXP - 1) };
    let significand = value.to_bits() & ((1 << FRACTION_BITS) - 1) | u64::from(biased_power != 0) << FRACTION_BITS;
    let wanted = precision.unwrap_or(FRACTION_DIGITS);
    let kept = wanted.min(FRACTION_DIGITS);
    // The significand fits a double, and dividing by a power of two is exact.
    let rounded = (significand as f64 / (1u64 << (4 * (FRACTION_DIGITS - kept))) as f64).round_ties_even() as u64;
    let mut digits = format!("{rounded:00$x}{1}", kept + 1, "0".repeat(wanted - kept));
    if wanted > 0 {
        digits.insert(1, '.');
    }
    (digits, format!("p{power:+}"))
}
