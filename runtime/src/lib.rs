//! Runs Direct3D 9 effects on wgpu.
