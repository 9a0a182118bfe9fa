//! Numbers a function's statements in the order of the text, so that "between" and "inside" are comparisons.

use std::ops::Range;

use naga::{Block, Function, Statement};

use crate::ir::with_stack;

/// A position in [`Outline::steps`].
pub(super) type Time = usize;

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// Every statement but `Block`, whose content joins the scope around it.
    pub steps: Vec<Step<'a>>,
    /// The function's body is scope 0.
    pub scopes: Vec<Scope>,
}

#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub statement: &'a Statement,
    pub scope: usize,
    /// The first of the statement's own scopes; the others follow it.
    pub inner: usize,
    /// The step after those inside this one.
    pub end: Time,
}

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub steps: Range<Time>,
    /// The statement that this scope is part of.
    pub owner: Option<Time>,
    /// The outermost loop around this scope.
    pub outer_loop: Option<Time>,
}

impl<'a> Outline<'a> {
    pub fn read(&mut self, function: &'a Function) {
        self.steps.clear();
        self.scopes.clear();
        self.scopes.push(Scope::default());
        self.block(&function.body, 0);
        self.scopes[0].steps = 0..self.steps.len();
    }

    fn block(&mut self, block: &'a Block, scope: usize) {
        for statement in block.iter() {
            if let Statement::Block(block) = statement {
                with_stack(|| self.block(block, scope));
                continue;
            }
            let time = self.steps.len();
            self.steps.push(Step { statement, scope, inner: self.scopes.len(), end: 0 });
            match statement {
                Statement::If { accept, reject, .. } => self.nested(time, [accept, reject].into_iter()),
                Statement::Loop { body, continuing, .. } => self.nested(time, [body, continuing].into_iter()),
                Statement::Switch { cases, .. } => self.nested(time, cases.iter().map(|case| &case.body)),
                _ => {}
            }
            self.steps[time].end = self.steps.len();
        }
    }

    fn nested(&mut self, owner: Time, blocks: impl ExactSizeIterator<Item = &'a Block>) {
        let step = self.steps[owner];
        let own_loop = matches!(step.statement, Statement::Loop { .. }).then_some(owner);
        let outer_loop = self.scopes[step.scope].outer_loop.or(own_loop);
        self.scopes.resize(step.inner + blocks.len(), Scope { steps: 0..0, owner: Some(owner), outer_loop });
        for (scope, block) in (step.inner..).zip(blocks) {
            let start = self.steps.len();
            with_stack(|| self.block(block, scope));
            self.scopes[scope].steps = start..self.steps.len();
        }
    }

    /// The function's steps, less a last `return;`.
    pub fn body(&self) -> Range<Time> {
        let idle =
            |step: &Step| step.scope == 0 && matches!(step.statement, Statement::Return { value: None });
        0..self.steps.len() - usize::from(self.steps.last().is_some_and(idle))
    }

    /// The steps of a statement's first, second or later block.
    pub fn part(&self, time: Time, part: usize) -> Range<Time> {
        self.scopes[self.steps[time].inner + part].steps.clone()
    }

    pub fn scope_of(&self, time: Time) -> &Scope {
        &self.scopes[self.steps[time].scope]
    }

    /// The step that holds `time`, or is it, in the innermost scope that also holds `later`.
    pub fn holder(&self, mut time: Time, later: Time) -> Time {
        while let Scope { steps, owner: Some(owner), .. } = self.scope_of(time)
            && !steps.contains(&later)
        {
            time = *owner;
        }
        time
    }

    /// The last step that can run between a value's birth and a use of it: a use in a loop is repeated.
    pub fn reach(&self, born: Time, used: Time) -> Time {
        let (mut time, mut reach) = (used, used);
        while let Some(owner) = self.scope_of(time).owner.filter(|&owner| owner > born) {
            if matches!(self.steps[owner].statement, Statement::Loop { .. }) {
                reach = self.steps[owner].end;
            }
            time = owner;
        }
        reach
    }
}
