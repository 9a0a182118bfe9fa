//! Errors and warnings: [`Report`] as the stages write them, [`Diagnostic`] as users read them.

mod json;
mod render;
mod report;
mod resolve;

use std::path::{Path, PathBuf};
use std::{fmt, slice};

pub use render::DiagnosticFormat;
pub use report::Report;

use crate::source::Place;

/// The errors and warnings of one compilation. They display as rustc's do, with the source lines.
#[derive(Clone, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    dependencies: Vec<PathBuf>,
    found_no_effect: bool,
}

/// One error or warning.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    /// The first is the place at fault.
    labels: Vec<Label>,
    notes: Vec<String>,
    help: Option<String>,
    /// The file that was compiled.
    effect: Option<PathBuf>,
}

#[derive(Clone, Debug)]
struct Label {
    location: Location,
    text: String,
}

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The effect compiles, but may not do what its author meant.
    Warning,
    /// The effect is rejected.
    Error,
}

/// A stretch of source text. Lines and columns count from 1, columns in characters; `#line` is honoured.
#[derive(Clone, Debug)]
pub struct Location(Place);

impl Diagnostics {
    /// The errors and warnings, in the order in which they were found.
    pub fn iter(&self) -> slice::Iter<'_, Diagnostic> {
        self.list.iter()
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Whether there is nothing to say.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The effect's file, the includes read so far and the places of a missing one: the files to watch for a fix.
    pub fn dependencies(&self) -> &[PathBuf] {
        &self.dependencies
    }

    /// Whether the file is sound but holds no effect: source without a Direct3D 9 technique, or other XNA content.
    pub fn found_no_effect(&self) -> bool {
        self.found_no_effect
    }

    /// The same without the warnings.
    pub fn errors(&self) -> Self {
        let mut errors = self.clone();
        errors
            .list
            .retain(|diagnostic| diagnostic.severity == Severity::Error);
        errors
    }

    /// All of them as text. Each ends in a newline.
    pub fn render(&self, format: DiagnosticFormat) -> String {
        self.iter()
            .map(|diagnostic| diagnostic.render(format))
            .collect()
    }
}

impl Diagnostics {
    /// A message of the command line's own, so that it comes out in the same formats.
    pub fn from_message(severity: Severity, message: String, effect: Option<&Path>) -> Self {
        let effect = effect.map(Path::to_owned);
        let diagnostic = Diagnostic {
            severity,
            message,
            labels: Vec::new(),
            notes: Vec::new(),
            help: None,
            effect,
        };
        Self {
            list: vec![diagnostic],
            ..Self::default()
        }
    }
}

impl Diagnostic {
    /// Whether this is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The place at fault; for text that a macro made, the macro's use. Compiled effects have no places.
    pub fn location(&self) -> Option<&Location> {
        self.labels.first().map(|label| &label.location)
    }

    /// How to mend it, if that is known.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }
}

impl Location {
    /// The file.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The line of the first character.
    pub fn line(&self) -> usize {
        self.0.line(self.0.range.start)
    }

    /// The column of the first character.
    pub fn column(&self) -> usize {
        self.column_of(self.0.range.start)
    }

    /// The line on which the stretch ends.
    pub fn end_line(&self) -> usize {
        self.0.line(self.0.range.end)
    }

    /// The column after the last character.
    pub fn end_column(&self) -> usize {
        self.column_of(self.0.range.end)
    }

    fn column_of(&self, offset: usize) -> usize {
        let file = &self.0.file;
        file.text[file.line_starts()[file.line_index(offset)] as usize..offset]
            .chars()
            .count()
            + 1
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.list.into_iter()
    }
}

impl std::error::Error for Diagnostics {}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.render(DiagnosticFormat::Plain).trim_end())
    }
}

/// As readable as `Display`, since this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "\n{self}")
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.render(DiagnosticFormat::Plain).trim_end())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(
            formatter,
            "{}:{}:{}",
            self.path().display(),
            self.line(),
            self.column()
        )
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(if *self == Self::Error {
            "error"
        } else {
            "warning"
        })
    }
}
