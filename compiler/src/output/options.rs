//! What a caller can choose about a translation.

use std::fmt;
use std::str::FromStr;

use crate::effect::State;

/// A shading language to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Target {
    /// WGSL, for WebGPU.
    Wgsl,
    /// SPIR-V 1.0, for Vulkan.
    Spirv,
    /// GLSL 4.50, for OpenGL: a file for each stage.
    Glsl,
    /// Metal Shading Language 2.1.
    Msl,
    /// HLSL of shader model 5.1, for Direct3D 12.
    Hlsl,
}

impl Target {
    /// Every target.
    pub const ALL: &[Self] = &[Self::Wgsl, Self::Spirv, Self::Glsl, Self::Msl, Self::Hlsl];

    /// The name that the command line and the manifest use: `wgsl`, `spirv`, `glsl`, `msl` or `hlsl`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Wgsl => "wgsl",
            Self::Spirv => "spirv",
            Self::Glsl => "glsl",
            Self::Msl => "msl",
            Self::Hlsl => "hlsl",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// The error of parsing a name that no [`Target`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown target `{0}`; the targets are wgsl, spirv, glsl, msl and hlsl")]
pub struct UnknownTarget(String);

impl FromStr for Target {
    type Err = UnknownTarget;

    fn from_str(name: &str) -> Result<Self, UnknownTarget> {
        let found = Self::ALL.iter().find(|target| target.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| UnknownTarget(name.into()))
    }
}

/// The languages to write, and what to assume of the host.
#[derive(Clone, Debug)]
pub struct TranslateOptions {
    pub(super) targets: Vec<Target>,
    pub(super) half_pixel: bool,
    pub(super) unroll: bool,
    pub(super) states: Vec<(State, u32, Vec<f64>)>,
}

impl Default for TranslateOptions {
    fn default() -> Self {
        Self { targets: vec![Target::Wgsl], half_pixel: true, unroll: false, states: Vec::new() }
    }
}

impl TranslateOptions {
    /// WGSL, Direct3D 9's pixel centres, and its default states except that `Lighting` is off.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the languages to write. With none, every pass is still linked and validated.
    pub fn targets(mut self, targets: impl IntoIterator<Item = Target>) -> Self {
        self.targets = targets.into_iter().collect();
        self.targets.sort();
        self.targets.dedup();
        self
    }

    /// Whether geometry shifts by half a pixel, to Direct3D 9's pixel centres.
    ///
    /// Turn it off if the host no longer makes its own half-texel correction.
    pub fn half_pixel(mut self, half_pixel: bool) -> Self {
        self.half_pixel = half_pixel;
        self
    }

    /// Whether short loops of constants are written out, as the runtime has them.
    ///
    /// wgpu and browsers add a counter to every loop, which keeps drivers from unrolling it. Unrolled shaders
    /// draw faster there, but are longer to read and slower for a driver to compile.
    pub fn unroll(mut self, unroll: bool) -> Self {
        self.unroll = unroll;
        self
    }

    /// Sets a state that each technique starts from, as `State[index] = value;` would, in Direct3D 9's numbers.
    pub fn state(mut self, state: State, index: u32, value: &[f64]) -> Self {
        self.states.push((state, index, value.into()));
        self
    }
}
