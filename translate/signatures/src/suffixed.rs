//! The built-ins whose names spell out a type, a width or a rounding mode.

use crate::CType;
use crate::types::{parse_lanes, spelled};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Up,
    Down,
}

const ROUNDINGS: [(Rounding, &str); 4] =
    [(Rounding::NearestEven, "rte"), (Rounding::TowardZero, "rtz"), (Rounding::Up, "rtp"), (Rounding::Down, "rtn")];

fn strip_rounding(name: &str) -> (&str, Option<Rounding>) {
    name.rsplit_once('_')
        .and_then(|(rest, suffix)| Some((rest, Some(spelled(&ROUNDINGS, suffix)?))))
        .unwrap_or((name, None))
}

/// `convert_<type>[_sat][_<rounding>]`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    pub to: CType,
    pub saturate: bool,
    /// The default has been filled in.
    pub rounding: Rounding,
}

impl Conversion {
    pub fn parse(name: &str) -> Option<Self> {
        let (rest, rounding) = strip_rounding(name.strip_prefix("convert_")?);
        let unsaturated = rest.strip_suffix("_sat");
        let (to, saturate) = (CType::parse(unsaturated.unwrap_or(rest))?, unsaturated.is_some());
        let default = if to.base.is_float() { Rounding::NearestEven } else { Rounding::TowardZero };
        let exists = to.base.is_integer() || to.base.is_float() && !saturate;
        exists.then_some(Self { to, saturate, rounding: rounding.unwrap_or(default) })
    }
}

/// `vload<n>`, `vload[a]_half[<n>]`, `vstore<n>` and `vstore[a]_half[<n>][_<rounding>]`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VectorAccess {
    pub store: bool,
    /// Memory holds `half`, and the value is wider.
    pub half: bool,
    /// The address is aligned as the whole vector, and three lanes take the room of four.
    pub aligned: bool,
    pub lanes: u8,
    pub rounding: Rounding,
}

impl VectorAccess {
    pub fn parse(name: &str) -> Option<Self> {
        let store = name.starts_with("vstore");
        let (rest, rounding) = strip_rounding(name.strip_prefix(if store { "vstore" } else { "vload" })?);
        let aligned = rest.starts_with("a_half");
        let after_half = rest.strip_prefix(if aligned { "a_half" } else { "_half" });
        let (half, lanes) = (after_half.is_some(), parse_lanes(after_half.unwrap_or(rest))?);
        let exists = (half || lanes > 1) && (rounding.is_none() || half && store);
        exists.then_some(Self { store, half, aligned, lanes, rounding: rounding.unwrap_or(Rounding::NearestEven) })
    }
}

/// Every name of this file's kinds.
pub(crate) fn names() -> impl Iterator<Item = String> {
    let conversions = crate::table::NUMBERS.iter().map(|&base| format!("convert_{}", CType::from(base)));
    let accesses = ["vload", "vload_half", "vloada_half", "vstore", "vstore_half", "vstorea_half"].map(String::from);
    let with = |suffixes: &'static [&str]| move |stem| suffixes.iter().map(move |suffix| format!("{stem}{suffix}"));
    conversions
        .chain(accesses)
        .flat_map(with(&["", "2", "3", "4", "8", "16"]))
        .flat_map(with(&["", "_sat"]))
        .flat_map(with(&["", "_rte", "_rtz", "_rtp", "_rtn"]))
        .filter(|name| crate::is_builtin(name))
}
