//! Turns reports into diagnostics: spans become locations, with the macros and includes that led there.

use rustc_hash::FxHashSet;

use super::{Diagnostic, Diagnostics, Label, Location, Report};
use crate::limits::MAX_DIAGNOSTICS;
use crate::source::{Place, SourceMap, Span};

/// Longer chains of macros or includes show only their inner end.
const SHOWN_LINKS: usize = 6;

impl SourceMap {
    /// Drops repeats, and keeps errors before warnings if there are too many.
    pub fn resolve(&self, mut reports: Vec<Report>) -> Diagnostics {
        let mut seen = FxHashSet::default();
        reports.retain(|report| {
            seen.insert((
                report.labels.first().map(|label| label.0),
                report.message.clone(),
            ))
        });
        if reports.len() > MAX_DIAGNOSTICS {
            reports.sort_by_key(|report| !report.is_error());
            let more = reports.drain(MAX_DIAGNOSTICS..).len();
            reports.push(Report::warning(format!(
                "{more} more not shown: the limit is {MAX_DIAGNOSTICS} messages"
            )));
        }
        let found_no_effect = reports.iter().any(|report| report.finds_no_effect);
        let list = reports
            .into_iter()
            .map(|report| self.diagnostic(report))
            .collect();
        Diagnostics {
            list,
            dependencies: self.dependencies.clone(),
            found_no_effect,
        }
    }

    fn diagnostic(
        &self,
        Report {
            severity,
            message,
            labels: spans,
            help,
            ..
        }: Report,
    ) -> Diagnostic {
        let (mut labels, mut notes) = (Vec::new(), Vec::new());
        for (span, text) in spans {
            match self.place(span) {
                Some(place) if labels.is_empty() => {
                    notes.extend(self.include_chain(&place));
                    labels.push(Label {
                        location: Location(place),
                        text,
                    });
                    labels.extend(self.macro_chain(span));
                }
                Some(place) => labels.push(Label {
                    location: Location(place),
                    text,
                }),
                None => notes.extend(Some(text).filter(|text| !text.is_empty())),
            }
        }
        Diagnostic {
            severity,
            message,
            labels,
            notes,
            help,
            effect: self.dependencies.first().cloned(),
        }
    }

    fn macro_chain(&self, span: Span) -> impl Iterator<Item = Label> {
        self.expansions_of(span)
            .take(SHOWN_LINKS)
            .filter_map(|expansion| {
                let name = self.place(expansion.name)?;
                let text = format!("in this expansion of `{}`", &name.file.text[name.range]);
                Some(Label {
                    location: Location(self.place(expansion.spelling)?),
                    text,
                })
            })
    }

    fn include_chain(&self, place: &Place) -> impl Iterator<Item = String> {
        std::iter::successors(self.place(place.included_at), |place| {
            self.place(place.included_at)
        })
        .take(SHOWN_LINKS)
        .map(|place| format!("included from {}", Location(place)))
    }
}
