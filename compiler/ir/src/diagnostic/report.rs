//! A diagnostic whose places are still spans.

use super::Severity;
use crate::source::Span;

/// An error or a warning, before [`SourceMap::resolve`](crate::source::SourceMap::resolve) gives it lines and columns.
#[derive(Clone, Debug)]
pub struct Report {
    pub severity: Severity,
    pub message: String,
    /// The first label is the place at fault; the others explain it.
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
    /// The file is sound, but is something else than a Direct3D 9 effect.
    pub finds_no_effect: bool,
}

impl Report {
    /// An error without a place.
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            severity: Severity::Error,
            message,
            labels: Vec::new(),
            help: None,
            finds_no_effect: false,
        }
    }

    /// The error for a sound file that holds no effect.
    pub fn no_effect(message: impl Into<String>) -> Self {
        Self {
            finds_no_effect: true,
            ..Self::error(message)
        }
    }

    /// A warning without a place.
    pub fn warning(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(message)
        }
    }

    /// Adds a place.
    pub fn at(self, span: Span) -> Self {
        self.label(span, "")
    }

    /// Adds a place, with words about it.
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    /// Says how to mend it.
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help = Some(text.into());
        self
    }

    /// Adds "did you mean" if one of `known` is spelt nearly like `name`.
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        // Each comparison takes time in the product of the two lengths.
        const LONGEST_NAME: usize = 64;
        const MOST_CANDIDATES: usize = 4096;
        let known = known.into_iter().take(MOST_CANDIDATES).filter(|other| {
            name.len() <= LONGEST_NAME && other.len().abs_diff(name.len()) <= name.len() / 3
        });
        let name = name.to_lowercase();
        let distance = |other: &str| strsim::osa_distance(&name, &other.to_lowercase());
        match known.map(|other| (distance(other), other)).min() {
            Some((edits, other)) if edits <= name.len() / 3 => {
                self.help(format!("did you mean `{other}`?"))
            }
            _ => self,
        }
    }

    /// Whether it stops the compilation.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
