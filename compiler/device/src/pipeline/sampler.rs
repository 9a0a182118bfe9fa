//! Sampler states, split into what a WebGPU sampler does and what the shader does in its place.

use fxport_ir::Dimension;
use fxport_ir::state::values::{Address, Filter};
use fxport_ir::state::{State, StateBlock};
use fxport_opt::SamplerVariant;
use serde::{Deserialize, Serialize};

const AXES: [State; 3] = [State::AddressU, State::AddressV, State::AddressW];

/// WebGPU's default upper clamp, beyond the last level of any texture.
const LAST_LEVEL: u8 = 32;

/// `GPUSamplerDescriptor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SamplerState {
    /// For u, v and w.
    pub address: [AddressMode; 3],
    pub mag_filter: FilterMode,
    pub min_filter: FilterMode,
    pub mipmap_filter: FilterMode,
    /// Above 1 only if all three filters are linear, as WebGPU demands.
    pub max_anisotropy: u8,
    /// The largest level to use. Absent without mipmapping.
    first_level: Option<u8>,
}

/// `GPUAddressMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum AddressMode {
    ClampToEdge,
    Repeat,
    MirrorRepeat,
}

/// `GPUFilterMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum FilterMode {
    Nearest,
    Linear,
}

impl SamplerState {
    /// `slot` is a position among `Slots::Samplers`.
    pub(crate) fn new(states: &StateBlock, slot: u32) -> Self {
        let [mag, min, mip]: [Filter; 3] = [State::MagFilter, State::MinFilter, State::MipFilter]
            .map(|state| states.get(state, slot));
        let mipmapped = mip != Filter::None;
        let anisotropic = min == Filter::Anisotropic && FilterMode::from(mag) == FilterMode::Linear;
        let max_anisotropy = if anisotropic {
            states.number(State::MaxAnisotropy, slot).clamp(1, 16)
        } else {
            1
        };
        Self {
            address: AXES.map(|axis| match states.get(axis, slot) {
                Address::Wrap => AddressMode::Repeat,
                Address::Mirror => AddressMode::MirrorRepeat,
                Address::Clamp | Address::Border | Address::MirrorOnce => AddressMode::ClampToEdge,
            }),
            mag_filter: mag.into(),
            min_filter: min.into(),
            mipmap_filter: if max_anisotropy > 1 {
                FilterMode::Linear
            } else {
                mip.into()
            },
            max_anisotropy: max_anisotropy as u8,
            first_level: mipmapped.then(|| {
                states
                    .number(State::MaxMipLevel, slot)
                    .min(LAST_LEVEL.into()) as u8
            }),
        }
    }

    /// The largest level that is read.
    pub fn lod_min_clamp(&self) -> f32 {
        self.first_level.unwrap_or(0).into()
    }

    /// The smallest level that is read.
    pub fn lod_max_clamp(&self) -> f32 {
        match (self.first_level, self.mipmap_filter) {
            (Some(_), _) => LAST_LEVEL.into(),
            // This still rounds to level 0, but is above zero so that `min_filter` can apply.
            (None, FilterMode::Nearest) => 0.25,
            // An anisotropic sampler blends levels, so it must not get past level 0 at all.
            (None, FilterMode::Linear) => 0.0,
        }
    }

    /// The same sampler for a texture that cannot be filtered.
    pub fn unfiltered(self) -> Self {
        let nearest = FilterMode::Nearest;
        Self {
            mag_filter: nearest,
            min_filter: nearest,
            mipmap_filter: nearest,
            max_anisotropy: 1,
            ..self
        }
    }
}

/// What the shader must add to [`SamplerState`]. The caller sets `channels`, and clears `decode_srgb` if it
/// binds an sRGB view.
pub(crate) fn sampler_variant(
    states: &StateBlock,
    slot: u32,
    dimension: Dimension,
) -> SamplerVariant {
    let axes = match dimension {
        Dimension::Cube => &[],
        Dimension::D3 => &AXES[..],
        Dimension::D1 | Dimension::D2 | Dimension::Rect => &AXES[..2],
    };
    let axes_with = |mode: Address| {
        axes.iter().rev().fold(0, |bits, &axis| {
            bits << 1 | u8::from(states.get::<Address>(axis, slot) == mode)
        })
    };
    let filter = |state| states.get::<Filter>(state, slot);
    let border = axes_with(Address::Border);
    SamplerVariant {
        border,
        smooth_border: border != 0
            && FilterMode::from(filter(State::MagFilter)) == FilterMode::Linear,
        mirror_once: axes_with(Address::MirrorOnce),
        bias: states.float(State::MipMapLodBias, slot) != 0.0
            && filter(State::MipFilter) != Filter::None,
        decode_srgb: states.is_set(State::SrgbTexture, slot),
        ..SamplerVariant::default()
    }
}

impl From<Filter> for FilterMode {
    fn from(filter: Filter) -> Self {
        if matches!(filter, Filter::None | Filter::Point) {
            Self::Nearest
        } else {
            Self::Linear
        }
    }
}
