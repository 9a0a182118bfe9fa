//! `sampler_state` blocks.

use fxport_ir::effect::{Assignment, Resource, Sampler, StateValue};
use fxport_ir::source::Span;
use fxport_ir::state::values::Filter;
use fxport_ir::state::{Slots, State};
use fxport_ir::{Expr, Id, Object, Type, Value};

use super::{Checked, Checker, Dialect, advice};
use crate::syntax::tree;
use crate::syntax::tree::{Name, StateLine};

/// Direct3D 10's sampler states that have no meaning here.
const LATER_STATES: [&str; 3] = ["MinLOD", "MaxLOD", "ComparisonFunc"];

const FILTERS: [(&str, State); 3] = [
    ("MIN", State::MinFilter),
    ("MAG", State::MagFilter),
    ("MIP", State::MipFilter),
];

impl<'a> Checker<'a> {
    pub(super) fn sampler_state(
        &mut self,
        lines: &'a [&'a StateLine<'a>],
        span: Span,
    ) -> Checked<Id<Expr>> {
        self.limit_states(lines)?;
        let (mut states, mut outcome) = (Vec::new(), Ok(()));
        for line in self.last_settings(lines) {
            let checked = match *line {
                StateLine::Assign {
                    name,
                    index: None,
                    value,
                } => self.sampler_line(name, value, &mut states),
                StateLine::Assign { name, .. } | StateLine::Call { name, .. } => self.error(
                    name.span,
                    "a sampler's states are set like `AddressU = Clamp;`",
                ),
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
        Ok(self.number(
            handle.component(),
            Type::Object(Object::Sampler(None)),
            span,
        ))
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
        let in_sampler =
            |state: &State| state.info().slots == Slots::Samplers && *state != State::Sampler;
        match State::named(name.text)
            .map(|(state, _)| state)
            .filter(in_sampler)
        {
            Some(state) => states.push(self.state_assignment(state, 0, value, name.span)?),
            None if is("Filter") => self.combined_filter(0, value, name.span, states)?,
            None if LATER_STATES.into_iter().any(is) => self.warn(
                name.span,
                format!("`{}` is a Direct3D 10 state, and is ignored", name.text),
            ),
            None => {
                let known = State::all()
                    .filter(in_sampler)
                    .map(|state| state.info().name);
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
        let shared = match filter_within(value, State::MinFilter) {
            Some(_) => None,
            None => Some(self.state_assignment(State::MinFilter, index, value, span)?),
        };
        for (_, state) in FILTERS {
            let own = || {
                constant_state(
                    state,
                    filter_within(value, state).unwrap_or(Filter::Point as u32),
                    span,
                )
            };
            states.push(Assignment {
                state,
                index,
                ..shared.clone().unwrap_or_else(own)
            });
        }
        Ok(())
    }
}

/// What a Direct3D 10 name such as `MIN_MAG_LINEAR_MIP_POINT` says of one filter.
pub(super) fn filter_within(value: &tree::Expr, state: State) -> Option<u32> {
    let (part, _) = FILTERS.into_iter().find(|&(_, own)| own == state)?;
    let words = value.without_parentheses().name()?.text.split('_');
    let filter = |word| {
        Filter::NAMES
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(word))
    };
    let is_combined = words.clone().next().is_some_and(|first| {
        ["MIN", "COMPARISON"]
            .iter()
            .any(|start| start.eq_ignore_ascii_case(first))
    });
    let start = words
        .clone()
        .position(|word| word.eq_ignore_ascii_case(part))
        .unwrap_or(0);
    Some(
        words
            .skip(start)
            .find_map(filter)
            .filter(|_| is_combined)?
            .1,
    )
}

pub(super) fn constant_state(state: State, number: u32, span: Span) -> Assignment {
    Assignment {
        state,
        index: 0,
        value: StateValue::Constant(Value::from_elem(number.into(), 1)),
        span,
    }
}
