//! The text form. [`Module`](crate::Module) displays as it, with positions under `{:#}`, and [`parse`] reads it.
//!
//! ```text
//! global @table internal constant size 8 align 4 bytes "0100000002000000"
//!
//! kernel @scale external (ptr.global, f32) -> void {
//!     slot0 size 16 align 4
//! block0(%p: ptr.global, %k: f32):
//!     %i: i64 = work_item.global_id.0
//!     %bytes: i64 = mul.nsw %i, 4:i64      // a comment
//!     %at: ptr.global = offset %p, %bytes
//!     %x: f32 = load.4 %at
//!     %big: bool = flt 1.5:f32, %x
//!     branch %big, block1(%k), block1(%x)
//! block1(%y: f32):
//!     store.4.volatile %at, %y
//!     return
//! }
//! ```
//!
//! A kernel's parameters are described by `parameter` lines before its slots; without them, they follow from the types.

mod read;
mod tokens;
mod words;
mod write;

pub use read::parse;
pub use write::body_to_string;
