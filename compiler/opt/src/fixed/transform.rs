//! Takes a vertex to world, camera and clip space: plain, blended, tweened or already in pixels.

use fxport_ir::state::{State, StateBlock};
use fxport_ir::{
    Direction, ExprKind, Function, Id, Math, Module, Scalar, Semantic, Statement, Storage, Type,
    Usage,
};

use super::Mesh;
use super::code::{Code, MATRIX, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Transform {
    kind: Kind,
    /// Whether a normal is both given and needed.
    normal: bool,
    normalize: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Kind {
    /// `POSITIONT`.
    Pixels,
    /// One more world matrix than weights; without weights or indices this is the ordinary transform.
    Blended {
        weights: u8,
        indexed: bool,
    },
    Tweened,
}

/// The arguments that place a vertex.
pub(super) struct Geometry {
    position: Term,
    normal: Option<Term>,
    weights: Option<Term>,
    indices: Option<Term>,
    next_position: Option<Term>,
    next_normal: Option<Term>,
    clip: Term,
}

/// A vertex in camera space, as two `float3`s.
#[derive(Clone, Copy)]
pub(super) struct Eye {
    pub position: Term,
    pub normal: Term,
}

impl Transform {
    pub fn new(states: &StateBlock, mesh: &Mesh, reads_normal: bool) -> Self {
        let indexed = states.is_set(State::IndexedVertexBlendEnable, 0);
        let kind = match states.number(State::VertexBlend, 0) {
            _ if mesh.transformed => Kind::Pixels,
            weights @ (1..=3 | 256) => Kind::Blended {
                weights: weights as u8,
                indexed,
            },
            255 => Kind::Tweened,
            _ => Kind::Blended {
                weights: 0,
                indexed: false,
            },
        };
        let normal = reads_normal && mesh.normal;
        Self {
            kind,
            normal,
            normalize: normal && states.is_set(State::NormalizeNormals, 0),
        }
    }

    /// Writes the function that multiplies a normal by a matrix's inverse transpose, if one is needed.
    /// Blended normals go through the matrices as they are.
    pub fn helper(self, module: &mut Module) -> Option<Id<Function>> {
        let blended = matches!(self.kind, Kind::Blended { weights: 1.., .. });
        (self.normal && !blended).then(|| {
            let code = Code::new(module, "transform_normal", Type::FLOAT3);
            let normal = code.argument("normal", Type::FLOAT3, Direction::In, None);
            let matrix = code.argument("transform", MATRIX, Direction::In, None);
            let [x, y, z] = [("x", 0), ("y", 4), ("z", 8)].map(|(name, first)| {
                code.define(name, code.pick(matrix, (first..first + 3).collect()))
            });
            let cross = |left, right| code.math(Math::Cross, &[left, right]);
            let part =
                |lane, left, right| code.multiply(code.swizzle(normal, lane), cross(left, right));
            let turned = code.add(code.add(part("x", y, z), part("y", z, x)), part("z", x, y));
            code.push(Statement::Return(Some(
                code.divide(turned, code.dot(x, cross(y, z))),
            )));
            code.finish()
        })
    }

    pub fn declare(self, code: &Code) -> Geometry {
        let (position, clip) = if self.kind == Kind::Pixels {
            let pixel = code.input("pixel", Type::FLOAT4, Usage::PositionT, 0);
            (
                pixel,
                code.output("position", Type::FLOAT4, Usage::Position, 0),
            )
        } else {
            let semantic = Some(Semantic::new(Usage::Position, 0));
            let position = code.argument("position", Type::FLOAT4, Direction::InOut, semantic);
            (position, position)
        };
        let optional = |wanted: bool, name, ty, usage, index| {
            wanted.then(|| code.input(name, ty, usage, index))
        };
        let (weighted, indexed) = match self.kind {
            Kind::Blended { weights, indexed } => (weights > 0, indexed),
            _ => (false, false),
        };
        let tweened = self.kind == Kind::Tweened;
        Geometry {
            position,
            normal: optional(self.normal, "normal", Type::FLOAT3, Usage::Normal, 0),
            weights: optional(weighted, "weights", Type::FLOAT3, Usage::BlendWeight, 0),
            indices: optional(indexed, "indices", Type::FLOAT4, Usage::BlendIndices, 0),
            next_position: optional(tweened, "next_position", Type::FLOAT4, Usage::Position, 1),
            next_normal: optional(
                tweened && self.normal,
                "next_normal",
                Type::FLOAT3,
                Usage::Normal,
                1,
            ),
            clip,
        }
    }

    /// Writes the clip-space position, and to `world_output` the one that clip planes test.
    pub fn write(
        self,
        code: &Code,
        geometry: &Geometry,
        helper: Option<Id<Function>>,
        wants_eye: bool,
        world_output: Option<Term>,
    ) -> Option<Eye> {
        if self.kind == Kind::Pixels {
            // `world_output` stays zero, which lies on every plane: vertices in pixels are never clipped.
            code.assign(geometry.clip, from_pixels(code, geometry.position));
            return None;
        }
        let tween = |name, first, next: Option<Term>| match next {
            Some(next) => code.define(
                name,
                code.math(Math::Lerp, &[first, next, code.state(State::TweenFactor)]),
            ),
            None => first,
        };
        let bones = self.bones(code, geometry);
        let blend = |through: &dyn Fn(Term) -> Term| {
            let weighted = |&(matrix, weight): &(Term, Option<Term>)| {
                weight.map_or_else(
                    || through(matrix),
                    |weight| code.multiply(through(matrix), weight),
                )
            };
            bones
                .iter()
                .map(weighted)
                .reduce(|sum, part| code.add(sum, part))
                .expect("there is a world matrix")
        };
        let position = tween("tweened", geometry.position, geometry.next_position);
        let mut world = blend(&|matrix| code.transform(position, matrix));
        if let Some(output) = world_output {
            code.assign(output, world);
            world = output;
        }
        let view = code.state(State::ViewTransform);
        let seen = code.transform(world, view);
        let seen = if wants_eye {
            code.define("eye", seen)
        } else {
            seen
        };
        code.assign(
            geometry.clip,
            code.transform(seen, code.state(State::ProjectionTransform)),
        );
        wants_eye.then(|| {
            // Only a world or view matrix with perspective, or a position's own w, makes the divisor other than 1.
            let position = code.define(
                "eye_position",
                code.divide(code.xyz(seen), code.swizzle(seen, "w")),
            );
            let normal = geometry.normal.map(|normal| {
                let turn = |normal, matrix| match helper {
                    Some(helper) => code.add_expression(
                        ExprKind::Call(helper, [normal, matrix][..].into()),
                        Type::FLOAT3,
                    ),
                    None => code.xyz(code.transform(code.with_w(normal, 0.0), matrix)),
                };
                let normal = tween("tweened_normal", normal, geometry.next_normal);
                let turned = turn(blend(&|matrix| turn(normal, matrix)), view);
                code.define(
                    "eye_normal",
                    if self.normalize {
                        code.normalize(turned)
                    } else {
                        turned
                    },
                )
            });
            Eye {
                position,
                normal: normal.unwrap_or_else(|| code.floats(&[0.0; 3])),
            }
        })
    }

    /// Each world matrix with its weight. The last weight is what the others leave of 1.
    fn bones(self, code: &Code, geometry: &Geometry) -> Vec<(Term, Option<Term>)> {
        let given = if let Kind::Blended { weights, .. } = self.kind {
            weights
        } else {
            0
        };
        let lane = |vector, lane: u8| code.pick(vector, [lane][..].into());
        let palette = geometry.indices.map(|indices| {
            let ty = code
                .module()
                .array_of(MATRIX, State::WorldTransform.info().slots.count());
            (
                code.add_global(
                    "WorldTransform",
                    ty,
                    Storage::State(State::WorldTransform, 0),
                ),
                indices,
            )
        });
        let matrix = |bone: u8| match palette {
            Some((palette, indices)) => {
                let index = code.convert(lane(indices, bone), Scalar::Int);
                code.add_expression(ExprKind::Index(palette, index), MATRIX)
            }
            None => code.state_at(State::WorldTransform, bone.into()),
        };
        let weight = |weights, bone| match bone < given {
            true => lane(weights, bone),
            false => (0..given).fold(code.float(1.0), |rest, other| {
                code.subtract(rest, lane(weights, other))
            }),
        };
        (0..=given)
            .map(|bone| {
                (
                    matrix(bone),
                    geometry.weights.map(|weights| weight(weights, bone)),
                )
            })
            .collect()
    }
}

/// Undoes the viewport transform and the division by w. `pixel.w` holds 1/w, and 0 counts as 1.
fn from_pixels(code: &Code, pixel: Term) -> Term {
    let viewport = code.state(State::Viewport);
    let offset = code.subtract(code.swizzle(pixel, "xy"), code.swizzle(viewport, "xy"));
    let unit = code.divide(offset, code.swizzle(viewport, "zw"));
    let xy = code.add(
        code.multiply(unit, code.floats(&[2.0, -2.0])),
        code.floats(&[-1.0, 1.0]),
    );
    let reciprocal = code.swizzle(pixel, "w");
    let divisor = code.select(
        code.convert(reciprocal, Scalar::Bool),
        reciprocal,
        code.float(1.0),
    );
    code.divide(
        code.vector(&[xy, code.swizzle(pixel, "z"), code.float(1.0)]),
        divisor,
    )
}
