//! Texture lookups and their bindings. A sampler that needs emulating is read through a helper of its own.

use naga::{AddressSpace, Expression, ImageClass, ImageDimension, SampleLevel, TypeInner};
use smallvec::{SmallVec, smallvec};

use super::global::GlobalHandle;
use super::term::{Term, vector};
use super::{Body, Handle, Output};
use crate::diagnostic::Report;
use crate::effect::{self, Stage, State, StateValue};
use crate::ir::{Dimension, Level, Sample, Scalar, Type};
use crate::link::{Channels, SamplerUse, SamplerVariant};
use crate::source::Span;

/// A stage's live samplers with their slots, and each slot's variant. Without it every sampler is live and plain.
pub(crate) type SamplerPlan<'a> = Option<(&'a [SamplerUse], &'a [SamplerVariant; 20])>;

/// One pair of a texture and a sampler that a stage reads.
#[derive(Clone, Copy)]
pub(crate) struct Lookup {
    pub stage: Stage,
    /// Its slot is set only under a plan.
    pub used: SamplerUse,
    /// Whether anything that the stage puts out depends on it.
    pub is_live: bool,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(super) struct Texture<'a> {
    pub lookup: Lookup,
    index: u32,
    name: &'a str,
    pub variant: SamplerVariant,
    pub image: GlobalHandle,
    sampler: GlobalHandle,
}

/// How the level of detail is chosen.
#[derive(Clone, Copy)]
pub(super) enum Detail<'a> {
    Auto,
    Bias(Term<'a>),
    Exact(Term<'a>),
    Gradient(Term<'a>, Term<'a>),
}

impl Output<'_> {
    pub(super) fn lookups(&self, module: &naga::Module) -> Vec<Lookup> {
        let textures = self.textures.borrow();
        let live = if textures.is_empty() { Vec::new() } else { super::liveness::live_globals(module) };
        textures
            .iter()
            .map(|texture| Lookup { is_live: live[texture.image.index()], ..texture.lookup })
            .collect()
    }
}

impl<'a> Body<'a> {
    pub(super) fn sample(&self, sample: &Sample, span: Span) -> Term<'a> {
        self.summary.borrow_mut().depends_on_stage = true;
        let texture = sample.texture.map(|texture| self.expression(texture));
        let sampler = self.expression(sample.sampler);
        let coordinates = self.expression(sample.coordinates);
        let detail = match sample.level {
            Level::Auto => Detail::Auto,
            Level::Bias(bias) => Detail::Bias(self.expression(bias)),
            Level::BiasInW => Detail::Bias(self.pick(coordinates, [3])),
            Level::Exact(level) => Detail::Exact(self.expression(level)),
            Level::ExactInW => Detail::Exact(self.pick(coordinates, [3])),
            Level::Gradient(x, y) => Detail::Gradient(self.expression(x), self.expression(y)),
        };
        let detail = match (self.stage, detail) {
            (Stage::Vertex, Detail::Auto | Detail::Bias(_)) => Detail::Exact(self.float(0.0)),
            _ => detail,
        };
        let objects = texture.map_or(sampler.objects, |texture| self.join(sampler.objects, texture.objects));
        self.choose(objects, Type::FLOAT4, &mut |handles| {
            let handle = |index: usize| handles.get(index).copied().and_then(effect::Handle::from_component);
            let Some(sampler) = handle(0).filter(|_| sample.texture.is_none() || handle(1).is_some()) else {
                self.output
                    .fail(Report::error("this reads from a sampler or texture that was never set").at(span));
                return self.filled(Type::FLOAT4, 0.0);
            };
            match self.texture(
                SamplerUse { sampler, texture: handle(1), dimension: sample.dimension, slot: 0 },
                span,
            ) {
                Some(texture) => self.look_up(texture, sample, coordinates, detail),
                None => self.filled(Type::FLOAT4, 0.0),
            }
        })
    }

    /// Finds or adds the bindings of a lookup. Gives nothing for one that the plan knows to be dead.
    fn texture(&self, mut used: SamplerUse, span: Span) -> Option<Texture<'a>> {
        let mut variant = SamplerVariant::default();
        if let Some((live, variants)) = self.samplers {
            used = *live.iter().find(|other| other.reads_like(used))?;
            variant = variants[used.slot as usize];
        }
        let mut textures = self.output.textures.borrow_mut();
        self.output.spend_many(textures.len() / 16, span);
        if let Some(known) =
            textures.iter().find(|known| (known.lookup.stage, known.lookup.used) == (self.stage, used))
        {
            return Some(*known);
        }
        let dim = match variant.dimension.unwrap_or(used.dimension) {
            Dimension::D1 | Dimension::D2 | Dimension::Rect => ImageDimension::D2,
            Dimension::D3 => ImageDimension::D3,
            Dimension::Cube => ImageDimension::Cube,
        };
        match dim {
            // A cube has no edges, and a volume cannot hold depths.
            ImageDimension::Cube => (variant.border, variant.mirror_once) = (0, 0),
            ImageDimension::D3 if variant.channels == Channels::Shadow => variant.channels = Channels::Rgba,
            _ => {}
        }
        let comparison = variant.channels == Channels::Shadow;
        let class = match comparison {
            true => ImageClass::Depth { multi: false },
            false => ImageClass::Sampled { kind: naga::ScalarKind::Float, multi: false },
        };
        let index = textures.len() as u32;
        let bind = |name: String, binding, inner| {
            let binding = naga::ResourceBinding { group: 1, binding };
            self.add_global(
                name,
                AddressSpace::Handle,
                Some(binding),
                self.output.add_type(None, inner),
                None,
            )
        };
        let name = self.unit.effect.sampler(used.sampler).map_or("sampler", |sampler| &sampler.name);
        let image_name = self.texture_name(used).map_or_else(|| format!("{name}_texture"), String::from);
        let image = bind(image_name, 2 * index, TypeInner::Image { dim, arrayed: false, class });
        let sampler = bind(name.into(), 2 * index + 1, TypeInner::Sampler { comparison });
        let lookup = Lookup { stage: self.stage, used, is_live: true, span };
        textures.push(Texture { lookup, index, name, variant, image, sampler });
        textures.last().copied()
    }

    /// The author's name for the texture that a lookup reads, if the source fixes which one it is.
    fn texture_name(&self, used: SamplerUse) -> Option<&'a str> {
        let effect = self.unit.effect;
        let handle = used.texture.or_else(|| {
            let mut states = effect.sampler(used.sampler)?.states.iter();
            match &states.rfind(|assignment| assignment.state == State::Texture)?.value {
                StateValue::Constant(value) => effect::Handle::from_component(*value.first()?),
                StateValue::Formula { .. } => None,
            }
        })?;
        Some(&effect.texture(handle)?.name)
    }

    fn look_up(
        &self,
        texture: Texture<'a>,
        sample: &Sample,
        coordinates: Term<'a>,
        detail: Detail<'a>,
    ) -> Term<'a> {
        let project =
            |term| if sample.projective { self.divide(term, self.pick(coordinates, [3])) } else { term };
        // Direct3D 9 reads a 1D lookup from a 2D texture: along its diagonal, if there is no y.
        let widen = |term| self.spread(term, 2);
        let size = texture.variant.dimension.unwrap_or(sample.dimension).coordinates().max(2);
        // A volume that stands in for a 2D texture is read at depth 0.
        let fit = |term: Term<'a>| match (widen(term), usize::from(size)) {
            (term, wanted) if term.width() < wanted => self.compose(Type::FLOAT3, &[term, self.float(0.0)]),
            (term, wanted) if term.width() > wanted => self.pick(term, 0..wanted),
            (term, _) => term,
        };
        let position = fit(project(self.pick(coordinates, 0..coordinates.width().min(size.into()))));
        let mut arguments: SmallVec<[_; 4]> = smallvec![("position", position)];
        let kind = match detail {
            Detail::Auto => 0,
            Detail::Bias(bias) => {
                arguments.push(("bias", bias));
                1
            }
            Detail::Exact(level) => {
                arguments.push(("level", level));
                2
            }
            Detail::Gradient(x, y) => {
                arguments.extend([("along_x", fit(x)), ("along_y", fit(y))]);
                3
            }
        };
        let is_shadow = texture.variant.channels == Channels::Shadow;
        if is_shadow {
            let lane = position.width();
            let depth = if coordinates.width() > lane {
                project(self.pick(coordinates, [lane]))
            } else {
                self.float(0.0)
            };
            arguments.push(("depth", depth));
        }
        let read = |body: &Self, terms: &[Term<'a>]| {
            let detail = match detail {
                Detail::Auto => Detail::Auto,
                Detail::Bias(_) => Detail::Bias(terms[1]),
                Detail::Exact(_) => Detail::Exact(terms[1]),
                Detail::Gradient(..) => Detail::Gradient(terms[1], terms[2]),
            };
            body.emulate(texture, terms[0], detail, is_shadow.then(|| terms[terms.len() - 1]), sample.offset)
        };
        let is_plain = texture.variant == SamplerVariant::default() && sample.dimension != Dimension::Rect;
        if is_plain || sample.offset != [0; 3] {
            return read(self, &arguments.iter().map(|&(_, term)| term).collect::<SmallVec<[_; 4]>>());
        }
        let spell = || format!("sample_{}{}", texture.name, ["", "_bias", "_level", "_grad"][kind as usize]);
        self.keyed_helper(("sample", texture.index * 4 + kind), spell, &arguments, Type::FLOAT4, read)
    }

    pub(super) fn fetch(
        &self,
        texture: Texture,
        position: Term<'a>,
        detail: Detail<'a>,
        depth: Option<Term<'a>>,
        offset: [i8; 3],
    ) -> Term<'a> {
        self.unskippable.set(self.unskippable.get() + 1);
        let level = match (detail, depth) {
            (Detail::Auto, _) => SampleLevel::Auto,
            // A comparison cannot name its level.
            (_, Some(_)) => SampleLevel::Zero,
            (Detail::Bias(bias), _) => SampleLevel::Bias(self.handle(bias)),
            (Detail::Exact(level), _) => SampleLevel::Exact(self.handle(level)),
            (Detail::Gradient(x, y), _) => SampleLevel::Gradient { x: self.handle(x), y: self.handle(y) },
        };
        let has_offset = offset != [0; 3] && texture.lookup.used.dimension != Dimension::Cube;
        let sample = Expression::ImageSample {
            image: self.emit(Expression::GlobalVariable(texture.image)),
            sampler: self.emit(Expression::GlobalVariable(texture.sampler)),
            gather: None,
            coordinate: self.handle(position),
            array_index: None,
            offset: has_offset.then(|| self.texel_offset(&offset[..position.width()])),
            level,
            depth_ref: depth.map(|depth| self.handle(depth)),
            clamp_to_edge: false,
        };
        self.compute(if depth.is_some() { Type::FLOAT } else { Type::FLOAT4 }, sample)
    }

    fn texel_offset(&self, offset: &[i8]) -> Handle {
        let numbers = self.output.arena.alloc_slice_fill_iter(offset.iter().map(|&texels| f64::from(texels)));
        self.bits(Term::from_numbers(vector(Scalar::Int, offset.len()), numbers))
    }
}
