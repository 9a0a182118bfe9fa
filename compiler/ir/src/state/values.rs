//! The named values of states, with Direct3D 9's numbers.

/// A name in any letter case, and its number.
pub type Names = &'static [(&'static str, u32)];

macro_rules! state_values {
    ($($(#[$doc:meta])* $name:ident { $($value:ident = $number:literal),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "the names are Direct3D 9's")]
        pub enum $name { $($value = $number),* }

        impl $name {
            /// Each value's name and number.
            pub const NAMES: Names = &[$((stringify!($value), $number)),*];
        }

        impl TryFrom<u32> for $name {
            type Error = u32;

            fn try_from(number: u32) -> Result<Self, u32> {
                match number {
                    $($number => Ok(Self::$value),)*
                    _ => Err(number),
                }
            }
        }
    )*};
}

state_values! {
    /// `D3DZBUFFERTYPE`.
    DepthBuffer { False = 0, True = 1, UseW = 2 }
    /// `D3DFILLMODE`.
    Fill { Point = 1, Wireframe = 2, Solid = 3 }
    /// `D3DSHADEMODE`.
    Shade { Flat = 1, Gouraud = 2, Phong = 3 }
    /// `D3DCULL`: the winding that is dropped.
    Cull { None = 1, Cw = 2, Ccw = 3 }
    /// `D3DCMPFUNC`.
    Compare { Never = 1, Less = 2, Equal = 3, LessEqual = 4, Greater = 5, NotEqual = 6, GreaterEqual = 7, Always = 8 }
    /// `D3DBLEND`.
    Blend {
        Zero = 1, One = 2, SrcColor = 3, InvSrcColor = 4, SrcAlpha = 5, InvSrcAlpha = 6, DestAlpha = 7,
        InvDestAlpha = 8, DestColor = 9, InvDestColor = 10, SrcAlphaSat = 11, BothSrcAlpha = 12,
        BothInvSrcAlpha = 13, BlendFactor = 14, InvBlendFactor = 15
    }
    /// `D3DBLENDOP`.
    BlendOp { Add = 1, Subtract = 2, RevSubtract = 3, Min = 4, Max = 5 }
    /// `D3DSTENCILOP`.
    StencilOp { Keep = 1, Zero = 2, Replace = 3, IncrSat = 4, DecrSat = 5, Invert = 6, Incr = 7, Decr = 8 }
    /// `D3DFOGMODE`.
    Fog { None = 0, Exp = 1, Exp2 = 2, Linear = 3 }
    /// `D3DMATERIALCOLORSOURCE`.
    MaterialSource { Material = 0, Color1 = 1, Color2 = 2 }
    /// `D3DLIGHTTYPE`.
    Light { Point = 1, Spot = 2, Directional = 3 }
    /// `D3DTEXTUREADDRESS`.
    Address { Wrap = 1, Mirror = 2, Clamp = 3, Border = 4, MirrorOnce = 5 }
    /// `D3DTEXTUREFILTERTYPE`.
    Filter { None = 0, Point = 1, Linear = 2, Anisotropic = 3, PyramidalQuad = 6, GaussianQuad = 7 }
    /// `D3DTEXTUREOP`.
    TextureOp {
        Disable = 1, SelectArg1 = 2, SelectArg2 = 3, Modulate = 4, Modulate2x = 5, Modulate4x = 6, Add = 7,
        AddSigned = 8, AddSigned2x = 9, Subtract = 10, AddSmooth = 11, BlendDiffuseAlpha = 12,
        BlendTextureAlpha = 13, BlendFactorAlpha = 14, BlendTextureAlphaPm = 15, BlendCurrentAlpha = 16,
        PreModulate = 17, ModulateAlphaAddColor = 18, ModulateColorAddAlpha = 19, ModulateInvAlphaAddColor = 20,
        ModulateInvColorAddAlpha = 21, BumpEnvMap = 22, BumpEnvMapLuminance = 23, DotProduct3 = 24,
        MultiplyAdd = 25, Lerp = 26
    }
}

/// The values of a state that is on or off.
pub const BOOL: Names = &[("False", 0), ("True", 1)];
/// `D3DCOLORWRITEENABLE`.
pub const CHANNELS: Names = &[("Red", 1), ("Green", 2), ("Blue", 4), ("Alpha", 8)];
/// `D3DCLIPPLANE0` to `5`.
pub const CLIP_PLANES: Names = &[
    ("ClipPlane0", 1),
    ("ClipPlane1", 2),
    ("ClipPlane2", 4),
    ("ClipPlane3", 8),
    ("ClipPlane4", 16),
    ("ClipPlane5", 32),
];
/// `D3DDEGREETYPE`.
pub const DEGREE: Names = &[
    ("Linear", 1),
    ("Quadratic", 2),
    ("Cubic", 3),
    ("Quintic", 5),
];
/// `D3DPATCHEDGESTYLE`.
pub const PATCH_EDGE: Names = &[("Discrete", 0), ("Continuous", 1)];
/// `D3DDEBUGMONITORTOKENS`.
pub const DEBUG_MONITOR: Names = &[("Enable", 0), ("Disable", 1)];
/// `D3DWRAP` and `D3DWRAPCOORD`.
pub const WRAP: Names = &[
    ("U", 1),
    ("V", 2),
    ("W", 4),
    ("Coord_0", 1),
    ("Coord_1", 2),
    ("Coord_2", 4),
    ("Coord_3", 8),
];
/// `D3DVERTEXBLENDFLAGS`.
pub const VERTEX_BLEND: Names = &[
    ("Disable", 0),
    ("1Weights", 1),
    ("2Weights", 2),
    ("3Weights", 3),
    ("Tweening", 255),
    ("0Weights", 256),
];
/// `D3DTA`.
pub const TEXTURE_ARGUMENT: Names = &[
    ("Diffuse", 0),
    ("Current", 1),
    ("Texture", 2),
    ("TFactor", 3),
    ("Specular", 4),
    ("Temp", 5),
    ("Constant", 6),
    ("Complement", 0x10),
    ("AlphaReplicate", 0x20),
];
/// `D3DTSS_TCI`.
pub const COORDINATE_SOURCE: Names = &[
    ("PassThru", 0),
    ("CameraSpaceNormal", 0x1_0000),
    ("CameraSpacePosition", 0x2_0000),
    ("CameraSpaceReflectionVector", 0x3_0000),
    ("SphereMap", 0x4_0000),
];
/// `D3DTTFF_PROJECTED`.
pub const PROJECTED: u32 = 256;
/// `D3DTEXTURETRANSFORMFLAGS`.
pub const TEXTURE_TRANSFORM: Names = &[
    ("Disable", 0),
    ("Count1", 1),
    ("Count2", 2),
    ("Count3", 3),
    ("Count4", 4),
    ("Projected", PROJECTED),
];
