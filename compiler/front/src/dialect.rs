//! Decides whether source text is HLSL or Cg, for the preprocessor and the checker alike.

use std::path::Path;

use fxport_ir::effect::Stage;

use crate::options::Options;

const CG_EXTENSIONS: [&str; 2] = ["cg", "cgfx"];
const CG_VERTEX_PROFILES: [&str; 8] = [
    "arbvp1", "vp20", "vp30", "vp40", "gp4vp", "gp5vp", "glslv", "hlslv",
];
const CG_FRAGMENT_PROFILES: [&str; 8] = [
    "arbfp1", "fp20", "fp30", "fp40", "gp4fp", "gp5fp", "glslf", "hlslf",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Hlsl,
    Cg,
}

impl Dialect {
    /// A file is Cg if its name or the profile that it is compiled for says so.
    pub fn of(path: &Path, options: &Options) -> Self {
        let by_extension = path.extension().is_some_and(|found| {
            CG_EXTENSIONS
                .iter()
                .any(|cg| found.eq_ignore_ascii_case(cg))
        });
        let by_profile = options
            .entry
            .as_ref()
            .is_some_and(|entry| cg_stage(&entry.profile).is_some());
        if by_extension || by_profile {
            Self::Cg
        } else {
            Self::Hlsl
        }
    }
}

/// The stage of a profile that only Cg has.
pub(crate) fn cg_stage(profile: &str) -> Option<Stage> {
    let vertex = CG_VERTEX_PROFILES
        .contains(&profile)
        .then_some(Stage::Vertex);
    vertex.or(CG_FRAGMENT_PROFILES
        .contains(&profile)
        .then_some(Stage::Pixel))
}
