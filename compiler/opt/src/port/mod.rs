//! Links an effect's programs a second time, into one module that a person would keep.
//!
//! The first link has found each shader's live samplers and each loop's rounds, so this one need not copy a function
//! for each set of constants.

mod entries;
mod inline;
mod integers;
mod listing;
mod names;
mod samplers;
pub(crate) mod spelling;
mod uniformity;
mod unused;

use std::rc::Rc;

use fxport_ir::Usage;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Stage, Varying};
use fxport_ir::source::Span;

use self::entries::Entries;
pub use self::listing::{Ported, PortedProgram};
use self::samplers::Samplers;
use self::spelling::Spelling;
use crate::link::{Examined, Linker, MAX_ATTRIBUTES, MAX_LOCATIONS, Request};
use crate::style::{Oddity, Style};
use crate::variant::Variant;
use crate::work::Work;

/// The locations that fog, clip planes and point sprites may need beside a vertex shader's outputs.
const DEVICE_LOCATIONS: usize = 3;

/// How much of the source a port keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keeps {
    /// Also the functions of the effect's own file that nothing calls.
    Everything,
    UsedFunctions,
    /// A copy of each function for each set of deciding constants, without the branches that those rule out.
    LiveCode,
}

impl<'a> Linker<'a> {
    /// Puts all the programs in one module. `labels` has a name for each, after which entry points may be named.
    pub fn port(
        self,
        effect: &'a EffectData,
        labels: &[String],
        is_modern: bool,
    ) -> Result<Ported, Report> {
        // Code that never runs may do what no shader can, such as read a sampler that was never set.
        let attempt = |keeps| Porter::new(&self, effect, keeps, is_modern).run(labels);
        attempt(Keeps::Everything)
            .or_else(|_| attempt(Keeps::UsedFunctions))
            .or_else(|_| attempt(Keeps::LiveCode))
    }
}

struct Porter<'f, 'a> {
    first: &'f Linker<'a>,
    linker: Linker<'a>,
    effect: &'a EffectData,
    keeps: Keeps,
    samplers: Samplers<'a>,
    entries: Entries,
}

impl<'f, 'a> Porter<'f, 'a> {
    fn new(first: &'f Linker<'a>, effect: &'a EffectData, keeps: Keeps, is_modern: bool) -> Self {
        let sources = first
            .requests
            .iter()
            .flat_map(|request| &request.stages)
            .map(|it| it.source);
        let shaders = sources
            .filter(|it| std::ptr::eq(it.effect, effect))
            .map(|it| it.shader);
        let style = Style {
            is_port: true,
            keeps_functions: keeps != Keeps::LiveCode,
            keeps_integers: integers::are_whole(effect, shaders),
            is_modern,
            loops: first.style.loops.clone(),
            ..Style::default()
        };
        let mut linker = Linker {
            spelling: Some(Spelling::new(effect, style.keeps_integers)),
            style,
            ..Linker::default()
        };
        linker.module.keeps_names = true;
        Self {
            first,
            linker,
            effect,
            keeps,
            samplers: Samplers::new(&first.requests),
            entries: Entries::new(),
        }
    }

    fn run(mut self, labels: &[String]) -> Result<Ported, Report> {
        let mut programs: Vec<_> = self
            .first
            .requests
            .iter()
            .map(|request| self.add(request))
            .collect::<Result<_, _>>()?;
        let unused = self.keep_unused()?;
        self.name_entries(&mut programs, &unused.functions, labels);
        self.finish(programs, unused)
    }

    fn add(&mut self, request: &Request<'a>) -> Result<PortedProgram, Report> {
        let vertex = request.stages[0].source;
        // A fixed-function stage is made for its pixel shader, so no other pass would want more of its outputs.
        let is_own = std::ptr::eq(vertex.effect, self.effect);
        let has_room = vertex.shader.outputs.len() + DEVICE_LOCATIONS <= MAX_LOCATIONS;
        let keeps_outputs = request.variant.keeps_outputs || is_own && has_room;
        let half_pixel =
            request.variant.half_pixel && !self.linker.style.omits(Oddity::HalfPixel, Span::NONE);
        let variant = Variant {
            keeps_outputs,
            half_pixel,
            ..request.variant.clone()
        };
        let stages = [
            self.examine(&request.stages[0], true)?,
            self.examine(&request.stages[1], has_room)?,
        ];
        let samplers = [Stage::Vertex, Stage::Pixel]
            .map(|stage| self.samplers.seen_from(request, stage, self.keeps));
        let samplers = samplers
            .each_ref()
            .map(|(uses, variants)| (&uses[..], &variants[..]));
        let (entries, semantics, _) = self.linker.write_entries(&stages, samplers, &variant)?;
        let (entries, locations) = self.entries.add(&mut self.linker.module, entries);
        Ok(PortedProgram::new(
            entries,
            semantics.into_iter().zip(locations).collect(),
        ))
    }

    /// A shader gets the inputs that it declares, read or not, so that an edit which reads one needs no other.
    fn examine(
        &mut self,
        first: &Examined<'a>,
        has_room: bool,
    ) -> Result<Rc<Examined<'a>>, Report> {
        if self.keeps == Keeps::LiveCode {
            return self.linker.examined(first.source);
        }
        let (work, declared) = (Work::default(), &first.source.shader.inputs);
        let mut shader = self.linker.import(first.source, &work);
        if !work.has_failed() {
            shader.statics = self.linker.statics_reached(&shader, &work);
        }
        let is_vertex = first.source.shader.profile.stage == Stage::Vertex;
        let is_supplied = |input: &&Varying| {
            let is_position = !is_vertex && input.semantic.usage == Usage::Position;
            has_room && declared.len() <= MAX_ATTRIBUTES && !is_position
                || first.inputs.iter().any(|read| std::ptr::eq(*read, *input))
        };
        shader.inputs = declared.iter().filter(is_supplied).collect();
        work.finish().map(|_| Rc::new(shader))
    }
}
