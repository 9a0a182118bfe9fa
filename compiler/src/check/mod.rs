//! Turns the syntax tree into typed IR.

use std::path::Path;

use bumpalo::Bump;

use crate::diagnostic::Report;
use crate::effect::CompiledEffect;
use crate::options::Options;
use crate::preprocess::Token;

pub(crate) fn check<'a>(
    _arena: &'a Bump,
    _tokens: Vec<Token<'a>>,
    _path: &Path,
    _options: &Options,
    reports: &mut Vec<Report>,
) -> CompiledEffect {
    reports.push(Report::error("the checker is not built yet"));
    CompiledEffect::default()
}
