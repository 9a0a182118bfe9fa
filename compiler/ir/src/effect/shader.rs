//! A function compiled for a stage, and the values that flow in and out of it.

use std::fmt;

use smallvec::SmallVec;

use super::{Handle, Placement, Stage};
use crate::diagnostic::Report;
use crate::ir::{
    Binding, Direction, Expr, Function, Id, Interpolation, Module, Semantic, Shape, Type,
};
use crate::source::Span;

/// A stage and a shader model. `ps_2_a`, `ps_2_b` and `vs_2_x` are model 2.1; `*_4_0_level_9_*` and Cg's are 3.0.
///
/// Code compiled for model 4 or 5 keeps the meaning that it has in model 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    pub stage: Stage,
    pub major: u8,
    pub minor: u8,
    pub edition: Edition,
}

/// Which of the profiles that share a version is meant. They differ only in their limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Edition {
    #[default]
    Any,
    /// `ps_2_a` and `vs_2_a`.
    A,
    /// `ps_2_b`.
    B,
}

/// What `compile` or an `asm` block gives.
#[derive(Clone, Debug)]
pub struct Shader {
    pub profile: Profile,
    pub function: Id<Function>,
    /// A value for each `uniform` argument, in order. They may read parameters.
    pub arguments: Vec<Id<Expr>>,
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    /// The samplers of bytecode, each with its register. Those of source get theirs in `link`.
    pub sampler_registers: Vec<(Handle, u32)>,
    /// Where the constant table of bytecode puts parameters.
    pub placements: Vec<Placement>,
    /// A bit for each texture coordinate that `TextureTransformFlags` can project, as it does up to ps_1_3.
    pub projectable: u8,
    /// The tokens of a shader that came as bytecode or as assembly.
    pub bytecode: Option<Box<[u8]>>,
    pub span: Span,
}

/// Up to four components of an argument or of the result, under one semantic.
#[derive(Clone, Debug)]
pub struct Varying {
    pub semantic: Semantic,
    pub interpolation: Interpolation,
    /// Absent for the result.
    pub argument: Option<usize>,
    /// Which of that value's components are this varying's x, y, z and w.
    pub components: SmallVec<[u32; 4]>,
    pub span: Span,
}

/// More than any shader model has registers for.
const MAX_VARYINGS: usize = 64;

impl Shader {
    /// Fails if an input or an output has no semantic.
    pub fn new(
        module: &Module,
        profile: Profile,
        function: Id<Function>,
        arguments: Vec<Id<Expr>>,
        span: Span,
    ) -> Result<Self, Report> {
        Self::with_fallback(module, profile, function, arguments, None, span)
    }

    /// Gives `fallback` to each input and output that has no semantic.
    pub fn with_fallback(
        module: &Module,
        profile: Profile,
        function: Id<Function>,
        arguments: Vec<Id<Expr>>,
        fallback: Option<Semantic>,
        span: Span,
    ) -> Result<Self, Report> {
        let entry = &module.functions[function];
        let flatten = |argument, name: &str, ty, binding, span| {
            let mut flattener = Flattener {
                module,
                into: Vec::new(),
                fallback: &fallback,
                argument,
                offset: 0,
            };
            flattener
                .value(name, ty, binding, &mut None, span)
                .map(|()| flattener.into)
        };
        let mut inputs = Vec::new();
        let mut outputs = flatten(
            None,
            &entry.name,
            entry.result,
            &entry.result_binding,
            entry.span,
        )?;
        for (index, (argument, local)) in entry
            .signature()
            .enumerate()
            .filter(|(_, (argument, _))| !argument.uniform)
        {
            let found = flatten(
                Some(index),
                &local.name,
                local.ty,
                &argument.binding,
                local.span,
            )?;
            if argument.direction != Direction::In {
                outputs.extend(found.iter().cloned());
            }
            if argument.direction != Direction::Out {
                inputs.extend(found);
            }
            if inputs.len().max(outputs.len()) > MAX_VARYINGS {
                return Err(too_many_varyings(local.span));
            }
        }
        let projectable = if matches!(
            profile,
            Profile {
                stage: Stage::Pixel,
                major: 1,
                minor: ..4,
                ..
            }
        ) {
            0xF
        } else {
            0
        };
        Ok(Self {
            profile,
            function,
            arguments,
            inputs,
            outputs,
            sampler_registers: Vec::new(),
            placements: Vec::new(),
            projectable,
            bytecode: None,
            span,
        })
    }

    /// Whether the bound texture decides how each sampler is read, as in ps_1_x bytecode, which declares none.
    pub fn follows_textures(&self) -> bool {
        (self.profile.stage, self.profile.major) == (Stage::Pixel, 1)
            && !self.sampler_registers.is_empty()
    }
}

fn too_many_varyings(span: Span) -> Report {
    Report::error(format!(
        "a shader is limited to {MAX_VARYINGS} inputs and outputs"
    ))
    .at(span)
}

struct Flattener<'a> {
    module: &'a Module,
    into: Vec<Varying>,
    fallback: &'a Option<Semantic>,
    argument: Option<usize>,
    offset: u32,
}

impl Flattener<'_> {
    /// `next` is the semantic that an enclosing array or struct hands down; it wins over the value's own.
    fn value(
        &mut self,
        name: &str,
        ty: Type,
        binding: &Binding,
        next: &mut Option<Semantic>,
        span: Span,
    ) -> Result<(), Report> {
        let mut own = binding.semantic.clone();
        let next = if next.is_some() { next } else { &mut own };
        match ty {
            Type::Void | Type::Error => {}
            Type::Object(_) => self.offset += 1,
            Type::Array(id) => {
                for _ in 0..self.module.arrays[id].length {
                    self.value(name, self.module.arrays[id].element, binding, next, span)?;
                }
            }
            Type::Struct(id) => {
                for member in &self.module.structs[id].members {
                    self.value(&member.name, member.ty, &member.binding, next, member.span)?;
                }
            }
            Type::Numeric(_, shape) => {
                let mut fallback = self.fallback.clone();
                let Some(semantic) = next.as_mut().or(fallback.as_mut()) else {
                    return Err(Report::error(format!("`{name}` has no semantic"))
                        .label(span, "a shader's inputs and outputs each need one")
                        .help("name what it carries, as in `: TEXCOORD0` or `: COLOR`"));
                };
                self.numeric(shape, binding, semantic, span);
                if self.into.len() > MAX_VARYINGS {
                    return Err(too_many_varyings(span));
                }
            }
        }
        Ok(())
    }

    fn numeric(&mut self, shape: Shape, binding: &Binding, semantic: &mut Semantic, span: Span) {
        let (rows, columns) = (shape.rows() as u32, shape.columns() as u32);
        let by_column = matches!(shape, Shape::Matrix(..)) && !binding.row_major;
        let (count, width, outer, inner) = if by_column {
            (columns, rows, 1, columns)
        } else {
            (rows, columns, columns, 1)
        };
        for slot in 0..count {
            self.into.push(Varying {
                semantic: semantic.clone(),
                interpolation: binding.interpolation,
                argument: self.argument,
                components: (0..width)
                    .map(|lane| self.offset + slot * outer + lane * inner)
                    .collect(),
                span,
            });
            semantic.index = semantic.index.saturating_add(1);
        }
        self.offset += rows * columns;
    }
}

impl Profile {
    pub const fn new(stage: Stage, major: u8, minor: u8) -> Self {
        Self {
            stage,
            major,
            minor,
            edition: Edition::Any,
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let stage = if self.stage == Stage::Vertex {
            "vs"
        } else {
            "ps"
        };
        match (self.major, self.minor) {
            (2, 1) => write!(formatter, "{stage}_2_x"),
            (major, minor) => write!(formatter, "{stage}_{major}_{minor}"),
        }
    }
}
