//! The preprocessor's output as text.
//!
//! Invariant: compiling the text gives the same tokens, and its `#line` marks give the same lines.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use bumpalo::Bump;
use fxport_ir::diagnostic::{Diagnostics, Report, Severity};
use fxport_ir::limits::MAX_SOURCE_BYTES;
use fxport_ir::source::SourceMap;

use super::lexer::Lexer;
use super::{Kind, Preprocessor, Token};
use crate::options::Options;

/// Up to this many missing lines are written as empty ones, and not as a `#line`.
const LONGEST_GAP: usize = 4;

/// Source text after its includes, macros and conditionals were carried out.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Preprocessed {
    /// The text, without comments, and with `#line` marks that point back into the sources.
    pub text: String,
    /// What the preprocessor warned of, and the files that it read.
    pub warnings: Diagnostics,
}

impl Preprocessed {
    pub(crate) fn new(
        path: &Path,
        content: &[u8],
        options: &Options,
        mut sources: SourceMap,
    ) -> Result<Self, Diagnostics> {
        let (arena, mut reports) = (Bump::new(), Vec::new());
        let preprocessor = Preprocessor::new(&arena, options, &mut sources, &mut reports);
        let tokens = Preprocessor {
            slips: Severity::Warning,
            ..preprocessor
        }
        .run(path, content);
        let text = write_tokens(&tokens, &sources)
            .map_err(|report| reports.push(report))
            .unwrap_or_default();
        let failed = reports.iter().any(Report::is_error);
        let warnings = sources.resolve(reports);
        if failed {
            Err(warnings)
        } else {
            Ok(Self { text, warnings })
        }
    }
}

fn write_tokens(tokens: &[Token], sources: &SourceMap) -> Result<String, Report> {
    let mut writer = Writer::default();
    let mut previous = Token::END;
    for &token in tokens {
        let is_pragma =
            |token: Token| matches!(token.kind, Kind::PackRowMajor | Kind::PackColumnMajor);
        if token.starts_line || is_pragma(token) || is_pragma(previous) {
            writer.start_line(token, sources);
        } else if token.follows_space || would_merge(previous, token) {
            writer.text.push(' ');
        }
        if is_pragma(token) {
            writer
                .text
                .extend(["#pragma pack_matrix(", token.text, ")"]);
        } else {
            writer.text += token.text;
            writer.line += token.text.matches('\n').count();
        }
        if writer.text.len() > MAX_SOURCE_BYTES {
            let message = format!(
                "preprocessed text is limited to {} MiB",
                MAX_SOURCE_BYTES >> 20
            );
            return Err(Report::error(message).at(token.span()));
        }
        previous = token;
    }
    Ok(writer.text + "\n")
}

#[derive(Default)]
struct Writer {
    text: String,
    /// The file and line that a compiler would give to the last line written, going by the `#line` marks.
    path: PathBuf,
    line: usize,
}

impl Writer {
    fn start_line(&mut self, token: Token, sources: &SourceMap) {
        let Some(place) = sources.place(token.span()) else {
            return self.text.push('\n');
        };
        let line = place.line(place.range.start);
        let gap = line.wrapping_sub(self.line);
        if place.path() == self.path && (1..=LONGEST_GAP).contains(&gap) {
            self.text.extend(std::iter::repeat_n('\n', gap));
        } else {
            self.path = place.path().into();
            let name = self
                .path
                .to_string_lossy()
                .replace('\\', r"\\")
                .replace('"', "\\\"")
                .replace('\n', " ");
            let line_end = if self.text.is_empty() { "" } else { "\n" };
            let _ = writeln!(self.text, "{line_end}#line {line} \"{name}\"");
        }
        self.line = line;
        let before = &place.file.text[..place.range.start];
        self.text += &before[before.trim_end_matches([' ', '\t']).len()..];
    }
}

/// Tokens from different places can meet: with `#define NEGATIVE -1`, `-NEGATIVE` must not become `--1`.
fn would_merge(left: Token, right: Token) -> bool {
    left.span().end != right.start
        && Lexer::new(&[left.text, right.text].concat(), 0).next().text != left.text
}
