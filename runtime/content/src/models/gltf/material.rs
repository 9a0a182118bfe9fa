//! glTF's metallic and rough materials, as the nearest that Direct3D 9's lighting has.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::buffers::{Buffers, Uri};
use super::entry;
use super::schema::{self, Document, Source, TextureUse};
use crate::{Map, Material, Result};

/// What a surface that is no metal reflects.
const DIELECTRIC: Vec3 = Vec3::splat(0.04);

pub(super) fn all(document: &Document, buffers: &Buffers) -> Result<Vec<Arc<Material>>> {
    let images = document
        .images
        .iter()
        .map(|source| image(source, buffers))
        .collect::<Result<Vec<_>>>()?;
    let map = |used: &Option<TextureUse>| {
        let texture = used
            .as_ref()
            .map(|used| entry(&document.textures, used.index, "texture"))
            .transpose()?;
        texture
            .and_then(|texture| texture.source)
            .map_or(Ok(None), |source| entry(&images, source, "image").cloned())
    };
    let material = |own: &schema::Material| {
        let surface = &own.pbr_metallic_roughness;
        let color = surface.base_color_factor.map_or(Vec4::ONE, Vec4::from);
        let is_opaque = own.alpha_mode.as_ref().is_none_or(|mode| mode == "OPAQUE");
        Ok(Arc::new(Material {
            name: own.name.clone(),
            diffuse: if is_opaque { color.with_w(1.0) } else { color },
            specular: DIELECTRIC.lerp(color.truncate(), surface.metallic_factor.unwrap_or(1.0)),
            // Blinn's highlight of this power is as wide as the rough surface's.
            power: (2.0 / surface.roughness_factor.unwrap_or(1.0).powi(4) - 2.0).clamp(1.0, 1024.0),
            emissive: own.emissive_factor.into(),
            texture: map(&surface.base_color_texture)?,
            normal_map: map(&own.normal_texture)?,
            emissive_map: map(&own.emissive_texture)?,
            two_sided: own.double_sided,
            ..Material::default()
        }))
    };
    document.materials.iter().map(material).collect()
}

fn image(source: &Source, buffers: &Buffers) -> Result<Option<Map>> {
    Ok(
        match (
            source.uri.as_deref().map(Uri::parse).transpose()?,
            source.buffer_view,
        ) {
            (Some(Uri::File(name)), _) => Map::named(&name),
            (Some(Uri::Data(file)), _) => Some(Map::Embedded(file.into())),
            (None, Some(view)) => {
                let file = buffers.view(view)?;
                buffers.allowance.spend(file.len() / size_of::<f32>())?;
                Some(Map::Embedded(file.into()))
            }
            (None, None) => None,
        },
    )
}
