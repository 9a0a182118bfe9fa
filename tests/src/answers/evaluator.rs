//! Runs both shaders of an effect's first pass in the compiler's evaluator.

use std::collections::BTreeMap;

use fxport_compiler::{CompiledEffect, State};
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Handle, Shader, StateValue};
use fxport_ir::eval::Evaluator;
use fxport_ir::{Semantic, Usage, Value};

use super::{INPUTS, Outcome};

type Registers = BTreeMap<Semantic, [f64; 4]>;

/// The colour for each of [`INPUTS`].
pub fn evaluate(effect: &CompiledEffect) -> Outcome {
    let [vertex, pixel] =
        [State::VertexShader, State::PixelShader].map(|state| shader(effect, state));
    let (vertex, pixel) = vertex.zip(pixel).ok_or("the first pass lacks a shader")?;
    let color = |inputs: &[[f32; 4]; 2]| {
        let named = |(index, value): (u32, &[f32; 4])| {
            (Semantic::new(Usage::TexCoord, index), value.map(f64::from))
        };
        let varyings = run(effect, vertex, &(0..).zip(inputs).map(named).collect())?;
        Ok(
            run(effect, pixel, &varyings)?[&Semantic::new(Usage::Color, 0)]
                .map(|number| number as f32),
        )
    };
    INPUTS
        .iter()
        .map(color)
        .collect::<Result<_, _>>()
        .map_err(|report| effect.sources.resolve(vec![report]).to_string())
}

fn shader(effect: &CompiledEffect, state: State) -> Option<&Shader> {
    let pass = effect.techniques.first()?.passes.first()?;
    match &pass
        .states
        .iter()
        .find(|assignment| assignment.state == state)?
        .value
    {
        StateValue::Constant(value) => effect.shader(Handle::from_component(value[0])?),
        StateValue::Formula { .. } => None,
    }
}

fn run(effect: &CompiledEffect, shader: &Shader, inputs: &Registers) -> Result<Registers, Report> {
    let mut evaluator = Evaluator::new(&effect.module, &effect.rows);
    let mut uniforms = shader.arguments.iter();
    let mut arguments = Vec::new();
    for (argument, local) in effect.module.functions[shader.function].signature() {
        arguments.push(match argument.uniform.then(|| uniforms.next()).flatten() {
            Some(&value) => evaluator.evaluate(value)?,
            None => Value::from_elem(0.0, effect.module.components(local.ty)),
        });
    }
    for varying in &shader.inputs {
        let (Some(argument), Some(register)) = (varying.argument, inputs.get(&varying.semantic))
        else {
            continue;
        };
        for (&component, &number) in varying.components.iter().zip(register) {
            arguments[argument][component as usize] = number;
        }
    }
    let result = evaluator.call(shader.function, &mut arguments)?;
    let mut outputs = Registers::new();
    for varying in &shader.outputs {
        let value = varying
            .argument
            .map_or(&result, |argument| &arguments[argument]);
        let register = outputs.entry(varying.semantic.clone()).or_default();
        for (number, &component) in register.iter_mut().zip(&varying.components) {
            *number = value[component as usize];
        }
    }
    Ok(outputs)
}
