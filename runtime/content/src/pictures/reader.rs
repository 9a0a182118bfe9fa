//! Walks through a picture's file, and names the format in each fault.

use std::fmt::Display;
use std::str::FromStr;

use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub format: &'static str,
    pub rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| self.ends_early())
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.as_chunks().0[0])
    }

    /// The next line of a text header, without its end.
    pub fn line(&mut self) -> Result<&'a [u8]> {
        let length = self.rest.iter().position(|&byte| byte == b'\n').ok_or_else(|| self.ends_early())?;
        Ok(self.take(length + 1)?.trim_ascii())
    }

    /// A number in text, after any white space and comments.
    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        self.rest = self.rest.trim_ascii_start();
        while self.rest.starts_with(b"#") {
            self.line()?;
            self.rest = self.rest.trim_ascii_start();
        }
        let length =
            self.rest.iter().take_while(|&&byte| !byte.is_ascii_whitespace() && byte != b'#').count();
        let word = String::from_utf8_lossy(self.take(length.max(1))?);
        word.parse().map_err(|_| self.invalid(format_args!("it cannot have `{word:.20}` for a number")))
    }

    /// The `count` bytes after the white space that ends a text header. That is one byte, or two where Windows
    /// wrote the line's end, since the data may itself start with white space.
    pub fn binary(&mut self, count: usize) -> Result<&'a [u8]> {
        self.take(if self.rest.starts_with(b"\r\n") && self.rest.len() > count + 1 { 2 } else { 1 })?;
        self.take(count)
    }

    pub fn ends_early(&self) -> Error {
        Error::Invalid(format!("the {} file ends early", self.format))
    }

    pub fn invalid(&self, reason: impl Display) -> Error {
        Error::Invalid(format!("the {} file is not valid: {reason}", self.format))
    }

    pub fn unsupported(&self, name: impl Display) -> Error {
        Error::Invalid(format!("the {} format {name} is not supported", self.format))
    }
}

/// The number that up to four bytes hold, the lowest first.
pub(super) fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
}

/// The same, the highest first.
pub(super) fn big_endian(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
}
