//! The numbers by which an `fx_2_0` binary names states.

use fxport_ir::state::State;
use fxport_ir::state::State::*;

use crate::effect_file::Setting;
use crate::fault::Result;

pub struct NumberedState {
    pub state: State,
    /// As Direct3D 9 numbers it.
    pub index: u32,
    /// The digit of `VertexShaderConstant1` to `4` and their pixel twins. D3DX sets the whole value regardless.
    pub registers: Option<u32>,
}

#[rustfmt::skip]
const BEFORE_WRAP: [State; 31] = [
    ZEnable, FillMode, ShadeMode, ZWriteEnable, AlphaTestEnable, LastPixel, SrcBlend, DestBlend, CullMode,
    ZFunc, AlphaRef, AlphaFunc, DitherEnable, AlphaBlendEnable, FogEnable, SpecularEnable, FogColor,
    FogTableMode, FogStart, FogEnd, FogDensity, RangeFogEnable, StencilEnable, StencilFail, StencilZFail,
    StencilPass, StencilFunc, StencilRef, StencilMask, StencilWriteMask, TextureFactor,
];

#[rustfmt::skip]
const AFTER_WRAP: [State; 101] = [
    Clipping, Lighting, Ambient, FogVertexMode, ColorVertex, LocalViewer, NormalizeNormals,
    DiffuseMaterialSource, SpecularMaterialSource, AmbientMaterialSource, EmissiveMaterialSource,
    VertexBlend, ClipPlaneEnable, PointSize, PointSizeMin, PointSizeMax, PointSpriteEnable, PointScaleEnable,
    PointScaleA, PointScaleB, PointScaleC, MultiSampleAntialias, MultiSampleMask, PatchEdgeStyle,
    DebugMonitorToken, IndexedVertexBlendEnable, ColorWriteEnable, TweenFactor, BlendOp, PositionDegree,
    NormalDegree, ScissorTestEnable, SlopeScaleDepthBias, AntialiasedLineEnable, MinTessellationLevel,
    MaxTessellationLevel, AdaptiveTessX, AdaptiveTessY, AdaptiveTessZ, AdaptiveTessW,
    EnableAdaptiveTessellation, TwoSidedStencilMode, CcwStencilFail, CcwStencilZFail, CcwStencilPass,
    CcwStencilFunc, ColorWriteEnable1, ColorWriteEnable2, ColorWriteEnable3, BlendFactor, SrgbWriteEnable,
    DepthBias, SeparateAlphaBlendEnable, SrcBlendAlpha, DestBlendAlpha, BlendOpAlpha,
    ColorOp, ColorArg0, ColorArg1, ColorArg2, AlphaOp, AlphaArg0, AlphaArg1, AlphaArg2, ResultArg,
    BumpEnvMat00, BumpEnvMat01, BumpEnvMat10, BumpEnvMat11, TexCoordIndex, BumpEnvLScale, BumpEnvLOffset,
    TextureTransformFlags, Constant,
    PatchSegments, Fvf, ProjectionTransform, ViewTransform, WorldTransform, TextureTransform,
    MaterialDiffuse, MaterialAmbient, MaterialSpecular, MaterialEmissive, MaterialPower,
    LightType, LightDiffuse, LightSpecular, LightAmbient, LightPosition, LightDirection, LightRange,
    LightFalloff, LightAttenuation0, LightAttenuation1, LightAttenuation2, LightTheta, LightPhi, LightEnable,
    VertexShader, PixelShader,
];

#[rustfmt::skip]
const SAMPLER_STATES: [State; 15] = [
    Texture, AddressU, AddressV, AddressW, BorderColor, MagFilter, MinFilter, MipFilter, MipMapLodBias,
    MaxMipLevel, MaxAnisotropy, SrgbTexture, ElementIndex, DmapOffset, Sampler,
];

/// For each stage. Five more spellings of the float state follow these: plain, and with 1 to 4.
const CONSTANTS: [[State; 3]; 2] = [
    [
        VertexShaderConstantF,
        VertexShaderConstantB,
        VertexShaderConstantI,
    ],
    [
        PixelShaderConstantF,
        PixelShaderConstantB,
        PixelShaderConstantI,
    ],
];

pub fn state_of<C>(setting: &Setting<C>) -> Result<NumberedState> {
    let number = setting.number as usize;
    let plain = |state| NumberedState {
        state,
        index: setting.index,
        registers: None,
    };
    Ok(match number {
        0..31 => plain(BEFORE_WRAP[number]),
        31..47 => NumberedState {
            index: setting.number - 31,
            ..plain(Wrap)
        },
        47..148 => plain(AFTER_WRAP[number - 47]),
        148..164 => {
            let (states, spelling) = (CONSTANTS[(number - 148) / 8], (number - 148) % 8);
            let registers = (spelling > 3).then(|| spelling as u32 - 3);
            NumberedState {
                registers,
                ..plain(*states.get(spelling).unwrap_or(&states[0]))
            }
        }
        164..179 => plain(SAMPLER_STATES[number - 164]),
        _ => {
            return Err(setting
                .place
                .fault(format!("there is no state number {number}")));
        }
    })
}

/// The number and the index by which a binary names a state, unless it cannot.
pub fn number_of(state: State, index: u32) -> Option<(u32, u32)> {
    if state == Wrap {
        return Some((31 + index, 0));
    }
    let lists: [(usize, &[State]); 5] = [
        (0, &BEFORE_WRAP),
        (47, &AFTER_WRAP),
        (148, &CONSTANTS[0]),
        (156, &CONSTANTS[1]),
        (164, &SAMPLER_STATES),
    ];
    let number = lists
        .iter()
        .find_map(|(first, list)| Some(first + list.iter().position(|&it| it == state)?))?;
    Some((number as u32, index))
}
