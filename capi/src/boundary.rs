//! What every call does at the boundary: checks its arguments, catches panics and keeps the last error.
//!
//! Invariant: no panic unwinds into C.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{fmt, ptr, slice};

use fxport_compiler::{Diagnostics, device};

/// How a call went. Take a value that you do not know for a failure.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It worked.
    Ok = 0,
    /// The effect has errors; see the compilation's diagnostics, or else the last error.
    Rejected = 1,
    /// An argument is null, not UTF-8 or out of range. Nothing was changed.
    InvalidArgument = 2,
    /// A bug in fxport. The library is still fit for use.
    InternalError = 3,
}

/// Why the last failed call on this thread failed, or "". The text lasts until the next such failure.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_last_error() -> *const c_char {
    let peek = |last: &Cell<Option<CString>>| {
        let message = last.take();
        let text = message.as_deref().map(CStr::as_ptr);
        last.set(message);
        text
    };
    LAST_ERROR
        .try_with(peek)
        .ok()
        .flatten()
        .unwrap_or(c"".as_ptr())
}

thread_local! {
    static LAST_ERROR: Cell<Option<CString>> = const { Cell::new(None) };
}

pub(crate) struct Failure {
    pub status: Status,
    pub message: String,
}

impl From<Diagnostics> for Failure {
    fn from(errors: Diagnostics) -> Self {
        Self {
            status: Status::Rejected,
            message: errors.to_string(),
        }
    }
}

impl From<device::Error> for Failure {
    fn from(error: device::Error) -> Self {
        match error {
            device::Error::Compile(errors) => errors.into(),
            other => invalid(other),
        }
    }
}

pub(crate) fn invalid(message: impl fmt::Display) -> Failure {
    Failure {
        status: Status::InvalidArgument,
        message: message.to_string(),
    }
}

/// Runs the body of a function that returns a status.
pub(crate) fn status(body: impl FnOnce() -> Result<(), Failure>) -> Status {
    guard(body).err().unwrap_or(Status::Ok)
}

/// Runs the body of a function that returns null when it fails.
pub(crate) fn pointer<T>(body: impl FnOnce() -> Result<*const T, Failure>) -> *const T {
    guard(body).unwrap_or(ptr::null())
}

pub(crate) fn guard<T>(body: impl FnOnce() -> Result<T, Failure>) -> Result<T, Status> {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let reason = panic.downcast_ref::<String>().map(String::as_str);
        let reason = reason
            .or(panic.downcast_ref().copied())
            .unwrap_or("a panic");
        Err(Failure {
            status: Status::InternalError,
            message: format!("this is a bug in fxport: {reason}"),
        })
    });
    outcome.map_err(|Failure { status, message }| {
        // A thread that is ending has nowhere to keep the message, and the status still tells.
        let _ = LAST_ERROR.try_with(|last| last.set(Some(c_string(message))));
        status
    })
}

pub(crate) fn required<T>(argument: Option<T>, name: &str) -> Result<T, Failure> {
    argument.ok_or_else(|| invalid(format_args!("`{name}` is null")))
}

pub(crate) fn element<T>(list: &[T], index: usize) -> Result<&T, Failure> {
    list.get(index).ok_or_else(|| {
        invalid(format_args!(
            "`index` is {index}, but the count is {}",
            list.len()
        ))
    })
}

/// # Safety
/// `text` is null or ends in NUL, and outlives `'a`.
pub(crate) unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str, Failure> {
    required((!text.is_null()).then_some(()), name)?;
    // SAFETY: it is not null, and the caller vouches for the rest.
    unsafe { CStr::from_ptr(text) }
        .to_str()
        .map_err(|_| invalid(format_args!("`{name}` is not UTF-8")))
}

/// An empty array may be null, as an empty `std::vector`'s is.
///
/// # Safety
/// `start` is null or points to `count` values that outlive `'a`.
pub(crate) unsafe fn array<'a, T>(
    start: *const T,
    count: usize,
    name: &str,
) -> Result<&'a [T], Failure> {
    if count == 0 {
        return Ok(&[]);
    }
    required((!start.is_null()).then_some(()), name)?;
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(invalid(format_args!(
            "`{name}` cannot have {count} elements"
        )));
    }
    // SAFETY: it is neither null nor too long, and the caller vouches for the rest.
    Ok(unsafe { slice::from_raw_parts(start, count) })
}

/// A NUL in the user's text would cut it short, so it becomes U+FFFD.
pub(crate) fn c_string(text: impl AsRef<str>) -> CString {
    CString::new(text.as_ref().replace('\0', "\u{fffd}")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(
            status(|| panic!("lost {}\0", ["it"].concat())),
            Status::InternalError
        );
        // SAFETY: the last error is always a string.
        let message = unsafe { CStr::from_ptr(fxport_last_error()) };
        assert_eq!(
            message.to_str(),
            Ok("this is a bug in fxport: lost it\u{fffd}")
        );
    }
}
