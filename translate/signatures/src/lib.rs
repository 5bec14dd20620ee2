//! The signatures of OpenCL C's built-in functions, and the names that overloads are linked by.
//!
//! The table holds one row for each family of overloads, and [`overloads`] expands the rows of one name. `as_type`,
//! `vec_step` and `printf` are no functions in this sense: the front end knows them.

#![forbid(unsafe_code)]

mod expand;
mod optional;
mod suffixed;
mod table;
mod types;

pub use expand::{Overload, is_builtin, names, overloads};
pub use suffixed::{Conversion, Rounding, VectorAccess};
pub use types::{Base, CType, Pointer, link_name, parse_link_name};
