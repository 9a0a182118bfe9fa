//! Macros, includes and conditionals, on tokens.

mod token;

use std::path::Path;

use bumpalo::Bump;
pub(crate) use token::{Kind, Token};

use crate::diagnostic::Report;
use crate::options::Options;
use crate::source::SourceMap;

pub(crate) fn preprocess<'a>(
    _arena: &'a Bump,
    _path: &Path,
    _content: &[u8],
    _options: &Options,
    _sources: &mut SourceMap,
    reports: &mut Vec<Report>,
) -> Vec<Token<'a>> {
    reports.push(Report::error("the preprocessor is not built yet"));
    Vec::new()
}
