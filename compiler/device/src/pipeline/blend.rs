//! Blend states. The results obey WebGPU's rule that `min` and `max` take no factors.

use fxport_ir::state::values::{Blend, BlendOp};
use fxport_ir::state::{State, StateBlock};
use serde::{Deserialize, Serialize};

/// `GPUBlendState`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct BlendState {
    pub color: BlendComponent,
    pub alpha: BlendComponent,
}

/// `GPUBlendComponent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct BlendComponent {
    pub src_factor: BlendFactor,
    pub dst_factor: BlendFactor,
    pub operation: BlendOperation,
}

/// `GPUBlendFactor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum BlendFactor {
    Zero,
    One,
    Src,
    OneMinusSrc,
    SrcAlpha,
    OneMinusSrcAlpha,
    Dst,
    OneMinusDst,
    DstAlpha,
    OneMinusDstAlpha,
    SrcAlphaSaturated,
    Constant,
    OneMinusConstant,
}

/// `GPUBlendOperation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum BlendOperation {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}

impl BlendState {
    /// Absent if the source simply replaces the target.
    pub(super) fn new(states: &StateBlock) -> Option<Self> {
        if !states.is_set(State::AlphaBlendEnable, 0) {
            return None;
        }
        let component = |source, target, operation| {
            BlendComponent::new(
                states.get(source, 0),
                states.get(target, 0),
                states.get(operation, 0),
            )
        };
        let color = component(State::SrcBlend, State::DestBlend, State::BlendOp);
        let alpha = if states.is_set(State::SeparateAlphaBlendEnable, 0) {
            component(
                State::SrcBlendAlpha,
                State::DestBlendAlpha,
                State::BlendOpAlpha,
            )
        } else {
            color
        };
        let replace = BlendComponent::new(Blend::One, Blend::Zero, BlendOp::Add);
        (color != replace || alpha != replace).then_some(Self { color, alpha })
    }
}

impl BlendComponent {
    fn new(source: Blend, target: Blend, operation: BlendOp) -> Self {
        let (source, target) = match (operation, source) {
            (BlendOp::Min | BlendOp::Max, _) => (Blend::One, Blend::One),
            // These two source factors overrule the target's.
            (_, Blend::BothSrcAlpha) => (source, Blend::InvSrcAlpha),
            (_, Blend::BothInvSrcAlpha) => (source, Blend::SrcAlpha),
            _ => (source, target),
        };
        let operation = match operation {
            BlendOp::Add => BlendOperation::Add,
            BlendOp::Subtract => BlendOperation::Subtract,
            BlendOp::RevSubtract => BlendOperation::ReverseSubtract,
            BlendOp::Min => BlendOperation::Min,
            BlendOp::Max => BlendOperation::Max,
        };
        Self {
            src_factor: source.into(),
            dst_factor: target.into(),
            operation,
        }
    }
}

impl From<Blend> for BlendFactor {
    fn from(blend: Blend) -> Self {
        match blend {
            Blend::Zero => Self::Zero,
            Blend::One => Self::One,
            Blend::SrcColor => Self::Src,
            Blend::InvSrcColor => Self::OneMinusSrc,
            Blend::SrcAlpha | Blend::BothSrcAlpha => Self::SrcAlpha,
            Blend::InvSrcAlpha | Blend::BothInvSrcAlpha => Self::OneMinusSrcAlpha,
            Blend::DestAlpha => Self::DstAlpha,
            Blend::InvDestAlpha => Self::OneMinusDstAlpha,
            Blend::DestColor => Self::Dst,
            Blend::InvDestColor => Self::OneMinusDst,
            Blend::SrcAlphaSat => Self::SrcAlphaSaturated,
            Blend::BlendFactor => Self::Constant,
            Blend::InvBlendFactor => Self::OneMinusConstant,
        }
    }
}
