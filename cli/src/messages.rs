//! Standard output and standard error.
//!
//! Invariant: nothing here panics on a closed pipe, and colour goes only to a terminal that wants it.

use std::fmt;
use std::io::{self, ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result};
use fxport_compiler::{DiagnosticFormat, Diagnostics};

#[derive(clap::ValueEnum, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum MessageFormat {
    /// With source lines and advice
    #[default]
    Human,
    /// One `file:line:column: error: message` a line
    Short,
    /// One JSON object a line
    Json,
}

/// A failure whose messages are printed already.
#[derive(Debug)]
pub(crate) struct Reported;

impl MessageFormat {
    pub fn render(self, diagnostics: &Diagnostics) -> String {
        diagnostics.render(match self {
            _ if diagnostics.is_empty() => return String::new(),
            Self::Human if AutoStream::choice(&io::stderr()) == ColorChoice::Never => DiagnosticFormat::Plain,
            Self::Human => DiagnosticFormat::Colored,
            Self::Short => DiagnosticFormat::Short,
            Self::Json => DiagnosticFormat::Json,
        })
    }

    pub fn print(self, diagnostics: &Diagnostics) {
        print_message(&self.render(diagnostics));
    }
}

/// Writes to standard error in one piece. If that fails, there is nowhere left to say so.
pub(crate) fn print_message(text: &str) {
    if !text.is_empty() {
        let _ = AutoStream::always(io::stderr()).write_all(text.as_bytes());
    }
}

pub(crate) fn print_error(error: &anyhow::Error) {
    print_message(&format!("error: {error:#}\n"));
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no failure.
pub(crate) fn print_result(content: impl AsRef<[u8]>) -> Result<()> {
    let mut output = io::stdout().lock();
    match output.write_all(content.as_ref()).and_then(|()| output.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

impl fmt::Display for Reported {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("see the messages above")
    }
}

impl std::error::Error for Reported {}
