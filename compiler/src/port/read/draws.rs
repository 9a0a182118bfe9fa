//! Resolves each pass of the manifest against the module: its entry points, and all that they read.

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Parameter, Resource as Object};
use fxport_ir::state::{Slots, State};
use fxport_ir::{Dimension, Id, Semantic, Storage};
use naga::{
    AddressSpace, Expression, ImageClass, ImageDimension, ShaderStage, Statement, TypeInner,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Parsed, UniformBuffer};
use crate::port::manifest::{Named, Pass, Sampler, Texture, Value};

/// A pass of a port, or one of its alternatives.
#[derive(Debug)]
#[non_exhaustive]
pub struct PortDraw {
    /// The manifest's keys. An alternative has its pass's too.
    pub pass: Pass,
    /// The names of the vertex and the fragment entry point.
    pub entries: [String; 2],
    /// It is drawn if, in one of these lists, each row of the parameters starts with that number.
    pub when: Vec<Vec<(usize, f64)>>,
    /// Each vertex input's semantic and location, and what it reads if the mesh lacks it.
    pub attributes: Vec<(Semantic, u32, [f32; 4])>,
    /// What the entry points use.
    pub bindings: Vec<Binding>,
    /// Each state's index, and its numbers or its parameter's name.
    pub states: Vec<(State, u32, Value)>,
    /// The state and the slot of each of the manifest's `stateMembers`.
    pub(super) state_members: Vec<(State, u32)>,
    /// A bit for each colour target that it writes.
    pub targets: u8,
    /// Whether the vertex stage reads a parameter's matrix.
    pub transforms: bool,
}

/// A variable that the host binds.
#[derive(Debug)]
#[non_exhaustive]
pub struct Binding {
    /// The variable's name.
    pub name: String,
    /// Its group and its place in that.
    pub slot: naga::ResourceBinding,
    /// What it takes.
    pub resource: Resource,
}

/// What a [`Binding`] takes. A `slot` is the register's position among the device's samplers.
#[derive(Debug)]
#[allow(missing_docs, reason = "the fields explain themselves")]
pub enum Resource {
    /// One of [`OpenedPort::buffers`](super::OpenedPort::buffers).
    Buffer(usize),
    Texture {
        source: Texture,
        slot: Option<u32>,
        dimension: Dimension,
        is_shadow_map: bool,
    },
    /// What no descriptor decides comes from the device's states for the register of its texture.
    Sampler {
        descriptor: Option<Sampler>,
        slot: u32,
        compares: bool,
    },
}

pub(super) fn resolve(
    port: &Parsed,
    effect: &EffectData,
    buffers: &[UniformBuffer],
) -> Result<Vec<Vec<Vec<PortDraw>>>, Report> {
    let parameters = effect
        .parameters
        .iter()
        .map(|(id, parameter)| (parameter.name.as_str(), id))
        .collect();
    let objects = effect.objects.iter().filter_map(|object| match object {
        Object::Texture(texture) => Some(texture.name.as_str()),
        Object::Sampler(sampler) => Some(sampler.name.as_str()),
        _ => None,
    });
    let resolver = Resolver {
        port,
        effect,
        buffers,
        parameters,
        objects: objects.collect(),
    };
    let pass = |pass: &Pass| {
        let usual = Pass {
            alternatives: None,
            when: None,
            ..pass.clone()
        };
        let others = pass
            .alternatives
            .iter()
            .flatten()
            .map(|alternative| usual.merged(alternative));
        [usual.clone()]
            .into_iter()
            .chain(others)
            .map(|pass| resolver.draw(pass))
            .collect()
    };
    port.manifest
        .techniques
        .iter()
        .map(|technique| technique.passes.iter().map(pass).collect())
        .collect()
}

struct Resolver<'a> {
    port: &'a Parsed,
    effect: &'a EffectData,
    buffers: &'a [UniformBuffer],
    parameters: FxHashMap<&'a str, Id<Parameter>>,
    /// The names of the textures and samplers in the parameters.
    objects: FxHashSet<&'a str>,
}

impl Resolver<'_> {
    fn draw(&self, pass: Pass) -> Result<PortDraw, Report> {
        let indices = [
            self.entry_point("vertex", &pass.vertex, ShaderStage::Vertex)?,
            self.entry_point("fragment", &pass.fragment, ShaderStage::Fragment)?,
        ];
        let [vertex, fragment] = indices.map(|index| &self.port.module.entry_points[index]);
        let setting = |setting: &Named<f64>| {
            setting
                .iter()
                .map(|(name, &number)| Ok((self.first_row(name)?, number)))
                .collect::<Result<_, Report>>()
        };
        for (name, _) in pass.overrides.iter().flat_map(Named::iter) {
            self.first_row(name)?;
        }
        let outputs = fragment
            .function
            .result
            .iter()
            .flat_map(|result| self.locations(result.ty, &result.binding));
        let state_member = |(member, usual)| {
            slot_named(
                self.port,
                pass.state_members
                    .as_ref()
                    .and_then(|own| own.get(member))
                    .unwrap_or(usual),
            )
        };
        let state_members = self
            .port
            .manifest
            .state_members
            .iter()
            .map(state_member)
            .collect::<Result<_, _>>()?;
        let blend_states = pass.partial_blend.iter().flat_map(Named::iter);
        Ok(PortDraw {
            state_members,
            entries: [vertex.name.clone(), fragment.name.clone()],
            when: pass
                .when
                .iter()
                .flatten()
                .map(setting)
                .collect::<Result<_, _>>()?,
            attributes: self.attributes(vertex)?,
            bindings: self.bindings(&pass, indices)?,
            states: pass
                .states
                .iter()
                .flat_map(Named::iter)
                .map(|it| self.state(it))
                .chain(blend_states.map(|it| self.named_state(it)))
                .collect::<Result<_, _>>()?,
            targets: outputs.fold(0, |bits, location| bits | 1u8.unbounded_shl(location)),
            transforms: self.reads_transform(&vertex.function)
                || pass
                    .states
                    .iter()
                    .flat_map(Named::iter)
                    .any(|(key, value)| {
                        key.contains("Transform")
                            && !key.starts_with("Texture")
                            && matches!(value, Value::Text(_))
                    }),
            pass,
        })
    }

    fn entry_point(
        &self,
        key: &str,
        name: &Option<String>,
        stage: ShaderStage,
    ) -> Result<usize, Report> {
        let Some(name) = name else {
            return Err(self
                .port
                .fault("passes", format!("every pass needs a `{key}` entry point")));
        };
        let entries = self
            .port
            .module
            .entry_points
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.stage == stage);
        entries
            .clone()
            .find(|(_, entry)| entry.name == *name)
            .map(|(index, _)| index)
            .ok_or_else(|| {
                let report = self.port.fault(
                    name,
                    format!("the module has no `@{key}` function `{name}`"),
                );
                report.suggest(name, entries.map(|(_, entry)| entry.name.as_str()))
            })
    }

    fn first_row(&self, name: &str) -> Result<usize, Report> {
        let parameter = self
            .parameters
            .get(name)
            .map(|&id| &self.effect.parameters[id]);
        match parameter.map(|it| {
            (
                &self.effect.module.globals[it.global].storage,
                self.effect.module.rows(it.ty),
            )
        }) {
            Some((&Storage::Uniform { first_row, .. }, 1..)) => Ok(first_row as usize),
            _ => Err(self.unknown("numeric parameter", name)),
        }
    }

    fn unknown(&self, kind: &str, name: &str) -> Report {
        let known = self
            .effect
            .parameters
            .iter()
            .map(|(_, parameter)| parameter.name.as_str());
        self.port
            .fault(name, format!("the port has no {kind} `{name}`"))
            .suggest(name, known)
    }

    fn state(&self, (key, value): (&str, &Value)) -> Result<(State, u32, Value), Report> {
        let (state, slot) = slot_named(self.port, key)?;
        match value {
            Value::Text(name) => _ = self.first_row(name)?,
            Value::Numbers(numbers) => state.admit(slot, numbers).map_err(|expected| {
                self.port
                    .fault(key, format!("`{key}` is of type `{expected}`"))
            })?,
        }
        Ok((
            state,
            State::from_key(key).map_err(Report::error)?.1,
            value.clone(),
        ))
    }

    fn named_state(&self, (key, name): (&str, &String)) -> Result<(State, u32, Value), Report> {
        let number = (slot_named(self.port, key)?.0.value_named(name))
            .map_err(|reason| self.port.fault(key, reason))?;
        self.state((key, &Value::Numbers(vec![number.into()])))
    }

    fn locations(&self, ty: naga::Handle<naga::Type>, own: &Option<naga::Binding>) -> Vec<u32> {
        let members = match &self.port.module.types[ty].inner {
            TypeInner::Struct { members, .. } => &members[..],
            _ => &[],
        };
        let bindings = members.iter().map(|member| &member.binding).chain([own]);
        let location = |binding: &Option<_>| match *binding {
            Some(naga::Binding::Location { location, .. }) => Some(location),
            _ => None,
        };
        bindings.filter_map(location).collect()
    }

    fn attributes(
        &self,
        entry: &naga::EntryPoint,
    ) -> Result<Vec<(Semantic, u32, [f32; 4])>, Report> {
        let (manifest, name) = (&self.port.manifest, &entry.name);
        let attribute = |location: u32| {
            let mut listed = manifest
                .attributes
                .get(name)
                .into_iter()
                .flat_map(Named::iter);
            let Some((semantic, _)) = listed.find(|&(_, &own)| own == location) else {
                let message =
                    format!("`attributes` has no semantic for `@location({location})` of `{name}`");
                return Err(self.port.fault("attributes", message));
            };
            let default = manifest
                .attribute_defaults
                .get(name)
                .and_then(|all| all.get(semantic));
            Ok((
                Semantic::parse(semantic),
                location,
                default.copied().unwrap_or_default(),
            ))
        };
        entry
            .function
            .arguments
            .iter()
            .flat_map(|it| self.locations(it.ty, &it.binding))
            .map(attribute)
            .collect()
    }

    fn bindings(&self, pass: &Pass, entries: [usize; 2]) -> Result<Vec<Binding>, Report> {
        let Parsed {
            module,
            manifest,
            info,
            ..
        } = self.port;
        let uses = entries.map(|index| info.get_entry_point(index));
        let name_of = |handle: naga::Handle<naga::GlobalVariable>| {
            module.global_variables[handle]
                .name
                .as_deref()
                .unwrap_or_default()
        };
        let mut bindings = Vec::new();
        for (handle, global) in module.global_variables.iter() {
            let Some(slot) = global
                .binding
                .filter(|_| uses.iter().any(|it| !it[handle].is_empty()))
            else {
                continue;
            };
            let name = name_of(handle);
            let refusal = || {
                Report::error(format!("a port cannot bind `{name}`"))
                    .at(self.port.global_span(handle))
            };
            let resource = match module.types[global.ty].inner {
                _ if global.space == AddressSpace::Uniform => Resource::Buffer(
                    self.buffers
                        .iter()
                        .position(|it| it.global == handle)
                        .ok_or_else(refusal)?,
                ),
                TypeInner::Image {
                    dim,
                    arrayed: false,
                    class,
                } if !class.is_multisampled() => {
                    let dimension = match dim {
                        ImageDimension::D1 => {
                            return Err(refusal().help("use a 2D texture one texel high"));
                        }
                        ImageDimension::D2 => Dimension::D2,
                        ImageDimension::D3 => Dimension::D3,
                        ImageDimension::Cube => Dimension::Cube,
                    };
                    let (source, slot) = self.texture(pass, name)?;
                    Resource::Texture {
                        source,
                        slot,
                        dimension,
                        is_shadow_map: matches!(class, ImageClass::Depth { .. }),
                    }
                }
                TypeInner::Sampler { comparison } => {
                    let pairs = uses
                        .iter()
                        .flat_map(|it| &it.sampling_set)
                        .filter(|pair| pair.sampler == handle);
                    let texture = pairs
                        .map(|pair| pair.image)
                        .min()
                        .map(|it| self.texture(pass, name_of(it)));
                    let descriptor = pass
                        .samplers
                        .iter()
                        .chain([&manifest.samplers])
                        .find_map(|all| all.get(name));
                    let slot = texture.transpose()?.and_then(|(_, slot)| slot).unwrap_or(0);
                    Resource::Sampler {
                        descriptor: descriptor.cloned(),
                        slot,
                        compares: comparison,
                    }
                }
                _ => {
                    return Err(
                        refusal().help("it may have uniform buffers, plain textures and samplers")
                    );
                }
            };
            bindings.push(Binding {
                name: name.into(),
                slot,
                resource,
            });
        }
        Ok(bindings)
    }

    /// What a texture variable reads, and its register's slot.
    fn texture(&self, pass: &Pass, variable: &str) -> Result<(Texture, Option<u32>), Report> {
        let listed = pass
            .textures
            .iter()
            .chain([&self.port.manifest.textures])
            .find_map(|all| all.get(variable));
        let source = listed.cloned().unwrap_or(Texture {
            parameter: Some(variable.into()),
            ..Texture::default()
        });
        if let Some(name) = source
            .sampler
            .iter()
            .chain(&source.parameter)
            .find(|it| !self.objects.contains(it.as_str()))
        {
            return Err(self.unknown("texture or sampler", name));
        }
        let slot = source.register.map(|register| {
            let slot = Slots::Samplers.position(register);
            slot.ok_or_else(|| {
                self.port
                    .fault(variable, format!("there is no sampler register {register}"))
            })
        });
        Ok((source, slot.transpose()?))
    }

    fn reads_transform(&self, entry: &naga::Function) -> bool {
        let (mut functions, mut seen) = (vec![entry], FxHashSet::default());
        while let Some(function) = functions.pop() {
            let is_transform = |(_, expression): (_, &Expression)| {
                let &Expression::AccessIndex { base, index } = expression else {
                    return false;
                };
                let Expression::GlobalVariable(global) = function.expressions[base] else {
                    return false;
                };
                self.buffers.iter().any(|it| {
                    it.global == global && it.transforms.get(index as usize) == Some(&true)
                })
            };
            if function.expressions.iter().any(is_transform) {
                return true;
            }
            let mut blocks = vec![&function.body];
            while let Some(block) = blocks.pop() {
                for statement in block {
                    match statement {
                        Statement::Block(block) => blocks.push(block),
                        Statement::If { accept, reject, .. } => blocks.extend([accept, reject]),
                        Statement::Loop {
                            body, continuing, ..
                        } => blocks.extend([body, continuing]),
                        Statement::Switch { cases, .. } => {
                            blocks.extend(cases.iter().map(|case| &case.body))
                        }
                        &Statement::Call { function, .. } if seen.insert(function) => {
                            functions.push(&self.port.module.functions[function]);
                        }
                        _ => {}
                    }
                }
            }
        }
        false
    }
}

/// The state and the slot of a key such as `ClipPlane[2]`.
fn slot_named(port: &Parsed, key: &str) -> Result<(State, u32), Report> {
    // No effect can set the viewport, so it has no key.
    if key == State::Viewport.info().name {
        return Ok((State::Viewport, 0));
    }
    let (state, index) = State::from_key(key).map_err(|message| port.fault(key, message))?;
    let slot = state.info().slots.position(index);
    Ok((
        state,
        slot.ok_or_else(|| port.fault(key, format!("`{key}` is out of range")))?,
    ))
}
