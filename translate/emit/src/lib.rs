//! Writes a legal, structured kernel as Vulkan SPIR-V.

#![forbid(unsafe_code)]
