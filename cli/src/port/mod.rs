//! `fxport port`: writes each effect as one WGSL module with its manifest, or checks such a port.
//!
//! Invariant: a file is replaced only if it is still as `port` wrote it, or under `--force`.

mod checksums;
#[cfg(feature = "render")]
mod verify;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, bail, ensure};
use fxport_compiler::port::{HostLanguage, OpenedPort};
use fxport_compiler::{CompiledEffect, Port, PortOptions};

use self::checksums::Checksums;
use crate::batch::{Batch, Outcome, Task};
use crate::convert::HostFlags;
use crate::files::{Folder, Sources};
use crate::inputs::Input;
use crate::messages::{Usage, print_result};
use crate::{depfile, watch};

#[derive(clap::Args)]
pub(crate) struct PortArgs {
    /// The folder for NAME.wgsl and NAME.json. Without it, one module goes to standard output
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Leave out those of Direct3D 9's oddities that new code would not have, and list what may then differ
    #[arg(long)]
    modern: bool,
    /// Also write the uniform structs for a host: rust, ts or c. For a port's NAME.json, print them
    #[arg(long = "struct", value_name = "LIST", value_delimiter = ',')]
    structs: Vec<HostLanguage>,
    /// Overwrite files that were edited by hand
    #[arg(long, requires = "output")]
    force: bool,
    /// Write nothing: draw the port in the folder and the effect, and fail if their pictures differ
    #[cfg(feature = "render")]
    #[arg(long, requires = "output", conflicts_with_all = ["force", "structs", "depfile", "watch"])]
    pub verify: bool,
    #[cfg(feature = "render")]
    #[command(flatten)]
    comparison: verify::Comparison,
    #[command(flatten)]
    host: HostFlags,
    /// List the files that were read, for Make or Ninja
    #[arg(long, value_name = "FILE", requires = "output")]
    depfile: Option<PathBuf>,
    /// Keep running, and port each effect again when its files change
    #[arg(short, long, requires = "output")]
    watch: bool,
    #[command(flatten)]
    batch: Batch,
}

struct Porter<'a> {
    args: &'a PortArgs,
    /// Those of the whole batch, once a write has asked for them.
    sources: OnceLock<Result<Sources>>,
}

/// Where one effect's port lies.
struct Place {
    folder: Folder,
    stem: String,
}

pub(crate) fn run(args: PortArgs) -> Result<()> {
    let batch = &args.batch;
    if let [manifest] = &batch.paths[..]
        && is_json(manifest)
        && !manifest.is_dir()
    {
        return print_structs(&args, manifest);
    }
    let is_printed = args.output.is_none();
    ensure!(
        !is_printed || batch.is_single(),
        Usage("many effects need a folder: add `-o FOLDER`")
    );
    ensure!(
        !is_printed || args.structs.is_empty(),
        Usage("--struct needs a folder: add `-o FOLDER`")
    );
    let is_ported =
        |path: &PathBuf| is_json(path) || path.extension().is_some_and(|it| it == "wgsl");
    ensure!(
        !args
            .output
            .iter()
            .any(|path| is_ported(path) && !path.is_dir()),
        Usage("-o names a folder")
    );
    ensure!(
        !args.depfile.iter().any(is_ported),
        Usage("give --depfile a name of its own, such as `ports.d`")
    );
    args.output
        .iter()
        .chain(&args.depfile)
        .try_for_each(|path| batch.flags.admit_output(path))?;
    #[cfg(feature = "render")]
    if args.verify {
        return batch.run(
            "verified",
            &verify::Verifier::new(&args),
            |_: &[&Outcome<()>]| Ok(()),
        );
    }
    let porter = Porter {
        args: &args,
        sources: OnceLock::new(),
    };
    let finish =
        |outcomes: &[&Outcome<PathBuf>]| depfile::write_outcomes(args.depfile.as_deref(), outcomes);
    if args.watch {
        watch::run(batch, "ported", &porter, finish)
    } else {
        batch.run("ported", &porter, finish)
    }
}

pub(crate) fn is_json(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// The structs of a port as it is now, with its edits.
fn print_structs(args: &PortArgs, manifest: &Path) -> Result<()> {
    let (&[language], None) = (&args.structs[..], &args.output) else {
        bail!(Usage(
            "name the effect; a port's manifest takes only `--struct LANGUAGE`, and prints its structs"
        ));
    };
    let port = OpenedPort::open(manifest, &args.batch.flags.options()?)?;
    args.batch.flags.warn(|| port.effect.warnings())?;
    print_result(port.host_structs(
        language,
        &manifest.file_stem().unwrap_or_default().to_string_lossy(),
    ))
}

impl PortArgs {
    fn options(&self) -> PortOptions {
        PortOptions::new()
            .host(self.host.options())
            .modern(self.modern)
    }
}

impl Place {
    fn new(root: &Path, input: &Input) -> Result<Self> {
        let stem = input
            .name
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into();
        Ok(Self {
            folder: Folder::find(root, input.name.parent().unwrap_or(Path::new("")))?,
            stem,
        })
    }

    fn name(&self, extension: &str) -> String {
        format!("{}.{extension}", self.stem)
    }

    fn manifest(&self) -> PathBuf {
        self.folder.path().join(self.name("json"))
    }
}

impl Task<PathBuf> for Porter<'_> {
    /// Returns the file that a build system should take as the result.
    fn run(
        &self,
        input: &Input,
        effect: &Arc<CompiledEffect>,
        messages: &mut String,
    ) -> Result<PathBuf> {
        let place = self
            .args
            .output
            .as_ref()
            .map(|root| Place::new(root, input))
            .transpose()?;
        let options = place.iter().fold(self.args.options(), |options, place| {
            options.module_name(place.name("wgsl"))
        });
        let port = fxport_compiler::port(effect, &options)?;
        self.args
            .batch
            .flags
            .judge(|| port.warnings().clone(), messages)?;
        match place {
            Some(place) => self.write(&place, &port, effect).map(|()| place.manifest()),
            None => print_result(port.wgsl()).map(|()| PathBuf::new()),
        }
    }
}

impl Porter<'_> {
    fn write(&self, place: &Place, port: &Port, effect: &CompiledEffect) -> Result<()> {
        let (folder, manifest, name) =
            (&place.folder, port.manifest().to_json(), place.name("json"));
        let written = Checksums::read(&name, &folder.read(&name)?.unwrap_or_default());
        let mut files = vec![(place.name("wgsl"), port.wgsl().to_owned())];
        // A struct that an earlier run wrote would go stale.
        let languages = HostLanguage::ALL.iter().copied().filter(|language| {
            let name = place.name(language.extension());
            self.args.structs.contains(language) || written.lists(&name) && folder.holds(&name)
        });
        if languages.clone().next().is_some() {
            let opened = OpenedPort::from_text(place.manifest(), &manifest, port.wgsl())?;
            files.extend(languages.map(|it| {
                (
                    place.name(it.extension()),
                    opened.host_structs(it, &place.stem),
                )
            }));
        }
        files.push((name.clone(), checksums::sealed(&name, &manifest, &files)));

        let mut edited = Vec::new();
        for (name, text) in &files {
            let Some(old) = folder.read(name)?.filter(|old| old != text.as_bytes()) else {
                continue;
            };
            if !written.vouches_for(name, &old) {
                let path = folder.path().join(name);
                let sources = self.sources.get_or_init(|| self.args.batch.sources());
                sources
                    .as_ref()
                    .map_err(|error| anyhow!("{error:#}"))?
                    .protect(&path)?;
                Sources::new(effect.dependencies()).protect(&path)?;
                edited.push(path.display().to_string());
            }
        }
        ensure!(
            edited.is_empty() || self.args.force,
            "nothing is written, since that would undo what a person wrote in {}; port to another folder, or add --force",
            edited.join(" and ")
        );
        folder.write(&files, &[])
    }
}
