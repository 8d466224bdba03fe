//! The AMDGPU export optimiser.
