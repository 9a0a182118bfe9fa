//! 3D Studio's `.3ds` files: chunks inside chunks, each with its kind and length.
//!
//! The vertices are stored in their places, so the keyframer's chunks are passed over. The space is right-handed
//! with z up, and exchanging y with z mends both.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::assembly::check_indices;
use super::reader::Reader;
use super::text::{self, before_nul};
use crate::{Map, Material, Model, Result, Vertex};

const MAIN: u16 = 0x4D4D;
const EDITOR: u16 = 0x3D3D;
const OBJECT: u16 = 0x4000;
const MESH: u16 = 0x4100;
const POSITIONS: u16 = 0x4110;
const FACES: u16 = 0x4120;
const FACES_OF_MATERIAL: u16 = 0x4130;
const COORDINATES: u16 = 0x4140;
const SMOOTHING_GROUPS: u16 = 0x4150;
const MATERIAL: u16 = 0xAFFF;

type Materials = HashMap<String, Arc<Material>>;

pub(super) fn decode(file: &[u8]) -> Result<Model> {
    let mut reader = Reader {
        format: "3DS",
        rest: file,
    };
    let (kind, _length) = (reader.word()?, reader.dword()?);
    if kind != MAIN {
        return Err(reader.invalid("it does not start with a main chunk"));
    }
    let editor = Chunks::of(reader)?
        .find(EDITOR)
        .ok_or_else(|| reader.invalid("it has no objects"))?;
    let editor = Chunks::of(editor)?;
    let mut materials = Materials::new();
    for chunk in editor.all(MATERIAL) {
        let material = material(chunk)?;
        materials.insert(material.name.clone(), Arc::new(material));
    }
    let mut model = Model::default();
    for mut object in editor.all(OBJECT) {
        name(&mut object)?;
        for chunk in Chunks::of(object)?.all(MESH) {
            model.append(mesh(&Chunks::of(chunk)?, &materials)?)?;
        }
    }
    model.transform(Mat4::from_cols(Vec4::X, Vec4::Z, Vec4::Y, Vec4::W));
    model.finish()
}

struct Chunks<'a>(Vec<(u16, Reader<'a>)>);

impl<'a> Chunks<'a> {
    fn of(mut reader: Reader<'a>) -> Result<Self> {
        const HEADER_BYTES: usize = 6;
        let mut chunks = Vec::new();
        while reader.rest.len() >= HEADER_BYTES {
            let (kind, length) = (reader.word()?, reader.dword()? as usize);
            chunks.push((
                kind,
                Reader {
                    rest: reader.take(length.saturating_sub(HEADER_BYTES))?,
                    ..reader
                },
            ));
        }
        Ok(Self(chunks))
    }

    fn all(&self, kind: u16) -> impl Iterator<Item = Reader<'a>> {
        self.0
            .iter()
            .filter(move |&&(own, _)| own == kind)
            .map(|&(_, chunk)| chunk)
    }

    fn find(&self, kind: u16) -> Option<Reader<'a>> {
        self.all(kind).next()
    }

    /// The entries of a chunk that starts with their number.
    fn list<T>(
        &self,
        kind: u16,
        entry: impl FnMut(&mut Reader<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let Some(mut chunk) = self.find(kind) else {
            return Ok(Vec::new());
        };
        let count = chunk.word()?;
        chunk.list(count, entry)
    }
}

fn name(reader: &mut Reader) -> Result<String> {
    let name = before_nul(reader.rest);
    reader.take(name.len() + 1)?;
    Ok(text::decode(name).into())
}

fn mesh(chunks: &Chunks, materials: &Materials) -> Result<Model> {
    let mut mesh = Model::default();
    let Some(mut chunk) = chunks.find(FACES) else {
        return Ok(mesh);
    };
    mesh.vertices = chunks.list(POSITIONS, |chunk| chunk.vec3().map(Vertex::at))?;
    for (vertex, uv) in mesh
        .vertices
        .iter_mut()
        .zip(chunks.list(COORDINATES, Reader::vec2)?)
    {
        vertex.uv = Vec2::new(uv.x, 1.0 - uv.y);
    }
    let count = chunk.word()?;
    let mut faces = chunk.list(count, |chunk| {
        let (corners, _flags) = ([chunk.word()?, chunk.word()?, chunk.word()?], chunk.word()?);
        Ok(corners.map(u32::from))
    })?;
    check_indices(
        chunk.format,
        faces.as_flattened(),
        "vertex",
        mesh.vertices.len(),
    )?;

    let details = Chunks::of(chunk)?;
    if let Some(mut chunk) = details.find(SMOOTHING_GROUPS) {
        mesh.vertices = smooth(
            &mesh.vertices,
            &mut faces,
            &chunk.list(count, Reader::dword)?,
        );
    }
    let (mut used, mut places) = (Vec::new(), vec![None; faces.len()]);
    for mut chunk in details.all(FACES_OF_MATERIAL) {
        let (name, count) = (name(&mut chunk)?, chunk.word()?);
        let members = chunk.list(count, |chunk| chunk.word().map(u32::from))?;
        check_indices(chunk.format, &members, "face", faces.len())?;
        members
            .into_iter()
            .for_each(|face| places[face as usize] = Some(used.len()));
        used.push(materials.get(&name).cloned().unwrap_or_default());
    }
    let plain = used.len();
    used.extend(places.contains(&None).then(Arc::default));
    mesh.set_triangles(
        places
            .into_iter()
            .map(|place| place.unwrap_or(plain))
            .zip(faces)
            .collect(),
        used,
    );
    Ok(mesh)
}

/// Makes vertices with normals, and points the faces at them. Each face has a bit for each of its groups.
/// Faces are smoothed by where they meet, since a seam in the texture parts their vertices.
fn smooth(vertices: &[Vertex], faces: &mut [[u32; 3]], groups: &[u32]) -> Vec<Vertex> {
    let position = |index: u32| vertices[index as usize].position;
    let normal = |[a, b, c]: [u32; 3]| (position(b) - position(a)).cross(position(c) - position(a));
    let meetings = |index: u32, groups: u32| {
        // Adding 0 makes -0 the same place.
        let place = (position(index) + 0.0).to_array().map(f32::to_bits);
        (0..u32::BITS)
            .filter(move |bit| groups >> bit & 1 != 0)
            .map(move |bit| (place, bit))
    };
    let mut sums = HashMap::<_, Vec3>::new();
    for (&face, &groups) in faces.iter().zip(groups) {
        for meeting in face.into_iter().flat_map(|index| meetings(index, groups)) {
            *sums.entry(meeting).or_default() += normal(face);
        }
    }
    let (mut smoothed, mut known) = (Vec::new(), HashMap::new());
    for (face, &groups) in faces.iter_mut().zip(groups) {
        let flat = normal(*face).normalize_or_zero();
        for index in face {
            let normal = meetings(*index, groups)
                .map(|meeting| sums[&meeting])
                .sum::<Vec3>()
                .normalize_or(flat);
            *index = *known
                .entry((*index, normal.to_array().map(f32::to_bits)))
                .or_insert_with(|| {
                    smoothed.push(Vertex {
                        normal,
                        ..vertices[*index as usize]
                    });
                    smoothed.len() as u32 - 1
                });
        }
    }
    smoothed
}

fn material(chunk: Reader) -> Result<Material> {
    let mut material = Material::default();
    let (mut strength, mut glow) = (1.0, 0.0);
    for (kind, mut chunk) in Chunks::of(chunk)?.0 {
        match kind {
            0xA000 => material.name = name(&mut chunk)?,
            0xA010 => material.ambient = amount(chunk)?,
            0xA020 => material.diffuse = amount(chunk)?.extend(material.diffuse.w),
            0xA030 => material.specular = amount(chunk)?,
            // This is how 3ds Max turns glossiness into a power.
            0xA040 => material.power = (10.0 * amount(chunk)?.x).exp2(),
            0xA041 => strength = amount(chunk)?.x,
            0xA050 => material.diffuse.w = 1.0 - amount(chunk)?.x,
            0xA081 => material.two_sided = true,
            0xA084 => glow = amount(chunk)?.x,
            0xA200 => material.texture = map(chunk)?,
            0xA204 => material.specular_map = map(chunk)?,
            0xA230 => material.normal_map = map(chunk)?,
            0xA33D => material.emissive_map = map(chunk)?,
            _ => {}
        }
    }
    Ok(Material {
        specular: material.specular * strength,
        emissive: material.diffuse.truncate() * glow,
        ..material
    })
}

/// A colour, or a percentage as a grey. Either is in floats or in whole numbers.
fn amount(mut chunk: Reader) -> Result<Vec3> {
    let (kind, _length) = (chunk.word()?, chunk.dword()?);
    match kind {
        0x10 | 0x13 => chunk.vec3(),
        0x11 | 0x12 => Ok(Vec3::from(chunk.array()?.map(f32::from)) / 255.0),
        0x30 => Ok(Vec3::splat(f32::from(chunk.word()?) / 100.0)),
        0x31 => Ok(Vec3::splat(chunk.float()? / 100.0)),
        _ => Err(chunk.invalid(format_args!(
            "a material has chunk {kind:#06X} for a colour or a percentage"
        ))),
    }
}

fn map(chunk: Reader) -> Result<Option<Map>> {
    const FILE_NAME: u16 = 0xA300;
    Chunks::of(chunk)?
        .find(FILE_NAME)
        .map_or(Ok(None), |mut chunk| Ok(Map::named(&name(&mut chunk)?)))
}
