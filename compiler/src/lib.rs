//! Compiles Direct3D 9 effect files to WGSL and SPIR-V.
//!
//! ```no_run
//! let effect = fxport_compiler::compile_file("bloom.fx", &fxport_compiler::Options::new())?;
//! # Ok::<(), fxport_compiler::Diagnostics>(())
//! ```

mod back;
mod budget;
mod bytecode;
mod check;
mod compile;
pub mod device;
mod diagnostic;
mod dialect;
mod opt;
mod options;
mod output;
mod preprocess;
pub mod reflection;
mod snapshot;
mod syntax;

// The runtime is built on these modules. They are not part of the stable interface.
#[doc(hidden)]
pub mod effect;
#[doc(hidden)]
pub mod eval;
#[doc(hidden)]
pub mod fixed;
#[doc(hidden)]
pub mod ir;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod link;
#[doc(hidden)]
pub mod script;
#[doc(hidden)]
pub mod source;

pub use compile::{
    CompiledEffect, compile, compile_file, disassemble, disassemble_file, preprocess, preprocess_file,
};
#[doc(hidden)]
pub use diagnostic::Report;
pub use diagnostic::{Diagnostic, DiagnosticFormat, Diagnostics, Location, Severity};
pub use effect::{Stage, State};
pub use options::Options;
pub use output::{OutputFile, Target, TranslateOptions, Translation, UnknownTarget, translate};
pub use preprocess::Preprocessed;
pub use reflection::Reflection;
pub use snapshot::{snapshot, snapshot_with};
pub use source::{Disk, Encoding, FileSystem, UnknownEncoding};

#[cfg(doctest)]
#[doc = include_str!("../../docs/device.md")]
struct DeviceManual;
