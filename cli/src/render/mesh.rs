//! A scene's mesh file: attributes by semantic, and a triangle list.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fxport_runtime::headless::Mesh;
use serde::Deserialize;

use super::scene::read_json;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mesh")]
struct MeshFile {
    attributes: BTreeMap<String, Vec<Vec<f32>>>,
    indices: Vec<u32>,
}

pub(super) fn load(device: &wgpu::Device, path: &Path) -> Result<Mesh> {
    read_json::<MeshFile>(path)?.upload(device).with_context(|| path.display().to_string())
}

impl MeshFile {
    fn upload(&self, device: &wgpu::Device) -> Result<Mesh> {
        let columns =
            self.attributes.iter().map(|(name, rows)| widen(name, rows)).collect::<Result<Vec<_>>>()?;
        let names = self.attributes.keys().map(String::as_str);
        let attributes: Vec<_> = names.zip(columns.iter().map(Vec::as_slice)).collect();
        Ok(Mesh::new(device, &attributes, &self.indices)?)
    }
}

/// Missing components are (0, 0, 0, 1).
fn widen(name: &str, rows: &[Vec<f32>]) -> Result<Vec<[f32; 4]>> {
    let widen = |(vertex, row): (usize, &Vec<f32>)| {
        ensure!((1..=4).contains(&row.len()), "vertex {vertex} of `{name}` must have 1 to 4 numbers");
        let mut value = [0.0, 0.0, 0.0, 1.0];
        value[..row.len()].copy_from_slice(row);
        Ok(value)
    };
    rows.iter().enumerate().map(widen).collect()
}
