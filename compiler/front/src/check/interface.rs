//! Checks what shaders take in and give out, and whether the two shaders of a pass fit together.

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Handle, Pass, Shader, Stage, StateValue, Varying};
use fxport_ir::state::State;
use fxport_ir::{Direction, Object, Semantic, Type, Usage};
use rustc_hash::{FxHashMap, FxHashSet};

use super::usage::{Setting, ShaderUsage};
use super::{Checker, Dialect};

impl Checker<'_> {
    /// Checks a shader's inputs and outputs as far as its declaration shows them.
    pub(super) fn check_signature(&self, shader: &Shader) -> Result<(), Report> {
        let function = &self.module().functions[shader.function];
        for (argument, local) in function
            .signature()
            .filter(|_| self.dialect == Dialect::Hlsl)
        {
            if matches!(local.ty, Type::Object(Object::Foreign(_)))
                || argument.direction != Direction::In && self.module().objects(local.ty) > 0
            {
                let message = format!("`{}` cannot pass between stages", self.type_name(local.ty));
                return Err(Report::error(message).at(local.span));
            }
        }
        for (index, output) in shader.outputs.iter().enumerate() {
            if let Some(first) = shader.outputs[..index]
                .iter()
                .find(|other| other.semantic == output.semantic)
            {
                let report = Report::error(format!(
                    "two outputs have the semantic `{}`",
                    output.semantic
                ))
                .at(output.span);
                return Err(report.label(first.span, "this is the first"));
            }
            if shader.profile.stage == Stage::Pixel
                && !matches!(
                    (&output.semantic.usage, output.semantic.index),
                    (Usage::Color, 0..=3) | (Usage::Depth, 0)
                )
            {
                let report = Report::error(format!(
                    "a pixel shader cannot output `{}`",
                    output.semantic
                ))
                .at(output.span);
                return Err(report.help("its outputs are `COLOR0` to `COLOR3`, and `DEPTH`"));
            }
        }
        let (stage, semantic) = match shader.profile.stage {
            Stage::Vertex => ("vertex", "POSITION"),
            Stage::Pixel => ("pixel", "COLOR"),
        };
        let is_strict = self.has_direct3d_9_outputs(shader);
        match main_output(shader) {
            None if is_strict || shader.profile.stage == Stage::Vertex => {
                let message = format!(
                    "the {stage} shader `{}` has no `{semantic}` output",
                    function.name
                );
                Err(Report::error(message)
                    .at(function.span)
                    .label(shader.span, "compiled here"))
            }
            Some(output) if is_strict && output.components.len() < 4 => {
                Err(wrong_width(output, "four components"))
            }
            _ => Ok(()),
        }
    }

    /// Cg and shader model 4 let a pixel shader give fewer components, or no colour.
    fn has_direct3d_9_outputs(&self, shader: &Shader) -> bool {
        self.dialect == Dialect::Hlsl && shader.profile.major < 4
    }

    /// Checks which inputs and outputs the shaders' bodies use. Call it once every function is defined.
    pub(super) fn check_varyings(&mut self) {
        let mut handles: Vec<Handle> = self.shaders.values().flatten().copied().collect();
        handles.sort_by_key(|handle| handle.index());
        let (mut reports, mut usages) = (Vec::new(), FxHashMap::default());
        for shader in handles
            .into_iter()
            .filter_map(|handle| self.effect.shader(handle))
        {
            usages.entry(shader.function).or_insert_with(|| {
                let usage = ShaderUsage::of(self.module(), shader);
                reports.extend(unset_main_output(shader, &usage));
                reports.extend(
                    misshapen_output(shader, &usage)
                        .filter(|_| self.has_direct3d_9_outputs(shader)),
                );
                usage
            });
        }
        let mut pairs = FxHashSet::default();
        for pass in self
            .effect
            .techniques
            .iter()
            .flat_map(|technique| &technique.passes)
        {
            let shader = |state| {
                let shader = self
                    .effect
                    .shader(Handle::from_component(constant_state(pass, state)?)?)?;
                Some((shader, usages.get(&shader.function)?))
            };
            if let (Some(vertex), Some(pixel)) =
                (shader(State::VertexShader), shader(State::PixelShader))
                && pairs.insert((vertex.0.function, pixel.0.function))
            {
                reports.extend(self.unfed_inputs(pass, vertex, pixel));
            }
        }
        for report in reports {
            self.report(report);
        }
    }

    fn unfed_inputs(
        &self,
        pass: &Pass,
        (vertex, vertex_usage): (&Shader, &ShaderUsage),
        (pixel, pixel_usage): (&Shader, &ShaderUsage),
    ) -> Vec<Report> {
        let may_be_sprite = pass
            .states
            .iter()
            .any(|line| line.state == State::PointSpriteEnable)
            || vertex
                .outputs
                .iter()
                .any(|output| output.semantic.usage == Usage::PointSize);
        let is_fed = |input: &Varying| match (&input.semantic.usage, input.semantic.index) {
            (Usage::VPos | Usage::VFace, _) | (Usage::Position, 0) => true,
            (Usage::TexCoord, _) if may_be_sprite => true,
            _ => vertex
                .outputs
                .iter()
                .any(|output| output.semantic == input.semantic && is_set(output, vertex_usage)),
        };
        let name = &self.module().functions[vertex.function].name;
        let unfed = pixel
            .inputs
            .iter()
            .filter(|input| pixel_usage.is_read(input) && !is_fed(input));
        unfed
            .map(|input| {
                Report::warning(format!(
                    "nothing feeds the pixel shader's input `{}`",
                    input.semantic
                ))
                .at(input.span)
                .label(vertex.span, format!("`{name}` does not set it"))
            })
            .collect()
    }
}

fn constant_state(pass: &Pass, state: State) -> Option<f64> {
    match &pass.states.iter().rfind(|line| line.state == state)?.value {
        StateValue::Constant(value) => value.first().copied(),
        _ => None,
    }
}

/// A vertex shader's position, or a pixel shader's first colour.
fn main_output(shader: &Shader) -> Option<&Varying> {
    shader.outputs.iter().find(|output| {
        matches!(
            (
                shader.profile.stage,
                &output.semantic.usage,
                output.semantic.index
            ),
            (Stage::Vertex, Usage::Position | Usage::PositionT, 0)
                | (Stage::Pixel, Usage::Color, 0)
        )
    })
}

fn is_set(output: &Varying, usage: &ShaderUsage) -> bool {
    usage
        .settings(output)
        .any(|setting| setting != Setting::Unset)
}

fn unset_main_output(shader: &Shader, usage: &ShaderUsage) -> Option<Report> {
    let output = main_output(shader)?;
    let (needed, outcome) = match shader.profile.stage {
        Stage::Vertex => (Setting::Set, "it stays zero, so nothing is drawn"),
        Stage::Pixel => (Setting::Cleared, "it stays zero"),
    };
    let report = || Report::warning(format!("the output `{}` is never set", output.semantic));
    usage
        .settings(output)
        .all(|setting| setting < needed)
        .then(|| report().label(output.span, outcome))
}

/// fxc drops the outputs that are never set before it looks at the rest.
fn misshapen_output(shader: &Shader, usage: &ShaderUsage) -> Option<Report> {
    let set = || shader.outputs.iter().filter(|output| is_set(output, usage));
    set().find_map(|output| {
        let width = usage
            .settings(output)
            .filter(|&setting| setting != Setting::Unset)
            .count();
        match (
            shader.profile.stage,
            &output.semantic.usage,
            output.semantic.index,
        ) {
            (Stage::Pixel, Usage::Color, _) if output.components.len() < 4 => {
                Some(wrong_width(output, "four components"))
            }
            (Stage::Pixel, Usage::Color, index @ 2..) => {
                let previous = Semantic::new(Usage::Color, index - 1);
                let report = || {
                    Report::error(format!(
                        "`{}` is set, but `{previous}` is not",
                        output.semantic
                    ))
                };
                set().all(|other| other.semantic != previous).then(|| {
                    report()
                        .at(output.span)
                        .help("number the colours from `COLOR0`, without gaps")
                })
            }
            (Stage::Pixel, Usage::Depth, _) | (Stage::Vertex, Usage::PointSize, 0) if width > 1 => {
                Some(wrong_width(output, "one component"))
            }
            _ => None,
        }
    })
}

fn wrong_width(output: &Varying, wanted: &str) -> Report {
    Report::error(format!(
        "the output `{}` must have {wanted}",
        output.semantic
    ))
    .label(output.span, format!("this has {}", output.components.len()))
}
