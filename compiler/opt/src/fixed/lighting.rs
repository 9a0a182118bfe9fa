//! Lights and materials, for each vertex and in camera space.

use fxport_ir::state::values::{Light, MaterialSource};
use fxport_ir::state::{State, StateBlock};
use fxport_ir::{BinaryOp, Math, Type, UnaryOp};

use super::code::{Code, Term};
use super::transform::Eye;
use super::{Mesh, PixelInputs, has_bit};

/// How many lights can be on at once: `MaxActiveLights` on nearly every card.
const ACTIVE_LIGHTS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Lighting {
    /// The lights that are on, each with its index.
    lights: [Option<(u32, Light)>; ACTIVE_LIGHTS],
    /// For each of [`MATERIAL`], the mesh colour that stands in for it.
    sources: [Option<u8>; 4],
    /// Whether only the vertices can tell if the mesh has those colours.
    may_lack_colors: bool,
    specular: bool,
}

/// Each colour of a material, and the state that says where it comes from.
const MATERIAL: [(State, State); 4] = [
    (State::MaterialDiffuse, State::DiffuseMaterialSource),
    (State::MaterialAmbient, State::AmbientMaterialSource),
    (State::MaterialEmissive, State::EmissiveMaterialSource),
    (State::MaterialSpecular, State::SpecularMaterialSource),
];

/// Whether a state is one of a material's colours, which only a lit pass reads.
pub fn is_material_color(state: State) -> bool {
    MATERIAL.iter().any(|&(color, _)| color == state)
}

impl Lighting {
    pub fn new(states: &StateBlock, mesh: &Mesh, wanted: PixelInputs) -> Self {
        let specular = has_bit(wanted.colors, 1u8) && states.is_set(State::SpecularEnable, 0);
        let source = |(color, choice)| {
            let index = match states.get(choice, 0) {
                MaterialSource::Material => return None,
                MaterialSource::Color1 => 0,
                MaterialSource::Color2 => 1,
            };
            let used = specular || color != State::MaterialSpecular;
            (used && states.is_set(State::ColorVertex, 0) && has_bit(mesh.colors, index))
                .then_some(index)
        };
        let mut enabled = states
            .indices(State::LightEnable)
            .filter(|&index| states.is_set(State::LightEnable, index));
        Self {
            lights: std::array::from_fn(|_| {
                enabled
                    .next()
                    .map(|index| (index, states.get(State::LightType, index)))
            }),
            sources: MATERIAL.map(source),
            may_lack_colors: mesh.is_unknown,
            specular,
        }
    }

    /// A bit for each mesh colour that stands in for a material's.
    pub fn mesh_colors(self) -> u8 {
        self.sources
            .iter()
            .flatten()
            .fold(0, |bits, index| bits | 1 << index)
    }

    /// Gives the diffuse colour, and the specular one if highlights are on.
    pub fn write(
        self,
        code: &Code,
        eye: Eye,
        colors: [Option<Term>; 2],
        local_viewer: bool,
    ) -> [Option<Term>; 2] {
        let materials = [0, 1, 2, 3].map(|part| {
            let own = || code.state(MATERIAL[part].0);
            match self.sources[part].and_then(|index| colors[usize::from(index)]) {
                Some(given) if self.may_lack_colors => {
                    let alpha = code.swizzle(given, "w");
                    let is_lacking = code.binary(BinaryOp::Less, alpha, code.float(0.0));
                    let name = ["diffuse", "ambient", "emissive", "specular"][part];
                    Some(code.define(
                        &format!("material_{name}"),
                        code.select(is_lacking, own(), given),
                    ))
                }
                given => given,
            }
        });
        let material =
            |part: usize| materials[part].unwrap_or_else(|| code.state(MATERIAL[part].0));
        let ambient = code.variable("ambient_light", Type::FLOAT3);
        let diffuse = code.variable("diffuse_light", Type::FLOAT3);
        code.assign(ambient, code.xyz(code.state(State::Ambient)));
        let highlight = self.specular.then(|| {
            let away = if local_viewer {
                code.normalize(eye.position)
            } else {
                code.floats(&[0.0, 0.0, 1.0])
            };
            (
                code.variable("specular_light", Type::FLOAT3),
                code.define("view", away),
            )
        });
        for (index, light) in self.lights.into_iter().flatten() {
            let (to_light, strength) = reach(code, light, index, eye.position);
            let color = |state| {
                let color = code.xyz(code.state_at(state, index));
                strength.map_or(color, |strength| code.multiply(color, strength))
            };
            let facing = code.define(
                &format!("facing{index}"),
                code.saturate(code.dot(eye.normal, to_light)),
            );
            code.accumulate(ambient, color(State::LightAmbient));
            code.accumulate(diffuse, code.multiply(color(State::LightDiffuse), facing));
            if let Some((specular, view)) = highlight {
                let halfway = code.normalize(code.subtract(to_light, view));
                let cosine =
                    code.define(&format!("alignment{index}"), code.dot(eye.normal, halfway));
                let lit = code.binary(
                    BinaryOp::Greater,
                    code.math(Math::Min, &[facing, cosine]),
                    code.float(0.0),
                );
                let shine = code.math(Math::Pow, &[cosine, code.state(State::MaterialPower)]);
                let shine = code.select(lit, shine, code.float(0.0));
                code.accumulate(specular, code.multiply(color(State::LightSpecular), shine));
            }
        }
        let reflected = |part, light| code.multiply(code.xyz(material(part)), light);
        let with_alpha = |part, color| code.vector(&[color, code.swizzle(material(part), "w")]);
        let color = code.add(
            code.add(reflected(0, diffuse), reflected(1, ambient)),
            code.xyz(material(2)),
        );
        [
            Some(with_alpha(0, color)),
            highlight.map(|(specular, _)| with_alpha(3, reflected(3, specular))),
        ]
    }
}

/// The direction toward a light, and how much of it arrives if not all.
fn reach(code: &Code, light: Light, index: u32, position: Term) -> (Term, Option<Term>) {
    let state = |state| code.state_at(state, index);
    let define = |name: &str, value| code.define(&format!("{name}{index}"), value);
    let seen = |vector, w| {
        code.xyz(code.transform(
            code.with_w(code.xyz(state(vector)), w),
            code.state(State::ViewTransform),
        ))
    };
    let backward = || {
        code.unary(
            UnaryOp::Negate,
            code.normalize(seen(State::LightDirection, 0.0)),
        )
    };
    if light == Light::Directional {
        return (define("to_light", backward()), None);
    }
    let offset = define(
        "offset",
        code.subtract(seen(State::LightPosition, 1.0), position),
    );
    let distance = define("distance", code.math(Math::Length, &[offset]));
    let to_light = define("to_light", code.normalize(offset));
    let law = [
        State::LightAttenuation0,
        State::LightAttenuation1,
        State::LightAttenuation2,
    ]
    .map(state);
    let in_range = code.math(Math::Step, &[distance, state(State::LightRange)]);
    let mut strength = code.divide(in_range, code.quadratic(law, distance));
    if light == Light::Spot {
        let edge = |angle| code.math(Math::Cos, &[code.multiply(state(angle), code.float(0.5))]);
        let outer = define("outer_cone", edge(State::LightPhi));
        let inside = define(
            "inside_cone",
            code.subtract(code.dot(to_light, backward()), outer),
        );
        let ramp =
            code.saturate(code.divide(inside, code.subtract(edge(State::LightTheta), outer)));
        let falloff = code.math(Math::Pow, &[ramp, state(State::LightFalloff)]);
        let lit = code.binary(BinaryOp::Greater, inside, code.float(0.0));
        strength = code.multiply(strength, code.select(lit, falloff, code.float(0.0)));
    }
    (to_light, Some(define("strength", strength)))
}
