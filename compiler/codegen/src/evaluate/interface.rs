//! Runs a shader's function between its input and output registers.

use fxport_bytecode::program::{Register, RegisterKind, USAGES};
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Shader, Varying};
use fxport_ir::{Direction, Interpolation, Scalar, Semantic, Type, Usage};
use smallvec::smallvec;

use super::{DISCARD, Evaluator, Outcome};
use crate::graph::{Op, Range, Value, Values};
use crate::model::Model;

/// An input or an output, and its register.
#[derive(Clone)]
pub(crate) struct Port {
    /// Model 3's inputs, and all vertex inputs, are numbered anew once it is known which are read.
    pub register: Register,
    pub semantic: Semantic,
    pub is_centroid: bool,
    /// The lanes of an output.
    pub width: usize,
}

pub(crate) struct Evaluated {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// The lanes of each output in turn, and then each `Kill`.
    pub roots: Vec<Value>,
}

impl Evaluator<'_> {
    pub fn shader(mut self, shader: &Shader) -> Result<Evaluated, Report> {
        self.is_shader = true;
        self.entry_point(shader).map_err(|report| *report)
    }

    fn entry_point(&mut self, shader: &Shader) -> Outcome<Evaluated> {
        let mut roots = shader.arguments.clone();
        self.module.add_roots(shader.function, &mut roots);
        self.initialize_statics(roots)?;
        let (mut arguments, mut inputs, mut uniforms) =
            (Vec::new(), Vec::new(), shader.arguments.iter());
        for (position, (argument, local)) in self.module.functions[shader.function]
            .signature()
            .enumerate()
        {
            let mut value = match argument.uniform.then(|| uniforms.next()).flatten() {
                Some(&given) => self.value(given)?,
                None if argument.direction == Direction::Out => Values::new(),
                None => smallvec![Value::ZERO; self.module.components(local.ty)],
            };
            for input in shader
                .inputs
                .iter()
                .filter(|input| input.argument == Some(position))
            {
                let scalar = self.scalar_at(local.ty, input.components[0] as usize);
                for (&component, lane) in
                    input
                        .components
                        .iter()
                        .zip(self.input(shader, input, scalar, &mut inputs))
                {
                    value[component as usize] = lane;
                }
            }
            arguments.push(value);
        }
        let result = self.run(shader.function, &mut arguments)?;

        let (mut outputs, mut roots) = (Vec::new(), Vec::new());
        for output in &shader.outputs {
            let whole = output
                .argument
                .map_or(&result, |position| &arguments[position]);
            let lanes = output
                .components
                .iter()
                .map(|&component| whole[component as usize])
                .collect();
            if let Some((register, lanes)) = self.output(output, lanes, outputs.len())? {
                outputs.push(Port {
                    width: lanes.len(),
                    ..port(output, register)
                });
                roots.extend(lanes);
            }
        }
        let discard = self.memory.load(DISCARD);
        if self.graph.range(discard).low < 0.0 {
            self.kills.push(self.graph.node(Op::Kill, &[discard; 4]));
        }
        roots.append(&mut self.kills);
        Ok(Evaluated {
            inputs,
            outputs,
            roots,
        })
    }

    fn scalar_at(&self, ty: Type, component: usize) -> Scalar {
        let (mut found, mut start) = (Scalar::Float, 0);
        self.module.for_each_leaf(ty, &mut |leaf| {
            if start <= component {
                found = leaf.numeric().map_or(found, |(scalar, _)| scalar);
            }
            start += leaf.shape().components();
        });
        found
    }

    fn input(
        &mut self,
        shader: &Shader,
        input: &Varying,
        scalar: Scalar,
        ports: &mut Vec<Port>,
    ) -> Values {
        let (model, width) = (self.graph.model, input.components.len());
        let known = ports
            .iter()
            .find(|port| port.semantic == input.semantic)
            .map(|port| port.register);
        let Some(register) = known.or_else(|| input_register(model, &input.semantic, ports.len()))
        else {
            return smallvec![self.unsupported(&format!("input `{}`", input.semantic), input.span); width];
        };
        ports.extend(known.is_none().then(|| port(input, register)));
        self.graph.lanes(width, |graph, lane| {
            let number = graph.node(
                Op::Input(register, if register == FACE { 0 } else { lane as u8 }),
                &[],
            );
            let number = match register {
                // Only a choice may read `vFace`.
                FACE => graph.choose(
                    number,
                    Value::ONE,
                    if scalar == Scalar::Bool {
                        Value::ZERO
                    } else {
                        -Value::ONE
                    },
                ),
                POSITION if lane >= 2 => [Value::ZERO, Value::ONE][lane - 2],
                // Later models put pixel centres between whole coordinates.
                POSITION if shader.profile.major >= 4 => graph.offset(number, 0.5),
                _ => number,
            };
            // fxc neither rounds nor truncates an `int` that a shader receives.
            if scalar.is_integer() {
                graph.narrowed(number, Range::WHOLE)
            } else {
                graph.convert(number, scalar)
            }
        })
    }

    /// Absent for an output that is never set. `count` outputs come before it.
    fn output(
        &self,
        output: &Varying,
        mut lanes: Values,
        count: usize,
    ) -> Outcome<Option<(Register, Values)>> {
        let (model, Semantic { usage, index }) = (self.graph.model, &output.semantic);
        let is_main = matches!(
            (model.is_pixel(), usage, index),
            (false, Usage::Position, 0) | (true, Usage::Color, 0)
        );
        if !is_main && lanes.iter().all(|&lane| lane == Value::UNSET) {
            return Ok(None);
        }
        let register = match (usage, *index) {
            (Usage::Color, index) if model.is_pixel() => RegisterKind::Color.at(index),
            (Usage::Depth, 0) if model.is_pixel() => RegisterKind::Depth.at(0),
            _ if model.is_model_3() && can_declare(&output.semantic) => {
                RegisterKind::Output.at(count as u32)
            }
            (Usage::Position, 0) => RegisterKind::Rasterizer.at(0),
            (Usage::Fog, 0) => RegisterKind::Rasterizer.at(1),
            (Usage::PointSize, 0) => RegisterKind::Rasterizer.at(2),
            (Usage::Color, index @ ..2) => RegisterKind::VertexColor.at(index),
            (Usage::TexCoord, index @ ..8) => RegisterKind::TexCoord.at(index),
            _ => {
                let message = format!("{} has no output `{}`", model.name, output.semantic);
                return Err(Report::error(message).at(output.span).into());
            }
        };
        let is_scalar = matches!(
            (register.kind, usage),
            (RegisterKind::Depth, _)
                | (RegisterKind::Rasterizer, Usage::Fog)
                | (_, Usage::PointSize)
        );
        if is_scalar {
            lanes = smallvec![lanes[0]; 4];
        } else if is_main || model.is_pixel() {
            lanes.extend(
                (lanes.len()..4).map(|lane| if lane == 3 { Value::ONE } else { Value::ZERO }),
            );
        }
        Ok(Some((register, lanes)))
    }
}

const POSITION: Register = RegisterKind::Pixel.at(0);
const FACE: Register = RegisterKind::Pixel.at(1);

fn port(varying: &Varying, register: Register) -> Port {
    let is_centroid = varying.interpolation == Interpolation::Centroid;
    Port {
        register,
        semantic: varying.semantic.clone(),
        is_centroid,
        width: 0,
    }
}

fn can_declare(semantic: &Semantic) -> bool {
    USAGES.contains(&semantic.usage) && semantic.index < 16
}

/// `count` inputs come before it.
fn input_register(model: &Model, semantic: &Semantic, count: usize) -> Option<Register> {
    match (
        model.is_pixel(),
        model.is_model_3(),
        &semantic.usage,
        semantic.index,
    ) {
        (true, true, Usage::VPos, _) | (true, true, Usage::Position, 0) => Some(POSITION),
        (true, true, Usage::VFace, _) => Some(FACE),
        (true, false, Usage::Color, index @ ..2) => Some(RegisterKind::Input.at(index)),
        (true, false, Usage::TexCoord, index @ ..8) => Some(RegisterKind::Texture.at(index)),
        (true, false, ..) => None,
        _ => can_declare(semantic).then(|| RegisterKind::Input.at(count as u32)),
    }
}
