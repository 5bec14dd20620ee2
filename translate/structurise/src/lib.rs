//! Turns any control-flow graph into Vulkan's structured control flow.

#![forbid(unsafe_code)]
