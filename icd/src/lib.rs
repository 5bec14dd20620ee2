//! The OpenCL driver that the ICD loader opens.
