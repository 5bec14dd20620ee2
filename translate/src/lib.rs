//! The compiler: OpenCL C in, Vulkan SPIR-V and a kernel's interface out.

#![forbid(unsafe_code)]
