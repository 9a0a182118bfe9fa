//! Prints the author's comments and blank lines, each once. Outside a port these methods print nothing.

use fxport_ir::source::{Comment, SourceMap, Span, printable};
use fxport_ir::{Function, Statement};

use super::order::Stretch;
use crate::wgsl::Printer;

impl<'a> Printer<'a> {
    fn sources(&self) -> Option<&'a SourceMap> {
        self.author.as_ref().map(|author| &author.effect.sources)
    }

    /// The blank lines of a span, and those of its comments that have not been printed.
    fn unprinted(&self, span: Span) -> Vec<Comment> {
        let Some(author) = &self.author else {
            return Vec::new();
        };
        let all = author.effect.sources.comments_in(span).iter().copied();
        let is_wanted = |comment: &Comment| {
            !author.printed.contains(&comment.span.start)
                && !labels_conditional(&author.effect.sources, *comment)
        };
        all.filter(is_wanted).collect()
    }

    /// Prints a comment on lines of its own, or at the end of the line before if it `trails`.
    fn comment(&mut self, comment: Comment, trails: bool) {
        if comment.is_blank_line() {
            if !self.text.ends_with("{\n") && !self.text.ends_with("(\n") {
                self.end_paragraph();
            }
            return;
        }
        let Some(author) = &mut self.author else {
            return;
        };
        author.printed.insert(comment.span.start);
        let lines = author.effect.sources.comment_lines(comment);
        let last_line = self
            .text
            .strip_suffix('\n')
            .and_then(|text| text.rsplit('\n').next())
            .unwrap_or_default();
        if let ([only], true) = (
            &lines[..],
            trails && !last_line.is_empty() && !last_line.contains(" //"),
        ) {
            self.text.pop();
            return self.text.extend([" //", only, "\n"]);
        }
        for line in lines {
            self.start_line();
            self.text.extend(["//", &line, "\n"]);
        }
    }

    /// Prints the comments of a span that starts where the code just printed ends.
    pub(in crate::wgsl) fn comments(&mut self, span: Span) {
        let Some(sources) = self.sources() else {
            return;
        };
        let line_end = sources
            .in_file(span)
            .map_or(0, |span| sources.rest_of_line(span.start).end);
        for comment in self.unprinted(span) {
            self.comment(
                comment,
                comment.follows_code && comment.span.start < line_end,
            );
        }
    }

    /// Prints the comments of a declaration that the port has no place for. One that stood beside some code makes
    /// no sense alone, so it is printed with that code, unless it labels a row of a table.
    pub(super) fn orphans(&mut self, Stretch { start, head, end }: Stretch) {
        self.comments(Span::new(start, head));
        let (Some(sources), inside) = (self.sources(), self.unprinted(Span::new(head, end))) else {
            return;
        };
        let is_row =
            |code: &str| code.trim_end().ends_with(',') || !code.contains(char::is_alphabetic);
        for comment in inside.into_iter().filter(|it| {
            !(it.is_blank_line() || it.follows_code && is_row(code_before(sources, *it)))
        }) {
            if comment.follows_code {
                let code = code_before(sources, comment)
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ");
                self.text.extend(
                    "// "
                        .chars()
                        .chain(code.chars().map(printable))
                        .chain(['\n']),
                );
            }
            self.comment(comment, comment.follows_code);
        }
    }

    /// Prints what no part of a declaration has taken.
    pub(super) fn remaining_comments(&mut self, span: Span) {
        for comment in self
            .unprinted(span)
            .into_iter()
            .filter(|comment| !comment.is_blank_line())
        {
            self.comment(comment, comment.follows_code);
        }
    }

    /// Prints a declaration of one line, with the last of its comments beside it and the others above.
    pub(super) fn commented(
        &mut self,
        Stretch { start, head, end }: Stretch,
        print: impl FnOnce(&mut Self),
    ) {
        let mut above = self.unprinted(Span::new(start, end));
        above.retain(|comment| comment.span.start < head || !comment.is_blank_line());
        let beside = above.pop_if(|last| last.follows_code && last.span.start >= head);
        above
            .into_iter()
            .for_each(|comment| self.comment(comment, false));
        print(self);
        beside
            .into_iter()
            .for_each(|comment| self.comment(comment, true));
    }

    /// Prints a member of a struct or an argument, with the comments from the one before to the end of its own line.
    pub(in crate::wgsl) fn listed(&mut self, name: Span, print: impl FnOnce(&mut Self)) {
        let name = self.sources().and_then(|sources| sources.in_file(name));
        let (Some(author), Some(name)) = (&mut self.author, name) else {
            return print(self);
        };
        let end = author.effect.sources.rest_of_line(name.end).end;
        let start = std::mem::replace(&mut author.next_member, end);
        self.commented(
            Stretch {
                start: if start == 0 { name.start } else { start },
                head: name.start,
                end,
            },
            print,
        );
    }

    /// Whether a signature spreads over several lines, with comments among them.
    pub(in crate::wgsl) fn has_commented_arguments(&self, function: &Function) -> bool {
        let (Some(sources), Some((_, last))) = (self.sources(), function.signature().last()) else {
            return false;
        };
        let Some(span) = sources.in_file(function.span.to(last.span)) else {
            return false;
        };
        let end = sources.rest_of_line(span.end).end;
        sources.rest_of_line(span.start).end < end
            && self
                .unprinted(Span::new(span.start, end))
                .iter()
                .any(|comment| !comment.is_blank_line())
    }

    /// Prints the comments that open a file, but not those that belong to its first declaration.
    pub(super) fn header(&mut self, file: Option<Span>) {
        let (Some(sources), Some(file)) = (self.sources(), file) else {
            return;
        };
        let (all, mut end, mut count) = (sources.comments_in(file), file.start, 0);
        let text = |start, end| {
            sources
                .text(Span::new(start, end))
                .unwrap_or_default()
                .trim_start()
        };
        for (position, comment) in all.iter().enumerate() {
            if !text(end, comment.span.start).is_empty() {
                break;
            }
            end = comment.span.end;
            if comment.is_blank_line()
                || text(end, file.end).starts_with('#')
                    && !text(end, file.end).starts_with("#define")
            {
                count = position + 1;
            }
        }
        self.end_paragraph();
        all[..count]
            .iter()
            .for_each(|&comment| self.comment(comment, false));
        self.end_paragraph();
    }
}

/// What stands before a comment on its line.
fn code_before(sources: &SourceMap, comment: Comment) -> &str {
    let before = sources
        .file_around(comment.span)
        .and_then(|file| sources.text(Span::new(file.start, comment.span.start)));
    before
        .and_then(|text| text.rsplit('\n').next())
        .unwrap_or_default()
}

/// Whether it is the `// FOG` of `#endif // FOG`. A port has no conditionals.
fn labels_conditional(sources: &SourceMap, comment: Comment) -> bool {
    let directive = comment
        .follows_code
        .then(|| code_before(sources, comment).trim_start().strip_prefix('#'))
        .flatten();
    directive.is_some_and(|it| {
        ["if", "el", "endif"]
            .iter()
            .any(|start| it.trim_start().starts_with(start))
    })
}

/// The comments before a block's one `if`, and that `if`, so that it can follow an `else`.
pub(in crate::wgsl) fn lone_if(block: &[Statement]) -> Option<(&[Statement], &Statement)> {
    let (last, before) = block.split_last()?;
    let is_lone = matches!(last, Statement::If { .. })
        && before.iter().all(|it| matches!(it, Statement::Comments(_)));
    is_lone.then_some((before, last))
}
