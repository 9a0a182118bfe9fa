//! Wavefront OBJ files. Vertices, faces and materials are read, and every other statement is passed over.
//!
//! OBJ is right-handed with counter-clockwise faces, and its v runs upwards, so z, the order of corners and v
//! are all turned over.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::text::{self, number};
use super::{Neighbours, mtl, polygon};
use crate::{Error, Material, Model, Result, Vertex};

/// A corner's places among the positions, texture coordinates and normals.
type Corner = [Option<usize>; 3];

#[derive(Default)]
struct Lists {
    /// With their colours.
    positions: Vec<[Vec3; 2]>,
    coordinates: Vec<Vec2>,
    normals: Vec<Vec3>,
    faces: Vec<Face>,
    group: usize,
    /// What follows each `mtllib`.
    libraries: Vec<String>,
    /// The materials' names, each with the number of its subset.
    subsets: HashMap<String, usize>,
    /// That of the latest `usemtl`, until a face takes it up.
    next_material: Option<String>,
    subset: usize,
}

struct Face {
    line: usize,
    /// Groups share no vertices, so the normals that are derived keep the edge between two groups sharp.
    group: usize,
    subset: usize,
    corners: Vec<Corner>,
}

pub(super) fn decode(file: &[u8], neighbours: &mut Neighbours) -> Result<Model> {
    let text = text::decode(file);
    // DOS ended a text with Ctrl-Z.
    let text = text
        .split('\x1A')
        .next()
        .unwrap_or_default()
        .replace("\r\n", "\n");
    let (mut lists, mut words) = (
        Lists {
            next_material: Some(String::new()),
            ..Lists::default()
        },
        Vec::new(),
    );
    let mut lines = (1..).zip(text.split(['\n', '\r']).map(without_comment));
    while let Some((line, mut part)) = lines.next() {
        words.clear();
        while let Some(start) = part.strip_suffix('\\') {
            words.extend(start.split_whitespace());
            // After a name, a backslash is more likely part of a Windows path or of a Shift-JIS letter.
            let goes_on = words
                .first()
                .is_some_and(|word| matches!(*word, "v" | "vt" | "vn" | "f"));
            part = if goes_on {
                lines.next().map_or("", |(_, next)| next)
            } else {
                ""
            };
        }
        words.extend(part.split_whitespace());
        lists
            .add(line, &words)
            .map_err(|reason| fault(line, reason))?;
    }
    lists.model(neighbours)
}

/// The `#` in Visual C++'s `1.#IND` and `1.#QNAN` starts no comment.
fn without_comment(line: &str) -> &str {
    let in_number =
        |at: usize| line[..at].ends_with("1.") && line[at + 1..].starts_with(char::is_uppercase);
    let start = line
        .match_indices('#')
        .map(|(at, _)| at)
        .find(|&at| !in_number(at));
    line[..start.unwrap_or(line.len())].trim_end()
}

fn fault(line: usize, reason: String) -> Error {
    Error::Invalid(format!(
        "it is not a valid OBJ file: on line {line}, {reason}"
    ))
}

impl Lists {
    fn add(&mut self, line: usize, words: &[&str]) -> Result<(), String> {
        let [keyword, rest @ ..] = words else {
            return Ok(());
        };
        let numbers = || {
            rest.iter()
                .map(|word| number(word))
                .collect::<Result<Vec<f32>, _>>()
        };
        match *keyword {
            "v" => self.positions.push(match numbers()?[..] {
                [x, y, z, red, green, blue, ..] => {
                    [Vec3::new(x, y, -z), Vec3::new(red, green, blue)]
                }
                [x, y, z, ..] => [Vec3::new(x, y, -z), Vec3::ONE],
                _ => return Err("`v` needs three numbers".into()),
            }),
            "vt" => self.coordinates.push(match numbers()?[..] {
                [u, v, ..] => Vec2::new(u, 1.0 - v),
                [u] => Vec2::new(u, 1.0),
                [] => return Err("`vt` needs a number".into()),
            }),
            "vn" => self.normals.push(match numbers()?[..] {
                [x, y, z, ..] => Vec3::new(x, y, -z),
                _ => return Err("`vn` needs three numbers".into()),
            }),
            "f" | "fo" if rest.len() >= 3 => {
                let corners = rest
                    .iter()
                    .map(|word| self.corner(word))
                    .collect::<Result<_, _>>()?;
                if let Some(name) = self.next_material.take() {
                    let next = self.subsets.len();
                    self.subset = *self.subsets.entry(name).or_insert(next);
                }
                self.faces.push(Face {
                    line,
                    group: self.group,
                    subset: self.subset,
                    corners,
                });
            }
            "usemtl" => self.next_material = Some(rest.join(" ")),
            "mtllib" => self.libraries.push(rest.join(" ")),
            "g" | "o" => self.group += 1,
            _ => {}
        }
        Ok(())
    }

    /// An index counts from 1, or back from the latest entry. Some exporters write 0 for none.
    fn corner(&self, word: &str) -> Result<Corner, String> {
        let counts = [
            self.positions.len(),
            self.coordinates.len(),
            self.normals.len(),
        ];
        let mut corner = [None; 3];
        for ((place, count), index) in corner.iter_mut().zip(counts).zip(word.split('/')) {
            *place = match index.parse::<isize>() {
                _ if index.is_empty() => None,
                Ok(0) => None,
                Ok(index @ 1..) => Some(index as usize - 1),
                Ok(back) => Some(count.checked_add_signed(back).unwrap_or(usize::MAX)),
                Err(_) => return Err(format!("`{word:.40}` is not a corner such as `1/2/3`")),
            };
        }
        Ok(corner)
    }

    fn model(&self, neighbours: &mut Neighbours) -> Result<Model> {
        let (mut model, mut known) = (Model::default(), HashMap::new());
        let mut triangles = Vec::new();
        for Face {
            line,
            group,
            subset,
            corners,
        } in &self.faces
        {
            let vertices = corners
                .iter()
                .map(|&corner| self.vertex(corner))
                .collect::<Result<Vec<_>, _>>();
            let vertices = vertices
                .map_err(|list| fault(*line, format!("a face names a `{list}` that is absent")))?;
            let positions = Vec::from_iter(vertices.iter().map(|vertex| vertex.position));
            // A card drew nothing of a face that has a corner nowhere.
            if !positions.iter().all(|position| position.is_finite()) {
                continue;
            }
            for [a, b, c] in polygon::triangles(&positions)? {
                let triangle = [a, c, b].map(|place| {
                    *known.entry((group, corners[place])).or_insert_with(|| {
                        model.vertices.push(vertices[place]);
                        model.vertices.len() as u32 - 1
                    })
                });
                triangles.push((*subset, triangle));
            }
            model.check_size()?;
        }
        if triangles.is_empty() {
            return Err(Error::Invalid("the OBJ file has no faces".into()));
        }
        let library = mtl::read(&self.libraries, neighbours)?;
        let mut materials = vec![Arc::default(); self.subsets.len()];
        for (name, &subset) in &self.subsets {
            let unknown = || {
                Arc::new(Material {
                    name: name.clone(),
                    ..Material::default()
                })
            };
            materials[subset] = library.get(name).cloned().map_or_else(unknown, Arc::new);
        }
        model.set_triangles(triangles, materials);
        model.finish()
    }

    /// Fails with the keyword of the list that is too short. A normal that is absent or not finite is derived later.
    fn vertex(&self, [position, uv, normal]: Corner) -> Result<Vertex, &'static str> {
        let [position, color] = *position
            .and_then(|place| self.positions.get(place))
            .ok_or("v")?;
        let uv = optional(&self.coordinates, uv).ok_or("vt")?;
        Ok(Vertex {
            position,
            normal: optional(&self.normals, normal).ok_or("vn")?,
            uv: Vec2::select(uv.is_finite_mask(), uv, Vec2::ZERO),
            color: color.extend(1.0),
            ..Vertex::default()
        })
    }
}

/// Some exporters write indices into a list that they leave out altogether.
fn optional<T: Copy + Default>(list: &[T], place: Option<usize>) -> Option<T> {
    place
        .filter(|_| !list.is_empty())
        .map_or(Some(T::default()), |place| list.get(place).copied())
}
