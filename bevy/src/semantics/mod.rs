//! Fills parameters from the world: transforms, the camera, time and lights.

mod lights;

use bevy::prelude::*;
use fxport_compiler::Reflection;
use fxport_compiler::device::{self, Meaning, Parameter, Standard};
use fxport_compiler::reflection::{self, Class, Value};

use self::lights::{Choice, Property};
pub(crate) use self::lights::{Lights, extract_lights};
use crate::render::Picture;

/// A parameter that is set before each draw.
#[derive(Clone)]
pub(crate) struct Automatic {
    pub parameter: Parameter,
    source: Source,
    /// How many numbers it holds.
    count: usize,
}

#[derive(Clone, Copy)]
enum Source {
    Standard(Meaning),
    CameraDirection(Space),
    Light(Choice, Property, Space),
    Ambient,
}

/// What a `Space` annotation says of a position or a direction.
#[derive(Clone, Copy, Default)]
enum Space {
    #[default]
    World,
    View,
    Object,
}

/// Where and when something is drawn.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub world: Mat4,
    pub view: Mat4,
    /// With Direct3D's depths, from 0 at the near plane.
    pub projection: Mat4,
    /// For a quad that is in clip space already: what stands for `WorldViewProjection`.
    pub screen: Option<Mat4>,
    pub size: UVec2,
    pub time: &'a Time,
    pub lights: &'a Lights,
    /// The ambient light as this camera sees it.
    pub ambient: Option<Srgba>,
}

impl Automatic {
    /// The parameters whose semantics or names ask for something, and whose types suit that.
    pub fn find_all(reflection: &Reflection, effect: &device::Effect<Picture>) -> Vec<Self> {
        let find = |(index, declared): (usize, &reflection::Parameter)| {
            let source = Source::of(declared)?;
            let is_matrix = matches!(source, Source::Standard(Meaning::Matrix { .. }));
            let classes: &[_] = if is_matrix {
                &[Class::Matrix]
            } else {
                &[Class::Scalar, Class::Vector]
            };
            let suits = classes.contains(&declared.ty.class) && declared.ty.array.is_empty();
            let count = (declared.ty.rows * declared.ty.columns) as usize;
            Some(Self {
                parameter: effect.parameter_at(index).filter(|_| suits)?,
                source,
                count,
            })
        };
        reflection
            .parameters
            .iter()
            .enumerate()
            .filter_map(find)
            .collect()
    }

    /// Treats a parameter of `count` numbers as if it had a semantic. Absent if that means nothing.
    pub fn new(parameter: Parameter, count: usize, semantic: &str) -> Option<Self> {
        Some(Self {
            parameter,
            source: Source::parse(semantic, "", Space::World)?,
            count,
        })
    }

    /// A parameter for a light that the world lacks takes its value in `defaults`.
    pub fn fill(
        &self,
        effect: &mut device::Effect<Picture>,
        defaults: &device::Effect<Picture>,
        surroundings: &Surroundings,
    ) -> device::Result<()> {
        let value = match self.source {
            Source::Standard(meaning) => {
                return effect.set_meaning(
                    &self.parameter,
                    meaning,
                    &surroundings.standard(meaning),
                );
            }
            Source::CameraDirection(space) => {
                Some(surroundings.express(-surroundings.view.inverse().z_axis, space))
            }
            Source::Ambient => surroundings.ambient.map(Srgba::to_vec4),
            Source::Light(choice, property, space) => {
                let value = surroundings.lights.property(
                    choice,
                    property,
                    surroundings.world.w_axis.truncate(),
                );
                value.map(|value| {
                    if property == Property::Color {
                        value
                    } else {
                        surroundings.express(value, space)
                    }
                })
            }
        };
        match value {
            Some(value) => {
                effect.set_numbers(&self.parameter, &value.to_array()[..self.count.min(4)])
            }
            None => effect.set_numbers(&self.parameter, defaults.numbers(&self.parameter)?),
        }
    }
}

impl Source {
    fn of(parameter: &reflection::Parameter) -> Option<Self> {
        let text = |name| {
            parameter
                .annotations
                .get(name)
                .and_then(Value::text)
                .unwrap_or("")
                .to_ascii_lowercase()
        };
        let space = match text("Space").as_str() {
            "view" | "camera" | "eye" => Space::View,
            "object" | "model" | "local" => Space::Object,
            _ => Space::World,
        };
        match &parameter.semantic {
            Some(semantic) => Self::parse(semantic, &text("Object"), space),
            None => by_name(&parameter.name).map(Self::Standard),
        }
    }

    /// `object` is the `Object` annotation in lower case, such as `pointlight0`.
    fn parse(semantic: &str, object: &str, space: Space) -> Option<Self> {
        let semantic = semantic.to_ascii_lowercase().replace('_', "");
        let (named, property) = semantic.split_once("light").unwrap_or(("", &semantic));
        let is_light = object.contains("light") || semantic.contains("light");
        let light = |property| {
            Some(Self::Light(
                Choice::parse(&format!("{named}{object}{semantic}")),
                property,
                space,
            ))
        };
        match property.trim_matches(|letter: char| letter.is_ascii_digit()) {
            "ambient" | "ambientcolor" if is_light => Some(Self::Ambient),
            "" | "color" if named == "ambient" => Some(Self::Ambient),
            "position" | "pos" if is_light => light(Property::Position),
            "direction" | "dir" if is_light => light(Property::Direction),
            "color" | "diffuse" | "specular" if is_light => light(Property::Color),
            _ if is_light => None,
            "position" if object == "camera" => Some(Self::Standard(Meaning::CameraPosition)),
            "direction" if object == "camera" => Some(Self::CameraDirection(space)),
            "cameradirection" | "viewdirection" => Some(Self::CameraDirection(space)),
            _ => Meaning::parse(&semantic).map(Self::Standard),
        }
    }
}

/// XNA's effects have no semantics, but names such as `World`, `xView` and `g_mWorldViewProj`.
fn by_name(name: &str) -> Option<Meaning> {
    let name = name.to_ascii_lowercase().replace('_', "");
    ["", "g", "m", "x", "f", "gm", "gf", "mat", "gmat"]
        .iter()
        .find_map(|prefix| match name.strip_prefix(prefix)? {
            "wvp" | "matrixtransform" => Meaning::parse("WorldViewProjection"),
            rest => Meaning::parse(rest),
        })
}

impl Surroundings<'_> {
    fn standard(&self, meaning: Meaning) -> Standard {
        let [world, view, projection] = match meaning {
            Meaning::Matrix {
                first: 0, last: 2, ..
            } => self.transforms(),
            _ => [self.world, self.view, self.projection],
        }
        .map(|matrix| matrix.to_cols_array());
        let standard = Standard::new()
            .world(world)
            .view(view)
            .projection(projection);
        standard
            .time(self.time.elapsed_secs_wrapped(), self.time.delta_secs())
            .viewport(self.size.x, self.size.y)
    }

    /// The world, view and projection that take the vertices to clip space.
    pub fn transforms(&self) -> [Mat4; 3] {
        match self.screen {
            Some(screen) => [Mat4::IDENTITY, Mat4::IDENTITY, screen],
            None => [self.world, self.view, self.projection],
        }
    }

    /// `value` is a point or a direction in the world, as its `w` says.
    fn express(&self, value: Vec4, space: Space) -> Vec4 {
        let moved = match space {
            Space::World => value,
            Space::View => self.view * value,
            Space::Object => self.world.inverse() * value,
        };
        if value.w == 0.0 {
            moved.normalize_or_zero()
        } else {
            moved
        }
    }
}
