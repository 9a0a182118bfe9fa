//! Fills the parameters whose semantics DirectX Standard Annotations and Semantics gives a meaning.

use fxport_ir as ir;
use fxport_ir::effect::{Annotations, Parameter};
use glam::{Mat4, Vec2};

use super::Effect;
use super::definition::Definition;
use super::parameter::{Place, write_flat};
use crate::error::Result;
use crate::texture::Texture;

/// The transforms, time and viewport that [`Effect::set_standard`] hands to parameters by their semantics.
///
/// A matrix is an array of HLSL rows, or a glam or nalgebra matrix.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Standard {
    /// World, view and projection.
    transforms: [Mat4; 3],
    time: f32,
    elapsed_time: f32,
    viewport: Vec2,
}

impl Default for Standard {
    fn default() -> Self {
        Self {
            transforms: [Mat4::IDENTITY; 3],
            time: 0.0,
            elapsed_time: 0.0,
            viewport: Vec2::ONE,
        }
    }
}

impl Standard {
    /// Identity transforms, at time 0, in a viewport of one pixel.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets `World`.
    pub fn world(self, matrix: impl Into<mint::ColumnMatrix4<f32>>) -> Self {
        self.transform(0, matrix.into())
    }

    /// Sets `View`, and with it `CameraPosition`.
    pub fn view(self, matrix: impl Into<mint::ColumnMatrix4<f32>>) -> Self {
        self.transform(1, matrix.into())
    }

    /// Sets `Projection`.
    pub fn projection(self, matrix: impl Into<mint::ColumnMatrix4<f32>>) -> Self {
        self.transform(2, matrix.into())
    }

    /// Sets `Time`, and `ElapsedTime` since the last frame, in seconds.
    pub fn time(self, time: f32, elapsed_time: f32) -> Self {
        Self {
            time,
            elapsed_time,
            ..self
        }
    }

    /// Sets `ViewportPixelSize`.
    pub fn viewport(self, width: u32, height: u32) -> Self {
        Self {
            viewport: Vec2::new(width as f32, height as f32),
            ..self
        }
    }

    fn transform(mut self, index: usize, matrix: mint::ColumnMatrix4<f32>) -> Self {
        self.transforms[index] = matrix.into();
        self
    }
}

pub(super) type StandardParameter = (Place, Meaning);

/// What a standard semantic asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// The product of the transforms from `first` to `last`, where world is 0, view 1 and projection 2.
    Matrix {
        first: usize,
        last: usize,
        inverse: bool,
        transpose: bool,
    },
    CameraPosition,
    Time,
    ElapsedTime,
    ViewportSize,
    ViewportSizeInverse,
}

impl<T: Texture> Effect<T> {
    /// Sets every parameter that has a standard semantic, in any letter case.
    ///
    /// These are `World`, `View`, `Projection` and their products, each also with `Inverse`, `Transpose` or
    /// both; `CameraPosition`, `Time`, `ElapsedTime` and `ViewportPixelSize`. A parameter whose `Object`
    /// annotation names a light is left alone, as is one whose type does not suit its semantic.
    pub fn set_standard(&mut self, standard: &Standard) {
        let count = self
            .definition
            .standard
            .get_or_init(|| find_all(&self.definition))
            .len();
        for index in 0..count {
            let Some(&(place, meaning)) = self
                .definition
                .standard
                .get()
                .and_then(|all| all.get(index))
            else {
                return;
            };
            self.change(place, |effect| write(effect, place, meaning, standard));
        }
    }

    /// Sets a parameter as if it had the semantic with this meaning.
    pub fn set_meaning(
        &mut self,
        parameter: &super::Parameter,
        meaning: Meaning,
        standard: &Standard,
    ) -> Result<()> {
        let place = self.place(parameter)?;
        let written = self.change(place, |effect| write(effect, place, meaning, standard));
        if written {
            Ok(())
        } else {
            Err(self.wrong_type(parameter.path(), place, "a matrix".into()))
        }
    }
}

impl Meaning {
    /// Reads a semantic such as `WorldViewProjection`, in any letter case.
    pub fn parse(semantic: &str) -> Option<Self> {
        meaning(&semantic.to_ascii_lowercase().replace('_', ""))
    }
}

fn write<T>(effect: &mut Effect<T>, place: Place, meaning: Meaning, standard: &Standard) -> bool {
    let numbers = match meaning {
        Meaning::Matrix {
            first,
            last,
            inverse,
            transpose,
        } => {
            let factors = standard.transforms[first..=last].iter().copied();
            let product = factors
                .reduce(|earlier, later| later * earlier)
                .unwrap_or_default();
            let product = if inverse { product.inverse() } else { product };
            let product = if transpose {
                product.transpose()
            } else {
                product
            };
            return place.write(
                &effect.definition,
                &mut effect.rows,
                &product.to_cols_array_2d(),
            );
        }
        Meaning::CameraPosition => standard.transforms[1].inverse().w_axis.to_array(),
        Meaning::Time => [standard.time; 4],
        Meaning::ElapsedTime => [standard.elapsed_time; 4],
        Meaning::ViewportSize => [standard.viewport.x, standard.viewport.y, 0.0, 0.0],
        Meaning::ViewportSizeInverse => [
            standard.viewport.x.recip(),
            standard.viewport.y.recip(),
            0.0,
            0.0,
        ],
    };
    let rows = place.rows();
    write_flat(
        &mut effect.rows[rows.clone()],
        &effect.definition.row_formats[rows],
        &numbers,
    );
    true
}

fn find_all(definition: &Definition) -> Vec<StandardParameter> {
    let compiled = &*definition.compiled;
    let standard = |(id, parameter): (ir::Id<Parameter>, &Parameter)| {
        let (_, shape) = parameter.ty.numeric()?;
        let object = Annotations(compiled, &parameter.annotations)
            .text(&["Object"])
            .unwrap_or("")
            .to_ascii_lowercase();
        let semantic = parameter
            .semantic
            .as_ref()?
            .to_ascii_lowercase()
            .replace('_', "");
        let meaning = match (semantic.as_str(), object.as_str()) {
            ("position", "camera") => Meaning::CameraPosition,
            _ if object.contains("light") => return None,
            _ => meaning(&semantic)?,
        };
        let suits = matches!(meaning, Meaning::Matrix { .. }) == (shape.rows() > 1);
        Some((
            Place::within(definition, id, "").filter(|_| suits)?,
            meaning,
        ))
    };
    compiled.parameters.iter().filter_map(standard).collect()
}

/// `semantic` is in lower case, without underscores.
fn meaning(semantic: &str) -> Option<Meaning> {
    Some(match semantic {
        "cameraposition" | "worldcameraposition" | "viewposition" | "eyeposition" => {
            Meaning::CameraPosition
        }
        "time" | "time0x" => Meaning::Time,
        "elapsedtime" => Meaning::ElapsedTime,
        "viewportpixelsize" | "viewportdimensions" | "viewportsize" => Meaning::ViewportSize,
        "viewportdimensionsinverse" | "inverseviewportdimensions" => Meaning::ViewportSizeInverse,
        _ => return matrix_meaning(semantic),
    })
}

fn matrix_meaning(mut rest: &str) -> Option<Meaning> {
    let mut take = |spellings: &[&str]| {
        let shorter = spellings
            .iter()
            .find_map(|spelling| rest.strip_prefix(spelling));
        shorter.map(|shorter| rest = shorter).is_some()
    };
    let leading_inverse = take(&["inverse", "inv"]);
    let factors = [
        take(&["world", "model"]),
        take(&["view"]),
        take(&["projection", "proj"]),
    ];
    take(&["matrix"]);
    let inverse = take(&["inverse", "inv", "i"]) || leading_inverse;
    let transpose = take(&["transpose", "t"]);
    let (first, last) = (
        factors.iter().position(|&used| used)?,
        factors.iter().rposition(|&used| used)?,
    );
    let whole = rest.is_empty() && factors[first..=last].iter().all(|&used| used);
    whole.then_some(Meaning::Matrix {
        first,
        last,
        inverse,
        transpose,
    })
}
