//! XNA 4's preset state objects. As there, each sets every state of its kind.

use fxport_ir::state::State;
use fxport_ir::state::values::{self, Address, Blend, Compare, Cull, Fill, Filter, StencilOp};

use crate::error::Result;
use crate::states::{States, position};
use crate::texture::Texture;

/// The presets of `BlendState`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BlendState {
    /// The source replaces the target.
    Opaque,
    /// For colours that are already multiplied by their alpha.
    AlphaBlend,
    /// For colours that are not.
    NonPremultiplied,
    /// The source, times its alpha, is added.
    Additive,
}

/// The presets of `DepthStencilState`. None has a stencil test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DepthStencilState {
    /// Tests and writes depth.
    Default,
    /// Only tests it.
    DepthRead,
    /// Does neither.
    None,
}

/// The presets of `RasterizerState`, named for the triangles that are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RasterizerState {
    CullNone,
    CullClockwise,
    CullCounterClockwise,
}

/// The presets of `SamplerState`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SamplerState {
    PointWrap,
    PointClamp,
    LinearWrap,
    LinearClamp,
    AnisotropicWrap,
    AnisotropicClamp,
}

impl<T: Texture> States<T> {
    /// Does what assigning `GraphicsDevice.BlendState` does.
    pub fn set_blend_state(&mut self, preset: BlendState) {
        use State::*;
        let (source, target) = match preset {
            BlendState::Opaque => (Blend::One, Blend::Zero),
            BlendState::AlphaBlend => (Blend::One, Blend::InvSrcAlpha),
            BlendState::NonPremultiplied => (Blend::SrcAlpha, Blend::InvSrcAlpha),
            BlendState::Additive => (Blend::SrcAlpha, Blend::One),
        };
        self.store_each(
            &[AlphaBlendEnable],
            0,
            (preset != BlendState::Opaque).into(),
        );
        self.store_each(&[SeparateAlphaBlendEnable], 0, 0);
        self.store_each(&[SrcBlend, SrcBlendAlpha], 0, source as u32);
        self.store_each(&[DestBlend, DestBlendAlpha], 0, target as u32);
        self.store_each(&[BlendOp, BlendOpAlpha], 0, values::BlendOp::Add as u32);
        self.store_each(
            &[
                ColorWriteEnable,
                ColorWriteEnable1,
                ColorWriteEnable2,
                ColorWriteEnable3,
            ],
            0,
            0xF,
        );
        self.store_each(&[BlendFactor, MultiSampleMask], 0, u32::MAX);
    }

    /// Does what assigning `GraphicsDevice.DepthStencilState` does.
    pub fn set_depth_stencil_state(&mut self, preset: DepthStencilState) {
        use State::*;
        self.store_each(&[ZEnable], 0, (preset != DepthStencilState::None).into());
        self.store_each(
            &[ZWriteEnable],
            0,
            (preset == DepthStencilState::Default).into(),
        );
        self.store_each(&[ZFunc], 0, Compare::LessEqual as u32);
        self.store_each(&[StencilEnable, TwoSidedStencilMode, StencilRef], 0, 0);
        self.store_each(&[StencilFunc, CcwStencilFunc], 0, Compare::Always as u32);
        self.store_each(
            &[StencilFail, StencilZFail, StencilPass],
            0,
            StencilOp::Keep as u32,
        );
        self.store_each(
            &[CcwStencilFail, CcwStencilZFail, CcwStencilPass],
            0,
            StencilOp::Keep as u32,
        );
        self.store_each(&[StencilMask, StencilWriteMask], 0, u32::MAX);
    }

    /// Does what assigning `GraphicsDevice.RasterizerState` does.
    pub fn set_rasterizer_state(&mut self, preset: RasterizerState) {
        use State::*;
        let cull = match preset {
            RasterizerState::CullNone => Cull::None,
            RasterizerState::CullClockwise => Cull::Cw,
            RasterizerState::CullCounterClockwise => Cull::Ccw,
        };
        self.store_each(&[CullMode], 0, cull as u32);
        self.store_each(&[FillMode], 0, Fill::Solid as u32);
        self.store_each(&[DepthBias, SlopeScaleDepthBias, ScissorTestEnable], 0, 0);
        self.store_each(&[MultiSampleAntialias], 0, 1);
    }

    /// Does what assigning `GraphicsDevice.SamplerStates[sampler]` does. Vertex samplers count from
    /// [`Self::VERTEX_SAMPLER`].
    pub fn set_sampler_state(&mut self, sampler: u32, preset: SamplerState) -> Result<()> {
        use State::*;
        let slot = position(MinFilter, sampler)?;
        let (filter, address) = match preset {
            SamplerState::PointWrap => (Filter::Point, Address::Wrap),
            SamplerState::PointClamp => (Filter::Point, Address::Clamp),
            SamplerState::LinearWrap => (Filter::Linear, Address::Wrap),
            SamplerState::LinearClamp => (Filter::Linear, Address::Clamp),
            SamplerState::AnisotropicWrap => (Filter::Anisotropic, Address::Wrap),
            SamplerState::AnisotropicClamp => (Filter::Anisotropic, Address::Clamp),
        };
        let between_levels = if filter == Filter::Point {
            Filter::Point
        } else {
            Filter::Linear
        };
        self.store_each(&[MinFilter, MagFilter], slot, filter as u32);
        self.store_each(&[MipFilter], slot, between_levels as u32);
        self.store_each(&[AddressU, AddressV, AddressW], slot, address as u32);
        self.store_each(&[MaxAnisotropy], slot, 4);
        self.store_each(&[MaxMipLevel, MipMapLodBias], slot, 0);
        Ok(())
    }

    fn store_each(&mut self, states: &[State], slot: u32, number: u32) {
        states
            .iter()
            .for_each(|&state| self.store(state, slot, &[number.into()]));
    }
}
