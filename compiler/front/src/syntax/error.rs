//! Words a syntax error in terms of what the author most likely left out.

use std::ops::Range;

use fxport_ir::diagnostic::Report;

use super::{SyntaxError, unclosed};
use crate::preprocess::{Kind, Token};

pub(super) fn explain(error: &SyntaxError, tokens: &[Token]) -> Option<Report> {
    match error {
        SyntaxError::UnrecognizedToken {
            token: (index, ..),
            expected,
        } => Some(unexpected(tokens, *index, expected)),
        SyntaxError::UnrecognizedEof { .. } => Some(unfinished(tokens)),
        _ => None,
    }
}

/// The error for annotations that lack their `>`, if that caused `error`. Parsing cannot go on after it.
pub(super) fn open_annotations(error: &SyntaxError, tokens: &[Token]) -> Option<Report> {
    match *error {
        SyntaxError::UnrecognizedToken {
            token: (index, ..), ..
        } => unclosed::annotations(tokens, index),
        _ => unclosed::annotations(tokens, tokens.len()),
    }
}

/// The tokens of the plain statement or declaration that holds an error, with its semicolon.
pub(super) fn statement_at_fault(error: &SyntaxError, tokens: &[Token]) -> Option<Range<usize>> {
    let SyntaxError::UnrecognizedToken {
        token: (index, ..), ..
    } = *error
    else {
        return None;
    };
    let is_boundary = |token: &Token| {
        matches!(
            token.kind,
            Kind::Semicolon | Kind::OpenBrace | Kind::CloseBrace
        )
    };
    let start = tokens[..index]
        .iter()
        .rposition(is_boundary)
        .map_or(0, |before| before + 1);
    let end = index + tokens[index..].iter().position(is_boundary)?;
    // With annotations or these words, the statement goes on past the semicolon and cannot be cut there.
    let goes_on = |token: &Token| matches!(token.text, "<" | "for" | "if" | "else" | "do");
    (tokens[end].kind == Kind::Semicolon
        && tokens[start].starts_line
        && !tokens[start..end].iter().any(goes_on))
    .then_some(start..end + 1)
}

fn unexpected(tokens: &[Token], index: usize, expected: &[String]) -> Report {
    let found = &tokens[index];
    if found.kind == Kind::Stray {
        return stray(found);
    }
    if let Some(brace) = struct_without_semicolon(tokens, index) {
        return Report::error("expected `;` after a struct's definition")
            .label(brace.span(), "add `;` after this brace")
            .label(
                found.span(),
                "without it, this is read as part of the same declaration",
            );
    }
    if let Some(report) = definition_in_block(tokens, index) {
        return report;
    }
    let wanted = describe(expected);
    let report = Report::error(format!("expected {wanted}, found `{}`", found.text));
    match index.checked_sub(1).map(|previous| &tokens[previous]) {
        Some(previous) if wanted == "`;`" && found.starts_line => report
            .at(found.span())
            .label(previous.span(), "add `;` after this"),
        _ if wanted == "a name" && found.kind == Kind::Identifier => {
            report.label(found.span(), "this word is reserved")
        }
        _ => report.at(found.span()),
    }
}

/// A function or a technique that starts inside a block, in a file that lacks a closing brace.
fn definition_in_block(tokens: &[Token], index: usize) -> Option<Report> {
    let is_word = |token: &Token| token.kind == Kind::Identifier;
    let what = match &tokens[..=index] {
        [.., last] if last.text.eq_ignore_ascii_case("technique") => "a technique",
        [.., result, name, last]
            if is_word(result) && is_word(name) && last.kind == Kind::OpenParen =>
        {
            "a function"
        }
        _ => return None,
    };
    let brace = unclosed::brace(tokens).and(unclosed::brace(&tokens[..index]))?;
    let report = Report::error(format!("expected `}}` before {what}")).at(tokens[index].span());
    Some(report.label(brace.span(), "this brace is still open"))
}

fn stray(token: &Token) -> Report {
    if token.text.starts_with('"') {
        return Report::error("this string is not closed on its line").at(token.span());
    }
    let report = Report::error(format!(
        "unexpected character `{}`",
        token.text.escape_debug()
    ))
    .at(token.span());
    if token.text.is_ascii() {
        report
    } else {
        report.help("outside comments and strings, only ASCII is allowed")
    }
}

/// Finds the brace of a struct that lacks its semicolon. The parser fails only a word or two after it.
fn struct_without_semicolon<'t>(tokens: &'t [Token<'t>], index: usize) -> Option<&'t Token<'t>> {
    let close =
        (index.saturating_sub(3)..index).rfind(|&at| tokens[at].kind != Kind::Identifier)?;
    let open =
        matching_open(&tokens[..=close]).filter(|_| tokens[close].kind == Kind::CloseBrace)?;
    let is_struct = tokens[open.saturating_sub(2)..open]
        .iter()
        .any(|token| token.text == "struct");
    (is_struct && tokens[index].kind == Kind::Identifier).then(|| &tokens[close])
}

/// The opening brace that the last token closes or, failing that, lies within.
fn matching_open(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens[..tokens.len().saturating_sub(1)]
        .iter()
        .rposition(|token| {
            depth += i32::from(token.kind == Kind::CloseBrace)
                - i32::from(token.kind == Kind::OpenBrace);
            depth < 0
        })
}

fn unfinished(tokens: &[Token]) -> Report {
    let report = Report::error("the file ends in the middle of a declaration");
    let report = tokens
        .last()
        .into_iter()
        .fold(report, |report, last| report.at(last.span()));
    unclosed::brace(tokens)
        .into_iter()
        .fold(report, |report, brace| {
            report.label(brace.span(), "this brace is never closed")
        })
}

/// Names the likeliest of the terminals that could have come next.
fn describe(expected: &[String]) -> String {
    const LIKELIEST_FIRST: [(&str, &str); 13] = [
        ("return", "a statement"),
        ("typedef", "a declaration"),
        ("literal", "an expression"),
        ("pass", "`pass` or `}`"),
        (")", "`)`"),
        ("]", "`]`"),
        (";", "`;`"),
        ("struct", "a type"),
        ("name", "a name"),
        ("}", "`}`"),
        ("closing >", "`>`"),
        (":", "`:`"),
        ("=", "`=`"),
    ];
    let names = || expected.iter().map(|terminal| terminal.trim_matches('"'));
    match LIKELIEST_FIRST
        .iter()
        .find(|(terminal, _)| names().any(|name| name == *terminal))
    {
        Some((_, description)) => (*description).into(),
        None if expected.is_empty() => "a declaration".into(),
        None => names()
            .map(|name| format!("`{name}`"))
            .collect::<Vec<_>>()
            .join(" or "),
    }
}
