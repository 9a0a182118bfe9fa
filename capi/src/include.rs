//! The host's include callback, as the compiler's file system.
//!
//! Invariant: an answer is copied during the callback, so neither side frees the other's memory.

use std::ffi::{c_char, c_void};
use std::io::{self, ErrorKind};
use std::path::Path;

use fxport_compiler::FileSystem;
use fxport_compiler::limits::MAX_FILE_BYTES;

use crate::boundary::{Status, array, c_string, required, status, text};

/// Asked for each path that an `#include` may stand for, on the thread that called `fxport_compile`.
///
/// The path is a searched folder joined with the name in the effect, with slashes. It may hold "..", and its
/// letter case is the effect's. Answer through `include`, or do nothing if there is no such file. Both pointers
/// last until the callback returns.
pub type IncludeCallback = Option<
    unsafe extern "C" fn(user_data: *mut c_void, path: *const c_char, include: *mut Include),
>;

/// Takes an include callback's answer.
pub struct Include(io::Result<Vec<u8>>);

/// Answers with the file's content.
///
/// # Safety
/// `content` points to `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_include_set_content(
    include: Option<&mut Include>,
    content: *const c_void,
    size: usize,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the bytes.
        let content = unsafe { array(content.cast::<u8>(), size, "content") }?;
        // One byte past the limit is enough for the compiler to report it.
        required(include, "include")?.0 = Ok(content[..size.min(MAX_FILE_BYTES + 1)].into());
        Ok(())
    })
}

/// Answers that the file cannot be read. If no other path will do, the message goes in the diagnostic.
///
/// # Safety
/// The string ends in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_include_set_error(
    include: Option<&mut Include>,
    message: *const c_char,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string.
        required(include, "include")?.0 =
            Err(io::Error::other(unsafe { text(message, "message") }?));
        Ok(())
    })
}

pub(crate) struct HostFiles {
    pub callback: unsafe extern "C" fn(*mut c_void, *const c_char, *mut Include),
    pub user_data: *mut c_void,
}

// SAFETY: the callback runs only on threads from which the host compiles, and the host vouches for those.
unsafe impl Send for HostFiles {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostFiles {}

impl FileSystem for HostFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let path = c_string(path.to_string_lossy().replace('\\', "/"));
        let mut include = Include(Err(ErrorKind::NotFound.into()));
        // SAFETY: both pointers outlast the call, and the host vouches for its callback.
        unsafe { (self.callback)(self.user_data, path.as_ptr(), &mut include) };
        include.0
    }
}
