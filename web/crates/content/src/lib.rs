//! The decoders of the pictures and models that a browser cannot read. Only the npm package calls these functions.

use std::io;

use fxport_content::{Precision, TextureKind};
use wasm_bindgen::prelude::*;

/// The largest 16-bit float.
const LARGEST_HALF: f32 = 65504.0;

/// Texels in a format that every WebGPU device has.
#[wasm_bindgen(getter_with_clone)]
pub struct Picture {
    #[wasm_bindgen(readonly)]
    pub dimension: String,
    #[wasm_bindgen(readonly)]
    pub format: String,
    /// Width, height and depth of one face.
    #[wasm_bindgen(readonly)]
    pub size: Vec<u32>,
    #[wasm_bindgen(readonly)]
    pub levels: u32,
    /// By face, then by level.
    #[wasm_bindgen(readonly)]
    pub data: Vec<u8>,
}

#[wasm_bindgen]
impl Picture {
    #[wasm_bindgen(constructor)]
    pub fn decode(file: &[u8], mips: bool) -> Result<Self, JsError> {
        let picture = fxport_content::Picture::decode(file)?;
        let (picture, precision) = if mips { picture.with_mips() } else { picture }.into_plain();
        let (kept, format) = match precision {
            Precision::Unorm8 => (precision, "rgba8unorm"),
            Precision::Snorm8 => (precision, "rgba8snorm"),
            Precision::Float32 if !picture.may_narrow => (precision, "rgba32float"),
            _ => (Precision::Float16, "rgba16float"),
        };
        let mut data = Vec::from_iter(picture.levels.iter().flatten().map(Vec::as_slice)).concat();
        if kept != precision {
            let texels = data
                .chunks_exact(precision.texel_bytes())
                .map(|texel| precision.decode(texel));
            data = kept.encode(texels.map(|texel| texel.map(|value| value.min(LARGEST_HALF))));
        }
        let dimension = match picture.kind {
            TextureKind::Flat => "2d",
            TextureKind::Cube => "cube",
            TextureKind::Volume => "3d",
        };
        let (size, levels) = (picture.size.into(), picture.level_count());
        Ok(Self {
            dimension: dimension.into(),
            format: format.into(),
            size,
            levels,
            data,
        })
    }
}

/// A model's triangles, without its materials.
#[wasm_bindgen(getter_with_clone)]
pub struct Model {
    #[wasm_bindgen(readonly)]
    pub semantics: Vec<String>,
    /// By semantic, then by vertex, with four numbers each.
    #[wasm_bindgen(readonly)]
    pub numbers: Vec<f32>,
    #[wasm_bindgen(readonly)]
    pub indices: Vec<u32>,
}

#[wasm_bindgen]
impl Model {
    /// The name's ending decides the format.
    #[wasm_bindgen(constructor)]
    pub fn decode(name: &str, file: &[u8]) -> Result<Self, JsError> {
        let decode = fxport_content::Model::decoder(name.as_ref()).ok_or_else(|| {
            JsError::new("its name does not end as that of a known kind of model")
        })?;
        let model = decode(file, &mut |_| Err(io::ErrorKind::NotFound.into()))?;
        let attributes = model.attributes();
        let numbers = attributes
            .values()
            .flatten()
            .flat_map(|value| value.to_array())
            .collect();
        Ok(Self {
            semantics: attributes.into_keys().collect(),
            numbers,
            indices: model.indices,
        })
    }
}
