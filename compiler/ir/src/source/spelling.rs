//! How and where the author wrote what a span stands for.

use std::ops::Range;

use super::{SourceFile, SourceMap, Span};

impl SourceMap {
    /// The text of a span as it is spelt in a file or in a `#define`.
    pub fn text(&self, span: Span) -> Option<&str> {
        self.spelt(span)
            .and_then(|(file, range)| file.text.get(range))
    }

    /// The bytes of a string literal with its quotes, if its file is not UTF-8.
    pub fn original_bytes(&self, literal: Span) -> Option<&[u8]> {
        let (file, range) = self.spelt(literal)?;
        file.original
            .as_ref()?
            .between(range.start, range.end.checked_sub(1)?)
    }

    fn spelt(&self, mut span: Span) -> Option<(&SourceFile, Range<usize>)> {
        if let Some((base, expansion)) = self.expansion_at(span.start) {
            let length = span.end.checked_sub(span.start)?;
            let start = expansion.spelling.start.checked_add(span.start - base)?;
            span = Span::new(
                start,
                start
                    .checked_add(length)
                    .filter(|&end| end <= expansion.spelling.end)?,
            );
        }
        let inclusion = &self.inclusions[self.inclusion_at(span.start)?];
        Some((
            &inclusion.file,
            (span.start - inclusion.start) as usize
                ..span.end.checked_sub(inclusion.start)? as usize,
        ))
    }

    /// The same stretch in the one file that holds both of its ends, and which inclusion that is.
    pub(super) fn in_one_file(&self, Span { mut start, mut end }: Span) -> Option<(usize, Span)> {
        while let Some((_, expansion)) = self.expansion_at(start) {
            start = expansion.call.start;
        }
        while let Some((_, expansion)) = self.expansion_at(end) {
            end = expansion.call.end;
        }
        loop {
            let (first, last) = (self.inclusion_at(start)?, self.inclusion_at(end)?);
            match first.cmp(&last) {
                std::cmp::Ordering::Equal => return Some((first, Span::new(start, end))),
                std::cmp::Ordering::Greater => start = self.inclusions[first].included_at.end,
                std::cmp::Ordering::Less => end = self.inclusions[last].included_at.start,
            }
        }
    }

    /// Where a span stands in a file. For what a macro made, that is the outermost call.
    pub fn in_file(&self, span: Span) -> Option<Span> {
        self.in_one_file(span).map(|(_, span)| span)
    }

    /// The whole of the file that a span stands in.
    pub fn file_around(&self, span: Span) -> Option<Span> {
        let inclusion = &self.inclusions[self.in_one_file(span)?.0];
        Some(Span::new(
            inclusion.start,
            inclusion.start + inclusion.file.text.len() as u32,
        ))
    }

    /// The effect's own file.
    pub fn main_file(&self) -> Option<Span> {
        self.file_around(
            self.inclusions
                .first()
                .map(|it| Span::new(it.start, it.start))?,
        )
    }

    /// Whether a span stands in the effect's own file, and not in an include.
    pub fn is_in_main_file(&self, span: Span) -> bool {
        self.file_around(span)
            .is_some_and(|file| Some(file) == self.main_file())
    }

    /// From an address in a file to the end of its line.
    pub fn rest_of_line(&self, address: u32) -> Span {
        let rest = self
            .file_around(Span::new(address, address))
            .and_then(|file| self.text(Span::new(address, file.end)));
        Span::new(
            address,
            address + rest.map_or(0, |rest| rest.find('\n').unwrap_or(rest.len())) as u32,
        )
    }

    /// A key that sorts spans in the order in which the preprocessor met them. Generated code has none.
    pub fn reading_order(&self, span: Span) -> Option<Vec<u32>> {
        let (mut index, span) = self.in_one_file(Span::new(span.start, span.start))?;
        let mut key = vec![span.start];
        while let Some((outer, at)) = self.in_one_file(self.inclusions[index].included_at) {
            key.push(at.start);
            index = outer;
        }
        key.reverse();
        Some(key)
    }

    /// The names, in their `#define`s, of the macros without parameters whose whole text a span is, innermost first.
    pub fn macros_spelling(&self, mut span: Span) -> Vec<Span> {
        let mut names = Vec::new();
        let is_padding = |span| {
            self.text(span)
                .is_some_and(|it| it.chars().all(|it| it.is_whitespace() || "()".contains(it)))
        };
        loop {
            let [first, last] = [span.start, span.last()].map(|address| self.expansion_at(address));
            // The later expansion is the inner one.
            let Some((base, inner)) = [first, last]
                .into_iter()
                .flatten()
                .max_by_key(|&(base, _)| base)
            else {
                return names;
            };
            let [holds_start, holds_end] =
                [first, last].map(|end| end.is_some_and(|(own, _)| own == base));
            let limit = base + (inner.spelling.end - inner.spelling.start);
            if holds_start && !is_padding(Span::new(base, span.start))
                || holds_end && !is_padding(Span::new(span.end, limit))
            {
                return names;
            }
            let has_no_arguments =
                inner.name != Span::NONE && self.text(inner.call) == self.text(inner.name);
            names.extend((holds_start && holds_end && has_no_arguments).then_some(inner.name));
            span = Span::new(
                if holds_start {
                    inner.call.start
                } else {
                    span.start
                },
                if holds_end { inner.call.end } else { span.end },
            );
        }
    }
}
