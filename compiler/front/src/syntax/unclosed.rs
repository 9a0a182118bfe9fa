//! Finds annotations and braces that were left open, which the parser notices only far below.

use fxport_ir::diagnostic::Report;

use crate::preprocess::{Kind, Token};

/// Blames a list of annotations that is still open at the token `fault`, and is not closed further on.
///
/// Parameters look like annotations, so without its `>` a list runs on to the next function or technique.
pub(super) fn annotations(tokens: &[Token], fault: usize) -> Option<Report> {
    let mut open = Vec::new();
    for index in 0..fault {
        if opens_annotations(tokens, index) {
            open.push(index);
        } else if closes_annotations(tokens, index) {
            open.pop();
        }
    }
    let start = open.pop()?;
    let statement = tokens[..fault]
        .iter()
        .rposition(|token| token.kind == Kind::Semicolon)
        .unwrap_or(0)
        .max(start);
    let has_tried_to_close = tokens
        .iter()
        .take(fault + 1)
        .skip(statement)
        .any(is_closing_angle);
    let closes_later = (fault..tokens.len())
        .take_while(|&index| !opens_annotations(tokens, index))
        .any(|index| closes_annotations(tokens, index));
    let report = Report::error("these annotations are never closed")
        .label(tokens[start].span(), "this `<` has no `>`")
        .help("end them with `>`, and a parameter's declaration with `;`");
    (!has_tried_to_close && !closes_later).then_some(report)
}

/// Whether the tokens start like `< string Name =` or `< float Range[`, as only annotations can.
fn opens_annotations(tokens: &[Token], index: usize) -> bool {
    use Kind::{Equal, Identifier, Less, OpenBracket};
    let kinds = [0, 1, 2, 3].map(|ahead| tokens.get(index + ahead).map(|token| token.kind));
    matches!(
        kinds,
        [
            Some(Less),
            Some(Identifier),
            Some(Identifier),
            Some(Equal | OpenBracket)
        ]
    )
}

fn closes_annotations(tokens: &[Token], index: usize) -> bool {
    is_closing_angle(&tokens[index])
        && tokens[..index]
            .last()
            .is_some_and(|last| last.kind == Kind::Semicolon)
}

fn is_closing_angle(token: &Token) -> bool {
    matches!(token.kind, Kind::Greater | Kind::GreaterEqual)
}

/// The innermost brace that is open at the end of `tokens`.
pub(super) fn brace<'t>(tokens: &'t [Token<'t>]) -> Option<&'t Token<'t>> {
    let mut open = Vec::new();
    for token in tokens {
        match token.kind {
            Kind::OpenBrace => open.push(token),
            Kind::CloseBrace => drop(open.pop()),
            _ => {}
        }
    }
    open.pop()
}
