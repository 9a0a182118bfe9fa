//! PMX 2.0 and 2.1, MikuMikuDance's later format. What follows the morphs is for editors and physics.

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use glam::Vec4;

use super::mmd::{self, Blend};
use super::reader::Reader;
use crate::{Bone, Edge, Map, Material, Model, Result, SphereMode};

/// The file's encoding, and the bytes in an index of each kind.
struct Header {
    encoding: &'static Encoding,
    vertex: usize,
    texture: usize,
    material: usize,
    bone: usize,
    morph: usize,
    body: usize,
}

pub(super) fn decode(file: &[u8]) -> Result<Model> {
    let mut reader = Reader {
        format: "PMX",
        rest: file,
    };
    let [b'P', b'M', b'X', _, _, _, _, _, setting_count] = reader.array()? else {
        return Err(reader.invalid("it does not start with `PMX`"));
    };
    let &[encoding @ 0..=1, uv_sets @ 0..=4, a, b, c, d, e, f, ..] =
        reader.take(setting_count.into())?
    else {
        return Err(
            reader.invalid("its header has no known encoding, or more than 4 extra UV sets")
        );
    };
    let sizes = [a, b, c, d, e, f].map(usize::from);
    if let Some(size) = sizes.iter().find(|size| !matches!(size, 1 | 2 | 4)) {
        return Err(reader.invalid(format_args!("an index cannot have {size} bytes")));
    }
    let [vertex, texture, material, bone, morph, body] = sizes;
    let encoding = if encoding == 0 { UTF_16LE } else { UTF_8 };
    let header = Header {
        encoding,
        vertex,
        texture,
        material,
        bone,
        morph,
        body,
    };
    let _name_and_comment = (header.name(&mut reader)?, header.name(&mut reader)?);

    let mut model = Model::default();
    model
        .extras
        .extend((1..=uv_sets).map(|set| (format!("TEXCOORD{set}"), Vec::new())));
    let blends = reader.counted_list(|reader| {
        model.vertices.push(mmd::vertex(reader)?);
        for values in model.extras.values_mut() {
            values.push(reader.vec4()?);
        }
        let blend = header.blend(reader)?;
        model.edge_factors.push(reader.float()?);
        model.check_size()?;
        Ok(blend)
    })?;
    model.indices = reader.counted_list(|reader| unsigned(reader, header.vertex))?;
    let maps = reader.counted_list(|reader| Ok(Map::named(&header.text(reader)?)))?;
    let materials = reader.counted_list(|reader| header.material(reader, &maps))?;
    model.bones = reader.counted_list(|reader| header.bone(reader))?;
    model.morphs = reader.counted_list(|reader| header.morph(reader))?;
    mmd::finish(reader, model, &blends, materials)
}

fn unsigned(reader: &mut Reader, bytes: usize) -> Result<u32> {
    Ok(reader
        .take(bytes)?
        .iter()
        .rev()
        .fold(0, |bits, &byte| bits << 8 | u32::from(byte)))
}

/// An index of anything but a vertex is -1 for none.
fn optional(reader: &mut Reader, bytes: usize) -> Result<Option<u32>> {
    Ok(Some(unsigned(reader, bytes)?).filter(|&index| index != u32::MAX >> (32 - 8 * bytes)))
}

impl Header {
    fn text(&self, reader: &mut Reader) -> Result<String> {
        Ok(self
            .encoding
            .decode_without_bom_handling(reader.counted(1)?)
            .0
            .into())
    }

    /// The Japanese name. An English one follows it.
    fn name(&self, reader: &mut Reader) -> Result<String> {
        let name = self.text(reader)?;
        reader.counted(1)?;
        Ok(name)
    }

    fn blend(&self, reader: &mut Reader) -> Result<Blend> {
        let kind = reader.byte()?;
        let mut bone = || optional(reader, self.bone);
        match kind {
            0 => Ok(Blend {
                bones: [bone()?, None, None, None],
                weights: Vec4::X,
            }),
            1 | 3 => {
                let blend = Blend::of_two([bone()?, bone()?], reader.float()?);
                // SDEF adds three points, which matter only in motion.
                reader.take(if kind == 3 { 36 } else { 0 })?;
                Ok(blend)
            }
            2 | 4 => Ok(Blend {
                bones: [bone()?, bone()?, bone()?, bone()?],
                weights: reader.vec4()?,
            }),
            _ => Err(reader.invalid(format_args!(
                "a vertex has weights of the unknown kind {kind}"
            ))),
        }
    }

    /// With the number of its indices.
    fn material(&self, reader: &mut Reader, maps: &[Option<Map>]) -> Result<(Material, u32)> {
        let map = |reader: &mut Reader| {
            optional(reader, self.texture).map(|index| maps.get(index? as usize)?.clone())
        };
        let name = self.name(reader)?;
        let (diffuse, specular, power, ambient) = (
            reader.vec4()?,
            reader.vec3()?,
            reader.float()?,
            reader.vec3()?,
        );
        let flags = reader.byte()?;
        let [
            two_sided,
            casts_ground_shadow,
            casts_shadow,
            receives_shadow,
            is_drawn,
        ] = std::array::from_fn(|bit| flags >> bit & 1 != 0);
        let edge = Edge {
            is_drawn,
            color: reader.vec4()?,
            size: reader.float()?,
        };
        let (texture, sphere) = (map(reader)?, map(reader)?);
        let sphere_map = sphere.zip(match reader.byte()? {
            1 => Some(SphereMode::Multiply),
            2 => Some(SphereMode::Add),
            3 => Some(SphereMode::SubTexture),
            _ => None,
        });
        let toon_map = if reader.byte()? == 0 {
            map(reader)?
        } else {
            mmd::stock_toon(reader.byte()?)
        };
        let _note = reader.counted(1)?;
        let material = Material {
            name,
            diffuse,
            ambient,
            specular,
            power,
            texture,
            sphere_map,
            toon_map,
            edge,
            two_sided,
            casts_ground_shadow,
            casts_shadow,
            receives_shadow,
            ..Material::default()
        };
        Ok((material, reader.dword()?))
    }

    fn bone(&self, reader: &mut Reader) -> Result<Bone> {
        let bone = Bone {
            name: self.name(reader)?,
            position: reader.vec3()?,
        };
        let _parent_and_layer = reader.take(self.bone + 4)?;
        let flags = reader.word()?;
        let field = |mask: u16, bytes| if flags & mask != 0 { bytes } else { 0 };
        let tail = if flags & 1 != 0 { self.bone } else { 12 };
        let (inheritance, fixed_axis) = (field(0x300, self.bone + 4), field(0x400, 12));
        let (local_axes, outer_parent) = (field(0x800, 24), field(0x2000, 4));
        reader.take(tail + inheritance + fixed_axis + local_axes + outer_parent)?;
        let has_ik_chain = flags & 0x20 != 0;
        if has_ik_chain {
            reader.take(self.bone + 8)?;
            for _ in 0..reader.dword()? {
                reader.take(self.bone)?;
                let angle_limits = if reader.byte()? != 0 { 24 } else { 0 };
                reader.take(angle_limits)?;
            }
        }
        Ok(bone)
    }

    fn morph(&self, reader: &mut Reader) -> Result<String> {
        let name = self.name(reader)?;
        let [_panel, kind] = reader.array()?;
        reader.counted(match kind {
            0 | 9 => self.morph + 4,
            1 => self.vertex + 12,
            2 => self.bone + 28,
            3..=7 => self.vertex + 16,
            8 => self.material + 113,
            10 => self.body + 25,
            _ => return Err(reader.invalid(format_args!("a morph is of the unknown kind {kind}"))),
        })?;
        Ok(name)
    }
}
