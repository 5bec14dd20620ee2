//! Vulkan devices, memory, pipelines and queues as safe Rust.
