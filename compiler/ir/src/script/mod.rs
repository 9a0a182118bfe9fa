//! The `Script` annotations of DirectX Standard Annotations and Semantics, and the targets that they draw to.
//!
//! Invariant: every name in a [`Command`] is resolved, and of the kind that the command needs. A command that
//! cannot be understood is left out with a warning, since fxc accepts any text in an annotation.

mod filled;
mod parse;
mod target;

pub use filled::filled_channels;
pub use target::{Format, Role, Size, Target};

use self::parse::{Parser, Scope};
use crate::diagnostic::Report;
use crate::effect::{Annotation, Annotations, EffectData, Parameter, Row};
use crate::ir::Id;
use crate::source::Span;

/// Direct3D 9 draws to at most this many colour targets at once.
pub const COLOR_TARGETS: usize = 4;

/// All of an effect's scripts, with what Direct3D's tools did for a missing one written out.
#[derive(Debug, Default)]
pub struct Scripts {
    /// That of the `STANDARDSGLOBAL` parameter.
    pub effect: Script,
    pub techniques: Vec<TechniqueScripts>,
    pub targets: Vec<Target>,
}

/// The scripts of one technique and its passes.
#[derive(Debug)]
pub struct TechniqueScripts {
    pub script: Script,
    pub passes: Vec<Script>,
}

/// The commands of one `Script` annotation.
#[derive(Debug, Default)]
pub struct Script {
    pub commands: Vec<Command>,
    pub span: Span,
}

/// One command of a script.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// A slot, and a position in [`Scripts::targets`] or else the host's own target.
    ColorTarget(usize, Option<usize>),
    DepthTarget(Option<usize>),
    SetClear(Buffer, Operand),
    /// With a slot, only that colour target.
    Clear(Buffer, Option<usize>),
    /// The host draws the scene.
    External,
    /// The light or camera to draw from; empty for the usual one.
    Port(String),
    /// `selector` picks among `choices`.
    Technique {
        selector: Option<Id<Parameter>>,
        choices: Vec<usize>,
    },
    Pass(usize),
    Loop(Operand, Vec<Command>),
    LoopIndex(Id<Parameter>),
    DrawGeometry,
    DrawBuffer,
}

/// What a command clears.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buffer {
    Color,
    Depth,
    Stencil,
}

/// The value that a command takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Literal(Row),
    Parameter(Id<Parameter>),
}

/// Warns of whatever in an effect's scripts, targets and filled textures would not run as written.
pub fn check(effect: &EffectData, reports: &mut Vec<Report>) {
    filled::check(effect, reports);
    let scripted =
        |annotations: &[Annotation]| Annotations(effect, annotations).find(&["Script"]).is_some();
    let mut techniques = effect.techniques.iter();
    if effect
        .parameters
        .iter()
        .any(|(_, own)| scripted(&own.annotations) || Role::of(own).is_some())
        || techniques.any(|own| {
            scripted(&own.annotations) || own.passes.iter().any(|pass| scripted(&pass.annotations))
        })
    {
        Scripts::parse(effect, reports);
    }
}

impl Scripts {
    /// Reads all of an effect's scripts and targets, and adds what is wrong with them to `reports`.
    pub fn parse(effect: &EffectData, reports: &mut Vec<Report>) -> Self {
        let mut parser = Parser::new(effect, reports);
        let mut parameters = effect.parameters.iter().map(|(_, parameter)| parameter);
        let global = parameters.find(|parameter| has_semantic(parameter, "STANDARDSGLOBAL"));
        let own = global.and_then(|global| parser.script(&global.annotations, Scope::Effect));
        let techniques =
            (0..effect.techniques.len()).map(|index| technique(&mut parser, effect, index));
        Self {
            effect: own.unwrap_or_default(),
            techniques: techniques.collect(),
            targets: parser.targets,
        }
    }
}

impl Script {
    /// Whether any command passes the test, inside loops too.
    pub fn contains(&self, test: impl Fn(&Command) -> bool) -> bool {
        let mut lists = vec![&self.commands];
        while let Some(list) = lists.pop() {
            if list.iter().any(&test) {
                return true;
            }
            lists.extend(list.iter().filter_map(|command| match command {
                Command::Loop(_, body) => Some(body),
                _ => None,
            }));
        }
        false
    }
}

fn technique(parser: &mut Parser, effect: &EffectData, index: usize) -> TechniqueScripts {
    let technique = &effect.techniques[index];
    // RenderMonkey scripts only the passes that draw off screen, so each pass starts from the host's targets.
    let in_order = |pass| {
        [
            Command::ColorTarget(0, None),
            Command::DepthTarget(None),
            Command::Pass(pass),
        ]
    };
    let script = parser
        .script(&technique.annotations, Scope::Technique(technique))
        .unwrap_or_else(|| Script {
            commands: (0..technique.passes.len()).flat_map(in_order).collect(),
            span: technique.span,
        });
    let passes = technique.passes.iter().map(|pass| {
        let script = parser.script(&pass.annotations, Scope::Pass);
        let mut script = script.unwrap_or(Script {
            commands: Vec::new(),
            span: pass.span,
        });
        if !script
            .contains(|command| matches!(command, Command::DrawGeometry | Command::DrawBuffer))
        {
            script.commands.push(Command::DrawGeometry);
        }
        script
    });
    TechniqueScripts {
        script,
        passes: passes.collect(),
    }
}

fn has_semantic(parameter: &Parameter, semantic: &str) -> bool {
    parameter
        .semantic
        .as_ref()
        .is_some_and(|own| own.eq_ignore_ascii_case(semantic))
}
