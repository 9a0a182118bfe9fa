//! Chooses the one shader that goes to a file or to standard output.

use std::path::Path;

use anyhow::{Result, bail};
use fxport_compiler::{
    CompiledEffect, OutputFile, Stage, Target, TranslateOptions, Translation, translate,
};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Selection {
    /// The technique of the one shader to write, by name or index
    #[arg(long, value_name = "NAME")]
    technique: Option<String>,
    /// The pass of the one shader to write, by name or index
    #[arg(long, value_name = "NAME")]
    pass: Option<String>,
    /// The stage to write, for GLSL and for SDL3's SPIR-V
    #[arg(long, value_parser = ["vertex", "fragment", "pixel"])]
    stage: Option<String>,
}

impl Selection {
    pub fn is_empty(&self) -> bool {
        self.technique.is_none() && self.pass.is_none() && self.stage.is_none()
    }

    pub fn choose<'a>(
        &self,
        effect: &CompiledEffect,
        translation: &'a Translation,
        path: Option<&Path>,
    ) -> Result<&'a OutputFile> {
        let (mut chosen, mut choices) = (Vec::<&[OutputFile]>::new(), String::new());
        for (technique_index, technique) in effect.technique_names().enumerate() {
            for (pass_index, pass) in effect.pass_names(technique_index).enumerate() {
                let (technique, pass) = ((technique, technique_index), (pass, pass_index));
                choices += &format!(
                    "\n  --technique {} --pass {}",
                    spelling(technique),
                    spelling(pass)
                );
                if picks(self.technique.as_deref(), technique) && picks(self.pass.as_deref(), pass)
                {
                    chosen.extend(translation.pass(technique_index, pass_index));
                }
            }
        }
        chosen.dedup_by_key(|files| files.as_ptr());
        let stage = self.stage(path);
        match chosen[..] {
            _ if choices.is_empty() => {
                bail!("the effect has no pass; for a bare shader, add --entry and --profile")
            }
            [] => bail!("the effect has no such pass; it has{choices}"),
            [[OutputFile { stage: None, .. }]] if self.stage.is_some() => {
                bail!(
                    "--stage is for GLSL and for SDL3's SPIR-V; this language holds both stages in one file"
                )
            }
            [files] => match files
                .iter()
                .find(|file| file.stage.is_none() || file.stage == stage)
            {
                Some(file) => Ok(file),
                None => bail!(
                    "there is a file for each stage: add `--stage vertex` or `--stage fragment`"
                ),
            },
            _ => bail!(
                "the effect has several passes: write them all with `-o FOLDER`, or choose one of{choices}"
            ),
        }
    }

    fn stage(&self, path: Option<&Path>) -> Option<Stage> {
        match self.stage.clone().or_else(|| stage_ending(path?))?.as_str() {
            "vertex" | "vert" => Some(Stage::Vertex),
            "fragment" | "frag" | "pixel" => Some(Stage::Pixel),
            _ => None,
        }
    }
}

/// The WGSL of every pass, each under its name.
pub(super) fn listing(effect: &CompiledEffect, options: &TranslateOptions) -> Result<Vec<u8>> {
    let translation = translate(effect, &options.clone().targets([Target::Wgsl]))?;
    let shaders = translation
        .files()
        .iter()
        .filter(|file| file.target.is_some());
    let parts = shaders.map(|file| {
        format!(
            "// ==== {} ====\n{}",
            file.name,
            file.text().unwrap_or_default()
        )
    });
    Ok(parts.collect::<Vec<_>>().join("\n").into())
}

fn picks(wanted: Option<&str>, (name, index): (&str, usize)) -> bool {
    wanted.is_none_or(|wanted| wanted == name || wanted.parse() == Ok(index))
}

fn spelling((name, index): (&str, usize)) -> String {
    if name.is_empty() {
        index.to_string()
    } else {
        name.into()
    }
}

pub(super) fn target_of(path: &Path) -> Option<Target> {
    match extension(path)?.as_str() {
        "spv" => Some(Target::Spirv),
        "vert" | "frag" if inner_extension(path).is_some_and(|it| it == "es") => {
            Some(Target::GlslEs)
        }
        "vert" | "frag" => Some(Target::Glsl),
        "metal" => Some(Target::Msl),
        other => other
            .parse()
            .ok()
            .filter(|target: &Target| !target.is_bytecode()),
    }
}

/// Whether a file of this name may hold the language. Both kinds of GLSL go by `.vert` and `.frag`.
pub(super) fn may_hold(path: &Path, target: Target) -> bool {
    target_of(path)
        .is_none_or(|named| named == target || (named, target) == (Target::Glsl, Target::GlslEs))
}

/// The ending that may name a stage, as in `blur.frag` and `blur.frag.spv`.
fn stage_ending(path: &Path) -> Option<String> {
    if target_of(path) == Some(Target::Spirv) {
        inner_extension(path)
    } else {
        extension(path)
    }
}

fn inner_extension(path: &Path) -> Option<String> {
    extension(path.file_stem()?.as_ref())
}

pub(super) fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_str()?.to_ascii_lowercase())
}
