//! What the picture formats read alike: text headers and packed numbers.

use std::fmt::Display;
use std::str::FromStr;

pub(super) use crate::reader::Reader;
use crate::{Error, Result};

impl<'a> Reader<'a> {
    /// The next line of a text header, without its end.
    pub fn line(&mut self) -> Result<&'a [u8]> {
        let length = self
            .rest
            .iter()
            .position(|&byte| byte == b'\n')
            .ok_or_else(|| self.ends_early())?;
        Ok(self.take(length + 1)?.trim_ascii())
    }

    /// A number in text, after any white space and comments.
    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        self.rest = self.rest.trim_ascii_start();
        while self.rest.starts_with(b"#") {
            self.line()?;
            self.rest = self.rest.trim_ascii_start();
        }
        let length = self
            .rest
            .iter()
            .take_while(|&&byte| !byte.is_ascii_whitespace() && byte != b'#')
            .count();
        let word = String::from_utf8_lossy(self.take(length.max(1))?);
        word.parse()
            .map_err(|_| self.invalid(format_args!("it cannot have `{word:.20}` for a number")))
    }

    /// The `count` bytes after the white space that ends a text header. That is one byte, or two where Windows
    /// wrote the line's end, since the data may itself start with white space.
    pub fn binary(&mut self, count: usize) -> Result<&'a [u8]> {
        self.take(
            if self.rest.starts_with(b"\r\n") && self.rest.len() > count + 1 {
                2
            } else {
                1
            },
        )?;
        self.take(count)
    }

    pub fn unsupported(&self, name: impl Display) -> Error {
        Error::Invalid(format!(
            "the {} format {name} is not supported",
            self.format
        ))
    }
}

/// The number that up to four bytes hold, the lowest first.
pub(super) fn little_endian(bytes: &[u8]) -> u32 {
    bytes
        .iter()
        .rev()
        .fold(0, |bits, &byte| bits << 8 | u32::from(byte))
}

/// The same, the highest first.
pub(super) fn big_endian(bytes: &[u8]) -> u32 {
    bytes
        .iter()
        .fold(0, |bits, &byte| bits << 8 | u32::from(byte))
}
