//! Puts a model together from a file's meshes, within the limits on its size.

use std::cell::Cell;
use std::sync::Arc;

use glam::Vec4;

use crate::{Error, Material, Model, Result, Subset, check_limit};

const MAX_VERTICES: u64 = 1 << 22;
const MAX_TRIANGLES: u64 = 1 << 23;
pub(super) const MAX_SUBSETS: u64 = 1 << 16;
const MAX_BONES: u64 = 1 << 16;
const MAX_EXTRAS: u64 = 32;
/// For all extra attributes of all vertices.
const MAX_EXTRA_VALUES: u64 = 1 << 25;

pub(super) const BLEND_WEIGHT: &str = "BLENDWEIGHT0";
pub(super) const BLEND_INDICES: &str = "BLENDINDICES0";

/// How many values may be read from a file that names the same data more than once.
pub(super) struct Allowance {
    limit: u64,
    spent: Cell<u64>,
}

impl Allowance {
    pub fn for_bytes(bytes: usize) -> Self {
        Self {
            limit: ((1 << 20) + 256 * bytes as u64).min(1 << 27),
            spent: Cell::new(0),
        }
    }

    pub fn spend(&self, values: usize) -> Result<()> {
        self.spent
            .update(|spent| spent.saturating_add(values as u64));
        check_limit(
            "the model's number of values, with each repeat counted,",
            self.spent.get(),
            self.limit,
        )
    }
}

impl Model {
    /// Gives each material a subset. A triangle comes with its place in `materials`.
    pub(super) fn set_triangles(
        &mut self,
        mut triangles: Vec<(usize, [u32; 3])>,
        materials: Vec<Arc<Material>>,
    ) {
        triangles.sort_by_key(|&(material, _)| material);
        let start = |place| 3 * triangles.partition_point(|&(material, _)| material < place) as u32;
        let subset = |(place, material)| Subset {
            indices: start(place)..start(place + 1),
            material,
        };
        self.subsets = materials.into_iter().enumerate().map(subset).collect();
        self.indices = triangles
            .into_iter()
            .flat_map(|(_, triangle)| triangle)
            .collect();
    }

    /// Adds a copy of a vertex, and returns its index.
    pub(super) fn copy_vertex(&mut self, index: u32) -> Result<u32> {
        self.vertices.push(self.vertices[index as usize]);
        for values in self.extras.values_mut() {
            values.push(values[index as usize]);
        }
        self.check_size()?;
        Ok(self.vertices.len() as u32 - 1)
    }

    /// Adds a mesh whose indices are checked. Where only one of the two has an attribute, the other gets the
    /// value that a shader reads for an absent one, or no weight.
    pub(super) fn append(&mut self, mut mesh: Self) -> Result<()> {
        let (first_vertex, first_index) = (self.vertices.len(), self.indices.len() as u32);
        self.vertices.append(&mut mesh.vertices);
        self.indices
            .extend(mesh.indices.iter().map(|index| index + first_vertex as u32));
        self.subsets.extend(
            mesh.subsets
                .into_iter()
                .map(|Subset { indices, material }| Subset {
                    indices: first_index + indices.start..first_index + indices.end,
                    material,
                }),
        );
        for semantic in mesh.extras.keys() {
            self.extras.entry(semantic.clone()).or_default();
        }
        self.check_size()?;
        for (semantic, values) in &mut self.extras {
            let absent = if semantic.starts_with("BLEND") {
                Vec4::ZERO
            } else {
                Vec4::W
            };
            values.resize(first_vertex, absent);
            values.extend(mesh.extras.remove(semantic).unwrap_or_default());
            values.resize(self.vertices.len(), absent);
        }
        Ok(())
    }

    pub(super) fn check_size(&self) -> Result<()> {
        let (vertices, extras) = (self.vertices.len() as u64, self.extras.len() as u64);
        check_limit("the model's number of vertices", vertices, MAX_VERTICES)?;
        check_limit(
            "the model's number of triangles",
            self.indices.len() as u64 / 3,
            MAX_TRIANGLES,
        )?;
        check_limit(
            "the model's number of subsets",
            self.subsets.len() as u64,
            MAX_SUBSETS,
        )?;
        check_limit(
            "the model's number of bones",
            self.bones.len() as u64,
            MAX_BONES,
        )?;
        check_limit("the model's number of extra attributes", extras, MAX_EXTRAS)?;
        check_limit(
            "the model's number of extra values",
            vertices * extras,
            MAX_EXTRA_VALUES,
        )
    }

    /// The last step of every decoder.
    pub(super) fn finish(mut self) -> Result<Self> {
        self.check_size()?;
        self.derive_frames();
        Ok(self)
    }
}

/// Fails unless each index is one of `count` things.
pub(super) fn check_indices(
    format: &str,
    indices: &[u32],
    thing: &str,
    count: usize,
) -> Result<()> {
    indices
        .iter()
        .find(|&&index| index as usize >= count)
        .map_or(Ok(()), |index| {
            let reason = format!("it names {thing} {index}, but has only {count}");
            Err(Error::Invalid(format!(
                "the {format} file is not valid: {reason}"
            )))
        })
}
