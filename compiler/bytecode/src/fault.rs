//! What is wrong with a binary or with assembly text, and where.

use std::path::Path;

use fxport_ir::diagnostic::Report;
use fxport_ir::source::Span;

pub type Result<T> = std::result::Result<T, Fault>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Text(Span),
    Byte(usize),
}

#[derive(Debug)]
pub struct Fault {
    place: Place,
    report: Box<Report>,
    /// The offset counts within decompressed content.
    unpacked: bool,
}

impl Place {
    pub const NONE: Self = Self::Text(Span::NONE);

    #[cold]
    pub fn fault(self, message: impl Into<String>) -> Fault {
        self.report(Report::error(message))
    }

    pub fn report(self, report: Report) -> Fault {
        Fault {
            place: self,
            report: Box::new(report),
            unpacked: false,
        }
    }

    pub fn span(self) -> Span {
        if let Self::Text(span) = self {
            span
        } else {
            Span::NONE
        }
    }
}

impl Fault {
    pub fn help(mut self, text: &str) -> Self {
        self.report.help = Some(text.into());
        self
    }

    pub fn unpacked(self) -> Self {
        Self {
            unpacked: true,
            ..self
        }
    }

    /// A binary has no lines to point at, so its `path` and the offset go into the message.
    pub fn into_report(self, path: &Path) -> Report {
        match self.place {
            Place::Text(span) => self.report.at(span),
            Place::Byte(offset) => {
                let within = if self.unpacked {
                    " of the decompressed content"
                } else {
                    ""
                };
                let message = format!(
                    "{}, byte {offset}{within}: {}",
                    path.display(),
                    self.report.message
                );
                Report {
                    message,
                    ..*self.report
                }
            }
        }
    }
}
