//! The fixed-function vertex stage: which states shape it, and its colours, coordinates, fog and point size.

use fxport_ir::effect::{EffectData, Profile, Stage};
use fxport_ir::state::values::Fog;
use fxport_ir::state::{State, StateBlock};
use fxport_ir::{Direction, Math, Scalar, Semantic, Type, UnaryOp, Usage};

use super::code::{Code, Term};
use super::lighting::Lighting;
use super::transform::{Eye, Transform};
use super::{CLIP_POSITION, FixedShader, Mesh, PixelInputs, STAGES, has_bit};
use crate::{FogSource, Variant};

/// Everything that shapes the code of the fixed-function vertex stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FixedVertex {
    transform: Transform,
    wanted: PixelInputs,
    /// A bit for each colour that is read from the mesh.
    mesh_colors: u8,
    lighting: Option<Lighting>,
    coordinates: [Option<Coordinates>; STAGES],
    local_viewer: bool,
    fog: Option<VertexFog>,
    point_size: PointSize,
    clip_planes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Coordinates {
    source: Source,
    transformed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Source {
    Mesh { index: u8, components: u8 },
    Normal,
    Position,
    Reflection,
    SphereMap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct VertexFog {
    /// `Fog::None` takes the factor from the mesh's specular alpha.
    mode: Fog,
    range: bool,
}

/// With neither, the stage gives no size, and `State::PointSize` applies as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct PointSize {
    from_mesh: bool,
    scaled: bool,
}

impl FixedVertex {
    /// `variant` is what these states ask for.
    pub fn new(states: &StateBlock, mesh: &Mesh, wanted: PixelInputs, variant: &Variant) -> Self {
        let in_space = !mesh.transformed;
        let lit = in_space
            && !wanted.unchanged
            && wanted.colors != 0
            && states.is_set(State::Lighting, 0);
        let lighting = lit.then(|| Lighting::new(states, mesh, wanted));
        let coordinates = std::array::from_fn(|stage| {
            has_bit(wanted.coordinates, stage as u32)
                .then(|| Coordinates::new(states, stage, mesh, wanted))?
        });
        let fog = (variant.fog == Some(FogSource::Vertex)).then(|| VertexFog {
            mode: if in_space {
                states.get(State::FogVertexMode, 0)
            } else {
                Fog::None
            },
            range: states.is_set(State::RangeFogEnable, 0),
        });
        let fog_color = if fog.is_some_and(|fog| fog.mode == Fog::None) {
            0b10
        } else {
            0
        };
        let points = variant.points.is_some();
        let reads_normal = lit
            || coordinates
                .iter()
                .flatten()
                .any(|set| set.source.reads_normal());
        Self {
            transform: Transform::new(states, mesh, reads_normal),
            wanted,
            mesh_colors: mesh.colors
                & (lighting.map_or(wanted.colors, Lighting::mesh_colors) | fog_color),
            lighting,
            coordinates,
            local_viewer: reads_normal && states.is_set(State::LocalViewer, 0),
            fog,
            point_size: PointSize {
                from_mesh: points && mesh.point_size,
                scaled: points && in_space && states.is_set(State::PointScaleEnable, 0),
            },
            clip_planes: variant.clip_planes != 0,
        }
    }

    /// Generates the stage's shader.
    pub fn build(&self) -> FixedShader {
        let mut effect = EffectData::default();
        let turn_normal = self.transform.helper(&mut effect.module);
        let code = Code::new(&mut effect.module, "fixed_vertex", Type::Void);
        let geometry = self.transform.declare(&code);
        let arguments = self.declare(&code);
        let eye = self.transform.write(
            &code,
            &geometry,
            turn_normal,
            self.reads_eye(),
            arguments.clip_position,
        );
        if let Some((output, fog)) = arguments.fog.zip(self.fog) {
            code.assign(output, fog.factor(&code, eye, arguments.colors[1]));
        }
        self.write_colors(&code, &arguments, eye);
        for (stage, (coordinates, output)) in self
            .coordinates
            .iter()
            .zip(arguments.out_coordinates)
            .enumerate()
        {
            if let (Some(coordinates), Some(output)) = (coordinates, output) {
                let source = coordinates
                    .source
                    .read(&code, &arguments, eye, self.local_viewer);
                code.assign(output, coordinates.transform(&code, source, stage as u32));
            }
        }
        if let (Some(output), Some(eye)) = (arguments.out_size, eye) {
            let size = arguments
                .size
                .unwrap_or_else(|| code.state(State::PointSize));
            code.assign(output, scale_point(&code, size, eye));
        }
        let function = code.finish();
        // Colours are clamped below model 3.
        let major = if self.wanted.unchanged { 3 } else { 2 };
        FixedShader::new(effect, Profile::new(Stage::Vertex, major, 0), function)
    }

    fn reads_eye(&self) -> bool {
        self.lighting.is_some()
            || self.point_size.scaled
            || self.fog.is_some_and(|fog| fog.mode != Fog::None)
            || self
                .coordinates
                .iter()
                .flatten()
                .any(|set| !matches!(set.source, Source::Mesh { .. }))
    }

    /// What passes through unchanged is one `inout` argument, and needs no code.
    fn declare(&self, code: &Code) -> Arguments {
        let attribute = |name: &str, ty, usage, index, passes: bool| {
            let direction = if passes {
                Direction::InOut
            } else {
                Direction::In
            };
            code.argument(name, ty, direction, Some(Semantic::new(usage, index)))
        };
        let mut arguments = Arguments::default();
        for (index, name) in [(0, "diffuse"), (1, "specular")] {
            let (wanted, given) = (
                has_bit(self.wanted.colors, index),
                has_bit(self.mesh_colors, index),
            );
            let passes = wanted && given && self.lighting.is_none();
            arguments.colors[index as usize] =
                given.then(|| attribute(name, Type::FLOAT4, Usage::Color, index, passes));
            arguments.out_colors[index as usize] = (wanted && !passes)
                .then(|| code.output(&format!("out_{name}"), Type::FLOAT4, Usage::Color, index));
        }
        for (slot, own) in self.coordinates.iter().enumerate() {
            let (index, reads) = (slot as u32, |set: &Coordinates| {
                set.source.mesh_index() == Some(slot)
            });
            let passes = own.is_some_and(|set| reads(&set) && !set.transformed);
            if self.coordinates.iter().flatten().any(reads) {
                let name = format!("texcoord{index}");
                arguments.coordinates[slot] = Some(attribute(
                    &name,
                    Type::FLOAT4,
                    Usage::TexCoord,
                    index,
                    passes,
                ));
            }
            arguments.out_coordinates[slot] = (own.is_some() && !passes).then(|| {
                code.output(
                    &format!("out_texcoord{index}"),
                    Type::FLOAT4,
                    Usage::TexCoord,
                    index,
                )
            });
        }
        let PointSize { from_mesh, scaled } = self.point_size;
        arguments.size =
            from_mesh.then(|| attribute("size", Type::FLOAT, Usage::PointSize, 0, !scaled));
        arguments.out_size =
            scaled.then(|| code.output("out_size", Type::FLOAT, Usage::PointSize, 0));
        arguments.fog = self
            .fog
            .map(|_| code.output("fog", Type::FLOAT, Usage::Fog, 0));
        arguments.clip_position = self.clip_planes.then(|| {
            code.output(
                "world_position",
                Type::FLOAT4,
                Usage::Other(CLIP_POSITION.into()),
                0,
            )
        });
        arguments
    }

    fn write_colors(&self, code: &Code, arguments: &Arguments, eye: Option<Eye>) {
        let lit = match self.lighting.zip(eye) {
            Some((lighting, eye)) => lighting.write(code, eye, arguments.colors, self.local_viewer),
            None => [None; 2],
        };
        // A mesh without colours is white, and has no highlights.
        for (index, missing) in [1.0, 0.0].into_iter().enumerate() {
            if let Some(output) = arguments.out_colors[index] {
                let color = lit[index].or(arguments.colors[index]);
                code.assign(output, color.unwrap_or_else(|| code.floats(&[missing; 4])));
            }
        }
    }
}

/// The stage's arguments, beside those of [`Transform`].
#[derive(Default)]
struct Arguments {
    colors: [Option<Term>; 2],
    coordinates: [Option<Term>; STAGES],
    size: Option<Term>,
    out_colors: [Option<Term>; 2],
    out_coordinates: [Option<Term>; STAGES],
    out_size: Option<Term>,
    fog: Option<Term>,
    clip_position: Option<Term>,
}

impl Coordinates {
    /// Absent if the mesh lacks the coordinates that the stage asks for.
    fn new(states: &StateBlock, stage: usize, mesh: &Mesh, wanted: PixelInputs) -> Option<Self> {
        let (choice, flags) = if wanted.unchanged {
            (stage as u32, 0)
        } else {
            let number = |state| states.number(state, stage as u32);
            (
                number(State::TexCoordIndex),
                number(State::TextureTransformFlags),
            )
        };
        // Direct3D 9 has no 1D coordinates, and takes `Count1` for `Disable`.
        let transformed = !mesh.transformed && flags > 1;
        let source = match if mesh.transformed { 0 } else { choice >> 16 } {
            1 => Source::Normal,
            2 => Source::Position,
            3 => Source::Reflection,
            4 => Source::SphereMap,
            _ => {
                let index = choice as usize % STAGES;
                let components =
                    Some(mesh.coordinates[index]).filter(|&components| components > 0)?;
                // The size matters only to a transform.
                Source::Mesh {
                    index: index as u8,
                    components: if transformed { components } else { 4 },
                }
            }
        };
        Some(Self {
            source,
            transformed,
        })
    }

    /// A pixel shader sees all four components, whatever count the flags give.
    fn transform(self, code: &Code, source: Term, stage: u32) -> Term {
        if self.transformed {
            code.transform(source, code.state_at(State::TextureTransform, stage))
        } else {
            source
        }
    }
}

impl Source {
    fn reads_normal(self) -> bool {
        matches!(self, Self::Normal | Self::Reflection | Self::SphereMap)
    }

    fn mesh_index(self) -> Option<usize> {
        if let Self::Mesh { index, .. } = self {
            Some(index.into())
        } else {
            None
        }
    }

    fn read(
        self,
        code: &Code,
        arguments: &Arguments,
        eye: Option<Eye>,
        local_viewer: bool,
    ) -> Term {
        let eye = || eye.expect("generated coordinates ask for camera space");
        let reflection = || {
            let view = if local_viewer {
                code.normalize(eye().position)
            } else {
                code.floats(&[0.0, 0.0, 1.0])
            };
            code.math(Math::Reflect, &[view, eye().normal])
        };
        match self {
            Self::Mesh { index, components } => {
                let given =
                    arguments.coordinates[usize::from(index)].expect("declared with its readers");
                // A 1 follows the last component, so 2D coordinates move by the matrix's third row.
                match components {
                    1 => code.vector(&[code.swizzle(given, "x"), code.floats(&[1.0, 0.0, 0.0])]),
                    2 => code.vector(&[code.swizzle(given, "xy"), code.floats(&[1.0, 0.0])]),
                    _ => given,
                }
            }
            Self::Normal => code.with_w(eye().normal, 1.0),
            Self::Position => code.with_w(eye().position, 1.0),
            Self::Reflection => code.with_w(reflection(), 1.0),
            Self::SphereMap => {
                let ray = code.define("reflection", reflection());
                let radius = code.math(
                    Math::Length,
                    &[code.add(ray, code.floats(&[0.0, 0.0, 1.0]))],
                );
                let disc = code.divide(
                    code.swizzle(ray, "xy"),
                    code.multiply(radius, code.float(2.0)),
                );
                code.vector(&[code.add(disc, code.float(0.5)), code.floats(&[0.0, 1.0])])
            }
        }
    }
}

impl VertexFog {
    fn factor(self, code: &Code, eye: Option<Eye>, specular: Option<Term>) -> Term {
        let Some(Eye { position, .. }) = eye.filter(|_| self.mode != Fog::None) else {
            return specular.map_or_else(|| code.float(0.0), |color| code.swizzle(color, "w"));
        };
        let distance = if self.range {
            code.math(Math::Length, &[position])
        } else {
            code.math(Math::Abs, &[code.swizzle(position, "z")])
        };
        if self.mode == Fog::Linear {
            let end = code.state(State::FogEnd);
            let range = code.define("fog_range", code.subtract(end, code.state(State::FogStart)));
            // With `FogStart` equal to `FogEnd`, Direct3D 9 fogs every vertex, near or far.
            let clarity = code.divide(code.subtract(end, distance), range);
            return code.select(code.convert(range, Scalar::Bool), clarity, code.float(0.0));
        }
        let depth = code.define(
            "optical_depth",
            code.multiply(distance, code.state(State::FogDensity)),
        );
        let exponent = if self.mode == Fog::Exp2 {
            code.multiply(depth, depth)
        } else {
            depth
        };
        code.math(Math::Exp, &[code.unary(UnaryOp::Negate, exponent)])
    }
}

/// A scaled point's size is in units of the viewport's height, and shrinks with distance.
fn scale_point(code: &Code, size: Term, eye: Eye) -> Term {
    let distance = code.define("eye_distance", code.math(Math::Length, &[eye.position]));
    let law =
        [State::PointScaleA, State::PointScaleB, State::PointScaleC].map(|state| code.state(state));
    let pixels = code.multiply(size, code.swizzle(code.state(State::Viewport), "w"));
    code.multiply(
        pixels,
        code.math(Math::Rsqrt, &[code.quadratic(law, distance)]),
    )
}
