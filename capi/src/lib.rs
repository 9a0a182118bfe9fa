//! The C interface to fxport's compiler and device model. `include/fxport.h` is generated from this crate,
//! comments included.
//!
//! Invariant: the ABI only grows. Settings are functions on an opaque handle, and a record is only ever made by
//! the library and handed out by pointer, so it can gain fields at its end.

mod boundary;
mod compilation;
mod draw;
mod include;
mod options;
mod records;

use std::ffi::c_char;

pub use boundary::*;
pub use compilation::*;
pub use draw::*;
pub use include::*;
pub use options::*;
pub use records::{Diagnostic, File, Severity};

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn fxport_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
