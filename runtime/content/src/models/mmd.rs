//! What MikuMikuDance's formats have in common. Its space is Direct3D's, so nothing is turned over.

use std::sync::Arc;

use glam::Vec4;

use super::assembly::{BLEND_INDICES, BLEND_WEIGHT, check_indices};
use super::reader::Reader;
use crate::{Map, Material, Model, Result, SphereMode, Subset, Vertex};

/// Reads the start of a vertex.
pub(super) fn vertex(reader: &mut Reader) -> Result<Vertex> {
    let vertex = Vertex::at(reader.vec3()?);
    Ok(Vertex {
        normal: reader.vec3()?,
        uv: reader.vec2()?,
        ..vertex
    })
}

/// A vertex's bones and their weights.
pub(super) struct Blend {
    pub bones: [Option<u32>; 4],
    pub weights: Vec4,
}

impl Blend {
    pub fn of_two([first, second]: [Option<u32>; 2], weight: f32) -> Self {
        Self {
            bones: [first, second, None, None],
            weights: Vec4::new(weight, 1.0 - weight, 0.0, 0.0),
        }
    }
}

/// Completes a model that has its bones. Each material comes with the number of indices that it takes.
pub(super) fn finish(
    reader: Reader,
    mut model: Model,
    blends: &[Blend],
    materials: Vec<(Material, u32)>,
) -> Result<Model> {
    check_indices(
        reader.format,
        &model.indices,
        "vertex",
        model.vertices.len(),
    )?;
    let mut start = 0;
    for (number, (material, count)) in materials.into_iter().enumerate() {
        let left = model.indices.len() as u32 - start;
        if count > left || !count.is_multiple_of(3) {
            return Err(reader.invalid(format_args!(
                "material {number} cannot take {count} of the {left} indices left"
            )));
        }
        model.subsets.push(Subset {
            indices: start..start + count,
            material: Arc::new(material),
        });
        start += count;
    }
    // Only materials are drawn.
    model.indices.truncate(start as usize);
    let (indices, weights) = (blends.iter())
        .map(|blend| {
            let bones = blend
                .bones
                .map(|bone| bone.filter(|&bone| (bone as usize) < model.bones.len()));
            let weights = Vec4::select(
                bones.map(|bone| bone.is_some()).into(),
                blend.weights,
                Vec4::ZERO,
            );
            (
                Vec4::from(bones.map(|bone| bone.unwrap_or(0) as f32)),
                weights,
            )
        })
        .unzip();
    model.extras.extend([
        (BLEND_INDICES.into(), indices),
        (BLEND_WEIGHT.into(), weights),
    ]);
    model.finish()
}

/// In PMD and `.x` files one field holds a texture, a sphere map, or both: `skin.bmp*shine.spa`.
pub(super) fn set_textures(material: &mut Material, names: &str) {
    for name in names.splitn(2, '*') {
        let Some(map) = Map::named(name) else {
            continue;
        };
        match name
            .trim()
            .rsplit_once('.')
            .map(|(_, ending)| ending.to_ascii_lowercase())
            .as_deref()
        {
            Some("spa") => material.sphere_map = Some((map, SphereMode::Add)),
            ending if ending == Some("sph") || material.texture.is_some() => {
                material.sphere_map = Some((map, SphereMode::Multiply));
            }
            _ => material.texture = Some(map),
        }
    }
}

/// One of the ten ramps that come with MikuMikuDance, counted from 0.
pub(super) fn stock_toon(number: u8) -> Option<Map> {
    (number < 10).then(|| Map::File(format!("toon{:02}.bmp", number + 1).into()))
}
