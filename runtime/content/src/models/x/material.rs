//! A mesh's materials, with their textures and effects.

use std::sync::Arc;

use super::FORMAT;
use super::tree::{Data, Object, Tree};
use crate::models::assembly::check_indices;
use crate::models::mmd;
use crate::{EffectDefault, EffectInstance, Map, Material, Result};

/// Reads a `MeshMaterialList`: at least one material, and the place among them of each face's.
pub(super) fn list(tree: &Tree, list: Option<&Object>) -> Result<(Vec<Arc<Material>>, Vec<u32>)> {
    let Some(list) = list else {
        return Ok((vec![Arc::default()], Vec::new()));
    };
    let mut data = list.data();
    let (_count, mut places) = (data.dword()?, data.list(Data::dword)?);
    let objects = tree
        .children(list)?
        .into_iter()
        .filter(|child| child.is("Material"));
    let mut materials = objects
        .map(|object| material(tree, object).map(Arc::new))
        .collect::<Result<Vec<_>>>()?;
    if materials.is_empty() {
        materials.push(Arc::default());
        places.clear();
    }
    check_indices(FORMAT, &places, "material", materials.len())?;
    Ok((materials, places))
}

fn material(tree: &Tree, object: &Object) -> Result<Material> {
    let mut data = object.data();
    let (diffuse, [power], specular, emissive) =
        (data.vec4()?, data.floats()?, data.vec3()?, data.vec3()?);
    let name = object.name.clone();
    let mut material = Material {
        name,
        diffuse,
        power,
        specular,
        emissive,
        ..Material::default()
    };
    for child in tree.children(object)? {
        if child.is("TextureFilename") && material.texture.is_none() {
            mmd::set_textures(&mut material, child.string(0));
        } else if child.is("NormalmapFilename") {
            material.normal_map = Map::named(child.string(0));
        } else if child.is("EffectInstance") {
            material.effect = Some(effect(tree, child)?);
        }
    }
    Ok(material)
}

fn effect(tree: &Tree, object: &Object) -> Result<EffectInstance> {
    let mut defaults = Vec::new();
    for child in tree.children(object)? {
        let value = if child.is("EffectParamFloats") {
            EffectDefault::Floats(child.data().list(Data::floats::<1>)?.into_flattened())
        } else if child.is("EffectParamDWord") {
            EffectDefault::Dword(child.data().dword()?)
        } else if child.is("EffectParamString") {
            EffectDefault::String(child.string(1).into())
        } else {
            continue;
        };
        defaults.push((child.string(0).into(), value));
    }
    Ok(EffectInstance {
        file: object.string(0).into(),
        defaults,
    })
}
