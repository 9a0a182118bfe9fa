//! A scene's meshes: shapes, OBJ files, and vertices written out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fxport_compiler::Options;
use glam::{Vec2, Vec3, Vec4};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use wgpu::PrimitiveTopology;

use super::shapes::{Shape, Triangles, Vertex};
use super::spelling::Spelling;
use super::{assets, json};
use crate::error::{Error, Result};
use crate::headless::Mesh;
use crate::vertex::fan_indices;

const MAX_CELLS: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Spelling<MeshObject>")]
pub(super) enum MeshSource {
    Shape { shape: Shape, cells: [u32; 2], color: [f32; 4] },
    File(PathBuf),
    Vertices { attributes: BTreeMap<String, Vec<Vec<f32>>>, indices: Option<Vec<u32>>, topology: Topology },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mesh")]
struct MeshObject {
    /// In a file of its own, [`json::read`] checks it.
    #[serde(rename = "version")]
    _version: Option<u32>,
    shape: Option<Shape>,
    cells: Option<[u32; 2]>,
    color: Option<[f32; 4]>,
    attributes: Option<BTreeMap<String, Vec<Vec<f32>>>>,
    indices: Option<Vec<u32>>,
    topology: Option<Topology>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Topology {
    #[default]
    Triangles,
    TriangleStrip,
    TriangleFan,
    Lines,
    LineStrip,
    Points,
}

impl From<Shape> for MeshSource {
    fn from(shape: Shape) -> Self {
        Self::Shape { shape, cells: shape.usual_cells(), color: [1.0; 4] }
    }
}

impl TryFrom<Spelling<MeshObject>> for MeshSource {
    type Error = String;

    fn try_from(spelling: Spelling<MeshObject>) -> Result<Self, String> {
        match spelling {
            Spelling::Text(name) => Self::named(&name),
            Spelling::Object(object) => Self::from_object(object),
            Spelling::Numbers(_) => Err("expected a mesh".into()),
        }
    }
}

impl MeshSource {
    pub fn named(name: &str) -> Result<Self, String> {
        if Path::new(name).extension().is_some() {
            return Ok(Self::File(name.into()));
        }
        let shape = Shape::deserialize(name.into_deserializer());
        shape.map(Self::from).map_err(|error: serde::de::value::Error| {
            format!("{}, or a .obj or .json file", error.to_string().replacen("variant", "shape", 1))
        })
    }

    fn from_object(object: MeshObject) -> Result<Self, String> {
        match object {
            MeshObject {
                shape: Some(shape),
                cells,
                color,
                attributes: None,
                indices: None,
                topology: None,
                ..
            } => {
                let cells = cells.unwrap_or(shape.usual_cells());
                if !(1..=MAX_CELLS).contains(&(u64::from(cells[0]) * u64::from(cells[1]))) {
                    return Err(format!("a shape has from 1 to {MAX_CELLS} cells"));
                }
                Ok(Self::Shape { shape, cells, color: color.unwrap_or([1.0; 4]) })
            }
            MeshObject {
                shape: None,
                cells: None,
                color: None,
                attributes: Some(attributes),
                indices,
                topology,
                ..
            } => Ok(Self::Vertices { attributes, indices, topology: topology.unwrap_or_default() }),
            _ => {
                Err("a mesh has `shape`, `cells` and `color`, or else `attributes`, `indices` and `topology`"
                    .into())
            }
        }
    }

    pub fn is_screen(&self) -> bool {
        matches!(self, Self::Shape { shape: Shape::Screen, .. })
    }

    /// A file's path is ready to open.
    pub fn upload(&self, device: &wgpu::Device, viewport: [u32; 2], options: &Options) -> Result<Mesh> {
        match self {
            &Self::Shape { shape, cells, color } => {
                upload_triangles(device, &shape.triangles(cells, color.into(), viewport))
            }
            Self::Vertices { attributes, indices, topology } => {
                upload_vertices(device, attributes, indices.as_deref(), *topology)
            }
            Self::File(path) => {
                let bytes = assets::read(options, path, assets::MAX_FILE_BYTES)?;
                let mesh = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj"))
                {
                    read_obj(&bytes).and_then(|triangles| upload_triangles(device, &triangles))
                } else {
                    json::read(&bytes)
                        .and_then(Self::from_object)
                        .map_err(Error::geometry)
                        .and_then(|own| own.upload(device, viewport, options))
                };
                mesh.map_err(|error| Error::File { path: path.clone(), reason: error.to_string() })
            }
        }
    }
}

fn upload_triangles(device: &wgpu::Device, mesh: &Triangles) -> Result<Mesh> {
    let column = |value: fn(&Vertex) -> Vec4| {
        Vec::from_iter(mesh.vertices.iter().map(|vertex| value(vertex).to_array()))
    };
    let uv = column(|vertex| vertex.uv.extend(0.0).extend(1.0));
    let attributes: [(_, &[_]); _] = [
        ("POSITION", &column(|vertex| vertex.position.extend(1.0))),
        ("NORMAL", &column(|vertex| vertex.normal.extend(0.0))),
        ("TANGENT", &column(|vertex| vertex.tangent.extend(1.0))),
        ("BINORMAL", &column(|vertex| vertex.binormal.extend(1.0))),
        ("COLOR", &column(|vertex| vertex.color)),
        ("TEXCOORD0", &uv),
        ("TEXCOORD1", &uv),
        ("BLENDWEIGHT", &column(|_| Vec4::X)),
    ];
    Mesh::new(device, &attributes, &mesh.indices)
}

fn upload_vertices(
    device: &wgpu::Device,
    attributes: &BTreeMap<String, Vec<Vec<f32>>>,
    indices: Option<&[u32]>,
    topology: Topology,
) -> Result<Mesh> {
    let columns = attributes.iter().map(|(name, rows)| widen(name, rows)).collect::<Result<Vec<_>>>()?;
    let in_order = 0..columns.first().map_or(0, Vec::len) as u32;
    let attributes =
        Vec::from_iter(attributes.keys().map(String::as_str).zip(columns.iter().map(Vec::as_slice)));
    let topology = match topology {
        Topology::Triangles => PrimitiveTopology::TriangleList,
        Topology::TriangleStrip => PrimitiveTopology::TriangleStrip,
        Topology::Lines => PrimitiveTopology::LineList,
        Topology::LineStrip => PrimitiveTopology::LineStrip,
        Topology::Points => PrimitiveTopology::PointList,
        Topology::TriangleFan => {
            let list = indices.map_or_else(|| fan_indices(in_order), |fan| fan_indices(fan.iter().copied()));
            return Mesh::new(device, &attributes, &list);
        }
    };
    Mesh::with_topology(device, &attributes, indices, topology)
}

/// Missing components are (0, 0, 0, 1).
fn widen(name: &str, rows: &[Vec<f32>]) -> Result<Vec<[f32; 4]>> {
    let widen = |(vertex, row): (usize, &Vec<f32>)| {
        if !(1..=4).contains(&row.len()) {
            return Err(Error::geometry(format!("vertex {vertex} of `{name}` must have 1 to 4 numbers")));
        }
        let mut value = [0.0, 0.0, 0.0, 1.0];
        value[..row.len()].copy_from_slice(row);
        Ok(value)
    };
    rows.iter().enumerate().map(widen).collect()
}

/// OBJ is right-handed with counter-clockwise faces, so z and the order of corners are both turned over.
fn read_obj(bytes: &[u8]) -> Result<Triangles> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let loaded =
        tobj::load_obj_buf(&mut text.as_bytes(), &tobj::GPU_LOAD_OPTIONS, |_| Ok(Default::default()));
    let (models, _) =
        loaded.map_err(|error| Error::geometry(format!("it is not a valid OBJ file: {error}")))?;
    let mut all = Triangles::default();
    for tobj::Model { mesh, .. } in models {
        let first = all.vertices.len() as u32;
        let triple = |list: &[f32], index: usize| list.as_chunks::<3>().0.get(index).copied().map(Vec3::from);
        let mirrored = |list, index| triple(list, index).unwrap_or_default() * Vec3::new(1.0, 1.0, -1.0);
        all.vertices.extend((0..mesh.positions.len() / 3).map(|index| Vertex {
            position: mirrored(&mesh.positions, index),
            normal: mirrored(&mesh.normals, index),
            uv: mesh.texcoords.as_chunks().0.get(index).map_or(Vec2::ZERO, |&[u, v]| Vec2::new(u, 1.0 - v)),
            color: triple(&mesh.vertex_color, index).unwrap_or(Vec3::ONE).extend(1.0),
            ..Vertex::default()
        }));
        all.indices.extend(
            mesh.indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [a, c, b].map(|own| first + own)),
        );
    }
    all.derive_frames();
    Ok(all)
}
