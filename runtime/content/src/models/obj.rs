//! Wavefront OBJ files. Only vertices and faces are read, and every other statement is passed over.
//!
//! OBJ is right-handed with counter-clockwise faces, and its v runs upwards, so z, the order of corners and v
//! are all turned over.

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use super::polygon;
use crate::{Error, Model, Result, Vertex, check_limit};

const MAX_VERTICES: u64 = 1 << 22;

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
}

struct Face {
    line: usize,
    /// Groups share no vertices, so the normals that are derived keep the edge between two groups sharp.
    group: usize,
    corners: Vec<Corner>,
}

pub(super) fn decode(file: &[u8]) -> Result<Model> {
    let (text, ..) = encoding_rs::UTF_8.decode(file);
    // DOS ended a text with Ctrl-Z.
    let text = text.split('\x1A').next().unwrap_or_default().replace("\r\n", "\n");
    let (mut lists, mut words) = (Lists::default(), Vec::new());
    let mut lines = (1..).zip(text.split(['\n', '\r']).map(without_comment));
    while let Some((line, mut part)) = lines.next() {
        words.clear();
        while let Some(start) = part.strip_suffix('\\') {
            words.extend(start.split_whitespace());
            // After a name, a backslash is more likely part of a Windows path or of a Shift-JIS letter.
            let goes_on = words.first().is_some_and(|word| matches!(*word, "v" | "vt" | "vn" | "f"));
            part = if goes_on { lines.next().map_or("", |(_, next)| next) } else { "" };
        }
        words.extend(part.split_whitespace());
        lists.add(line, &words).map_err(|reason| fault(line, reason))?;
    }
    lists.model()
}

/// The `#` in Visual C++'s `1.#IND` and `1.#QNAN` starts no comment.
fn without_comment(line: &str) -> &str {
    let in_number = |at: usize| line[..at].ends_with("1.") && line[at + 1..].starts_with(char::is_uppercase);
    let start = line.match_indices('#').map(|(at, _)| at).find(|&at| !in_number(at));
    line[..start.unwrap_or(line.len())].trim_end()
}

fn fault(line: usize, reason: String) -> Error {
    Error::Invalid(format!("it is not a valid OBJ file: on line {line}, {reason}"))
}

impl Lists {
    fn add(&mut self, line: usize, words: &[&str]) -> Result<(), String> {
        let [keyword, rest @ ..] = words else { return Ok(()) };
        let numbers = || rest.iter().map(|word| number(word)).collect::<Result<Vec<_>, _>>();
        match *keyword {
            "v" => self.positions.push(match numbers()?[..] {
                [x, y, z, red, green, blue, ..] => [Vec3::new(x, y, -z), Vec3::new(red, green, blue)],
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
                let corners = rest.iter().map(|word| self.corner(word)).collect::<Result<_, _>>()?;
                self.faces.push(Face { line, group: self.group, corners });
            }
            "g" | "o" => self.group += 1,
            _ => {}
        }
        Ok(())
    }

    /// An index counts from 1, or back from the latest entry. Some exporters write 0 for none.
    fn corner(&self, word: &str) -> Result<Corner, String> {
        let counts = [self.positions.len(), self.coordinates.len(), self.normals.len()];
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

    fn model(&self) -> Result<Model> {
        let (mut model, mut known) = (Model::default(), HashMap::new());
        for Face { line, group, corners } in &self.faces {
            let vertices = corners.iter().map(|&corner| self.vertex(corner)).collect::<Result<Vec<_>, _>>();
            let vertices =
                vertices.map_err(|list| fault(*line, format!("a face names a `{list}` that is absent")))?;
            let positions = Vec::from_iter(vertices.iter().map(|vertex| vertex.position));
            // A card drew nothing of a face that has a corner nowhere.
            if !positions.iter().all(|position| position.is_finite()) {
                continue;
            }
            for place in polygon::triangles(&positions)?.into_iter().flat_map(|[a, b, c]| [a, c, b]) {
                model.indices.push(*known.entry((group, corners[place])).or_insert_with(|| {
                    model.vertices.push(vertices[place]);
                    model.vertices.len() as u32 - 1
                }));
            }
            check_limit("the model's number of vertices", model.vertices.len() as u64, MAX_VERTICES)?;
        }
        if model.indices.is_empty() {
            return Err(Error::Invalid("the OBJ file has no faces".into()));
        }
        model.derive_frames();
        Ok(model)
    }

    /// Fails with the keyword of the list that is too short. A normal that is absent or not finite is derived later.
    fn vertex(&self, [position, uv, normal]: Corner) -> Result<Vertex, &'static str> {
        let [position, color] = *position.and_then(|place| self.positions.get(place)).ok_or("v")?;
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
    place.filter(|_| !list.is_empty()).map_or(Some(T::default()), |place| list.get(place).copied())
}

/// Also takes what C libraries print for a value that is not finite, and a locale's decimal comma.
fn number(word: &str) -> Result<f32, String> {
    word.parse()
        .or_else(|_| {
            let word = word.replacen(',', ".", 1);
            let is_odd = ["1.#", "1.$", "nan("]
                .iter()
                .any(|start| word.trim_start_matches(['-', '+']).starts_with(start));
            if is_odd { Ok(f32::NAN) } else { word.parse() }
        })
        .map_err(|_| format!("`{word:.40}` is not a number"))
}
