//! The table of device states: each one's name, values, default and what it affects.

use super::values::{
    Address, BOOL, Blend, BlendOp, CHANNELS, CLIP_PLANES, COORDINATE_SOURCE, Compare, Cull,
    DEBUG_MONITOR, DEGREE, DepthBuffer, Fill, Filter, Fog, Light, MaterialSource, Names,
    PATCH_EDGE, Shade, StencilOp, TEXTURE_ARGUMENT, TEXTURE_TRANSFORM, TextureOp, VERTEX_BLEND,
    WRAP,
};

/// One row of the table of states.
#[derive(Debug)]
pub struct StateInfo {
    pub state: State,
    pub name: &'static str,
    pub slots: Slots,
    pub kind: ValueKind,
    /// Direct3D 9's default; missing numbers are 0.
    pub default: &'static [f32],
    pub affects: Affects,
}

/// What a state's index counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slots {
    One,
    /// Texture stages, matrices, planes or constant registers.
    Count(u32),
    /// Any number names a light. Those past [`Slots::count`] take room only once they are set.
    Lights,
    /// Pixel samplers 0 to 15, then the four vertex samplers, which Direct3D numbers from 257.
    Samplers,
}

/// What a state holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// One of these.
    Enum(Names),
    /// A whole number, which may be these joined with `|`. Only its low 24 bits are kept.
    Flags(Names),
    Float,
    /// Given as one ARGB number or as a vector, and kept as four floats.
    Color,
    /// A colour that the device holds as a `D3DCOLOR`: each channel is clamped, and rounded to 8 bits.
    PackedColor,
    Vector,
    /// Row by row.
    Matrix,
    /// Whole rows, which go to this index and those after it.
    Registers,
    /// The handle of a texture, sampler or shader.
    Object,
}

/// What has to be redone when a state changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Affects {
    Pipeline,
    /// The shaders' code, and so the pipeline too.
    Variant,
    /// Only numbers that shaders read.
    Uniform,
    /// A setting of the render pass: the blend constant or the stencil reference.
    Dynamic,
    /// A texture or sampler binding, which may also need emulating in the shader.
    Sampler,
    /// Changed no picture on the hardware that effects were written for, or is the host's business.
    Nothing,
    /// Has no counterpart in WebGPU; a value other than the default gets a warning.
    Unsupported,
}

const IDENTITY: [f32; 16] = [
    1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.,
];
const ALL_BITS: f32 = 0xFF_FFFF as f32;

macro_rules! states {
    ($($name:ident: $slots:expr, $kind:expr, $default:expr, $affects:ident;)*) => {
        /// A device state, by the name that effects give it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "the names are Direct3D 9's")]
        pub enum State { $($name),* }

        pub(super) const STATES: &[StateInfo] = {
            use Slots::{Count, Lights, One, Samplers};
            use ValueKind::{Color, Enum, Flags, Float, Matrix, Object, PackedColor, Registers, Vector};
            &[$(StateInfo {
                state: State::$name,
                name: stringify!($name),
                slots: $slots,
                kind: $kind,
                default: &$default,
                affects: Affects::$affects,
            }),*]
        };
    };
}

states! {
    VertexShader: One, Object, [], Variant;
    PixelShader: One, Object, [], Variant;

    // Depth and stencil.
    ZEnable: One, Enum(DepthBuffer::NAMES), [1.], Pipeline;
    ZWriteEnable: One, Enum(BOOL), [1.], Pipeline;
    ZFunc: One, Enum(Compare::NAMES), [4.], Pipeline;
    // WebGPU counts a bias in steps whose size the driver chooses, so the vertex stage adds it.
    DepthBias: One, Float, [], Variant;
    SlopeScaleDepthBias: One, Float, [], Pipeline;
    StencilEnable: One, Enum(BOOL), [], Pipeline;
    StencilFail: One, Enum(StencilOp::NAMES), [1.], Pipeline;
    StencilZFail: One, Enum(StencilOp::NAMES), [1.], Pipeline;
    StencilPass: One, Enum(StencilOp::NAMES), [1.], Pipeline;
    StencilFunc: One, Enum(Compare::NAMES), [8.], Pipeline;
    StencilRef: One, Flags(&[]), [], Dynamic;
    StencilMask: One, Flags(&[]), [ALL_BITS], Pipeline;
    StencilWriteMask: One, Flags(&[]), [ALL_BITS], Pipeline;
    TwoSidedStencilMode: One, Enum(BOOL), [], Pipeline;
    CcwStencilFail: One, Enum(StencilOp::NAMES), [1.], Pipeline;
    CcwStencilZFail: One, Enum(StencilOp::NAMES), [1.], Pipeline;
    CcwStencilPass: One, Enum(StencilOp::NAMES), [1.], Pipeline;
    CcwStencilFunc: One, Enum(Compare::NAMES), [8.], Pipeline;

    // Blending and output.
    AlphaBlendEnable: One, Enum(BOOL), [], Pipeline;
    SrcBlend: One, Enum(Blend::NAMES), [2.], Pipeline;
    DestBlend: One, Enum(Blend::NAMES), [1.], Pipeline;
    BlendOp: One, Enum(BlendOp::NAMES), [1.], Pipeline;
    SeparateAlphaBlendEnable: One, Enum(BOOL), [], Pipeline;
    SrcBlendAlpha: One, Enum(Blend::NAMES), [2.], Pipeline;
    DestBlendAlpha: One, Enum(Blend::NAMES), [1.], Pipeline;
    BlendOpAlpha: One, Enum(BlendOp::NAMES), [1.], Pipeline;
    BlendFactor: One, PackedColor, [1.; 4], Dynamic;
    ColorWriteEnable: One, Flags(CHANNELS), [15.], Pipeline;
    ColorWriteEnable1: One, Flags(CHANNELS), [15.], Pipeline;
    ColorWriteEnable2: One, Flags(CHANNELS), [15.], Pipeline;
    ColorWriteEnable3: One, Flags(CHANNELS), [15.], Pipeline;
    SrgbWriteEnable: One, Enum(BOOL), [], Variant;
    MultiSampleMask: One, Flags(&[]), [ALL_BITS], Pipeline;
    // WebGPU has no alpha test, so the comparison becomes shader code. The reference value is a
    // uniform: a game that fades it every frame must not build pipelines.
    AlphaTestEnable: One, Enum(BOOL), [], Variant;
    AlphaFunc: One, Enum(Compare::NAMES), [8.], Variant;
    AlphaRef: One, Flags(&[]), [], Uniform;

    // Rasterisation.
    CullMode: One, Enum(Cull::NAMES), [3.], Pipeline;
    FillMode: One, Enum(Fill::NAMES), [3.], Pipeline;
    ShadeMode: One, Enum(Shade::NAMES), [2.], Variant;
    ClipPlaneEnable: One, Flags(CLIP_PLANES), [], Variant;
    ClipPlane: Count(6), Vector, [], Uniform;
    Clipping: One, Enum(BOOL), [1.], Nothing;
    DitherEnable: One, Enum(BOOL), [], Nothing;
    LastPixel: One, Enum(BOOL), [1.], Nothing;
    MultiSampleAntialias: One, Enum(BOOL), [1.], Nothing;
    AntialiasedLineEnable: One, Enum(BOOL), [], Unsupported;
    ScissorTestEnable: One, Enum(BOOL), [], Unsupported;
    // Effects spell the index as part of the name: `Wrap0`.
    Wrap: Count(16), Flags(WRAP), [], Unsupported;

    // Points.
    PointSize: One, Float, [1.], Uniform;
    PointSizeMin: One, Float, [1.], Uniform;
    PointSizeMax: One, Float, [256.], Uniform;
    PointSpriteEnable: One, Enum(BOOL), [], Variant;
    PointScaleEnable: One, Enum(BOOL), [], Variant;
    PointScaleA: One, Float, [1.], Uniform;
    PointScaleB: One, Float, [], Uniform;
    PointScaleC: One, Float, [], Uniform;

    // Fog.
    FogEnable: One, Enum(BOOL), [], Variant;
    FogTableMode: One, Enum(Fog::NAMES), [], Variant;
    FogVertexMode: One, Enum(Fog::NAMES), [], Variant;
    RangeFogEnable: One, Enum(BOOL), [], Variant;
    FogColor: One, PackedColor, [], Uniform;
    FogStart: One, Float, [], Uniform;
    FogEnd: One, Float, [1.], Uniform;
    FogDensity: One, Float, [1.], Uniform;

    // Fixed-function transforms.
    WorldTransform: Count(16), Matrix, IDENTITY, Uniform;
    ViewTransform: One, Matrix, IDENTITY, Uniform;
    ProjectionTransform: One, Matrix, IDENTITY, Uniform;
    VertexBlend: One, Enum(VERTEX_BLEND), [], Variant;
    IndexedVertexBlendEnable: One, Enum(BOOL), [], Variant;
    TweenFactor: One, Float, [], Uniform;
    NormalizeNormals: One, Enum(BOOL), [], Variant;

    // Fixed-function lighting.
    Lighting: One, Enum(BOOL), [1.], Variant;
    SpecularEnable: One, Enum(BOOL), [], Variant;
    LocalViewer: One, Enum(BOOL), [1.], Variant;
    ColorVertex: One, Enum(BOOL), [1.], Variant;
    Ambient: One, PackedColor, [], Uniform;
    DiffuseMaterialSource: One, Enum(MaterialSource::NAMES), [1.], Variant;
    SpecularMaterialSource: One, Enum(MaterialSource::NAMES), [2.], Variant;
    AmbientMaterialSource: One, Enum(MaterialSource::NAMES), [], Variant;
    EmissiveMaterialSource: One, Enum(MaterialSource::NAMES), [], Variant;
    MaterialDiffuse: One, Color, [], Uniform;
    MaterialAmbient: One, Color, [], Uniform;
    MaterialSpecular: One, Color, [], Uniform;
    MaterialEmissive: One, Color, [], Uniform;
    MaterialPower: One, Float, [], Uniform;
    LightEnable: Lights, Enum(BOOL), [], Variant;
    LightType: Lights, Enum(Light::NAMES), [3.], Variant;
    LightDiffuse: Lights, Color, [1., 1., 1.], Uniform;
    LightSpecular: Lights, Color, [], Uniform;
    LightAmbient: Lights, Color, [], Uniform;
    LightPosition: Lights, Vector, [], Uniform;
    LightDirection: Lights, Vector, [0., 0., 1.], Uniform;
    LightRange: Lights, Float, [], Uniform;
    LightFalloff: Lights, Float, [], Uniform;
    LightAttenuation0: Lights, Float, [], Uniform;
    LightAttenuation1: Lights, Float, [], Uniform;
    LightAttenuation2: Lights, Float, [], Uniform;
    LightTheta: Lights, Float, [], Uniform;
    LightPhi: Lights, Float, [], Uniform;

    // Texture stages. `StateBlock` gives stage 0 its own operations, and each stage its own coordinates.
    ColorOp: Count(8), Enum(TextureOp::NAMES), [1.], Variant;
    ColorArg0: Count(8), Flags(TEXTURE_ARGUMENT), [1.], Variant;
    ColorArg1: Count(8), Flags(TEXTURE_ARGUMENT), [2.], Variant;
    ColorArg2: Count(8), Flags(TEXTURE_ARGUMENT), [1.], Variant;
    AlphaOp: Count(8), Enum(TextureOp::NAMES), [1.], Variant;
    AlphaArg0: Count(8), Flags(TEXTURE_ARGUMENT), [1.], Variant;
    AlphaArg1: Count(8), Flags(TEXTURE_ARGUMENT), [2.], Variant;
    AlphaArg2: Count(8), Flags(TEXTURE_ARGUMENT), [1.], Variant;
    ResultArg: Count(8), Flags(TEXTURE_ARGUMENT), [1.], Variant;
    TexCoordIndex: Count(8), Flags(COORDINATE_SOURCE), [], Variant;
    TextureTransformFlags: Count(8), Flags(TEXTURE_TRANSFORM), [], Variant;
    TextureTransform: Count(8), Matrix, IDENTITY, Uniform;
    TextureFactor: One, PackedColor, [1.; 4], Uniform;
    Constant: Count(8), PackedColor, [], Uniform;
    BumpEnvMat00: Count(8), Float, [], Uniform;
    BumpEnvMat01: Count(8), Float, [], Uniform;
    BumpEnvMat10: Count(8), Float, [], Uniform;
    BumpEnvMat11: Count(8), Float, [], Uniform;
    BumpEnvLScale: Count(8), Float, [], Uniform;
    BumpEnvLOffset: Count(8), Float, [], Uniform;

    // Samplers. Setting `Sampler` sets every state that the sampler's block names.
    Sampler: Samplers, Object, [], Sampler;
    Texture: Samplers, Object, [], Sampler;
    AddressU: Samplers, Enum(Address::NAMES), [1.], Sampler;
    AddressV: Samplers, Enum(Address::NAMES), [1.], Sampler;
    AddressW: Samplers, Enum(Address::NAMES), [1.], Sampler;
    BorderColor: Samplers, PackedColor, [], Uniform;
    MagFilter: Samplers, Enum(Filter::NAMES), [1.], Sampler;
    MinFilter: Samplers, Enum(Filter::NAMES), [1.], Sampler;
    MipFilter: Samplers, Enum(Filter::NAMES), [], Sampler;
    MipMapLodBias: Samplers, Float, [], Sampler;
    MaxMipLevel: Samplers, Flags(&[]), [], Sampler;
    MaxAnisotropy: Samplers, Flags(&[]), [1.], Sampler;
    SrgbTexture: Samplers, Enum(BOOL), [], Sampler;
    ElementIndex: Samplers, Flags(&[]), [], Unsupported;
    DmapOffset: Samplers, Flags(&[]), [], Unsupported;

    // Constant registers. `VertexShaderConstant` and `VertexShaderConstant1` to `4` set the float ones.
    VertexShaderConstantF: Count(256), Registers, [], Uniform;
    VertexShaderConstantI: Count(16), Registers, [], Uniform;
    VertexShaderConstantB: Count(16), Registers, [], Uniform;
    PixelShaderConstantF: Count(224), Registers, [], Uniform;
    PixelShaderConstantI: Count(16), Registers, [], Uniform;
    PixelShaderConstantB: Count(16), Registers, [], Uniform;

    // Tessellation and the rest.
    PatchSegments: One, Float, [], Unsupported;
    PatchEdgeStyle: One, Enum(PATCH_EDGE), [], Nothing;
    PositionDegree: One, Enum(DEGREE), [3.], Nothing;
    NormalDegree: One, Enum(DEGREE), [1.], Nothing;
    EnableAdaptiveTessellation: One, Enum(BOOL), [], Unsupported;
    MinTessellationLevel: One, Float, [1.], Nothing;
    MaxTessellationLevel: One, Float, [1.], Nothing;
    AdaptiveTessX: One, Float, [], Unsupported;
    AdaptiveTessY: One, Float, [], Unsupported;
    AdaptiveTessZ: One, Float, [1.], Unsupported;
    AdaptiveTessW: One, Float, [], Unsupported;
    DebugMonitorToken: One, Enum(DEBUG_MONITOR), [], Nothing;
    Fvf: One, Flags(&[]), [], Nothing;

    // The host's viewport in pixels: x, y, width and height. No effect can set it.
    Viewport: One, Vector, [0., 0., 1., 1.], Uniform;
}

impl State {
    /// The state's row in the table.
    pub fn info(self) -> &'static StateInfo {
        &STATES[self as usize]
    }

    /// Every state, in the table's order.
    pub fn all() -> impl Iterator<Item = Self> {
        STATES.iter().map(|info| info.state)
    }
}

impl Slots {
    /// The position of the first vertex sampler among [`Slots::Samplers`].
    pub const FIRST_VERTEX_SAMPLER: u32 = 16;

    /// How many slots there are.
    pub const fn count(self) -> u32 {
        match self {
            Self::One => 1,
            Self::Count(count) => count,
            Self::Lights => 8,
            Self::Samplers => Self::FIRST_VERTEX_SAMPLER + 4,
        }
    }

    /// Where an index as Direct3D 9 numbers it lies among these slots, if it is in range.
    pub fn position(self, index: u32) -> Option<u32> {
        match (self, index) {
            (Self::Lights, _) => Some(index),
            (Self::Samplers, 257..=260) => Some(index - 257 + Self::FIRST_VERTEX_SAMPLER),
            (Self::Samplers, Self::FIRST_VERTEX_SAMPLER..) => None,
            _ => (index < self.count()).then_some(index),
        }
    }
}

impl ValueKind {
    /// The 16-byte rows that one slot takes.
    pub const fn rows(self) -> u32 {
        if matches!(self, Self::Matrix) { 4 } else { 1 }
    }
}
