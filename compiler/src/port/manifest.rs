//! The records of a port's manifest. `docs/porting.md` describes them, and must change with them.

#![allow(
    missing_docs,
    reason = "plain fields have the names of WebGPU or Direct3D 9"
)]

use std::fmt;
use std::marker::PhantomData;

use fxport_device::pipeline::{
    AddressMode, BlendState, CompareFunction, CullMode, FilterMode, StencilFace,
};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Rises only when a reader of the previous version would go wrong.
pub(super) const VERSION: u32 = 1;

/// What a host must know of a port beside its WGSL.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(
    default,
    rename_all = "camelCase",
    deny_unknown_fields,
    expecting = "a port's manifest"
)]
#[non_exhaustive]
pub struct Manifest {
    /// The format's version. The key also tells a manifest from a scene.
    pub port: u32,
    /// The WGSL file, beside the manifest.
    pub module: String,
    /// The type of each member of the parameters' structs.
    #[serde(skip_serializing_if = "Named::is_empty")]
    pub structs: Named<Named<String>>,
    #[serde(skip_serializing_if = "Named::is_empty")]
    pub parameters: Named<Parameter>,
    /// The device state that each of these uniforms holds.
    #[serde(skip_serializing_if = "Named::is_empty")]
    pub state_members: Named<String>,
    /// By WGSL variable.
    #[serde(skip_serializing_if = "Named::is_empty")]
    pub textures: Named<Texture>,
    /// By WGSL variable. One that is absent is the host's to describe.
    #[serde(skip_serializing_if = "Named::is_empty")]
    pub samplers: Named<Sampler>,
    /// For each vertex entry point, the location of each semantic.
    pub attributes: Named<Named<u32>>,
    /// For each vertex entry point, what it reads for a semantic that the mesh lacks, if not zero.
    #[serde(skip_serializing_if = "Named::is_empty")]
    pub attribute_defaults: Named<Named<[f32; 4]>>,
    pub techniques: Vec<Technique>,
    /// By these `fxport port` knows which files were edited.
    #[serde(skip_serializing_if = "Named::is_empty")]
    pub checksums: Named<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a parameter")]
#[non_exhaustive]
pub struct Parameter {
    /// As HLSL spells it.
    #[serde(rename = "type")]
    pub ty: String,
    /// The uniform that holds it, if that has another name.
    pub member: Option<String>,
    pub semantic: Option<String>,
    /// The leading numbers, matrices row by row. The rest are zero.
    pub default: Option<Vec<f64>>,
    pub annotations: Option<Named<Value>>,
}

/// Numbers, or else an annotation's text or a parameter's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of numbers")]
pub enum Value {
    Text(String),
    Numbers(Vec<f64>),
}

/// Where a texture variable gets its texture: from the first of these that has one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a texture")]
#[non_exhaustive]
pub struct Texture {
    /// A sampler parameter.
    pub sampler: Option<String>,
    /// A texture parameter.
    pub parameter: Option<String>,
    /// 0 to 15, or from 257 in a vertex shader.
    pub register: Option<u32>,
    /// Whether it is read through an sRGB view.
    pub srgb: Option<bool>,
}

/// `GPUSamplerDescriptor`, with WebGPU's defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(
    default,
    rename_all = "camelCase",
    deny_unknown_fields,
    expecting = "a sampler"
)]
#[non_exhaustive]
pub struct Sampler {
    pub address_mode_u: Option<AddressMode>,
    pub address_mode_v: Option<AddressMode>,
    pub address_mode_w: Option<AddressMode>,
    pub mag_filter: Option<FilterMode>,
    pub min_filter: Option<FilterMode>,
    pub mipmap_filter: Option<FilterMode>,
    pub lod_min_clamp: Option<f32>,
    pub lod_max_clamp: Option<f32>,
    pub max_anisotropy: Option<u16>,
    /// The keys that the effect did not set. They hold Direct3D 9's defaults, where a host may put its own.
    pub left_to_host: Option<Vec<SamplerKey>>,
}

/// A key of a [`Sampler`] that one state decides.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SamplerKey {
    AddressModeU,
    AddressModeV,
    AddressModeW,
    MagFilter,
    MinFilter,
    /// With the clamps of the level.
    MipmapFilter,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a technique")]
#[non_exhaustive]
pub struct Technique {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub name: String,
    pub annotations: Option<Named<Value>>,
    pub passes: Vec<Pass>,
}

/// A pass, or one of its alternatives. What a pass leaves out is the host's to choose, and what an alternative
/// leaves out is as in its pass.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(
    default,
    rename_all = "camelCase",
    deny_unknown_fields,
    expecting = "a pass"
)]
#[non_exhaustive]
pub struct Pass {
    pub name: Option<String>,
    /// An alternative is drawn when the parameters have the values of one of these.
    pub when: Option<Vec<Named<f64>>>,
    pub annotations: Option<Named<Value>>,
    pub vertex: Option<String>,
    pub fragment: Option<String>,
    /// Each point is an instance, drawn as a strip of four vertices.
    pub points: Option<bool>,
    pub cull_mode: Option<CullMode>,
    pub fill_mode: Option<FillMode>,
    pub depth_compare: Option<CompareFunction>,
    pub depth_write_enabled: Option<bool>,
    pub depth_bias_slope_scale: Option<f32>,
    pub stencil_front: Option<StencilFace>,
    pub stencil_back: Option<StencilFace>,
    pub stencil_read_mask: Option<u8>,
    pub stencil_write_mask: Option<u8>,
    pub stencil_reference: Option<u8>,
    pub blend_enabled: Option<bool>,
    pub blend: Option<BlendState>,
    /// In place of `blend` if the effect leaves part of it to the host: its own states, by Direct3D 9's names.
    pub partial_blend: Option<Named<String>>,
    pub blend_constant: Option<[f32; 4]>,
    pub write_masks: Option<[u8; 4]>,
    pub sample_mask: Option<u32>,
    /// Whether the targets are written through sRGB views.
    pub srgb: Option<bool>,
    /// The values of the states in [`Manifest::state_members`].
    pub states: Option<Named<Value>>,
    /// Those that differ from the manifest's, as where a sampler has another register.
    pub state_members: Option<Named<String>>,
    /// Numbers that replace a parameter's own.
    pub overrides: Option<Named<Vec<Option<f64>>>>,
    /// Those that differ from the manifest's.
    pub textures: Option<Named<Texture>>,
    /// Those that differ from the manifest's.
    pub samplers: Option<Named<Sampler>>,
    /// The parameters that the effect computed states from. The pass has the states that their defaults give.
    pub depends_on: Option<Vec<String>>,
    pub alternatives: Option<Vec<Pass>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FillMode {
    Point,
    Wireframe,
    Solid,
}

impl Manifest {
    pub(super) fn new(module: String) -> Self {
        Self {
            port: VERSION,
            module,
            ..Self::default()
        }
    }

    /// The manifest's text.
    pub fn to_json(&self) -> String {
        super::json::write(&serde_json::to_value(self).expect("every key is a string"))
    }
}

impl Pass {
    /// The keys of `alternative` in which it differs from this pass.
    pub(super) fn difference(&self, alternative: &Self) -> Self {
        let (own, mut other) = (self.keys(), alternative.keys());
        other.retain(|key, value| own.get(key) != Some(value));
        for key in [
            "states",
            "partialBlend",
            "stateMembers",
            "overrides",
            "textures",
            "samplers",
        ] {
            if own.contains_key(key) && !alternative.keys().contains_key(key) {
                other.insert(key.into(), serde_json::Map::new().into());
            }
        }
        if self.blend_enabled == Some(false) && alternative.blend_enabled.is_none() {
            other.insert("blendEnabled".into(), true.into());
        }
        Self::from_keys(other)
    }

    /// This pass with the keys of an alternative in place of its own. It must have no alternatives itself.
    pub(super) fn merged(&self, alternative: &Self) -> Self {
        Self::from_keys(self.keys().into_iter().chain(alternative.keys()).collect())
    }

    fn keys(&self) -> serde_json::Map<String, serde_json::Value> {
        let Ok(serde_json::Value::Object(mut keys)) = serde_json::to_value(self) else {
            unreachable!("a pass is an object")
        };
        keys.retain(|_, value| !value.is_null());
        keys
    }

    /// A number too large for an `f32` does not come back, and leaves a pass that is refused for its lack of keys.
    fn from_keys(keys: serde_json::Map<String, serde_json::Value>) -> Self {
        serde_json::from_value(keys.into()).unwrap_or_default()
    }
}

/// A JSON object whose keys keep their order.
#[derive(Clone, Debug, PartialEq)]
pub struct Named<T>(pub Vec<(String, T)>);

impl<T> Named<T> {
    /// The value of a key.
    pub fn get(&self, name: &str) -> Option<&T> {
        self.iter()
            .find(|(own, _)| *own == name)
            .map(|(_, value)| value)
    }

    /// Each key with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Whether there is no key.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn if_any(self) -> Option<Self> {
        (!self.is_empty()).then_some(self)
    }
}

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Into<String>, T> FromIterator<(K, T)> for Named<T> {
    fn from_iter<I: IntoIterator<Item = (K, T)>>(pairs: I) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(name, value)| (name.into(), value))
                .collect(),
        )
    }
}

impl<T: Serialize> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Entries<T> {
            type Value = Named<T>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Named<T>, A::Error> {
                std::iter::from_fn(|| map.next_entry::<String, T>().transpose()).collect()
            }
        }

        deserializer.deserialize_map(Entries(PhantomData))
    }
}
