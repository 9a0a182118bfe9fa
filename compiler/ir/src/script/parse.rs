//! Turns a script's text, `Command=value;` again and again, into commands.
//!
//! Commands and their keywords match in any letter case. A name matches exactly, or failing that in any case.

use rustc_hash::FxHashMap;

use super::{Buffer, COLOR_TARGETS, Command, Operand, Role, Script, Target};
use crate::diagnostic::Report;
use crate::effect::{Annotation, Annotations, EffectData, Parameter, Row, Technique};
use crate::ir::{Id, Object, Type};
use crate::limits::{MAX_DIAGNOSTICS, MAX_SCRIPT_COMMANDS, MAX_SCRIPT_LOOP_DEPTH};
use crate::source::Span;

#[derive(Clone, Copy)]
pub(super) enum Scope<'a> {
    Effect,
    Technique(&'a Technique),
    Pass,
}

#[derive(Clone, Copy)]
enum Verb {
    ColorTarget(usize),
    DepthTarget,
    SetClear(Buffer),
    /// RenderMonkey's, which gives the value and clears in one.
    ClearTo(Buffer),
    Clear,
    External,
    Port,
    Technique,
    Pass,
    LoopByCount,
    LoopByType,
    LoopIndex,
    LoopEnd,
    Draw,
    /// Told FX Composer something about the script, and drew nothing.
    Remark,
}

const VERBS: &[(&str, Verb)] = &[
    ("RenderColorTarget", Verb::ColorTarget(0)),
    ("RenderColorTarget0", Verb::ColorTarget(0)),
    ("RenderColorTarget1", Verb::ColorTarget(1)),
    ("RenderColorTarget2", Verb::ColorTarget(2)),
    ("RenderColorTarget3", Verb::ColorTarget(3)),
    ("RenderDepthStencilTarget", Verb::DepthTarget),
    ("ClearSetColor", Verb::SetClear(Buffer::Color)),
    ("ClearSetDepth", Verb::SetClear(Buffer::Depth)),
    ("ClearSetStencil", Verb::SetClear(Buffer::Stencil)),
    ("ClearColor", Verb::ClearTo(Buffer::Color)),
    ("ClearDepth", Verb::ClearTo(Buffer::Depth)),
    ("ClearStencil", Verb::ClearTo(Buffer::Stencil)),
    ("Clear", Verb::Clear),
    ("ScriptExternal", Verb::External),
    ("RenderPort", Verb::Port),
    ("Technique", Verb::Technique),
    ("Pass", Verb::Pass),
    ("LoopByCount", Verb::LoopByCount),
    ("LoopByType", Verb::LoopByType),
    ("LoopGetIndex", Verb::LoopIndex),
    ("LoopEnd", Verb::LoopEnd),
    ("Draw", Verb::Draw),
    ("ScriptSignature", Verb::Remark),
    ("LoopUpdate", Verb::Remark),
    ("Hint", Verb::Remark),
];

const BUFFERS: &[(&str, Buffer)] = &[
    ("Color", Buffer::Color),
    ("Depth", Buffer::Depth),
    ("Stencil", Buffer::Stencil),
];

const DRAWS: &[(&str, Command)] = &[
    ("Geometry", Command::DrawGeometry),
    ("Scene", Command::DrawGeometry),
    ("Buffer", Command::DrawBuffer),
];

const MAX_CHOICES: usize = 256;

const ONCE: Operand = Operand::Literal([1.0; 4]);

pub(super) struct Parser<'a> {
    effect: &'a EffectData,
    reports: &'a mut Vec<Report>,
    parameters: FxHashMap<&'a str, Id<Parameter>>,
    pub targets: Vec<Target>,
    /// In all scripts so far.
    read: usize,
    skipped: usize,
    /// The script at hand.
    span: Span,
    commands: Vec<Command>,
    /// For each open loop, its count and the commands before it.
    loops: Vec<(Operand, Vec<Command>)>,
}

impl<'a> Parser<'a> {
    pub fn new(effect: &'a EffectData, reports: &'a mut Vec<Report>) -> Self {
        let declared =
            |(id, parameter)| Some(Target::new(effect, id, Role::of(parameter)?, reports));
        Self {
            targets: effect.parameters.iter().filter_map(declared).collect(),
            parameters: effect
                .parameters
                .iter()
                .map(|(id, parameter)| (&*parameter.name, id))
                .collect(),
            read: 0,
            skipped: 0,
            span: Span::NONE,
            commands: Vec::new(),
            loops: Vec::new(),
            effect,
            reports,
        }
    }

    /// Absent if there is no `Script` annotation, or it is blank.
    pub fn script(&mut self, annotations: &[Annotation], scope: Scope) -> Option<Script> {
        let annotations = Annotations(self.effect, annotations);
        let text = annotations
            .text(&["Script"])
            .filter(|text| !text.trim().is_empty())?;
        self.span = annotations.find(&["Script"])?.span;
        for statement in text
            .split(';')
            .map(str::trim)
            .filter(|statement| !statement.is_empty())
        {
            if !self.admits_another() {
                break;
            }
            let (name, value) = statement.split_once('=').unwrap_or((statement, ""));
            let verb = keyword("command", name.trim(), VERBS);
            if let Err(report) = verb.and_then(|verb| self.command(verb, value.trim(), scope)) {
                self.skipped += 1;
                self.reports
                    .push(report.label(self.span, format!("this script skips `{statement}`")));
            }
        }
        if !self.loops.is_empty() {
            let report = Report::warning("a script's loop has no `LoopEnd`");
            self.reports
                .push(report.label(self.span, "it runs to the end of this script"));
        }
        while self.close_loop() {}
        Some(Script {
            commands: std::mem::take(&mut self.commands),
            span: self.span,
        })
    }

    /// Counts a command. Mistakes have a limit too, since each one searches for a suggestion.
    fn admits_another(&mut self) -> bool {
        self.read += 1;
        let is_within = self.read <= MAX_SCRIPT_COMMANDS && self.skipped < MAX_DIAGNOSTICS / 2;
        if !is_within {
            let report = Report::warning(format!(
                "an effect's scripts are limited to {MAX_SCRIPT_COMMANDS} commands and {} mistakes",
                MAX_DIAGNOSTICS / 2
            ));
            self.reports
                .push(report.label(self.span, "the rest of this script is skipped"));
        }
        is_within
    }

    fn command(&mut self, verb: Verb, value: &str, scope: Scope) -> Result<(), Report> {
        let command = match (verb, scope) {
            (Verb::ColorTarget(slot), _) => {
                Command::ColorTarget(slot, self.target(value, Role::Color)?)
            }
            (Verb::DepthTarget, _) => Command::DepthTarget(self.target(value, Role::Depth)?),
            (Verb::SetClear(buffer), _) => Command::SetClear(buffer, self.operand(value)?),
            (Verb::ClearTo(buffer), _) => {
                let operand = match (self.operand(value)?, buffer) {
                    (Operand::Literal(bytes), Buffer::Color) => {
                        Operand::Literal(bytes.map(|byte| byte / 255.0))
                    }
                    (operand, _) => operand,
                };
                self.commands.push(Command::SetClear(buffer, operand));
                Command::Clear(buffer, None)
            }
            (Verb::Clear, _) => clear(value)?,
            (Verb::External, _) => Command::External,
            (Verb::Port, _) => Command::Port(value.into()),
            (Verb::Technique, Scope::Effect) => self.technique(value)?,
            (Verb::Technique, _) => return Err(misplaced("Technique", "the effect's")),
            (Verb::Pass, Scope::Technique(technique)) => Command::Pass(position(
                "pass",
                value,
                technique.passes.iter().map(|pass| &*pass.name),
            )?),
            (Verb::Pass, _) => return Err(misplaced("Pass", "a technique's")),
            (Verb::Draw, Scope::Pass) => keyword("kind of draw", value, DRAWS)?,
            (Verb::Draw, _) => return Err(misplaced("Draw", "a pass's")),
            (Verb::LoopByCount, _) => return self.open_loop(self.operand(value)),
            (Verb::LoopByType, _) => {
                let report =
                    Report::warning("`LoopByType` is not supported, so its loop runs once");
                return self.open_loop(Err(report));
            }
            (Verb::LoopIndex | Verb::LoopEnd, _) if self.loops.is_empty() => {
                return Err(Report::warning(
                    "this script command must follow a `LoopByCount`",
                ));
            }
            (Verb::LoopIndex, _) => Command::LoopIndex(self.number(value)?),
            (Verb::LoopEnd, _) => {
                self.close_loop();
                return Ok(());
            }
            (Verb::Remark, _) => return Ok(()),
        };
        self.commands.push(command);
        Ok(())
    }

    /// A loop with a bad count still opens, so that its `LoopEnd` raises no second warning.
    fn open_loop(&mut self, count: Result<Operand, Report>) -> Result<(), Report> {
        if self.loops.len() == MAX_SCRIPT_LOOP_DEPTH {
            return Err(Report::warning(format!(
                "a script's loops nest at most {MAX_SCRIPT_LOOP_DEPTH} deep"
            )));
        }
        self.loops.push((
            *count.as_ref().unwrap_or(&ONCE),
            std::mem::take(&mut self.commands),
        ));
        count.map(drop)
    }

    fn close_loop(&mut self) -> bool {
        let Some((count, before)) = self.loops.pop() else {
            return false;
        };
        let body = std::mem::replace(&mut self.commands, before);
        self.commands.push(Command::Loop(count, body));
        true
    }

    /// `Name`, or `Selector?First:Second`. FX Composer's files list Direct3D 10 techniques that they leave out
    /// for Direct3D 9, so one choice that exists is enough.
    fn technique(&self, value: &str) -> Result<Command, Report> {
        let (selector, names) = value.split_once('?').unwrap_or(("", value));
        if names.split(':').count() > MAX_CHOICES {
            return Err(Report::warning(format!(
                "a script chooses among at most {MAX_CHOICES} techniques"
            )));
        }
        let known = self
            .effect
            .techniques
            .iter()
            .map(|technique| &*technique.name);
        let found = names
            .split(':')
            .map(|name| position("technique", name.trim(), known.clone()));
        let choices: Vec<_> = found.clone().flatten().collect();
        if choices.is_empty() {
            found.collect::<Result<Vec<_>, _>>()?;
        }
        Ok(Command::Technique {
            selector: self.number(selector.trim()).ok(),
            choices,
        })
    }

    /// A texture that a script draws to is a target, whatever its semantic.
    fn target(&mut self, name: &str, role: Role) -> Result<Option<usize>, Report> {
        if name.is_empty() {
            return Ok(None);
        }
        let id = self.parameter(name)?;
        if !matches!(
            self.effect.parameters[id].ty,
            Type::Object(Object::Texture(_))
        ) {
            return Err(Report::warning(format!(
                "a script cannot draw to `{name}`, which is not a texture"
            )));
        }
        let index = self
            .targets
            .iter()
            .position(|target| target.parameter == id)
            .unwrap_or_else(|| {
                self.targets
                    .push(Target::new(self.effect, id, role, self.reports));
                self.targets.len() - 1
            });
        let target = &mut self.targets[index];
        if (target.role == Role::Depth) != (role == Role::Depth) {
            let kind = if role == Role::Depth {
                "depth"
            } else {
                "colour"
            };
            return Err(Report::warning(format!("`{name}` is not a {kind} target")));
        }
        target.is_drawn = true;
        Ok(Some(index))
    }

    fn operand(&self, text: &str) -> Result<Operand, Report> {
        match literal(text) {
            Some(numbers) => Ok(Operand::Literal(numbers)),
            None => self.number(text).map(Operand::Parameter),
        }
    }

    fn number(&self, name: &str) -> Result<Id<Parameter>, Report> {
        let id = self.parameter(name)?;
        let fault = || Report::warning(format!("a script needs a number, which `{name}` is not"));
        self.effect.parameters[id]
            .ty
            .numeric()
            .map(|_| id)
            .ok_or_else(fault)
    }

    fn parameter(&self, name: &str) -> Result<Id<Parameter>, Report> {
        let known = self
            .effect
            .parameters
            .iter()
            .map(|(_, parameter)| &*parameter.name);
        match self.parameters.get(name) {
            Some(&id) => Ok(id),
            None => position("parameter", name, known.collect::<Vec<_>>().into_iter()).map(Id::new),
        }
    }
}

/// `Color`, or `Color1` for one slot alone.
fn clear(value: &str) -> Result<Command, Report> {
    let slot = value
        .chars()
        .next_back()
        .and_then(|last| last.to_digit(COLOR_TARGETS as u32));
    let name = if slot.is_some() {
        &value[..value.len() - 1]
    } else {
        value
    };
    Ok(Command::Clear(
        keyword("buffer", name, BUFFERS)?,
        slot.map(|slot| slot as usize),
    ))
}

/// `1.0`, or `(0, 0, 0, 255)`.
fn literal(text: &str) -> Option<Row> {
    let mut row = Row::default();
    for (index, number) in text.trim_matches(['(', ')']).split(',').enumerate() {
        *row.get_mut(index)? = number
            .trim()
            .parse()
            .ok()
            .filter(|number: &f32| number.is_finite())?;
    }
    Some(row)
}

fn keyword<T: Clone>(kind: &str, name: &str, table: &[(&str, T)]) -> Result<T, Report> {
    position(kind, name, table.iter().map(|(own, _)| *own)).map(|index| table[index].1.clone())
}

fn position<'n>(
    kind: &str,
    name: &str,
    known: impl Iterator<Item = &'n str> + Clone,
) -> Result<usize, Report> {
    let loosely = || known.clone().position(|own| own.eq_ignore_ascii_case(name));
    let found = known.clone().position(|own| own == name).or_else(loosely);
    found.ok_or_else(|| {
        Report::warning(format!("unknown {kind} `{name}` in a script")).suggest(name, known)
    })
}

fn misplaced(command: &str, owner: &str) -> Report {
    Report::warning(format!("`{command}` belongs in {owner} script"))
}
