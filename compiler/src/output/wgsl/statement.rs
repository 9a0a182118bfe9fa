//! Writes statements, and rebuilds `for`, `while` and `else if` from naga's plainer forms.

use std::ops::Range;

use naga::{Expression, Handle, LocalVariable, Statement, SwitchCase, SwitchValue};
use smallvec::SmallVec;

use super::Printer;
use super::outline::Time;
use crate::ir::with_stack;

type Value = Handle<Expression>;

/// Tint counts each `else if` toward its limit of 127 nested statements.
const MAX_ARMS: usize = 48;

/// A loop that tests a condition first, and has at most one statement to run between rounds.
struct Header {
    condition: Value,
    body: Range<Time>,
    update: Option<Time>,
}

impl<'a> Printer<'a> {
    /// Writes ` { … }`.
    pub(super) fn braces(&mut self, steps: Range<Time>) {
        let mark = self.open();
        self.steps(steps);
        self.close(mark);
    }

    fn open(&mut self) -> usize {
        self.put(" {\n");
        self.indent += 1;
        self.names.mark()
    }

    fn close(&mut self, mark: usize) {
        self.names.leave(mark);
        self.indent -= 1;
        self.line("}");
    }

    fn line(&mut self, start: &str) {
        (0..self.indent).for_each(|_| self.put("    "));
        self.put(start);
    }

    fn statement_at(&self, time: Time) -> &'a Statement {
        self.outline.steps[time].statement
    }

    /// The first of these steps that writes anything.
    fn first_visible(&self, mut steps: Range<Time>) -> Option<Time> {
        steps.find(|&time| self.plan.visible[time] || !self.plan.declared_at(time).is_empty())
    }

    /// The one statement that these steps write, if they declare nothing.
    fn lone_statement(&self, steps: Range<Time>) -> Option<Time> {
        let time = self.first_visible(steps.clone())?;
        let alone = self.first_visible(self.outline.steps[time].end..steps.end).is_none();
        (alone && self.plan.declared_at(time).is_empty()).then_some(time)
    }

    fn steps(&mut self, mut steps: Range<Time>) {
        while let Some(mut time) = self.first_visible(steps.clone()) {
            if let Some((looping, header)) = self.counted_loop(time, steps.end) {
                self.declare_before(looping);
                self.headed_loop(Some(time), header);
                time = looping;
            } else {
                self.declare_before(time);
                self.statement(time);
            }
            steps.start = self.outline.steps[time].end;
        }
    }

    fn declare_before(&mut self, time: Time) {
        for index in 0..self.plan.declared_at(time).len() {
            let local = self.plan.declared_at(time)[index].1;
            if !self.plan.variables[local.index()].initialized {
                let (name, variable) = self.declare_local(local);
                self.line("var ");
                self.put(name);
                if variable.init.is_none() {
                    self.annotation(variable.ty);
                }
                self.initializer(variable.init);
            }
        }
    }

    fn declare_local(&mut self, local: Handle<LocalVariable>) -> (&'a str, &'a LocalVariable) {
        let variable = &self.function.expect("statements lie in a function").0.local_variables[local];
        self.names.locals[local.index()] =
            self.names.declare(variable.name.as_deref().unwrap_or("temporary"));
        (self.names.locals[local.index()], variable)
    }

    fn statement(&mut self, time: Time) {
        match *self.statement_at(time) {
            _ if !self.plan.visible[time] => {}
            Statement::Emit(ref range) => range.clone().for_each(|value| self.define(value)),
            Statement::Call { result: Some(result), .. } if self.plan.is_used(result) => self.define(result),
            Statement::Store { .. } | Statement::Call { .. } => {
                self.line("");
                self.simple(time);
                self.put(";\n");
            }
            Statement::If { .. } => with_stack(|| self.branches(time)),
            Statement::Switch { selector, ref cases } => with_stack(|| self.switch(time, selector, cases)),
            Statement::Loop { break_if, .. } => match self.header(time) {
                Some(header) => self.headed_loop(None, header),
                None => with_stack(|| self.plain_loop(time, break_if)),
            },
            Statement::Return { value: Some(value) } => self.line_with("return ", value),
            Statement::Return { value: None } => self.line("return;\n"),
            Statement::Break => self.line("break;\n"),
            Statement::Continue => self.line("continue;\n"),
            Statement::Kill => self.line("discard;\n"),
            ref other => self.refuse(other),
        }
    }

    fn line_with(&mut self, keyword: &str, value: Value) {
        self.line(keyword);
        self.value(value);
        self.put(";\n");
    }

    fn define(&mut self, value: Value) {
        if !self.plan.is_named(value) {
            return;
        }
        let given = self.function.and_then(|(function, _)| function.named_expressions.get(&value));
        let name = self.names.declare(given.map_or_else(|| self.describe(value), String::as_str));
        self.names.values[value.index()] = name;
        self.line("let ");
        self.put_all([name, " = "]);
        self.definition(value);
        self.put(";\n");
    }

    /// A name for a value that its author gave none.
    fn describe(&self, value: Value) -> &'static str {
        match self.expression(value) {
            Expression::Load { .. } => "old",
            Expression::ImageSample { .. } | Expression::ImageLoad { .. } => "texel",
            Expression::ImageQuery { .. } => "size",
            Expression::CallResult(_) => "result",
            Expression::As { target, .. } if *target == naga::Scalar::I32 => "index",
            _ => "value",
        }
    }

    /// The variable that a store declares.
    fn initialized_by(&self, time: Time) -> Option<Handle<LocalVariable>> {
        let mut declared = self.plan.declared_at(time).iter().map(|&(_, local)| local);
        declared.find(|local| self.plan.variables[local.index()].initialized)
    }

    /// A store or a call, without its semicolon.
    fn simple(&mut self, time: Time) {
        match (self.statement_at(time), self.initialized_by(time)) {
            (&Statement::Store { value, .. }, Some(local)) => {
                let keyword = if self.plan.variables[local.index()].is_constant() { "let " } else { "var " };
                let (name, _) = self.declare_local(local);
                self.put_all([keyword, name, " = "]);
                self.value(value);
            }
            (&Statement::Store { pointer, value }, None) => {
                self.value(pointer);
                self.assignment(pointer, value);
            }
            (call, _) => self.statement_call(call),
        }
    }

    /// The `if` that is the whole `else` of the one at `time`.
    fn next_arm(&self, time: Time) -> Option<Time> {
        let next = self.lone_statement(self.outline.part(time, 1))?;
        matches!(self.statement_at(next), Statement::If { .. }).then_some(next)
    }

    /// A chain that is too long for Tint is cut into pieces, with a flag that says to try the next one.
    fn branches(&mut self, time: Time) {
        let arms: SmallVec<[Time; 8]> =
            std::iter::successors(Some(time), |&arm| self.next_arm(arm)).collect();
        if arms.len() <= MAX_ARMS {
            return self.chain(&arms, None);
        }
        let pending = self.names.declare("pending");
        self.line_of(["var ", pending, " = true;\n"]);
        for piece in arms.chunks(MAX_ARMS) {
            self.line_of(["if ", pending, ""]);
            let mark = self.open();
            self.line_of(["", pending, " = false;\n"]);
            self.chain(piece, (piece.last() != arms.last()).then_some(pending));
            self.close(mark);
            self.put("\n");
        }
    }

    fn line_of(&mut self, texts: [&str; 3]) {
        self.line("");
        self.put_all(texts);
    }

    /// The last `else` sets `pending`, if that is given.
    fn chain(&mut self, arms: &[Time], pending: Option<&str>) {
        self.line("");
        for (index, &arm) in arms.iter().enumerate() {
            let Statement::If { condition, .. } = *self.statement_at(arm) else { continue };
            let (accept, reject) = (self.outline.part(arm, 0), self.outline.part(arm, 1));
            let has_own_else = index + 1 == arms.len() && pending.is_none() && !reject.is_empty();
            self.put(if index == 0 { "if " } else { " else if " });
            if has_own_else && accept.is_empty() {
                self.negation(condition);
            } else {
                self.value(condition);
                self.braces(accept);
                self.put(if has_own_else { " else" } else { "" });
            }
            if has_own_else {
                self.braces(reject);
            }
        }
        if let Some(pending) = pending {
            self.put_all([" else { ", pending, " = true; }"]);
        }
        self.put("\n");
    }

    fn switch(&mut self, time: Time, selector: Value, cases: &[SwitchCase]) {
        self.line("switch ");
        self.value(selector);
        let mark = self.open();
        let mut joined = false;
        for (index, case) in cases.iter().enumerate() {
            match (joined, case.value, case.fall_through) {
                (true, ..) => self.put(", "),
                (false, SwitchValue::Default, false) => self.line(""),
                (false, ..) => self.line("case "),
            }
            match case.value {
                SwitchValue::I32(label) => self.display(label),
                SwitchValue::U32(label) => self.display(format_args!("{label}u")),
                SwitchValue::Default => self.put("default"),
            }
            joined = case.fall_through;
            if !joined {
                let mut steps = self.outline.part(time, index);
                steps.end -= usize::from(matches!(case.body.last(), Some(Statement::Break)));
                self.braces(steps);
                self.put("\n");
            } else if !case.body.is_empty() {
                self.refuse("a case that falls through");
            }
        }
        self.close(mark);
        self.put("\n");
    }

    fn header(&self, time: Time) -> Option<Header> {
        let Statement::Loop { break_if: None, .. } = self.statement_at(time) else { return None };
        let (body, continuing) = (self.outline.part(time, 0), self.outline.part(time, 1));
        let test = self.first_visible(body.clone()).filter(|&test| self.plan.declared_at(test).is_empty())?;
        let Statement::If { condition, accept, reject } = self.statement_at(test) else { return None };
        let update =
            self.lone_statement(continuing.clone()).filter(|&update| match self.statement_at(update) {
                Statement::Call { result, .. } => result.is_none_or(|result| !self.plan.is_used(result)),
                other => matches!(other, Statement::Store { .. }),
            });
        let fits = accept.is_empty()
            && matches!(reject[..], [Statement::Break])
            && (update.is_some() || self.first_visible(continuing).is_none());
        fits.then(|| Header { condition: *condition, body: self.outline.steps[test].end..body.end, update })
    }

    /// The loop that follows the declaration at `time`, if the variable is that loop's alone.
    fn counted_loop(&self, time: Time, end: Time) -> Option<(Time, Header)> {
        let counter = self.plan.variables[self.initialized_by(time)?.index()];
        let looping = self.first_visible(time + 1..end)?;
        let fits = !counter.is_constant() && counter.last < self.outline.steps[looping].end;
        Some((looping, self.header(looping).filter(|header| fits && header.update.is_some())?))
    }

    fn headed_loop(&mut self, start: Option<Time>, header: Header) {
        let mark = self.names.mark();
        if let Some(update) = header.update {
            self.line("for (");
            start.into_iter().for_each(|start| self.simple(start));
            self.put("; ");
            self.value(header.condition);
            self.put("; ");
            self.simple(update);
            self.put(")");
        } else {
            self.line("while ");
            self.value(header.condition);
        }
        with_stack(|| self.braces(header.body));
        self.put("\n");
        self.names.leave(mark);
    }

    fn plain_loop(&mut self, time: Time, break_if: Option<Value>) {
        self.line("loop");
        let mark = self.open();
        let (body, continuing) = (self.outline.part(time, 0), self.outline.part(time, 1));
        let continues = body.clone().any(|step| matches!(self.statement_at(step), Statement::Continue));
        self.steps(body);
        if !continues {
            // Nothing jumps to the `continuing` block, so it is just the end of the body.
            self.steps(continuing);
            if let Some(condition) = break_if {
                self.line("if ");
                self.value(condition);
                self.put(" { break; }\n");
            }
        } else if break_if.is_some() || !continuing.is_empty() {
            self.line("continuing");
            let mark = self.open();
            self.steps(continuing);
            break_if.into_iter().for_each(|condition| self.line_with("break if ", condition));
            self.close(mark);
            self.put("\n");
        }
        self.close(mark);
        self.put("\n");
    }
}
