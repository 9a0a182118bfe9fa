//! `fxport convert`: writes each effect's shaders and manifest.
//!
//! Invariant: an effect writes only into its own folder under the output folder, the manifest last.

mod host;
mod single;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use fxport_compiler::{CompiledEffect, Severity, Target, TranslateOptions, Translation, translate};

pub(crate) use self::host::HostFlags;
use self::single::Selection;
use crate::batch::{Batch, Outcome, Status};
use crate::flags::STANDARD_STREAM;
use crate::inputs::{Input, with_suffix};
use crate::messages::{Usage, print_result};
use crate::{depfile, files, watch};

#[derive(clap::Args)]
pub(crate) struct ConvertArgs {
    /// Give each effect a folder under this one. Without it, one shader goes to standard output
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Write one shader to this file, in the language that its ending names
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    output_file: Option<PathBuf>,
    /// The languages to write: wgsl, spirv, glsl, msl, hlsl [default: wgsl]
    #[arg(long = "target", value_name = "LIST", value_delimiter = ',')]
    targets: Vec<Target>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    host: HostFlags,
    /// List the files that were read, for Make or Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Keep running, and convert each effect again when its files change
    #[arg(short, long)]
    watch: bool,
    #[command(flatten)]
    batch: Batch,
}

enum Destination<'a> {
    /// A folder for each effect under this one.
    Tree(&'a Path),
    /// The one effect's folder, in place of this file of Direct3D bytecode that a script asked fxc for.
    InPlaceOf(&'a Path),
    File(&'a Path),
    StandardOutput,
}

pub(crate) fn run(args: ConvertArgs) -> Result<()> {
    let (destination, batch) = (args.destination()?, &args.batch);
    let options = args.translate_options();
    let task = |input: &Input, effect: &Arc<CompiledEffect>, messages: &mut String| {
        args.write(&destination, input, effect, &translate(effect, &options)?, messages)
    };
    let finish = |outcomes: &[&Outcome<PathBuf>]| args.write_depfile(outcomes);
    if args.watch {
        watch::run(batch, "converted", &task, finish)
    } else {
        batch.run("converted", &task, finish)
    }
}

impl ConvertArgs {
    fn destination(&self) -> Result<Destination<'_>> {
        let destination = match (&self.output, &self.output_file) {
            (Some(folder), _) if folder != STANDARD_STREAM => Destination::Tree(folder),
            (_, Some(file)) if file == STANDARD_STREAM => Destination::StandardOutput,
            (_, Some(file)) if self.targets.is_empty() && single::names_bytecode(file) => {
                Destination::InPlaceOf(file)
            }
            (_, Some(file)) => Destination::File(file),
            _ => Destination::StandardOutput,
        };
        let (is_tree, is_stream) =
            (matches!(destination, Destination::Tree(_)), matches!(destination, Destination::StandardOutput));
        ensure!(is_tree || self.batch.is_single(), Usage("many effects need a folder: add `-o FOLDER`"));
        ensure!(is_tree || self.targets.len() <= 1, Usage("many targets need a folder: add `-o FOLDER`"));
        ensure!(
            !is_stream || self.depfile.is_none(),
            Usage("--depfile needs `-o FOLDER` or `--output-file FILE`")
        );
        ensure!(
            self.selection.is_empty() || is_stream || matches!(destination, Destination::File(_)),
            Usage("--technique, --pass and --stage choose one shader for a file; a folder gets them all")
        );
        match (&destination, &self.targets[..]) {
            (Destination::Tree(folder), _) => ensure!(
                single::target_of(folder).is_none() || folder.is_dir(),
                Usage("-o names a folder; for one file, use --output-file")
            ),
            (Destination::File(file), []) => ensure!(
                single::target_of(file).is_some(),
                Usage(
                    "the output's ending names no language: use .wgsl, .spv, .vert, .frag, .metal or .hlsl, or add --target"
                )
            ),
            (Destination::File(file), [target, ..]) => ensure!(
                single::target_of(file).is_none_or(|named| named == *target),
                Usage("the output's ending names another language than --target does")
            ),
            _ => {}
        }
        Ok(destination)
    }

    fn translate_options(&self) -> TranslateOptions {
        let implied = self.output_file.as_deref().and_then(single::target_of).unwrap_or(Target::Wgsl);
        let targets = if self.targets.is_empty() { &[implied] } else { &self.targets[..] };
        self.host.options().targets(targets.iter().copied())
    }

    /// Returns the file that a build system should take as the result.
    fn write(
        &self,
        destination: &Destination,
        input: &Input,
        effect: &CompiledEffect,
        translation: &Translation,
        messages: &mut String,
    ) -> Result<PathBuf> {
        match *destination {
            Destination::Tree(root) => write_folder(&root.join(&input.name), effect, translation),
            Destination::InPlaceOf(file) => {
                // The ending stays in the name, or `water.vso` and `water.pso` would share a folder.
                let ending = file.extension().unwrap_or_default().display();
                let folder = with_suffix(&file.with_extension(""), &format!("_{ending}"));
                let text = format!(
                    "fxport makes no Direct3D bytecode, so there is no {}: WGSL and a manifest go to the folder {}",
                    file.display(),
                    folder.display()
                );
                *messages += &self.batch.flags.message_format.message(Severity::Warning, text, None);
                write_folder(&folder, effect, translation)
            }
            Destination::File(file) => {
                files::protect(file, effect.dependencies())?;
                files::write_file(file, &self.selection.choose(effect, translation, Some(file))?.content)?;
                Ok(file.into())
            }
            Destination::StandardOutput => {
                print_result(&self.selection.choose(effect, translation, None)?.content)?;
                Ok(STANDARD_STREAM.into())
            }
        }
    }

    /// After a failure the old list stays, since the old outputs do.
    fn write_depfile(&self, outcomes: &[&Outcome<PathBuf>]) -> Result<()> {
        let succeeded = outcomes.iter().all(|outcome| outcome.status.failure().is_none());
        let Some(path) = self.depfile.as_ref().filter(|_| succeeded) else { return Ok(()) };
        let rules = outcomes.iter().filter_map(|outcome| match &outcome.status {
            Status::Done(target) => Some((target.as_path(), &outcome.dependencies[..])),
            _ => None,
        });
        depfile::write(path, rules)
    }
}

fn write_folder(folder: &Path, effect: &CompiledEffect, translation: &Translation) -> Result<PathBuf> {
    let files = translation.files();
    // Of all that is written, only HLSL can have the name of a source.
    for file in files.iter().filter(|file| file.target == Some(Target::Hlsl)) {
        files::protect(&folder.join(&file.name), effect.dependencies())?;
    }
    files::write_folder(folder, files.iter().map(|file| (Path::new(&file.name), &file.content[..])))?;
    Ok(folder.join(&files.last().expect("there is always a manifest").name))
}
