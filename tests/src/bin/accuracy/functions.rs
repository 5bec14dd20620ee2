//! The functions that are measured, each with its oracle and the full profile's bounds.

use crate::exact::Exact;
use crate::format::{Format, exponent, scaled};
use crate::inputs::Shape::{One, Three, Two, WithInteger};
use crate::inputs::{Input, Shape};
use crate::mpfr::Routine;

/// The bound of a result that is correctly rounded.
pub const ROUNDED: f64 = 0.5;
/// The bound of a function of which only special values are specified.
pub const UNBOUNDED: f64 = f64::MAX;
pub const ROUNDED_DIVIDE_SQRT: &str = "-cl-fp32-correctly-rounded-divide-sqrt";

#[derive(Clone, Copy)]
enum Oracle {
    /// The name of MPFR's function.
    Mpfr(&'static str),
    /// Made from that function's two results.
    Adjusted(&'static str, fn(Exact, i64, Input, Format) -> Exact),
    /// For what `f64` computes exactly.
    Host(fn(f64, f64, Format) -> f64),
}
use Oracle::{Adjusted, Host, Mpfr};

#[derive(Clone, Copy)]
pub struct Function {
    pub name: &'static str,
    pub shape: Shape,
    /// In ulps, for each format that has the function.
    bounds: [Option<f64>; 3],
    oracle: Oracle,
    /// OpenCL C, where it is not a plain call. It may use the variables `real r` and `int i`.
    expression: Option<&'static str>,
    pub options: &'static str,
    /// Results for a larger |x| are not specified.
    pub domain: f64,
    /// Which zero it gives for zeros of both signs is not specified.
    pub either_zero: bool,
    /// It may flush denormals on any device.
    pub may_flush: bool,
}

pub type Evaluate = Box<dyn Fn(Input) -> Exact + Sync>;

impl Function {
    pub fn bound(&self, format: Format) -> Option<f64> {
        self.bounds[format as usize]
    }

    pub fn expression(&self) -> String {
        self.expression.map_or_else(|| format!("{}({})", self.name, self.shape.operands()), String::from)
    }

    pub fn oracle(&self, format: Format) -> Result<Evaluate, String> {
        type Adjust = fn(Exact, i64, Input, Format) -> Exact;
        let (name, adjust): (_, Adjust) = match self.oracle {
            Host(host) => return Ok(Box::new(move |input| host(input.reals[0], input.reals[1], format).into())),
            Mpfr(name) => (name, |first, _, _, _| first),
            Adjusted(name, adjust) => (name, adjust),
        };
        // SAFETY: the table gives each function the shape of its oracle.
        let routine = unsafe { Routine::named(name, self.shape) }?;
        Ok(Box::new(move |input| {
            let (first, second) = routine.call(input, format);
            adjust(first, second, input, format)
        }))
    }

    const fn by(self, oracle: Oracle) -> Self {
        Self { oracle, ..self }
    }

    const fn written(self, expression: &'static str) -> Self {
        Self { expression: Some(expression), ..self }
    }

    const fn float_only(self) -> Self {
        Self { bounds: [self.bounds[0], None, None], ..self }
    }
}

/// The bounds are for float, double and half.
const fn within(name: &'static str, shape: Shape, bounds: [f64; 3]) -> Function {
    let bounds = [Some(bounds[0]), Some(bounds[1]), Some(bounds[2])];
    let (oracle, domain) = (Mpfr(name), f64::INFINITY);
    Function {
        name,
        shape,
        bounds,
        oracle,
        expression: None,
        options: "",
        domain,
        either_zero: false,
        may_flush: false,
    }
}

/// The first bound is for both float and double.
const fn ulps(name: &'static str, shape: Shape, wide: u8, half: u8) -> Function {
    within(name, shape, [wide as f64, wide as f64, half as f64])
}

const fn rounded(name: &'static str, shape: Shape) -> Function {
    within(name, shape, [ROUNDED; 3])
}

const fn exact(name: &'static str, shape: Shape, host: fn(f64, f64, Format) -> f64) -> Function {
    ulps(name, shape, 0, 0).by(Host(host))
}

const fn choice(name: &'static str, host: fn(f64, f64, Format) -> f64) -> Function {
    Function { either_zero: true, ..exact(name, Two, host) }
}

const fn rounded_on_request(name: &'static str, shape: Shape) -> Function {
    Function { options: ROUNDED_DIVIDE_SQRT, ..rounded(name, shape).float_only() }
}

/// A `half_` function: of float, with the precision of half.
const fn reduced(name: &'static str, shape: Shape, oracle: Oracle) -> Function {
    Function { may_flush: true, ..within(name, shape, [8192.0; 3]).by(oracle).float_only() }
}

const fn reduced_trigonometric(name: &'static str, oracle: &'static str) -> Function {
    Function { domain: 65536.0, ..reduced(name, One, Mpfr(oracle)) }
}

pub static FUNCTIONS: &[Function] = &[
    rounded("x + y", Two).by(Mpfr("add")).written("x + y"),
    rounded("x * y", Two).by(Mpfr("mul")).written("x * y"),
    within("x / y", Two, [2.5, ROUNDED, 1.0]).by(Mpfr("div")).written("x / y"),
    within("x / 3", One, [2.5, ROUNDED, 1.0]).by(Host(|x, _, _| x / 3.0)).written("x / 3"),
    rounded_on_request("x / y, on request", Two).by(Mpfr("div")).written("x / y"),
    ulps("acos", One, 4, 2),
    ulps("acosh", One, 4, 2),
    ulps("acospi", One, 5, 2),
    ulps("asin", One, 4, 2),
    ulps("asinh", One, 4, 2),
    ulps("asinpi", One, 5, 2),
    ulps("atan", One, 5, 2),
    ulps("atan2", Two, 6, 2),
    ulps("atan2pi", Two, 6, 2),
    ulps("atanh", One, 5, 2),
    ulps("atanpi", One, 5, 2),
    ulps("cbrt", One, 2, 2),
    exact("ceil", One, |x, _, _| x.ceil()),
    exact("copysign", Two, |x, y, _| x.copysign(y)),
    ulps("cos", One, 4, 2),
    ulps("cosh", One, 4, 2),
    ulps("cospi", One, 4, 2),
    ulps("erf", One, 16, 4),
    ulps("erfc", One, 16, 4),
    ulps("exp", One, 3, 2),
    ulps("exp10", One, 3, 2),
    ulps("exp2", One, 3, 2),
    ulps("expm1", One, 3, 2),
    exact("fabs", One, |x, _, _| x.abs()),
    rounded("fdim", Two).by(Mpfr("dim")),
    exact("floor", One, |x, _, _| x.floor()),
    rounded("fma", Three),
    choice("fmax", |x, y, _| x.max(y)),
    choice("fmin", |x, y, _| x.min(y)),
    ulps("fmod", Two, 0, 0),
    rounded("fract", One).by(Host(fraction)).written("fract(x, &r)"),
    exact("fract, whole part", One, |x, _, _| x.floor()).written("fract(x, &r), r"),
    exact("frexp", One, |x, _, _| scaled(x, -frexp_exponent(x))).written("frexp(x, &i)"),
    exact("frexp, exponent", One, |x, _, _| frexp_exponent(x).into()).written("frexp(x, &i), i"),
    ulps("hypot", Two, 4, 2),
    exact("ilogb", One, logb).written(
        "i = ilogb(x), isnan(x) && i == FP_ILOGBNAN ? NAN : i == FP_ILOGB0 ? -INFINITY : i == INT_MAX ? INFINITY : i",
    ),
    rounded("ldexp", WithInteger).by(Mpfr("mul_2si")),
    within("lgamma", One, [UNBOUNDED; 3]),
    ulps("lgamma_r, sign", One, 0, 0)
        .by(Adjusted("lgamma", gamma_sign))
        .written("lgamma_r(x, &i), isfinite(x) ? i : 0"),
    ulps("log", One, 3, 2),
    ulps("log10", One, 3, 2),
    ulps("log1p", One, 2, 2),
    ulps("log2", One, 3, 2),
    exact("logb", One, logb),
    choice("maxmag", |x, y, _| by_magnitude(x, y, x.abs() - y.abs()).unwrap_or(x.max(y))),
    choice("minmag", |x, y, _| by_magnitude(x, y, y.abs() - x.abs()).unwrap_or(x.min(y))),
    exact("modf", One, |x, _, _| if x.is_infinite() { 0.0 } else { x.fract() }.copysign(x)).written("modf(x, &r)"),
    exact("modf, whole part", One, |x, _, _| x.trunc()).written("modf(x, &r), r"),
    exact("nextafter", Two, next_after),
    ulps("pow", Two, 16, 4),
    ulps("pown", WithInteger, 16, 4).by(Mpfr("pow_si")),
    ulps("powr", Two, 16, 4).by(Adjusted("powr", power_of_positive)),
    ulps("remainder", Two, 0, 0),
    ulps("remquo", Two, 0, 0).written("remquo(x, y, &i)"),
    ulps("remquo, quotient", Two, 0, 0).by(Adjusted("remquo", low_quotient)).written("remquo(x, y, &i), i % 128"),
    exact("rint", One, |x, _, _| x.round_ties_even()),
    ulps("rootn", WithInteger, 16, 4).by(Mpfr("rootn_si")),
    exact("round", One, |x, _, _| x.round()),
    ulps("rsqrt", One, 2, 1).by(INVERSE_ROOT),
    ulps("sin", One, 4, 2),
    ulps("sincos", One, 4, 2).by(Mpfr("sin")).written("sincos(x, &r)"),
    ulps("sincos, cosine", One, 4, 2).by(Mpfr("cos")).written("sincos(x, &r), r"),
    ulps("sinh", One, 4, 2),
    ulps("sinpi", One, 4, 2),
    within("sqrt", One, [3.0, ROUNDED, 1.5]),
    rounded_on_request("sqrt, on request", One).by(Mpfr("sqrt")).written("sqrt(x)"),
    within("tan", One, [5.0, 5.0, 2.5]),
    ulps("tanh", One, 5, 2),
    ulps("tanpi", One, 6, 2),
    ulps("tgamma", One, 16, 4).by(Mpfr("gamma")),
    exact("trunc", One, |x, _, _| x.trunc()),
    reduced_trigonometric("half_cos", "cos"),
    reduced("half_divide", Two, Mpfr("div")),
    reduced("half_exp", One, Mpfr("exp")),
    reduced("half_exp10", One, Mpfr("exp10")),
    reduced("half_exp2", One, Mpfr("exp2")),
    reduced("half_log", One, Mpfr("log")),
    reduced("half_log10", One, Mpfr("log10")),
    reduced("half_log2", One, Mpfr("log2")),
    reduced("half_powr", Two, Adjusted("powr", power_of_positive)),
    reduced("half_recip", One, Host(|x, _, _| 1.0 / x)),
    reduced("half_rsqrt", One, INVERSE_ROOT),
    reduced_trigonometric("half_sin", "sin"),
    reduced("half_sqrt", One, Mpfr("sqrt")),
    reduced_trigonometric("half_tan", "tan"),
];

/// MPFR's is positive at a negative zero.
const INVERSE_ROOT: Oracle =
    Adjusted("rec_sqrt", |root, _, Input { reals: [x, ..], .. }, _| if x == 0.0 { (1.0 / x).into() } else { root });

/// MPFR's is one for a base of one, even if the exponent is NaN.
fn power_of_positive(power: Exact, _: i64, input: Input, _: Format) -> Exact {
    if input.reals[1].is_nan() { f64::NAN.into() } else { power }
}

fn gamma_sign(logarithm: Exact, sign: i64, _: Input, _: Format) -> Exact {
    if logarithm.high.is_finite() { sign as f64 } else { 0.0 }.into()
}

fn low_quotient(remainder: Exact, quotient: i64, _: Input, _: Format) -> Exact {
    if remainder.high.is_nan() { 0.0 } else { (quotient % 128) as f64 }.into()
}

fn fraction(x: f64, _: f64, format: Format) -> f64 {
    if x == 0.0 || x.is_infinite() { 0f64.copysign(x) } else { (x - x.floor()).clamp(0.0, format.step(1.0, -1)) }
}

fn frexp_exponent(x: f64) -> i32 {
    if x == 0.0 || !x.is_finite() { 0 } else { exponent(x) + 1 }
}

fn logb(x: f64, _: f64, _: Format) -> f64 {
    if x == 0.0 || !x.is_finite() { x.abs().log2() } else { exponent(x).into() }
}

fn by_magnitude(x: f64, y: f64, preference: f64) -> Option<f64> {
    (preference > 0.0).then_some(x).or((preference < 0.0).then_some(y))
}

fn next_after(x: f64, y: f64, format: Format) -> f64 {
    match x.partial_cmp(&y) {
        None => f64::NAN,
        Some(order) if order.is_eq() => y,
        Some(_) if x == 0.0 => format.step(0.0, 1).copysign(y),
        Some(order) => format.step(x, if order.is_lt() == (x > 0.0) { 1 } else { -1 }),
    }
}
