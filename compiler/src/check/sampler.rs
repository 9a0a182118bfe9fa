//! `sampler_state` blocks.

use super::{Checked, Checker, Dialect, advice};
use crate::effect::values::Filter;
use crate::effect::{Assignment, Resource, Sampler, Slots, State, StateValue};
use crate::ir::{Expr, Id, Object, Type, Value};
use crate::source::Span;
use crate::syntax::tree::{self, Name, StateLine};

/// Direct3D 10's sampler states that have no meaning here.
const LATER_STATES: [&str; 3] = ["MinLOD", "MaxLOD", "ComparisonFunc"];

impl<'a> Checker<'a> {
    pub(super) fn sampler_state(&mut self, lines: &'a [&'a StateLine<'a>], span: Span) -> Checked<Id<Expr>> {
        self.limit_states(lines)?;
        let (mut states, mut outcome) = (Vec::new(), Ok(()));
        for line in lines {
            let checked = match **line {
                StateLine::Assign { name, index: None, value } => self.sampler_line(name, value, &mut states),
                StateLine::Assign { name, .. } | StateLine::Call { name, .. } => {
                    self.error(name.span, "a sampler's states are set like `AddressU = Clamp;`")
                }
            };
            outcome = outcome.and(checked);
        }
        outcome?;
        let handle = self.effect.add_object(Resource::Sampler(Sampler {
            name: String::new(),
            parameter: None,
            registers: [None; 2],
            states,
            span,
        }));
        Ok(self.number(handle.component(), Type::Object(Object::Sampler(None)), span))
    }

    fn sampler_line(
        &mut self,
        name: Name<'a>,
        value: &'a tree::Expr<'a>,
        states: &mut Vec<Assignment>,
    ) -> Checked<()> {
        let is = |known: &str| known.eq_ignore_ascii_case(name.text);
        if self.dialect == Dialect::Cg && self.opengl_sampler_state(name, value, states)? {
            return Ok(());
        }
        let in_sampler = |state: &State| state.info().slots == Slots::Samplers && *state != State::Sampler;
        match State::named(name.text).map(|(state, _)| state).filter(in_sampler) {
            Some(state) => states.push(self.state_assignment(state, 0, value, name.span)?),
            None if is("Filter") => self.combined_filter(0, value, name.span, states)?,
            None if LATER_STATES.into_iter().any(is) => {
                self.warn(name.span, format!("`{}` is a Direct3D 10 state, and is ignored", name.text))
            }
            None => {
                let known = State::all().filter(in_sampler).map(|state| state.info().name);
                return self.fail(advice::unknown("sampler state", name, known));
            }
        }
        Ok(())
    }

    /// Sets all three filters: to one value, or as a name like `MIN_MAG_LINEAR_MIP_POINT` says.
    pub(super) fn combined_filter(
        &mut self,
        index: u32,
        value: &'a tree::Expr<'a>,
        span: Span,
        states: &mut Vec<Assignment>,
    ) -> Checked<()> {
        const PARTS: [(&str, State); 3] =
            [("MIN", State::MinFilter), ("MAG", State::MagFilter), ("MIP", State::MipFilter)];
        let text = value.without_parentheses().name().map(|name| name.text.to_ascii_uppercase());
        let (earlier, mut pending) = (states.len(), Vec::new());
        for word in text.iter().flat_map(|text| text.split('_')) {
            match Filter::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
                Some(&(_, filter)) => {
                    states.extend(pending.drain(..).map(|state| constant_state(state, filter, span)))
                }
                None if word == "COMPARISON" => pending.extend(PARTS.map(|(_, state)| state)),
                None => {
                    pending.extend(PARTS.iter().filter(|(part, _)| *part == word).map(|&(_, state)| state))
                }
            }
        }
        if states.len() == earlier {
            let assignment = self.state_assignment(State::MinFilter, index, value, span)?;
            states.extend(PARTS.map(|(_, state)| Assignment { state, ..assignment.clone() }));
        }
        states[earlier..].iter_mut().for_each(|assignment| assignment.index = index);
        Ok(())
    }
}

pub(super) fn constant_state(state: State, number: u32, span: Span) -> Assignment {
    Assignment { state, index: 0, value: StateValue::Constant(Value::from_elem(number.into(), 1)), span }
}
