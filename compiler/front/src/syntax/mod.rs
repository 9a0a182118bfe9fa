//! Turns preprocessed tokens into a syntax tree. No name is resolved here.

mod classify;
mod error;
mod nodes;
pub(crate) mod tree;
mod unclosed;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused_imports, reason = "generated")]
    grammar,
    "/syntax/grammar.rs"
);

use std::ops::Range;

use bumpalo::Bump;
use classify::{Classifier, Terminal};
use fxport_ir::diagnostic::Report;
use fxport_ir::source::Span;
use nodes::Nodes;
use tree::Item;

use crate::preprocess::Token;

type SyntaxError = lalrpop_util::ParseError<usize, Terminal, std::convert::Infallible>;

/// Past this many, syntax errors are mostly consequences of earlier ones.
const MAX_SYNTAX_ERRORS: usize = 8;

/// Gives the items of a file, and the whole span of each. `is_built_in_type` tells casts from parentheses.
pub(crate) fn parse<'a>(
    arena: &'a Bump,
    tokens: &'a [Token<'a>],
    is_built_in_type: fn(&str) -> bool,
) -> Result<(&'a [Item<'a>], Vec<Span>), Vec<Report>> {
    let nodes = Nodes::new(arena, tokens);
    let parse = |left_out: &[Range<usize>]| {
        let is_kept = |(start, ..): &(usize, Terminal, usize)| {
            !left_out.iter().any(|range| range.contains(start))
        };
        grammar::FileParser::new().parse(
            &nodes,
            Classifier::new(tokens, is_built_in_type).filter(is_kept),
        )
    };
    // To find further errors, the statement at fault is left out and the rest is parsed again. LALRPOP's
    // own recovery would make every entry of its stack larger, and so slow down correct files.
    let (mut left_out, mut errors) = (Vec::new(), Vec::new());
    while errors.len() < MAX_SYNTAX_ERRORS {
        let error = match parse(&left_out) {
            Ok(items) if errors.is_empty() => return Ok((items, nodes.extents.take())),
            Ok(_) => break,
            Err(error) => error,
        };
        if let Some(report) = error::open_annotations(&error, tokens) {
            errors.push(report);
            break;
        }
        errors.extend(error::explain(&error, tokens));
        let Some(statement) = error::statement_at_fault(&error, tokens) else {
            break;
        };
        left_out.push(statement);
    }
    Err(errors)
}
