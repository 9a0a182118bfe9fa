//! What a model's file says about its surfaces. Hosts decide which parameter gets each value.

use std::sync::Arc;

use glam::{Vec3, Vec4};

/// A `D3DMATERIAL9` with its textures, and what `.x` files and MikuMikuDance add to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// It may be empty.
    pub name: String,
    /// With the opacity as its alpha.
    pub diffuse: Vec4,
    /// A `.x` file has none.
    pub ambient: Vec3,
    /// The colour of highlights.
    pub specular: Vec3,
    /// The sharpness of highlights.
    pub power: f32,
    /// PMX and PMD files have none.
    pub emissive: Vec3,
    /// The texture of the diffuse colour.
    pub texture: Option<Map>,
    /// A normal map, or the heights of a bump map.
    pub normal_map: Option<Map>,
    /// The texture of the specular colour.
    pub specular_map: Option<Map>,
    /// The texture of the emissive colour.
    pub emissive_map: Option<Map>,
    /// MikuMikuDance's sphere map.
    pub sphere_map: Option<(Map, SphereMode)>,
    /// MikuMikuDance's ramp from light to shade. The files `toon01.bmp` to `toon10.bmp` are the host's to supply.
    pub toon_map: Option<Map>,
    /// MikuMikuDance's outline.
    pub edge: Edge,
    /// Whether back faces are drawn too.
    pub two_sided: bool,
    /// Whether MikuMikuDance draws it flattened on the ground.
    pub casts_ground_shadow: bool,
    /// Whether it is drawn into a shadow map.
    pub casts_shadow: bool,
    /// Whether a shadow map darkens it.
    pub receives_shadow: bool,
    /// The effect that a `.x` file names for it.
    pub effect: Option<EffectInstance>,
}

/// Plain white.
impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            diffuse: Vec4::ONE,
            ambient: Vec3::ZERO,
            specular: Vec3::ZERO,
            power: 0.0,
            emissive: Vec3::ZERO,
            texture: None,
            normal_map: None,
            specular_map: None,
            emissive_map: None,
            sphere_map: None,
            toon_map: None,
            edge: Edge {
                is_drawn: false,
                color: Vec4::W,
                size: 1.0,
            },
            two_sided: false,
            casts_ground_shadow: true,
            casts_shadow: true,
            receives_shadow: true,
            effect: None,
        }
    }
}

/// Where a material's picture is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Map {
    /// A name as its author wrote it, which may be a path on their disk.
    File(Arc<str>),
    /// A picture's whole file, from inside the model's.
    Embedded(Arc<[u8]>),
}

impl Map {
    /// Files write an empty name for no picture.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(name.trim())
            .filter(|name| !name.is_empty())
            .map(|name| Self::File(name.into()))
    }
}

/// How a sphere map joins the colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SphereMode {
    /// As a `.sph` file does.
    Multiply,
    /// As a `.spa` file does.
    Add,
    /// It multiplies, and is read at `TEXCOORD1` instead of by the normal.
    SubTexture,
}

/// An outline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// Effects read the colour even if it is not.
    pub is_drawn: bool,
    /// With alpha.
    pub color: Vec4,
    /// 1 is the usual width.
    pub size: f32,
}

/// A `D3DXEFFECTINSTANCE`.
#[derive(Clone, Debug, PartialEq)]
pub struct EffectInstance {
    /// The effect's file, as its author named it.
    pub file: String,
    /// Parameters' names with their values, in the file's order.
    pub defaults: Vec<(String, EffectDefault)>,
}

/// A value that a material gives to a parameter of its effect.
#[derive(Clone, Debug, PartialEq)]
pub enum EffectDefault {
    /// A scalar, vector, matrix or array.
    Floats(Vec<f32>),
    /// An integer or a boolean.
    Dword(u32),
    /// For a texture, the name of its file.
    String(String),
}
