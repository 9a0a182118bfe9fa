//! Writes an `fx_2_0` binary in the manner of its source, with its shaders as `asm` blocks.

use std::fmt::Display;

use fxport_ir::state::{Slots, State, ValueKind};
use fxport_ir::{self as ir, Object};

use crate::declared::Form;
use crate::effect_file::{EffectFile, Item, Origin, Setting, Variable};
use crate::fault::Result;
use crate::print::numbers;
use crate::reader::Reader;
use crate::state_numbers::{NumberedState, state_of};
use crate::{decode, preshader};

pub fn effect(file: &EffectFile<Reader>) -> Result<String> {
    let mut listing = Listing {
        file,
        text: String::new(),
        depth: 0,
    };
    for parameter in &file.parameters {
        let annotations = listing.annotations(&parameter.annotations)?;
        let shared = if parameter.shared { "shared " } else { "" };
        listing.parameter(
            &parameter.variable,
            &format!("{shared}{}{annotations}", declaration(&parameter.variable)),
        )?;
    }
    for technique in &file.techniques {
        listing.text.push('\n');
        let heading = listing.heading("technique", &technique.name, &technique.annotations)?;
        listing.block(&heading, "", |listing| {
            technique.passes.iter().try_for_each(|pass| {
                let heading = listing.heading("pass", &pass.name, &pass.annotations)?;
                listing.block(&heading, "", |listing| {
                    listing.settings(&pass.settings, true)
                })
            })
        })?;
    }
    Ok(listing.text)
}

fn declaration(Variable { name, ty, .. }: &Variable<Reader>) -> String {
    let semantic = &ty.semantic;
    let colon = if semantic.is_empty() { "" } else { " : " };
    format!("{}{colon}{}", ty.named(name), semantic.escape_debug())
}

struct Listing<'f, 'a> {
    file: &'f EffectFile<Reader<'a>>,
    text: String,
    depth: usize,
}

impl Listing<'_, '_> {
    fn lines(&mut self, lines: impl Display) {
        for line in lines.to_string().lines() {
            self.text
                .extend(std::iter::repeat_n("    ", self.depth).chain([line, "\n"]));
        }
    }

    fn block(
        &mut self,
        heading: &str,
        end: &str,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.lines(format_args!("{heading} {{"));
        self.depth += 1;
        ir::with_stack(|| write(self))?;
        self.depth -= 1;
        self.lines(format_args!("}}{end}"));
        Ok(())
    }

    fn heading(
        &self,
        keyword: &str,
        name: &str,
        annotations: &[Variable<Reader>],
    ) -> Result<String> {
        let space = if name.is_empty() { "" } else { " " };
        Ok(format!(
            "{keyword}{space}{}{}",
            name.escape_debug(),
            self.annotations(annotations)?
        ))
    }

    fn annotations(&self, annotations: &[Variable<Reader>]) -> Result<String> {
        let text = |it: &Variable<Reader>| {
            Ok(format!(" {} = {};", declaration(it), self.plain_value(it)?))
        };
        let list = annotations.iter().map(text).collect::<Result<String>>()?;
        Ok(if list.is_empty() {
            list
        } else {
            format!(" <{list} >")
        })
    }

    /// Numbers and strings.
    fn plain_value(&self, variable: &Variable<Reader>) -> Result<String> {
        let text = |item: &Item<Reader>| match *item {
            Item::Number(number) => Ok(numbers([number].into_iter())),
            Item::Object(Object::String, number) => Ok(format!(
                "{:?}",
                self.file
                    .object(number)
                    .map(Reader::text)
                    .transpose()?
                    .unwrap_or_default()
            )),
            _ => Ok("NULL".into()),
        };
        let items = variable
            .value
            .iter()
            .map(text)
            .collect::<Result<Vec<_>>>()?
            .join(", ");
        Ok(
            if variable.value.len() == 1 && variable.ty.elements.is_none() {
                items
            } else {
                format!("{{ {items} }}")
            },
        )
    }

    fn parameter(&mut self, variable: &Variable<Reader>, declaration: &str) -> Result<()> {
        let is_unset = |item: &Item<Reader>| match item {
            Item::Number(number) => *number == 0.0,
            Item::Sampler(settings) => settings.is_empty(),
            Item::Object(object, _) => {
                *object != Object::String && self.file.shader_code(item).is_none()
            }
        };
        if variable.value.iter().all(is_unset) {
            self.lines(format_args!("{declaration};"));
        } else if !matches!(variable.ty.form, Form::Object(object) if object != Object::String) {
            self.lines(format_args!(
                "{declaration} = {};",
                self.plain_value(variable)?
            ));
        } else if variable.ty.elements.is_none() {
            self.object(&format!("{declaration} = "), &variable.value[0], ";")?;
        } else {
            let elements = |listing: &mut Self| {
                variable
                    .value
                    .iter()
                    .try_for_each(|item| listing.object("", item, ","))
            };
            self.block(&format!("{declaration} ="), ";", elements)?;
        }
        Ok(())
    }

    fn object(&mut self, start: &str, item: &Item<Reader>, end: &str) -> Result<()> {
        match (item, self.file.shader_code(item)) {
            (Item::Sampler(settings), _) => {
                self.block(&format!("{start}sampler_state"), end, |listing| {
                    listing.settings(settings, false)
                })
            }
            (_, Some(code)) => self.shader(start, code, end),
            _ => {
                self.lines(format_args!("{start}NULL{end}"));
                Ok(())
            }
        }
    }

    fn shader(&mut self, start: &str, code: Reader, end: &str) -> Result<()> {
        self.block(&format!("{start}asm"), end, |listing| {
            decode::shader(code).map(|program| listing.lines(program))
        })
    }

    fn expression(&mut self, start: &str, code: Reader, end: &str) -> Result<()> {
        self.block(&format!("{start}expression"), end, |listing| {
            preshader::read(code).map(|it| listing.lines(it))
        })
    }

    fn settings(&mut self, settings: &[Setting<Reader>], in_pass: bool) -> Result<()> {
        for setting in settings {
            let numbered = state_of(setting)?;
            let start = format!("{} = ", state_name(&numbered, in_pass));
            let kind = numbered.state.info().kind;
            match setting.origin {
                Origin::Parameter(ref path) => {
                    self.lines(format_args!("{start}<{}>;", path.escape_debug()))
                }
                Origin::Element(ref path, code) => {
                    self.expression(&format!("{start}{}[", path.escape_debug()), code, "];")?
                }
                Origin::Code(code) if kind != ValueKind::Object => {
                    self.expression(&start, code, ";")?
                }
                Origin::Code(code) if !code.rest().is_empty() => self.shader(&start, code, ";")?,
                _ if kind == ValueKind::Object => {
                    self.object(&start, &setting.literal.value[0], ";")?
                }
                _ => self.lines(format_args!(
                    "{start}{};",
                    self.literal(&setting.literal, kind)?
                )),
            }
        }
        Ok(())
    }

    fn literal(&self, literal: &Variable<Reader>, kind: ValueKind) -> Result<String> {
        let name = match (kind, &literal.value[..]) {
            (ValueKind::Enum(names), &[Item::Number(number)]) => {
                names.iter().find(|&&(_, it)| f64::from(it) == number)
            }
            _ => None,
        };
        name.map_or_else(|| self.plain_value(literal), |&(name, _)| Ok(name.into()))
    }
}

fn state_name(
    &NumberedState {
        state,
        index,
        registers,
    }: &NumberedState,
    in_pass: bool,
) -> String {
    let info = state.info();
    match registers {
        Some(count) => format!("{}{count}[{index}]", info.name.trim_end_matches('F')),
        None if state == State::Wrap => format!("Wrap{index}"),
        None if in_pass && info.slots != Slots::One => format!("{}[{index}]", info.name),
        None => info.name.into(),
    }
}
