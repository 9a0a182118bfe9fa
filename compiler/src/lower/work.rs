//! Holds the lowering of one pass to its limits.
//!
//! Invariant: whatever takes time or memory in proportion to a type's size is counted first, and once a limit is
//! passed no further statement is lowered.

use super::term::Objects;
use super::{Body, Output};
use crate::diagnostic::Report;
use crate::ir::Type;
use crate::limits::{MAX_OBJECT_CHOICES, MAX_PARTS, MAX_PASS_OPERATIONS};
use crate::source::Span;

impl Output<'_> {
    /// Counts one expression, and says whether it is within the limit.
    pub(super) fn spend(&self, span: Span) -> bool {
        self.spend_many(1, span)
    }

    #[inline]
    pub(super) fn spend_many(&self, operations: usize, span: Span) -> bool {
        self.work.set(self.work.get().saturating_add(operations));
        let is_within = self.work.get() <= MAX_PASS_OPERATIONS;
        if !is_within {
            self.error.get_or_init(|| {
                Report::error(format!("a pass is limited to {MAX_PASS_OPERATIONS} operations")).at(span)
            });
        }
        is_within
    }

    pub(super) fn has_failed(&self) -> bool {
        self.error.get().is_some()
    }
}

impl<'a> Body<'a> {
    /// Counts the handling of one whole value.
    #[inline]
    pub(super) fn spend_on(&self, ty: Type, span: Span) -> bool {
        let is_large = matches!(ty, Type::Array(_) | Type::Struct(_));
        self.output.spend_many(if is_large { 1 + self.module.components(ty) } else { 1 }, span)
    }

    /// Fails if a value or the uniform buffer is made of too many parts. `what` is the start of the message.
    pub(super) fn limit_parts(&self, count: usize, what: &str) {
        if count > MAX_PARTS {
            self.refuse(format!("{what} limited to {MAX_PARTS}"));
        }
    }

    fn refuse(&self, message: String) {
        self.output.fail(Report::error(message).at(self.source.map_or(Span::NONE, |source| source.span)));
    }

    /// Appends `second` to each alternative of `first`.
    pub(super) fn join(&self, first: Objects<'a>, second: Objects<'a>) -> Objects<'a> {
        if second.is_empty() {
            return first;
        }
        let (first, second) = self.to_pair(first, second);
        first.join(self.output.arena, second)
    }

    /// Counts the pairing of each alternative of `first` with each of `second`, which multiplies them.
    pub(super) fn to_pair(&self, first: Objects<'a>, second: Objects<'a>) -> (Objects<'a>, Objects<'a>) {
        let length = first.first().len() + second.first().len();
        if self.affords(first.alternatives() * second.alternatives(), length) {
            (first, second)
        } else {
            (Objects::Fixed(first.first()), Objects::Fixed(second.first()))
        }
    }

    /// A choice at run time. Past the limit it is its first alternative.
    pub(super) fn choice(&self, selector: super::Handle, options: &'a [Objects<'a>]) -> Objects<'a> {
        let choice = Objects::Choice(selector, options);
        if self.affords(choice.alternatives(), 0) { choice } else { Objects::Fixed(choice.first()) }
    }

    fn affords(&self, alternatives: usize, length: usize) -> bool {
        if alternatives > MAX_OBJECT_CHOICES {
            self.refuse(format!(
                "a choice among samplers or textures is limited to {MAX_OBJECT_CHOICES} outcomes"
            ));
            return false;
        }
        self.output.spend_many(alternatives * (1 + length / 16), Span::NONE)
    }
}
