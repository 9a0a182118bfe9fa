//! Turns a [`Program`] into an entry function, and a preshader into arithmetic on parameters.
//!
//! Registers become variables, and each operation is computed only for the components that it writes.
//!
//! Invariant: no expression has a side effect, so any of them may be used twice.

mod arithmetic;
mod constants;
mod flow;
mod interface;
mod operands;
mod preshader;
mod samplers;
mod texture;
mod uniforms;

use fxport_bytecode::fault::Result;
use fxport_bytecode::program::{Program, Register};
use fxport_ir::effect::{EffectData, Shader, Stage};
use fxport_ir::{Builder, Expr, Id, Type};
pub(super) use preshader::{Outputs, formula};
use rustc_hash::FxHashMap;
pub(crate) use samplers::settle_samplers;
pub(super) use uniforms::{Names, registers_of};

use self::constants::Constants;
use self::interface::Interface;
use self::samplers::Samplers;
use self::uniforms::Uniforms;

type Node = Id<Expr>;

/// `tokens` is the program's bytecode, which the shader keeps.
pub(super) fn shader(
    effect: &mut EffectData,
    names: &Names,
    program: &Program,
    tokens: &[u8],
) -> Result<Shader> {
    let samplers = Samplers::bind(effect, names, program)?;
    let uniforms = Uniforms::bind(effect, names, &program.constants)?;
    let preshader_inputs = program
        .preshader
        .as_ref()
        .map(|it| Uniforms::bind(effect, names, &it.constants));

    let span = program.place.span();
    let name = if program.profile.stage == Stage::Vertex {
        "vertex_shader"
    } else {
        "pixel_shader"
    };
    let code = Builder::new(&mut effect.module, name, Type::Void, span);
    let mut interface = Interface::declare(&code, program)?;
    let computed = match program.preshader.as_ref().zip(preshader_inputs) {
        Some((preshader, inputs)) => preshader::run(&code, preshader, inputs?)?,
        None => Vec::new(),
    };
    let mut translator = Translator {
        code: &code,
        program,
        constants: Constants::new(&code, program, uniforms, computed),
        variables: FxHashMap::default(),
        interface: &mut interface,
        samplers: &samplers,
        counter: None,
        products: Vec::new(),
    };
    flow::main(&mut translator)?;
    interface.finish(&code);

    let function = code.finish();
    interface.set_interpolation(&mut effect.module.functions[function]);
    let shader = Shader::new(&effect.module, program.profile, function, Vec::new(), span);
    let shader = shader.map_err(|report| program.place.report(report))?;
    Ok(Shader {
        sampler_registers: samplers.registers(),
        placements: uniforms::placements(names, program),
        projectable: texture::projectable(program),
        bytecode: Some(tokens.into()),
        ..shader
    })
}

struct Translator<'a, 'm> {
    code: &'a Builder<'m>,
    program: &'a Program,
    constants: Constants<'a>,
    /// Temporaries, `a0`, `p0` and the colours in the `t#` of ps_1_1.
    variables: FxHashMap<Register, Node>,
    interface: &'a mut Interface,
    samplers: &'a Samplers,
    /// `aL` of the innermost `loop`.
    counter: Option<Node>,
    /// The stage and the result of each `texm3x2pad` or `texm3x3pad` whose matrix is not complete yet.
    products: Vec<(u32, Node)>,
}

/// WGSL has no way to write an infinity or a NaN.
fn finite(number: f64) -> f64 {
    if number.is_nan() {
        0.0
    } else {
        number.clamp(f32::MIN.into(), f32::MAX.into())
    }
}
