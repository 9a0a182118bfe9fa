//! Depth and stencil states.

use fxport_ir::state::values::{Compare, StencilOp};
use fxport_ir::state::{State, StateBlock};
use serde::{Deserialize, Serialize};

/// The depth part of `GPUDepthStencilState`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DepthState {
    pub compare: CompareFunction,
    pub write: bool,
    /// The bits of a float.
    slope_scale: u32,
}

/// The stencil part of `GPUDepthStencilState`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StencilState {
    pub front: StencilFace,
    pub back: StencilFace,
    pub read_mask: u8,
    pub write_mask: u8,
}

/// `GPUStencilFaceState`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct StencilFace {
    pub compare: CompareFunction,
    pub fail_op: StencilOperation,
    pub depth_fail_op: StencilOperation,
    pub pass_op: StencilOperation,
}

/// `GPUCompareFunction`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum CompareFunction {
    Never,
    Less,
    Equal,
    LessEqual,
    Greater,
    NotEqual,
    GreaterEqual,
    Always,
}

/// `GPUStencilOperation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum StencilOperation {
    Keep,
    Zero,
    Replace,
    Invert,
    IncrementClamp,
    DecrementClamp,
    IncrementWrap,
    DecrementWrap,
}

impl DepthState {
    pub(super) fn new(states: &StateBlock) -> Self {
        if !states.is_set(State::ZEnable, 0) {
            return Self {
                compare: CompareFunction::Always,
                write: false,
                slope_scale: 0,
            };
        }
        let slope_scale = states.float(State::SlopeScaleDepthBias, 0);
        Self {
            compare: states.get::<Compare>(State::ZFunc, 0).into(),
            write: states.is_set(State::ZWriteEnable, 0),
            slope_scale: if slope_scale.is_finite() {
                slope_scale.to_bits()
            } else {
                0
            },
        }
    }

    /// `depthBiasSlopeScale`. The program adds the constant bias.
    pub fn slope_scale(&self) -> f32 {
        f32::from_bits(self.slope_scale)
    }

    /// The same with another `depthBiasSlopeScale`.
    pub fn with_slope_scale(self, slope_scale: f32) -> Self {
        Self {
            slope_scale: slope_scale.to_bits(),
            ..self
        }
    }
}

impl StencilState {
    pub(super) fn new(states: &StateBlock) -> Option<Self> {
        let face = |compare, [fail, depth_fail, pass]: [State; 3]| StencilFace {
            compare: states.get::<Compare>(compare, 0).into(),
            fail_op: states.get::<StencilOp>(fail, 0).into(),
            depth_fail_op: states.get::<StencilOp>(depth_fail, 0).into(),
            pass_op: states.get::<StencilOp>(pass, 0).into(),
        };
        states.is_set(State::StencilEnable, 0).then(|| {
            let front = face(
                State::StencilFunc,
                [State::StencilFail, State::StencilZFail, State::StencilPass],
            );
            let back = if states.is_set(State::TwoSidedStencilMode, 0) {
                face(
                    State::CcwStencilFunc,
                    [
                        State::CcwStencilFail,
                        State::CcwStencilZFail,
                        State::CcwStencilPass,
                    ],
                )
            } else {
                front
            };
            let mask = |state| states.number(state, 0) as u8;
            Self {
                front,
                back,
                read_mask: mask(State::StencilMask),
                write_mask: mask(State::StencilWriteMask),
            }
        })
    }
}

impl From<Compare> for CompareFunction {
    fn from(compare: Compare) -> Self {
        match compare {
            Compare::Never => Self::Never,
            Compare::Less => Self::Less,
            Compare::Equal => Self::Equal,
            Compare::LessEqual => Self::LessEqual,
            Compare::Greater => Self::Greater,
            Compare::NotEqual => Self::NotEqual,
            Compare::GreaterEqual => Self::GreaterEqual,
            Compare::Always => Self::Always,
        }
    }
}

impl From<StencilOp> for StencilOperation {
    fn from(operation: StencilOp) -> Self {
        match operation {
            StencilOp::Keep => Self::Keep,
            StencilOp::Zero => Self::Zero,
            StencilOp::Replace => Self::Replace,
            StencilOp::IncrSat => Self::IncrementClamp,
            StencilOp::DecrSat => Self::DecrementClamp,
            StencilOp::Invert => Self::Invert,
            StencilOp::Incr => Self::IncrementWrap,
            StencilOp::Decr => Self::DecrementWrap,
        }
    }
}
