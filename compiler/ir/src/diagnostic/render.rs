//! Diagnostics as text.
//!
//! Invariant: no control character of the user's reaches a terminal.

use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::diagnostic::{self as codespan, LabelStyle};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{self, termcolor};

use super::{Diagnostic, Label, Severity, json};

/// Lines longer than this are generated or minified, and quoting them helps nobody.
const LONGEST_QUOTED_LINE: usize = 2000;

/// A way to write diagnostics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DiagnosticFormat {
    /// With source lines, labels and advice.
    #[default]
    Plain,
    /// The same, with ANSI colours.
    Colored,
    /// One line: `file:line:column: error: message`.
    Short,
    /// One line that is a JSON object with a `version`.
    Json,
}

impl Diagnostic {
    /// The diagnostic as text that ends in a newline.
    pub fn render(&self, format: DiagnosticFormat) -> String {
        match format {
            DiagnosticFormat::Plain => self.with_source(termcolor::Buffer::no_color()),
            DiagnosticFormat::Colored => self.with_source(termcolor::Buffer::ansi()),
            DiagnosticFormat::Short => {
                let place = self
                    .place_name()
                    .map(|place| place + ": ")
                    .unwrap_or_default();
                printable(&format!("{place}{}: {}", self.severity, self.message)) + "\n"
            }
            DiagnosticFormat::Json => format!("{}\n", json::to_json(self)),
        }
    }

    fn place_name(&self) -> Option<String> {
        let effect = || self.effect.as_ref().map(|path| path.display().to_string());
        self.location().map(ToString::to_string).or_else(effect)
    }

    fn with_source(&self, mut buffer: termcolor::Buffer) -> String {
        let labels = if self.labels.iter().all(is_quotable) {
            &self.labels[..]
        } else {
            &[]
        };
        let files = Quotes { labels };
        let labels = labels.iter().enumerate().map(|(index, label)| {
            let style = if index == 0 {
                LabelStyle::Primary
            } else {
                LabelStyle::Secondary
            };
            codespan::Label::new(style, files.id_of(label), label.location.0.range.clone())
                .with_message(printable(&label.text))
        });
        let place = self
            .place_name()
            .filter(|place| labels.len() == 0 && !self.message.contains(place));
        let notes = (place.iter().map(|place| format!("in {place}")))
            .chain(self.notes.iter().map(|note| format!("note: {note}")))
            .chain(self.help.iter().map(|help| format!("help: {help}")));
        let severity = match self.severity {
            Severity::Error => codespan::Severity::Error,
            Severity::Warning => codespan::Severity::Warning,
        };
        let diagnostic = codespan::Diagnostic::new(severity)
            .with_message(printable(&self.message))
            .with_labels_iter(labels)
            .with_notes_iter(notes.map(|note| printable(&note)));
        match term::emit_to_write_style(&mut buffer, &term::Config::default(), &files, &diagnostic)
        {
            Ok(()) => String::from_utf8_lossy(buffer.as_slice()).into_owned(),
            Err(_) => self.render(DiagnosticFormat::Short),
        }
    }
}

fn is_quotable(label: &Label) -> bool {
    let place = &label.location.0;
    let mut lines = place.file.text
        [place.file.line_starts()[place.file.line_index(place.range.start)] as usize..]
        .split('\n')
        .take(
            label
                .location
                .end_line()
                .saturating_sub(label.location.line())
                + 1,
        );
    lines.all(|line| line.len() <= LONGEST_QUOTED_LINE)
}

fn printable(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() && letter != '\n',
        "\u{FFFD}",
    )
}

/// The files that labels point into. A file's id is the first label in it under the same `#line`.
struct Quotes<'a> {
    labels: &'a [Label],
}

impl Quotes<'_> {
    fn id_of(&self, label: &Label) -> usize {
        let place = &label.location.0;
        let position = self
            .labels
            .iter()
            .map(|other| &other.location.0)
            .position(|other| {
                Arc::ptr_eq(&other.file, &place.file)
                    && (&other.name, other.line_shift) == (&place.name, place.line_shift)
            });
        position.expect("the label is one of the list")
    }
}

impl<'a> Files<'a> for Quotes<'a> {
    type FileId = usize;
    type Name = String;
    type Source = &'a str;

    fn name(&self, id: usize) -> Result<String, Error> {
        Ok(printable(
            &self.labels[id].location.path().to_string_lossy(),
        ))
    }

    fn source(&self, id: usize) -> Result<&'a str, Error> {
        Ok(self.labels[id].location.0.file.quotable_text())
    }

    fn line_index(&self, id: usize, offset: usize) -> Result<usize, Error> {
        Ok(self.labels[id].location.0.file.line_index(offset))
    }

    fn line_number(&self, id: usize, index: usize) -> Result<usize, Error> {
        // `#line 0` is allowed, but codespan cannot print that number.
        Ok((index + 1)
            .saturating_add_signed(self.labels[id].location.0.line_shift)
            .max(1))
    }

    fn line_range(&self, id: usize, index: usize) -> Result<Range<usize>, Error> {
        let file = &self.labels[id].location.0.file;
        let start = |index: usize| {
            file.line_starts()
                .get(index)
                .map_or(file.text.len(), |&start| start as usize)
        };
        Ok(start(index)..start(index + 1))
    }
}
