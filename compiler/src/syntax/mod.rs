//! Turns preprocessed tokens into a syntax tree. No name is resolved here.

mod classify;
mod error;
mod nodes;
pub(crate) mod tree;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused_imports, reason = "generated")]
    grammar,
    "/syntax/grammar.rs"
);

use bumpalo::Bump;
use classify::{Classifier, Terminal};
use nodes::Nodes;
use tree::Item;

use crate::diagnostic::Report;
use crate::preprocess::Token;

type SyntaxError = lalrpop_util::ParseError<usize, Terminal, ()>;

/// `is_built_in_type` tells casts from parentheses.
pub(crate) fn parse<'a>(
    arena: &'a Bump,
    tokens: &'a [Token<'a>],
    is_built_in_type: fn(&str) -> bool,
) -> Result<&'a [Item<'a>], Vec<Report>> {
    let nodes = Nodes::new(arena, tokens);
    let parsed = grammar::FileParser::new().parse(&nodes, Classifier::new(tokens, is_built_in_type));
    let mut errors = nodes.errors.into_inner();
    match parsed {
        Ok(items) if errors.is_empty() => return Ok(items),
        Ok(_) => {}
        // Braces that an earlier error swallowed make the end of the file a second surprise.
        Err(SyntaxError::UnrecognizedEof { .. }) if !errors.is_empty() => {}
        Err(error) => errors.push(error),
    }
    Err(errors.iter().filter_map(|error| error::explain(error, tokens)).collect())
}
