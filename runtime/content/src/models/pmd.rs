//! PMD, MikuMikuDance's first format. Names are Shift-JIS, in fields of a fixed size.

use super::mmd::{self, Blend};
use super::reader::Reader;
use super::text::before_nul;
use crate::{Bone, Map, Material, Model, Result};

const NAME_BYTES: usize = 20;
const COMMENT_BYTES: usize = 256;
const GROUP_NAME_BYTES: usize = 50;
const TOON_NAME_BYTES: usize = 100;

pub(super) fn decode(file: &[u8]) -> Result<Model> {
    let mut reader = Reader {
        format: "PMD",
        rest: file,
    };
    if reader.take(3)? != b"Pmd" {
        return Err(reader.invalid("it does not start with `Pmd`"));
    }
    reader.take(size_of::<f32>() + NAME_BYTES + COMMENT_BYTES)?;
    let mut model = Model::default();
    let blends = reader.counted_list(|reader| {
        model.vertices.push(mmd::vertex(reader)?);
        let bones = [reader.word()?, reader.word()?].map(|bone| Some(bone.into()));
        let [percent, no_edge] = reader.array()?;
        model.edge_factors.push(f32::from(no_edge == 0));
        model.check_size()?;
        Ok(Blend::of_two(bones, f32::from(percent) / 100.0))
    })?;
    model.indices = reader.counted_list(|reader| reader.word().map(u32::from))?;
    let materials = reader.counted_list(material)?;
    let count = reader.word()?;
    model.bones = reader.list(count, bone)?;
    for _ in 0..reader.word()? {
        skip_ik_chain(&mut reader)?;
    }
    let count = reader.word()?;
    model.morphs = reader.list(count, morph)?.into_iter().flatten().collect();
    // The oldest files end before their toon maps.
    let toons = toons(reader, &model).ok();
    let with_toon = |(material, toon, count): (Material, u8, u32)| {
        let own = toons
            .as_ref()
            .and_then(|toons| toons.get(usize::from(toon))?.clone());
        (
            Material {
                toon_map: own.or_else(|| mmd::stock_toon(toon)),
                ..material
            },
            count,
        )
    };
    mmd::finish(
        reader,
        model,
        &blends,
        materials.into_iter().map(with_toon).collect(),
    )
}

fn name(reader: &mut Reader, bytes: usize) -> Result<String> {
    let (text, _) =
        encoding_rs::SHIFT_JIS.decode_without_bom_handling(before_nul(reader.take(bytes)?));
    // The field may end in the middle of a letter.
    Ok(text.trim_end_matches(char::REPLACEMENT_CHARACTER).into())
}

/// With the number of its toon map, and that of its indices.
fn material(reader: &mut Reader) -> Result<(Material, u8, u32)> {
    let (diffuse, power, specular, ambient) = (
        reader.vec4()?,
        reader.float()?,
        reader.vec3()?,
        reader.vec3()?,
    );
    let [toon, edge] = reader.array()?;
    let count = reader.dword()?;
    // The format has no flags, so MikuMikuDance takes these from the opacity and the edge.
    let has_shadow = (diffuse.w - 0.98).abs() > 1e-6;
    let mut material = Material {
        diffuse,
        power,
        specular,
        ambient,
        two_sided: diffuse.w < 1.0,
        casts_ground_shadow: edge != 0,
        casts_shadow: has_shadow,
        receives_shadow: has_shadow,
        ..Material::default()
    };
    material.edge.is_drawn = edge != 0;
    mmd::set_textures(&mut material, &name(reader, NAME_BYTES)?);
    Ok((material, toon, count))
}

fn bone(reader: &mut Reader) -> Result<Bone> {
    let name = name(reader, NAME_BYTES)?;
    let _parent_tail_kind_and_target = reader.take(7)?;
    Ok(Bone {
        name,
        position: reader.vec3()?,
    })
}

fn skip_ik_chain(reader: &mut Reader) -> Result<()> {
    let [_, _, _, _, links, ..] = reader.array::<11>()?;
    reader.take(2 * usize::from(links)).map(drop)
}

/// The morph of kind 0 is none: it lists the vertices that the others move.
fn morph(reader: &mut Reader) -> Result<Option<String>> {
    let (name, vertices, kind) = (name(reader, NAME_BYTES)?, reader.dword()?, reader.byte()?);
    reader.take((vertices as usize).saturating_mul(16))?;
    Ok((kind != 0).then_some(name))
}

/// They follow the lists for the editor's panels, and the English names.
fn toons(mut reader: Reader, model: &Model) -> Result<Vec<Option<Map>>> {
    let shown_morphs = usize::from(reader.byte()?);
    reader.take(2 * shown_morphs)?;
    let groups = usize::from(reader.byte()?);
    reader.take(groups * GROUP_NAME_BYTES)?;
    let _shown_bones = reader.counted(3)?;
    if reader.byte()? != 0 {
        let names = 1 + model.bones.len() + model.morphs.len();
        reader.take(names * NAME_BYTES + COMMENT_BYTES + groups * GROUP_NAME_BYTES)?;
    }
    reader.list(10_u32, |reader| {
        Ok(Map::named(&name(reader, TOON_NAME_BYTES)?))
    })
}
