//! Optimisation passes over one kernel's IR.

#![forbid(unsafe_code)]
