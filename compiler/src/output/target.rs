//! The output languages: their names, their files and their writers.

use std::fmt;
use std::str::FromStr;

use fxport_back::naga::Validated;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::Stage;
use fxport_opt::Bindings;

/// A shading language to write, or a kind of Direct3D 9 bytecode.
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
    /// GLSL ES 3.00, for WebGL 2 and OpenGL ES 3: a file for each stage.
    GlslEs,
    /// An `fx_2_0` binary, for D3DX and MojoShader: one file for the whole effect.
    Fxb,
    /// The same as XNA content, for XNA and FNA.
    Xnb,
    /// The bytecode of one bare shader, for a Direct3D 9 device.
    Cso,
}

impl Target {
    /// Every shading language.
    pub const ALL: &[Self] = &[
        Self::Wgsl,
        Self::Spirv,
        Self::Glsl,
        Self::Msl,
        Self::Hlsl,
        Self::GlslEs,
    ];

    /// Every kind of Direct3D 9 bytecode.
    pub const BYTECODE: &[Self] = &[Self::Fxb, Self::Xnb, Self::Cso];

    /// Whether it is one of [`Self::BYTECODE`].
    pub fn is_bytecode(self) -> bool {
        Self::BYTECODE.contains(&self)
    }

    /// The name that the command line and the manifest use, such as `wgsl`, `spirv`, `glsl-es` or `fxb`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Wgsl => "wgsl",
            Self::Spirv => "spirv",
            Self::Glsl => "glsl",
            Self::Msl => "msl",
            Self::Hlsl => "hlsl",
            Self::GlslEs => "glsl-es",
            Self::Fxb => "fxb",
            Self::Xnb => "xnb",
            Self::Cso => "cso",
        }
    }

    /// Whether it can be written with these bindings. SDL3's go only with SPIR-V and MSL.
    pub fn takes(self, bindings: Bindings) -> bool {
        bindings != Bindings::Sdl3 || matches!(self, Self::Spirv | Self::Msl) || self.is_bytecode()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// The error of parsing a name that no [`Target`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "unknown target `{0}`; the targets are wgsl, spirv, glsl, glsl-es, msl, hlsl, fxb, xnb and cso"
)]
pub struct UnknownTarget(String);

impl FromStr for Target {
    type Err = UnknownTarget;

    fn from_str(name: &str) -> Result<Self, UnknownTarget> {
        let found = Self::ALL
            .iter()
            .chain(Self::BYTECODE)
            .find(|target| target.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| UnknownTarget(name.into()))
    }
}

/// The files that one program takes in a language: the ending of each, and its stage if it holds only one.
pub(super) fn parts(
    target: Target,
    bindings: Bindings,
) -> &'static [(&'static str, Option<Stage>)] {
    match target {
        Target::Wgsl => &[("wgsl", None)],
        Target::Spirv if bindings == Bindings::Sdl3 => &[
            ("vert.spv", Some(Stage::Vertex)),
            ("frag.spv", Some(Stage::Pixel)),
        ],
        Target::Spirv => &[("spv", None)],
        Target::Glsl => &[("vert", Some(Stage::Vertex)), ("frag", Some(Stage::Pixel))],
        Target::GlslEs => &[
            ("es.vert", Some(Stage::Vertex)),
            ("es.frag", Some(Stage::Pixel)),
        ],
        Target::Msl => &[("metal", None)],
        Target::Hlsl => &[("hlsl", None)],
        Target::Fxb | Target::Xnb | Target::Cso => &[],
    }
}

/// Fails if no host takes this language with these bindings.
pub(super) fn admit(target: Target, bindings: Bindings) -> Result<(), Report> {
    if !target.takes(bindings) {
        let report = Report::error(format!("the target {target} cannot have SDL3's bindings"));
        return Err(report.help("for SDL3, choose the targets spirv and msl"));
    }
    Ok(())
}

/// `readers` has the stage that reads each texture.
pub(super) fn through_naga(
    module: &Validated,
    target: Target,
    stage: Option<Stage>,
    bindings: Bindings,
    readers: &[Stage],
) -> Result<Vec<u8>, Report> {
    let written = match (target, stage) {
        (Target::Glsl, Some(stage)) => module.to_glsl(stage),
        (Target::GlslEs, Some(stage)) => module.to_glsl_es(stage),
        (Target::Spirv, Some(stage)) => module.to_sdl3_spirv(stage, readers),
        (Target::Msl, _) if bindings == Bindings::Sdl3 => module.to_sdl3_msl(readers),
        (Target::Msl, _) => module.to_msl(),
        (Target::Hlsl, _) => module.to_hlsl(),
        _ if target.is_bytecode() => {
            return Err(Report::error(format!(
                "{target} is written from a whole effect"
            )));
        }
        _ => module.to_spirv(),
    };
    written.map_err(|error| {
        Report::error(format!("cannot write a pass as {target}: {error}"))
            .help("this is a bug in fxport; please report it with the effect")
    })
}
