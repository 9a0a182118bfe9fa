//! The record of one texture and sampler of a draw.

#![allow(missing_docs, reason = "the variants have WebGPU's names")]

use std::ffi::{c_char, c_void};
use std::ptr;

use fxport_compiler::device::identity::fingerprint;
use fxport_compiler::device::{Channels, ProgramSampler, States, pipeline};
use fxport_compiler::{ResourceSlot, Stage};

use super::{TextureKind, same_variants};

/// A texture that a draw reads, and how to sample it. Later versions may add fields at the end.
#[repr(C)]
pub struct Sampler {
    /// The sampler's name in its effect.
    pub name: *const c_char,
    /// Whether the vertex stage reads it, and not the fragment stage.
    pub in_vertex_stage: bool,
    /// The bind group or descriptor set.
    pub group: u32,
    /// The texture's binding. For SDL3 it is the slot of both, in their stage.
    pub texture_binding: u32,
    /// The sampler's binding.
    pub sampler_binding: u32,
    /// What you bound. If it is null, bind a texture of this kind whose one texel is (0, 0, 0, 1).
    pub texture: *mut c_void,
    /// The kind of texture that the shader declares.
    pub kind: TextureKind,
    /// Equal when the fields below are. Keep your sampler object under it.
    pub state_id: u64,
    pub address_u: AddressMode,
    pub address_v: AddressMode,
    pub address_w: AddressMode,
    pub mag_filter: Filter,
    pub min_filter: Filter,
    pub mipmap_filter: Filter,
    pub lod_min_clamp: f32,
    pub lod_max_clamp: f32,
    /// From 1, which is none, to 16.
    pub max_anisotropy: u32,
    /// Whether it reads a shadow map, comparing by "less or equal".
    pub compares: bool,
}

/// What a sampler reads outside its texture. The shader adds border colours and mirror-once.
#[repr(i32)]
pub enum AddressMode {
    ClampToEdge = 0,
    Repeat = 1,
    MirrorRepeat = 2,
}

/// How a sampler mixes texels, or levels.
#[repr(i32)]
pub enum Filter {
    Nearest = 0,
    Linear = 1,
}

same_variants! {
    pipeline::AddressMode => AddressMode { ClampToEdge Repeat MirrorRepeat }
    pipeline::FilterMode => Filter { Nearest Linear }
}

impl Sampler {
    /// Each draw fills in the texture.
    pub(super) fn new(
        sampler: &ProgramSampler,
        name: *const c_char,
        [texture_slot, sampler_slot]: [ResourceSlot; 2],
        states: &States,
    ) -> Self {
        let state = states.sampler_state(sampler.slot);
        let texture = states.readable_texture(sampler.slot, sampler.dimension);
        let compares =
            texture.is_some_and(|texture| texture.description.channels == Channels::Shadow);
        let [address_u, address_v, address_w] = state.address.map(Into::into);
        Self {
            name,
            in_vertex_stage: sampler.stage == Stage::Vertex,
            group: texture_slot.group,
            texture_binding: texture_slot.binding,
            sampler_binding: sampler_slot.binding,
            texture: ptr::null_mut(),
            kind: sampler.dimension.into(),
            state_id: fingerprint(&(state, compares)),
            address_u,
            address_v,
            address_w,
            mag_filter: state.mag_filter.into(),
            min_filter: state.min_filter.into(),
            mipmap_filter: state.mipmap_filter.into(),
            lod_min_clamp: state.lod_min_clamp(),
            lod_max_clamp: state.lod_max_clamp(),
            max_anisotropy: state.max_anisotropy.into(),
            compares,
        }
    }
}
