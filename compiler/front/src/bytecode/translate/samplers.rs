//! Finds the sampler behind each `s#`, and the kind of texture that it reads.

use std::collections::BTreeMap;

use fxport_bytecode::declared::{Declared, Form};
use fxport_bytecode::fault::Result;
use fxport_bytecode::opcodes::{Opcode, is_pixel_1};
use fxport_bytecode::program::{Detail, Instruction, Program, RegisterKind, spelt};
use fxport_bytecode::table::Constant;
use fxport_ir::effect::{Assignment, EffectData, Handle, Pass, Resource, Sampler, StateValue};
use fxport_ir::state::State;
use fxport_ir::{Builder, Dimension, ExprKind, Id, Object, Storage, Type};
use rustc_hash::FxHashMap;

use super::Node;
use super::texture::stage;
use super::uniforms::{Names, global_of};

/// The samplers that a program reads, by register.
pub(super) struct Samplers(BTreeMap<u32, BoundSampler>);

pub(super) struct BoundSampler {
    sampler: Handle,
    /// The texture of `texture.Sample(sampler, …)`.
    texture: Option<Handle>,
    pub dimension: Dimension,
}

impl Samplers {
    pub fn bind(effect: &mut EffectData, names: &Names, program: &Program) -> Result<Self> {
        let mut samplers = BTreeMap::new();
        for instruction in &program.instructions {
            let Some(index) = sampler_register(instruction)? else {
                continue;
            };
            if samplers.contains_key(&index) {
                continue;
            }
            let register = RegisterKind::Sampler.at(index);
            if index >= register.kind.count(program.profile) {
                return Err(instruction
                    .place
                    .fault(format!("there is no texture stage {index}")));
            }
            let entry = program
                .constants
                .iter()
                .find_map(|it| Some((it, it.offset_of(register)?)));
            let (sampler, texture) = match entry {
                Some((constant, offset)) => named_sampler(effect, names, constant, offset)?,
                None => (register_sampler(effect, program, index), None),
            };
            let dimension = dimension(
                program,
                instruction,
                index,
                entry.map(|(constant, _)| &constant.ty),
            )?;
            samplers.insert(
                index,
                BoundSampler {
                    sampler,
                    texture,
                    dimension,
                },
            );
        }
        Ok(Self(samplers))
    }

    pub fn get(&self, register: u32) -> &BoundSampler {
        &self.0[&register]
    }

    pub fn registers(&self) -> Vec<(Handle, u32)> {
        self.0
            .iter()
            .map(|(&register, bound)| (bound.sampler, register))
            .collect()
    }
}

impl BoundSampler {
    pub fn operands(&self, code: &Builder) -> (Node, Option<Node>) {
        let constant = |handle: Handle, object| {
            code.add_expression(
                ExprKind::Constant([handle.component()][..].into()),
                Type::Object(object),
            )
        };
        (
            constant(self.sampler, Object::Sampler(None)),
            self.texture.map(|it| constant(it, Object::Texture(None))),
        )
    }
}

fn sampler_register(instruction: &Instruction) -> Result<Option<u32>> {
    Ok(match instruction.info.opcode {
        Opcode::TexLd | Opcode::TexLdP | Opcode::TexLdB | Opcode::TexLdL | Opcode::TexLdD => {
            let register = instruction.sources[1].register;
            if register.kind != RegisterKind::Sampler {
                return Err(instruction
                    .place
                    .fault(format!("`{register}` is not a sampler")));
            }
            Some(register.index)
        }
        opcode => usual_dimension(opcode).map(|_| stage(instruction)),
    })
}

/// What a ps_1_x instruction that reads a texture is most often used with.
fn usual_dimension(opcode: Opcode) -> Option<Dimension> {
    use Opcode::*;
    match opcode {
        Tex | TexLd14 | TexBem | TexBemL | TexReg2Ar | TexReg2Gb | TexDp3Tex | TexM3x2Tex => {
            Some(Dimension::D2)
        }
        TexM3x3Tex | TexM3x3Spec | TexM3x3VSpec => Some(Dimension::Cube),
        TexReg2Rgb => Some(Dimension::D3),
        _ => None,
    }
}

fn dimension(
    program: &Program,
    reader: &Instruction,
    index: u32,
    ty: Option<&Declared>,
) -> Result<Dimension> {
    if let Some(usual) = usual_dimension(reader.info.opcode) {
        return Ok(match ty.map(|ty| &ty.form) {
            Some(&Form::Object(Object::Sampler(Some(named)))) => texture_dimension(named),
            _ => usual,
        });
    }
    let declared = program
        .instructions
        .iter()
        .find_map(|it| match (&it.detail, it.destination) {
            (&Detail::Dimension(dimension), Some(declared)) if declared.register.index == index => {
                Some(dimension)
            }
            _ => None,
        });
    let help = "say what kind of texture it reads with `dcl_2d`, `dcl_cube` or `dcl_volume`";
    declared.ok_or_else(|| {
        reader
            .place
            .fault(format!("`s{index}` is not declared"))
            .help(help)
    })
}

fn texture_dimension(dimension: Dimension) -> Dimension {
    if dimension.coordinates() < 3 {
        Dimension::D2
    } else {
        dimension
    }
}

/// fxc names the pair in `texture.Sample(sampler, …)` "sampler+texture".
fn named_sampler(
    effect: &EffectData,
    names: &Names,
    constant: &Constant,
    offset: u32,
) -> Result<(Handle, Option<Handle>)> {
    let object = |name| {
        let Storage::Uniform { objects, .. } =
            &effect.module.globals[global_of(effect, names, name, constant)?].storage
        else {
            unreachable!("a parameter is a uniform");
        };
        Ok(objects
            .get(offset as usize)
            .copied()
            .and_then(Handle::from_component))
    };
    let (sampler, texture) = match constant.name.split_once('+') {
        Some((sampler, texture)) => (object(sampler)?, object(texture)?),
        None => (object(&constant.name)?, None),
    };
    match sampler.filter(|&handle| effect.sampler(handle).is_some()) {
        Some(sampler) => Ok((
            sampler,
            texture.filter(|&handle| effect.texture(handle).is_some()),
        )),
        None => Err(constant.place.fault(format!(
            "`{}` is not a sampler",
            constant.name.escape_debug()
        ))),
    }
}

/// Each shader has its own, so that [`settle_samplers`] can tell their reads apart.
fn register_sampler(effect: &mut EffectData, program: &Program, index: u32) -> Handle {
    let mut registers = [None; 2];
    registers[program.profile.stage as usize] = Some(index);
    let (name, span) = (format!("s{index}"), program.place.span());
    effect.add_object(Resource::Sampler(Sampler {
        name,
        parameter: None,
        registers,
        states: Vec::new(),
        span,
    }))
}

/// ps_1_x assembly declares no samplers: the bound texture decided how it was read. This takes its kind
/// from the first pass that uses the shader.
/// A runtime knows the bound texture, and has the last word through `SamplerVariant::dimension`.
pub(crate) fn settle_samplers(effect: &mut EffectData) {
    let mut settled = FxHashMap::default();
    for pass in effect
        .techniques
        .iter()
        .flat_map(|technique| &technique.passes)
    {
        let shader =
            handle(&pass.states, State::PixelShader, 0).and_then(|handle| effect.shader(handle));
        for &(sampler, stage) in shader
            .iter()
            .filter(|it| is_pixel_1(it.profile))
            .flat_map(|it| &it.sampler_registers)
        {
            if effect
                .sampler(sampler)
                .is_some_and(|sampler| sampler.parameter.is_none())
            {
                settled
                    .entry(sampler)
                    .or_insert_with(|| stage_dimension(effect, pass, stage));
            }
        }
    }
    if settled.is_empty() {
        return;
    }
    let expressions = &mut effect.module.expressions;
    for id in (0..expressions.len()).map(Id::new) {
        let ExprKind::Sample(sample) = &expressions[id].kind else {
            continue;
        };
        let ExprKind::Constant(sampler) = &expressions[sample.sampler].kind else {
            continue;
        };
        let settled = Handle::from_component(sampler[0]).and_then(|it| *settled.get(&it)?);
        if let (Some(dimension), ExprKind::Sample(sample)) = (settled, &mut expressions[id].kind) {
            sample.dimension = dimension;
        }
    }
}

fn handle(states: &[Assignment], state: State, index: u32) -> Option<Handle> {
    match &states
        .iter()
        .rfind(|it| (it.state, it.index) == (state, index))?
        .value
    {
        StateValue::Constant(value) => Handle::from_component(*value.first()?),
        StateValue::Formula { .. } => None,
    }
}

/// What the types of a stage's sampler and texture say, or else the texture's annotations.
fn stage_dimension(effect: &EffectData, pass: &Pass, stage: u32) -> Option<Dimension> {
    let sampler =
        handle(&pass.states, State::Sampler, stage).and_then(|handle| effect.sampler(handle));
    let texture = handle(&pass.states, State::Texture, stage)
        .or_else(|| handle(&sampler?.states, State::Texture, 0))
        .and_then(|handle| effect.texture(handle));
    let of_sampler = || match effect.parameters[sampler?.parameter?].ty {
        Type::Object(Object::Sampler(dimension)) => dimension,
        _ => None,
    };
    let annotated = || {
        let is_kind = |name: &str| {
            ["ResourceType", "TextureType", "Type"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(name))
        };
        let annotation = effect.parameters[texture?.parameter]
            .annotations
            .iter()
            .find(|it| is_kind(&it.name))?;
        let is_string = annotation.ty == Type::Object(Object::String);
        let text = effect
            .string(Handle::from_component(*annotation.value.first()?).filter(|_| is_string)?)?;
        let kinds = [
            ("2D", Dimension::D2),
            ("cube", Dimension::Cube),
            ("3D", Dimension::D3),
            ("volume", Dimension::D3),
        ];
        spelt(&kinds, text)
    };
    texture
        .and_then(|texture| texture.dimension)
        .or_else(of_sampler)
        .or_else(annotated)
        .map(texture_dimension)
}
