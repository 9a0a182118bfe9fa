//! Runs Direct3D 9 effects on wgpu, inside the host's own render passes.
//!
//! An [`Effect`] holds parameter values, as `ID3DXEffect` does. A [`Context`] stands in for the Direct3D 9
//! device: it holds the [`States`] that passes change, and the pipelines built from them. For the length of a
//! render pass it lends out a [`Recorder`], on which you set, apply and draw as often as you like.
//!
//! ```no_run
//! use fxport_runtime::{Context, Effect, Texture, VertexLayout};
//! use wgpu::VertexFormat::{Float32x2, Float32x3};
//!
//! # fn frame(device: &wgpu::Device, descriptor: &wgpu::RenderPassDescriptor, vertices: &wgpu::Buffer)
//! # -> fxport_runtime::Result<()> {
//! let mut context = Context::new(device);
//! let layout = VertexLayout::packed([("POSITION", Float32x3), ("TEXCOORD0", Float32x2)])?;
//! let mut effect = Effect::load("tint.fx")?;
//! effect.set_texture("Picture", &Texture::load(device, "picture.dds")?)?;
//!
//! let mut encoder = device.create_command_encoder(&Default::default());
//! {
//!     let mut pass = encoder.begin_render_pass(descriptor);
//!     let mut recorder = context.record(&mut pass, descriptor);
//!     recorder.set_vertex_layout(&layout);
//!     recorder.set_vertex_buffer(0, vertices.slice(..))?;
//!     effect.set("Tint", [1.0, 0.5, 0.0])?;
//!     recorder.apply(&mut effect, 0)?;
//!     recorder.draw(0..3, 0..1)?;
//! }
//! device.queue().submit([encoder.finish()]);
//! # Ok(())
//! # }
//! ```

#[cfg(feature = "headless")]
pub mod headless;
#[cfg(feature = "scenes")]
pub mod scene;

#[doc(inline)]
pub use fxport_compiler::device::{
    Channels, Parameter, ParameterKey, Readable, Standard, Transposed, Value, values, xna,
};
pub use fxport_compiler::{self as compiler, Stage, State};
#[cfg(feature = "watch")]
#[doc(inline)]
pub use fxport_runtime_core::WatchedEffect;
#[doc(inline)]
pub use fxport_runtime_core::{
    CacheSizes, Context, Effect, Error, Image, Pool, Precision, Recorder, Result, ScriptHost,
    ScriptRunner, States, Stream, Targets, Texture, TextureKind, VertexLayout, fan_indices,
    vertex_format,
};
pub use {mint, wgpu};
