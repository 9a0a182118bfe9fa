//! Describes a sampler in the manifest, and joins that with the states of a host.

use std::sync::LazyLock;

use fxport_device::States;
use fxport_device::pipeline::{AddressMode, FilterMode, SamplerState};
use fxport_ir::Dimension;
use fxport_ir::state::State;

use super::manifest::{Sampler, SamplerKey};

const KEYS: [(SamplerKey, State); 6] = [
    (SamplerKey::AddressModeU, State::AddressU),
    (SamplerKey::AddressModeV, State::AddressV),
    (SamplerKey::AddressModeW, State::AddressW),
    (SamplerKey::MagFilter, State::MagFilter),
    (SamplerKey::MinFilter, State::MinFilter),
    (SamplerKey::MipmapFilter, State::MipFilter),
];

static DIRECT3D9: LazyLock<SamplerState> = LazyLock::new(|| <States>::direct3d9().sampler_state(0));

pub(super) fn sets_any_key(is_set: impl Fn(State) -> bool) -> bool {
    KEYS.into_iter().any(|(_, state)| is_set(state))
}

impl Sampler {
    /// The keys in which a sampler state differs from WebGPU's defaults. Only a volume is addressed in w.
    pub fn new(state: SamplerState, reads_volume: bool) -> Self {
        let [u, v, w] = state
            .address
            .map(|mode| (mode != AddressMode::ClampToEdge).then_some(mode));
        let filter = |mode| (mode != FilterMode::Nearest).then_some(mode);
        Self {
            address_mode_u: u,
            address_mode_v: v,
            address_mode_w: w.filter(|_| reads_volume),
            mag_filter: filter(state.mag_filter),
            min_filter: filter(state.min_filter),
            mipmap_filter: filter(state.mipmap_filter),
            lod_min_clamp: Some(state.lod_min_clamp()).filter(|&level| level != 0.0),
            lod_max_clamp: Some(state.lod_max_clamp()).filter(|&level| level != 32.0),
            max_anisotropy: Some(state.max_anisotropy.into()).filter(|&most| most != 1),
            left_to_host: None,
        }
    }

    /// The same, with the keys of the states that `is_set` denies left to the host.
    pub(super) fn partial(
        state: SamplerState,
        dimension: Dimension,
        is_set: impl Fn(State) -> bool,
    ) -> Self {
        let matters = |key| match key {
            SamplerKey::AddressModeU | SamplerKey::AddressModeV => dimension != Dimension::Cube,
            SamplerKey::AddressModeW => dimension == Dimension::D3,
            // WebGPU gives an anisotropic sampler no choice of filters.
            _ => state.max_anisotropy == 1,
        };
        let unset = KEYS
            .into_iter()
            .filter(|&(key, state)| matters(key) && !is_set(state));
        let keys = Vec::from_iter(unset.map(|(key, _)| key));
        Self {
            left_to_host: Some(keys).filter(|keys| !keys.is_empty()),
            ..Self::new(state, dimension == Dimension::D3)
        }
    }

    /// A sampler that leaves everything to the host.
    pub(super) fn of_host() -> Self {
        Self::partial(*DIRECT3D9, Dimension::D3, |_| false)
    }

    /// Fills what is left to the host from its states. A key whose value has been edited stays.
    pub fn over(&self, host: SamplerState) -> Self {
        let (mut own, [host, usual]) = (
            self.clone(),
            [host, *DIRECT3D9].map(|state| Self::new(state, true)),
        );
        for key in self.left_to_host.iter().flatten() {
            macro_rules! inherit {
                ($($field:ident),+) => {
                    if $(own.$field == usual.$field)&&+ {
                        $(own.$field = host.$field;)+
                    }
                };
            }
            match key {
                SamplerKey::AddressModeU => inherit!(address_mode_u),
                SamplerKey::AddressModeV => inherit!(address_mode_v),
                SamplerKey::AddressModeW => inherit!(address_mode_w),
                SamplerKey::MagFilter => inherit!(mag_filter),
                SamplerKey::MinFilter => inherit!(min_filter),
                SamplerKey::MipmapFilter => inherit!(mipmap_filter, lod_min_clamp, lod_max_clamp),
            }
        }
        // The minifying filter decides whether a sampler is anisotropic, and WebGPU then wants all filters linear.
        let filters = [own.mag_filter, own.min_filter, own.mipmap_filter];
        let leaves_min =
            (self.left_to_host.iter().flatten()).any(|&key| key == SamplerKey::MinFilter);
        if leaves_min && filters == [Some(FilterMode::Linear); 3] {
            own.max_anisotropy = own.max_anisotropy.or(host.max_anisotropy);
        }
        own
    }
}
