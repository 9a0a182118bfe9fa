//! Textures that an HLSL function fills, as `D3DXFillTextureTX` and its cube and volume kin do.

use std::cell::Cell;

use fxport_compiler::{CompiledEffect, Stage};
use fxport_content::{Encoding, Picture, checked_size, full_level_count, level_size, positions};
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{Annotations, Channels, Parameter, Profile, Row, Shader};
use fxport_ir::eval::Evaluator;
use fxport_ir::script::filled_channels;
use fxport_ir::{Object, Type, Usage, Value};

use super::Effect;
use crate::error::{Error, Result};
use crate::texture::{Image, Precision, TextureKind, cube_direction, kind_read_by};

/// The most texels that one call may fill, in all its textures, since the interpreter takes microseconds for each.
const MAX_FILLED_TEXELS: u64 = 1 << 22;

/// The most work that one call may take, in the evaluator's steps.
const MAX_FILL_STEPS: usize = 500_000_000;

/// The side that the DirectX effect viewers gave a texture without `Dimensions`.
const DEFAULT_SIDE: u32 = 64;

impl Effect {
    /// Fills and binds every texture parameter that has a `function` annotation.
    ///
    /// The annotations `Dimensions` (or `width`, `height` and `depth`), `ResourceType`, `Format` and
    /// `MipLevels` describe each texture. The functions see the parameters' current values.
    pub fn fill_textures(&mut self, device: &wgpu::Device) -> Result<()> {
        let (compiled, spent) = (self.compiled().clone(), Spent::default());
        for (_, parameter) in compiled.parameters.iter() {
            let annotations = Annotations(&compiled, &parameter.annotations);
            if let (Type::Object(Object::Texture(_)), Some(function)) =
                (parameter.ty, annotations.text(&["function"]))
            {
                let filler = Filler::new(&compiled, function, &spent)
                    .map_err(|report| self.error(report.at(parameter.span)))?;
                let image = filler.fill(self, describe(annotations, parameter))?;
                self.set_texture(&parameter.name, &image.upload(device)?)?;
            }
        }
        Ok(())
    }

    /// Fills an image, and each of its mip levels, by calling one of the effect's functions for every texel.
    ///
    /// The function takes the texel's centre as `POSITION` and its size as `PSIZE`, and returns `COLOR`.
    pub fn fill_image(
        &self,
        function: &str,
        kind: TextureKind,
        size: [u32; 3],
        precision: Precision,
    ) -> Result<Image> {
        let spent = Spent::default();
        let filler =
            Filler::new(self.compiled(), function, &spent).map_err(|report| self.error(report))?;
        filler.fill(
            self,
            Description {
                kind,
                size,
                precision,
                channels: Channels::Rgba,
                levels: 0,
            },
        )
    }
}

struct Description {
    kind: TextureKind,
    size: [u32; 3],
    precision: Precision,
    channels: Channels,
    /// The number of mip levels, or 0 for a full chain.
    levels: u32,
}

struct Filler<'a> {
    compiled: &'a CompiledEffect,
    shader: Shader,
    spent: &'a Spent,
}

#[derive(Default)]
struct Spent {
    texels: Cell<u64>,
    steps: Cell<usize>,
}

impl<'a> Filler<'a> {
    fn new(compiled: &'a CompiledEffect, name: &str, spent: &'a Spent) -> Result<Self, Report> {
        let functions = || compiled.module.functions.iter();
        let Some((id, function)) = functions().rfind(|(_, function)| function.name == name) else {
            let known = functions().map(|(_, function)| function.name.as_str());
            return Err(
                Report::error(format!("there is no function `{name}` to fill a texture"))
                    .suggest(name, known),
            );
        };
        let profile = Profile::new(Stage::Pixel, 3, 0);
        let shader = Shader::new(&compiled.module, profile, id, Vec::new(), function.span)?;
        if !shader
            .outputs
            .iter()
            .any(|output| output.semantic.usage == Usage::Color)
        {
            return Err(Report::error(format!(
                "`{name}` fills a texture, so it must return a `COLOR`"
            ))
            .at(function.span));
        }
        Ok(Self {
            compiled,
            shader,
            spent,
        })
    }

    fn fill(
        &self,
        effect: &Effect,
        Description {
            kind,
            size,
            precision,
            channels,
            levels,
        }: Description,
    ) -> Result<Image> {
        let size = checked_size(kind, size)?;
        let texels = size.into_iter().map(u64::from).product::<u64>() * kind.faces() as u64;
        self.spent.texels.update(|earlier| earlier + texels);
        Error::check_limit(
            || "the number of texels that functions fill".into(),
            self.spent.texels.get(),
            MAX_FILLED_TEXELS,
        )?;
        let levels = if levels == 0 {
            full_level_count(size)
        } else {
            levels.min(full_level_count(size))
        };
        let rows = effect.model.rows();
        let level = |face, level| self.level(&rows, kind, face, level_size(size, level));
        let encode = |texels: Vec<Row>| {
            precision.encode(texels.into_iter().map(|texel| kept(texel, channels)))
        };
        let level = |face, index| level(face, index).map(encode);
        let faces =
            (0..kind.faces()).map(|face| (0..levels).map(|index| level(face, index)).collect());
        let levels = faces
            .collect::<Result<_, Report>>()
            .map_err(|report| effect.error(report))?;
        Ok(Image(Picture::new(
            kind,
            size,
            Encoding::Plain(precision),
            levels,
        )))
    }

    fn level(
        &self,
        rows: &[Row],
        kind: TextureKind,
        face: usize,
        size: [u32; 3],
    ) -> Result<Vec<Row>, Report> {
        let step = size.map(|side| 1.0 / f64::from(side));
        let texel = |position: [u32; 3]| {
            let [u, v, w] = [0, 1, 2].map(|axis| (f64::from(position[axis]) + 0.5) * step[axis]);
            let (centre, texel_size) = match kind {
                TextureKind::Flat => ([u, v, 0.0], [step[0], step[1], 0.0]),
                TextureKind::Volume => ([u, v, w], step),
                TextureKind::Cube => {
                    let mut texel_size = [2.0 * step[0]; 3];
                    texel_size[face / 2] = 0.0;
                    (
                        cube_direction(face, 2.0 * u - 1.0, 2.0 * v - 1.0),
                        texel_size,
                    )
                }
            };
            self.call(rows, centre, texel_size)
        };
        positions(size).map(texel).collect()
    }

    fn call(&self, rows: &[Row], centre: [f64; 3], texel_size: [f64; 3]) -> Result<Row, Report> {
        let (module, shader) = (&self.compiled.module, &self.shader);
        let signature = module.functions[shader.function].signature();
        let mut arguments: Vec<_> = signature
            .map(|(_, local)| Value::from_elem(0.0, module.components(local.ty)))
            .collect();
        for (input, argument) in shader
            .inputs
            .iter()
            .filter_map(|input| Some((input, input.argument?)))
        {
            let given = if input.semantic.usage == Usage::PointSize {
                texel_size
            } else {
                centre
            };
            for (&component, number) in input.components.iter().zip(given) {
                arguments[argument][component as usize] = number;
            }
        }
        let mut evaluator = Evaluator::new(module, rows);
        let result = evaluator.call(shader.function, &mut arguments)?;
        self.spent
            .steps
            .update(|earlier| earlier + evaluator.steps());
        if self.spent.steps.get() > MAX_FILL_STEPS {
            return Err(Report::error(format!(
                "filling textures is limited to {MAX_FILL_STEPS} steps"
            ))
            .at(shader.span));
        }
        let mut color = [0.0, 0.0, 0.0, 1.0];
        for output in shader
            .outputs
            .iter()
            .filter(|output| output.semantic.usage == Usage::Color)
            .take(1)
        {
            let value = output
                .argument
                .map_or(&result, |argument| &arguments[argument]);
            for (channel, &component) in color.iter_mut().zip(&output.components) {
                *channel = value[component as usize] as f32;
            }
        }
        Ok(color)
    }
}

/// How a colour reads back from a format that lacks some channels.
fn kept([red, green, blue, alpha]: Row, channels: Channels) -> Row {
    match channels {
        Channels::Red => [red, 1.0, 1.0, 1.0],
        Channels::RedGreen => [red, green, 1.0, 1.0],
        Channels::Rgb => [red, green, blue, 1.0],
        Channels::Luminance => [red, red, red, 1.0],
        Channels::LuminanceAlpha => [red, red, red, alpha],
        Channels::Alpha => [0.0, 0.0, 0.0, alpha],
        _ => [red, green, blue, alpha],
    }
}

fn describe(annotations: Annotations, parameter: &Parameter) -> Description {
    let dimensions = annotations.numbers(&["Dimensions"]);
    let side = |axis: usize, name| {
        dimensions
            .get(axis)
            .or(annotations.numbers(&[name]).first())
            .map(|&side| side as u32)
    };
    let named_kind = annotations
        .text(&["ResourceType", "TextureType", "type"])
        .map(str::to_ascii_lowercase);
    let kind = match (parameter.ty, named_kind.as_deref()) {
        (Type::Object(Object::Texture(Some(dimension))), _) => kind_read_by(dimension),
        (_, Some("cube")) => TextureKind::Cube,
        (_, Some("3d" | "volume")) => TextureKind::Volume,
        (_, None) if side(2, "depth").is_some_and(|depth| depth > 1) => TextureKind::Volume,
        _ => TextureKind::Flat,
    };
    let width = side(0, "width").unwrap_or(DEFAULT_SIDE);
    let height = if kind == TextureKind::Cube {
        width
    } else {
        side(1, "height").unwrap_or(DEFAULT_SIDE)
    };
    let format = annotations.text(&["Format"]).unwrap_or_default();
    Description {
        kind,
        size: [width, height, side(2, "depth").unwrap_or(DEFAULT_SIDE)],
        precision: precision(&format.to_ascii_uppercase()),
        channels: filled_channels(format).unwrap_or_default(),
        levels: annotations
            .numbers(&["MipLevels", "Levels"])
            .first()
            .map_or(0, |&levels| levels as u32),
    }
}

/// The precision of a `D3DFORMAT`, from its name in upper case.
fn precision(format: &str) -> Precision {
    let wide = format.contains("16") || format.contains("10");
    match (
        format.contains("U8") || format.contains("U16") || format.contains("U10"),
        wide,
    ) {
        _ if format.contains("32F") => Precision::Float32,
        _ if format.contains("16F") => Precision::Float16,
        (true, true) => Precision::Snorm16,
        (true, false) => Precision::Snorm8,
        (false, true) => Precision::Unorm16,
        (false, false) => Precision::Unorm8,
    }
}
