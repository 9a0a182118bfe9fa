//! `sampler_state` blocks.

use super::{Checked, Checker, Dialect, advice};
use crate::effect::values::Filter;
use crate::effect::{Assignment, Resource, Sampler, Slots, State, StateValue};
use crate::ir::{Expr, Id, Object, Type, Value};
use crate::source::Span;
use crate::syntax::tree::{self, Name, StateLine};

/// Direct3D 10's sampler states that have no meaning here. fxc passes over them.
const LATER_STATES: [&str; 3] = ["MinLOD", "MaxLOD", "ComparisonFunc"];

impl<'a> Checker<'a> {
    pub(super) fn sampler_state(&mut self, lines: &'a [&'a StateLine<'a>], span: Span) -> Checked<Id<Expr>> {
        self.limit_states(lines)?;
        let (mut states, mut filters, mut outcome) = (Vec::new(), Vec::new(), Ok(()));
        for line in lines {
            let checked = match **line {
                StateLine::Assign { name, index: None, value } => {
                    self.sampler_line(name, value, &mut states, &mut filters)
                }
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
        if !filters.is_empty() {
            self.filters.push((handle, filters));
        }
        Ok(self.number(handle.component(), Type::Object(Object::Sampler(None)), span))
    }

    fn sampler_line(
        &mut self,
        name: Name<'a>,
        value: &'a tree::Expr<'a>,
        states: &mut Vec<Assignment>,
        filters: &mut Vec<Assignment>,
    ) -> Checked<()> {
        let is = |known: &str| known.eq_ignore_ascii_case(name.text);
        if self.dialect == Dialect::Cg && self.opengl_sampler_state(name, value, states)? {
            return Ok(());
        }
        let in_sampler = |state: &State| state.info().slots == Slots::Samplers && *state != State::Sampler;
        match State::named(name.text).map(|(state, _)| state).filter(in_sampler) {
            Some(state) => states.push(self.state_assignment(state, 0, value, name.span)?),
            None if is("Filter") => *filters = self.combined_filter(value, name.span),
            None if is("MipLodBias") => {
                filters.push(self.state_assignment(State::MipMapLodBias, 0, value, name.span)?)
            }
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

    /// Splits `MIN_MAG_LINEAR_MIP_POINT`, or MonoGame's plain `Linear`, into the three filters.
    fn combined_filter(&mut self, value: &tree::Expr, span: Span) -> Vec<Assignment> {
        let text =
            value.without_parentheses().name().map(|name| name.text.to_ascii_uppercase()).unwrap_or_default();
        let (mut filters, mut pending) = (Vec::new(), Vec::new());
        for word in text.split('_') {
            let filter = match word {
                "POINT" => Filter::Point,
                "LINEAR" => Filter::Linear,
                "ANISOTROPIC" => Filter::Anisotropic,
                _ => {
                    let parts =
                        [("MIN", State::MinFilter), ("MAG", State::MagFilter), ("MIP", State::MipFilter)];
                    pending.extend(parts.iter().filter(|(part, _)| *part == word).map(|&(_, state)| state));
                    continue;
                }
            };
            if pending.is_empty() {
                pending = vec![State::MinFilter, State::MagFilter, State::MipFilter];
            }
            filters.extend(pending.drain(..).map(|state| constant_state(state, filter as u32, span)));
        }
        if filters.is_empty() {
            self.warn(value.span, "this is no Direct3D 10 filter, and is ignored");
        }
        filters
    }

    /// fxc drops Direct3D 10's states from a Direct3D 9 effect. One that samples in Direct3D 10's way means them.
    pub(super) fn settle_filters(&mut self) {
        for (handle, filters) in std::mem::take(&mut self.filters) {
            match &mut self.effect.objects[handle.index()] {
                Resource::Sampler(sampler) if self.samples_textures => {
                    drop(sampler.states.splice(..0, filters))
                }
                _ => {
                    let report = crate::diagnostic::Report::warning(
                        "this Direct3D 10 state is ignored, as fxc ignores it",
                    );
                    self.report(
                        report
                            .at(filters[0].span)
                            .help("set `MinFilter`, `MagFilter`, `MipFilter` or `MipMapLodBias`"),
                    );
                }
            }
        }
    }
}

pub(super) fn constant_state(state: State, number: u32, span: Span) -> Assignment {
    Assignment { state, index: 0, value: StateValue::Constant(Value::from_elem(number.into(), 1)), span }
}
