//! The `.mtl` files that hold an OBJ file's materials.
//!
//! Models often travel without them, so a file that is absent or a line that makes no sense is passed over.

use std::collections::HashMap;

use glam::Vec3;

use super::{Neighbours, text};
use crate::{Map, Material, Result, check_limit};

const MAX_FILES: u64 = 256;

/// The materials by name. `statements` are what follows each `mtllib`.
pub(super) fn read(
    statements: &[String],
    neighbours: &mut Neighbours,
) -> Result<HashMap<String, Material>> {
    let (mut materials, mut found) = (HashMap::new(), HashMap::new());
    let mut add_file = |name| {
        let is_there = *found.entry(name).or_insert_with(|| {
            neighbours(name)
                .map(|file| add_materials(&text::decode(&file), &mut materials))
                .is_ok()
        });
        check_limit(
            "the model's number of material files",
            found.len() as u64,
            MAX_FILES,
        )
        .map(|()| is_there)
    };
    for statement in statements {
        // Spaces should part several names, but exporters also write one name that has them.
        if !add_file(statement.as_str())? {
            for name in statement.split(' ') {
                add_file(name)?;
            }
        }
    }
    Ok(materials)
}

fn add_materials(text: &str, materials: &mut HashMap<String, Material>) {
    let mut current = None;
    for line in text.split(['\n', '\r']) {
        match &Vec::from_iter(
            line.split_whitespace()
                .take_while(|word| !word.starts_with('#')),
        )[..]
        {
            ["newmtl", name @ ..] => {
                let name = name.join(" ");
                current = Some(materials.entry(name.clone()).or_insert(Material {
                    name,
                    ..Material::default()
                }));
            }
            [keyword, rest @ ..] => current
                .iter_mut()
                .for_each(|material| set(material, keyword, rest)),
            [] => {}
        }
    }
}

fn set(material: &mut Material, keyword: &str, words: &[&str]) {
    let color = match Vec::from_iter(
        words
            .iter()
            .map_while(|word| text::number::<f32>(word).ok()),
    )[..]
    {
        [red, green, blue, ..] => Some(Vec3::new(red, green, blue)),
        [grey, ..] => Some(Vec3::splat(grey)),
        [] => None,
    };
    match (&*keyword.to_ascii_lowercase(), color) {
        ("kd", Some(color)) => material.diffuse = color.extend(material.diffuse.w),
        ("ka", Some(color)) => material.ambient = color,
        ("ks", Some(color)) => material.specular = color,
        ("ke", Some(color)) => material.emissive = color,
        ("ns", Some(value)) => material.power = value.x,
        ("d", Some(value)) => material.diffuse.w = value.x,
        ("tr", Some(value)) => material.diffuse.w = 1.0 - value.x,
        ("map_kd", _) => material.texture = map(words),
        ("map_ks", _) => material.specular_map = map(words),
        ("map_ke", _) => material.emissive_map = map(words),
        ("map_bump" | "bump" | "norm", _) => material.normal_map = map(words),
        _ => {}
    }
}

/// The name comes after options such as `-clamp on` and `-s 2 2 1`, and may have spaces.
fn map(mut words: &[&str]) -> Option<Map> {
    while let [option, _, rest @ ..] = words
        && option.starts_with('-')
    {
        words = &rest[rest
            .iter()
            .take_while(|word| word.parse::<f32>().is_ok())
            .count()..];
    }
    Map::named(&words.join(" "))
}
