//! `fxport convert`: writes each effect's shaders and manifest, or its Direct3D 9 bytecode.
//!
//! Invariant: an effect writes only into its own folder under the output folder, the manifest last.
//! Its bytecode is one file, which lies beside that folder and has its name.

mod bytecode;
mod folder;
mod host;
mod single;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, ensure};
use clap::builder::PossibleValuesParser;
use fxport_compiler::{
    Bindings, CompiledEffect, IR_PASSES, Target, TranslateOptions, print_ir, print_ir_after,
    translate, write_bytecode,
};

use self::bytecode::BytecodeFlags;
pub(crate) use self::host::HostFlags;
use self::single::Selection;
use crate::batch::{Batch, Outcome, Task};
use crate::files::{Folder, MANIFEST, Sources};
use crate::flags::STANDARD_STREAM;
use crate::inputs::Input;
use crate::messages::{Usage, print_result};
use crate::{depfile, files, watch};

#[derive(clap::Args)]
pub(crate) struct ConvertArgs {
    /// Give each effect a folder under this one. Without it, one shader goes to standard output
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Write one shader, or the bytecode, to this file, in the language that its ending names
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    output_file: Option<PathBuf>,
    /// Write the WGSL of every pass, or the assembly of bytecode, to this file
    #[arg(long, value_name = "FILE", conflicts_with = "output")]
    listing: Option<PathBuf>,
    /// The languages to write: wgsl, spirv, glsl, glsl-es, msl, hlsl, or Direct3D 9's fxb, xnb, cso [default: wgsl, or spirv for SDL3]
    #[arg(long = "target", value_name = "LIST", value_delimiter = ',')]
    targets: Vec<Target>,
    /// Print the compiler's IR to standard output, and write no shader
    #[arg(long, value_name = "WHAT", value_parser = ["ir"])]
    #[arg(conflicts_with_all = ["output", "output_file", "listing", "header", "targets", "depfile", "technique", "pass", "stage"])]
    emit: Option<String>,
    /// Print the IR as this pass of the compiler leaves it
    #[arg(long, value_name = "PASS", requires = "emit", value_parser = PossibleValuesParser::new(IR_PASSES))]
    after: Option<String>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    host: HostFlags,
    #[command(flatten)]
    bytecode: BytecodeFlags,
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
    File(&'a Path),
    /// The listing or the header, and no shader.
    Listing(&'a Path),
    StandardOutput,
}

struct Converter<'a> {
    args: &'a ConvertArgs,
    destination: Destination<'a>,
    /// Absent if only bytecode is asked for.
    options: Option<TranslateOptions>,
    bytecode_targets: Vec<Target>,
    /// Those of the whole batch, once a write has asked for them.
    sources: OnceLock<Result<Sources>>,
}

pub(crate) fn run(mut args: ConvertArgs) -> Result<()> {
    let (bytecode_targets, languages): (Vec<_>, Vec<_>) =
        args.targets().into_iter().partition(|it| it.is_bytecode());
    if !bytecode_targets.is_empty() {
        args.batch.pass_over_binaries();
    }
    let options = (!languages.is_empty()).then(|| args.host.options().targets(languages));
    let (destination, batch) = (args.destination()?, &args.batch);
    args.check_named_outputs()?;
    let converter = Converter {
        args: &args,
        destination,
        options,
        bytecode_targets,
        sources: OnceLock::new(),
    };
    let finish =
        |outcomes: &[&Outcome<PathBuf>]| depfile::write_outcomes(args.depfile.as_deref(), outcomes);
    if args.watch {
        watch::run(batch, "converted", &converter, finish)
    } else {
        batch.run("converted", &converter, finish)
    }
}

impl Task<PathBuf> for Converter<'_> {
    /// Returns the file that a build system should take as the result.
    fn run(&self, input: &Input, effect: &Arc<CompiledEffect>, _: &mut String) -> Result<PathBuf> {
        let Some(options) = &self.options else {
            return self.write_bytecode(input, effect);
        };
        if self.args.emit.is_some() {
            print_result(match &self.args.after {
                Some(pass) => print_ir_after(effect, pass, options)?,
                None => print_ir(effect),
            })?;
            return Ok(STANDARD_STREAM.into());
        }
        let translation = translate(effect, options)?;
        let shader = |file| {
            self.args
                .selection
                .choose(effect, &translation, file)
                .map(|file| &file.content)
        };
        match self.destination {
            Destination::Tree(root) => {
                let folder = Folder::find(root, &input.name)?;
                if !self.bytecode_targets.is_empty() {
                    self.write_bytecode(input, effect)?;
                }
                folder::write(&folder, &translation, |path| self.is_source(path, effect))?;
                Ok(root.join(&input.name).join(MANIFEST))
            }
            Destination::File(file) => self
                .write_files(effect, options, Some((file, shader(Some(file))?)))
                .map(|()| file.into()),
            Destination::Listing(file) => self
                .write_files(effect, options, None)
                .map(|()| file.into()),
            Destination::StandardOutput => {
                print_result(shader(None)?)?;
                self.write_files(effect, options, None)
                    .map(|()| STANDARD_STREAM.into())
            }
        }
    }

    fn leftover(&self, input: &Input) -> Option<String> {
        let Destination::Tree(root) = self.destination else {
            return None;
        };
        if self.options.is_none() {
            let mut files = self
                .bytecode_targets
                .iter()
                .map(|target| root.join(&input.name).with_added_extension(target.name()));
            let old = files.find(|file| file.exists())?;
            return Some(format!(
                "its old output is still at {}; if that is meant, delete it",
                old.display()
            ));
        }
        let folder = Folder::find(root, &input.name).ok()?;
        folder::listed_shaders(&folder).ok()??;
        Some(format!(
            "its old output is still in {}; if that is meant, delete the output",
            folder.path().display()
        ))
    }
}

impl Converter<'_> {
    /// The effect's own files are asked too, since it may come from standard input, or have changed while watched.
    fn is_source(&self, path: &Path, effect: &CompiledEffect) -> Result<bool> {
        let all = self.sources.get_or_init(|| self.args.batch.sources());
        let all = all.as_ref().map_err(|error| anyhow!("{error:#}"))?;
        Ok(all.contains(path) || Sources::new(effect.dependencies()).contains(path))
    }

    fn write_bytecode(&self, input: &Input, effect: &CompiledEffect) -> Result<PathBuf> {
        let args = self.args;
        let named = match self.destination {
            Destination::Tree(root) => return self.write_beside(root, input, effect),
            Destination::File(file) => Some(file),
            Destination::Listing(_) | Destination::StandardOutput => None,
        };
        let content = write_bytecode(effect, self.bytecode_targets[0])?;
        let mut outputs = Vec::new();
        outputs.extend(named.map(|file| (file, content.clone())));
        if let Some(file) = &args.bytecode.header {
            outputs.push((file, args.bytecode.header(&content, &args.batch.flags)?));
        }
        if let Some(file) = &args.listing {
            outputs.push((file, bytecode::listing(&content)?));
        }
        let (paths, mut contents): (Vec<_>, Vec<_>) = outputs.into_iter().unzip();
        files::write_named(&paths, &Sources::new(effect.dependencies()), |at| {
            Ok(std::mem::take(&mut contents[at]))
        })?;
        if let Destination::StandardOutput = self.destination {
            return print_result(content).map(|()| STANDARD_STREAM.into());
        }
        Ok(paths[0].into())
    }

    /// Writes a file such as `Blur.xnb` for each bytecode target, where the effect's folder would be.
    fn write_beside(&self, root: &Path, input: &Input, effect: &CompiledEffect) -> Result<PathBuf> {
        let parent = input.name.parent().unwrap_or("".as_ref());
        let (folder, mut files) = (Folder::find(root, parent)?, Vec::new());
        for &target in &self.bytecode_targets {
            let name = input
                .name
                .strip_prefix(parent)?
                .with_added_extension(target.name());
            let path = folder.path().join(&name);
            let is_source = folder.holds(&name) && self.is_source(&path, effect)?;
            ensure!(
                !is_source,
                "{} is a source, so it is not overwritten",
                path.display()
            );
            files.push((name, write_bytecode(effect, target)?));
        }
        folder.write(&files, &[])?;
        Ok(root.join(parent).join(&files[0].0))
    }

    /// Writes the one shader and the listing, as far as they are asked for.
    fn write_files(
        &self,
        effect: &CompiledEffect,
        options: &TranslateOptions,
        shader: Option<(&Path, &Vec<u8>)>,
    ) -> Result<()> {
        let paths: Vec<_> = shader
            .iter()
            .map(|shader| shader.0)
            .chain(self.args.listing.as_deref())
            .collect();
        if paths.is_empty() {
            return Ok(());
        }
        files::write_named(
            &paths,
            &Sources::new(effect.dependencies()),
            |index| match shader {
                Some((_, content)) if index == 0 => Ok(content.clone()),
                _ => single::listing(effect, options),
            },
        )
    }
}

impl ConvertArgs {
    fn destination(&self) -> Result<Destination<'_>> {
        let destination = match (&self.output, &self.output_file) {
            (Some(folder), _) if folder != STANDARD_STREAM => Destination::Tree(folder),
            (_, Some(file)) if file == STANDARD_STREAM => Destination::StandardOutput,
            (_, Some(file)) => Destination::File(file),
            _ => self
                .bytecode
                .header
                .as_ref()
                .or(self.listing.as_ref())
                .map(PathBuf::as_path)
                .map_or(Destination::StandardOutput, Destination::Listing),
        };
        let (is_tree, is_stream) = (
            matches!(destination, Destination::Tree(_)),
            matches!(destination, Destination::StandardOutput),
        );
        ensure!(
            self.emit.is_none() || self.batch.is_single(),
            Usage("--emit prints one effect at a time")
        );
        ensure!(
            is_tree || self.batch.is_single(),
            Usage("many effects need a folder: add `-o FOLDER`")
        );
        ensure!(
            is_tree || self.targets.len() <= 1,
            Usage("many targets need a folder: add `-o FOLDER`")
        );
        ensure!(
            !is_stream || self.depfile.is_none(),
            Usage("--depfile needs `-o FOLDER` or `--output-file FILE`")
        );
        ensure!(
            self.selection.is_empty() || is_stream || matches!(destination, Destination::File(_)),
            Usage(
                "--technique, --pass and --stage choose one shader for a file; a folder gets them all"
            )
        );
        let extras = [&self.listing, &self.bytecode.header, &self.depfile];
        ensure!(
            extras
                .into_iter()
                .flatten()
                .all(|file| file != STANDARD_STREAM),
            Usage("--listing, --header and --depfile need a file's name, and take no `-`")
        );
        let is_bytecode = self.targets().iter().all(|target| target.is_bytecode());
        ensure!(
            !is_bytecode || self.selection.is_empty(),
            Usage(
                "bytecode holds the whole effect, so --technique, --pass and --stage do not apply"
            )
        );
        ensure!(
            !is_bytecode || self.host.is_default(),
            Usage(
                "bytecode runs on Direct3D 9's own device, so --bindings, --state, --no-half-pixel and --unroll do not apply"
            )
        );
        ensure!(
            is_bytecode || self.bytecode.header.is_none(),
            Usage("--header holds bytecode, and no other language")
        );
        match (&destination, &self.targets[..]) {
            (Destination::Tree(folder), _) => ensure!(
                single::target_of(folder).is_none() && !bytecode::has_ending(folder)
                    || folder.is_dir(),
                Usage("-o names a folder; for one file, use --output-file")
            ),
            (Destination::File(file), []) => ensure!(
                is_bytecode || single::target_of(file).is_some() || files::is_stream(file),
                Usage(
                    "the output's ending names no language: use .wgsl, .spv, .vert, .frag, .metal, .hlsl, .fxb, .xnb or .cso, or add --target"
                )
            ),
            (Destination::File(file), [target, ..]) => ensure!(
                single::may_hold(file, *target),
                Usage("the output's ending names another language than --target does")
            ),
            _ => {}
        }
        Ok(destination)
    }

    /// The depfile is written last, so a clash with another output is sought before any is written.
    fn check_named_outputs(&self) -> Result<()> {
        for path in [
            &self.output,
            &self.output_file,
            &self.listing,
            &self.bytecode.header,
            &self.depfile,
        ]
        .into_iter()
        .flatten()
        {
            self.batch.flags.admit_output(path)?;
        }
        let Some(depfile) = self.depfile.as_deref().map(files::real_path) else {
            return Ok(());
        };
        let mut others = self
            .output_file
            .iter()
            .chain(&self.listing)
            .chain(&self.bytecode.header);
        ensure!(
            single::target_of(&depfile).is_none()
                && !depfile
                    .file_name()
                    .is_some_and(|name| name.eq_ignore_ascii_case(MANIFEST))
                && !others.any(|other| files::real_path(other) == depfile),
            Usage(
                "--depfile has the name of another output; give it one of its own, such as `shaders.d`"
            )
        );
        Ok(())
    }

    /// Those that are given, or else the one that the outputs' names imply.
    fn targets(&self) -> Vec<Target> {
        let file = self.output_file.as_deref();
        let usual = if self.host.bindings == Bindings::Sdl3 {
            Target::Spirv
        } else {
            Target::Wgsl
        };
        let implied = file
            .and_then(single::target_of)
            .or_else(|| self.bytecode.implied(file, &self.batch.flags));
        let mut targets = if self.targets.is_empty() {
            vec![implied.unwrap_or(usual)]
        } else {
            self.targets.clone()
        };
        targets.sort();
        targets.dedup();
        targets
    }
}
