//! Rewrites a kernel's IR into what a Vulkan shader can say.

#![forbid(unsafe_code)]
