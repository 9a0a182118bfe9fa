//! Walks through a file, and names the format in each fault.

use std::fmt::Display;

use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub format: &'static str,
    pub rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest
            .split_off(..count)
            .ok_or_else(|| self.ends_early())
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.as_chunks().0[0])
    }

    pub fn ends_early(&self) -> Error {
        Error::Invalid(format!("the {} file ends early", self.format))
    }

    pub fn invalid(&self, reason: impl Display) -> Error {
        Error::Invalid(format!("the {} file is not valid: {reason}", self.format))
    }
}
