//! `fxport snapshot`: records what effects compile to, and says when that changes.
//!
//! Invariant: only `--update` replaces a record, and `--check` writes nothing but difference images.

#[cfg(feature = "render")]
mod pictures;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fxport_compiler::CompiledEffect;
use similar::TextDiff;

use crate::batch::Batch;
use crate::convert::HostFlags;
use crate::files;
use crate::flags::STANDARD_STREAM;
use crate::inputs::{Input, with_suffix};
use crate::messages::{Usage, print_result};

#[derive(clap::Args)]
pub(crate) struct SnapshotArgs {
    /// Record nothing, and fail if a snapshot is missing or differs
    #[arg(long)]
    check: bool,
    /// Accept every change
    #[arg(long, conflicts_with = "check")]
    update: bool,
    /// Keep the snapshots under this folder [default: a `snapshots` folder beside each effect]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    #[command(flatten)]
    host: HostFlags,
    #[cfg(feature = "render")]
    #[command(flatten)]
    pictures: pictures::Pictures,
    #[command(flatten)]
    batch: Batch,
}

/// One file of a snapshot, as the effect gives it today.
trait Record {
    fn content(&self) -> Result<Vec<u8>>;

    fn matches(&self, recorded: &[u8]) -> bool;

    /// Shows the user how this differs from what is recorded at `path`, and says where to look.
    fn show_difference(&self, recorded: &[u8], path: &Path) -> Result<String>;
}

pub(crate) fn run(args: SnapshotArgs) -> Result<()> {
    let batch = &args.batch;
    ensure!(!batch.paths.iter().any(|path| path == STANDARD_STREAM), Usage("a snapshot needs a file"));
    #[cfg(feature = "render")]
    let camera = args.pictures.camera(batch.flags.options()?)?;
    let options = args.host.options();
    let task = |input: &Input, effect: &Arc<CompiledEffect>, messages: &mut String| {
        let stem = args.stem(input);
        let text = Text(fxport_compiler::snapshot_with(effect, &options)?);
        let faults = Vec::from_iter(args.settle(&with_suffix(&stem, ".txt"), &text, messages)?);
        #[cfg(feature = "render")]
        let faults = camera.iter().try_fold(faults, |mut faults, camera| {
            let warn = |warnings| batch.flags.judge(|| warnings, messages);
            for (suffix, picture) in camera.pictures(&input.path, effect, warn)? {
                let path = with_suffix(&stem, &suffix);
                pictures::remove_difference(&path)?;
                faults.extend(args.settle(&path, &picture, messages)?);
            }
            anyhow::Ok(faults)
        })?;
        ensure!(faults.is_empty(), "{}; accept this with --update", faults.join("; "));
        Ok(())
    };
    batch.run("matched", &task, |_| Ok(()))
}

impl SnapshotArgs {
    /// The path of an effect's records, without their endings.
    fn stem(&self, input: &Input) -> PathBuf {
        let name = input.path.file_name().unwrap_or_default();
        match &self.output {
            Some(folder) => folder.join(&input.name).with_file_name(name),
            None => input.path.with_file_name("snapshots").join(name),
        }
    }

    /// Compares or writes one record, as the flags say, and returns what is left wrong with it.
    fn settle(&self, path: &Path, record: &impl Record, messages: &mut String) -> Result<Option<String>> {
        let verb = match read(path).with_context(|| format!("cannot read {}", path.display()))? {
            Some(recorded) if record.matches(&recorded) => return Ok(None),
            Some(_) if self.update => "updated",
            Some(recorded) => {
                return Ok(Some(format!(
                    "{} differs {}",
                    path.display(),
                    record.show_difference(&recorded, path)?
                )));
            }
            None if self.check => return Ok(Some(format!("{} is missing", path.display()))),
            None => "recorded",
        };
        files::write_file(path, &record.content()?)?;
        if self.batch.is_talkative() {
            *messages += &format!("{verb} {}\n", path.display());
        }
        Ok(None)
    }
}

fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

struct Text(String);

/// Git may have checked the record out with other line ends.
fn recorded_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace("\r\n", "\n")
}

impl Record for Text {
    fn content(&self) -> Result<Vec<u8>> {
        Ok(self.0.clone().into())
    }

    fn matches(&self, recorded: &[u8]) -> bool {
        recorded_text(recorded) == self.0
    }

    fn show_difference(&self, recorded: &[u8], path: &Path) -> Result<String> {
        let (recorded, name) = (recorded_text(recorded), path.to_string_lossy());
        let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&recorded, &self.0);
        print_result(
            diff.unified_diff().header(&format!("{name}\trecorded"), &format!("{name}\tnow")).to_string(),
        )?;
        Ok("as shown above".into())
    }
}
