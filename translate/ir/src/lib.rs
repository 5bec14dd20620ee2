//! The intermediate representation, with its text form, verifier and analyses.

#![forbid(unsafe_code)]
