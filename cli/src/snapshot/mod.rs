//! `fxport snapshot`: records what effects compile to, and says when that changes.
//!
//! Invariant: only `--update` replaces or removes a record, and `--check` writes nothing but difference images.

#[cfg(feature = "render")]
mod pictures;
mod records;
mod review;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use fxport_compiler::{CompiledEffect, Severity, TranslateOptions};
use similar::TextDiff;

use self::records::{Records, is_picture};
use self::review::{Record, Review};
use crate::batch::{Batch, Outcome, Status, Task};
use crate::convert::HostFlags;
use crate::flags::STANDARD_STREAM;
use crate::inputs::Input;
use crate::messages::{Reported, Usage, print_message, print_result};

const PER_PASS_HEADER: &str = "fxport snapshot, version 1\n";

#[derive(clap::Args)]
pub(crate) struct SnapshotArgs {
    /// Record nothing, and fail if a snapshot is missing, differs or has lost its effect
    #[arg(long)]
    check: bool,
    /// Accept every change, and remove the snapshots of what is gone
    #[arg(long, conflicts_with = "check")]
    update: bool,
    /// Keep the snapshots under this folder [default: a `snapshots` folder beside each effect]
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Leave recorded pictures unchecked, as on a machine without a GPU adapter
    #[arg(long)]
    no_pictures: bool,
    #[command(flatten)]
    host: HostFlags,
    #[cfg(feature = "render")]
    #[command(flatten)]
    pictures: pictures::Pictures,
    #[command(flatten)]
    batch: Batch,
}

struct Recorder<'a> {
    args: &'a SnapshotArgs,
    options: TranslateOptions,
    records: Records<'a>,
    #[cfg(feature = "render")]
    camera: pictures::Camera<'a>,
}

pub(crate) fn run(args: SnapshotArgs) -> Result<()> {
    let batch = &args.batch;
    ensure!(
        !batch.paths.iter().any(|path| path == STANDARD_STREAM),
        Usage("a snapshot needs a file")
    );
    args.output
        .iter()
        .try_for_each(|folder| batch.flags.admit_output(folder))?;
    let inputs = batch.inputs()?;
    let recorder = Recorder {
        args: &args,
        options: args.host.options(),
        records: Records::find(batch, args.output.as_deref(), &inputs)?,
        #[cfg(feature = "render")]
        camera: args.pictures.camera(batch.flags.options()?),
    };
    let outcomes = batch.process_all(&inputs.iter().collect::<Vec<_>>(), &recorder, &[])?;
    let lost = recorder.settle_lost(&inputs, &outcomes);
    let summary = batch.summarize("matched", &outcomes, !batch.is_single());
    lost.and(summary)
}

impl Task<()> for Recorder<'_> {
    fn run(
        &self,
        input: &Input,
        effect: &Arc<CompiledEffect>,
        messages: &mut String,
    ) -> Result<()> {
        let place = self.records.place(input);
        let mut review = Review::new(self.args, &place)?;
        review.sources.extend_from_slice(effect.dependencies());
        let recorded = place
            .folder()?
            .read(place.name(".txt"))?
            .unwrap_or_default();
        let text = match recorded_text(&recorded).starts_with(PER_PASS_HEADER) && !self.args.update
        {
            true => per_pass_text(effect, &self.options)?,
            false => fxport_compiler::snapshot_with(effect, &self.options)?,
        };
        review.compare(place.name(".txt"), &Text(text))?;
        let recorded: Vec<_> = self
            .records
            .names(&place)
            .iter()
            .filter(|name| is_picture(name))
            .collect();
        let has_pictures = !recorded.is_empty() && !self.args.no_pictures;
        #[cfg(not(feature = "render"))]
        ensure!(
            !has_pictures,
            "this fxport cannot draw the recorded pictures; --no-pictures checks the text alone"
        );
        #[cfg(feature = "render")]
        if has_pictures || self.args.pictures.pictures {
            let warn = |warnings| self.args.batch.flags.judge(|| warnings, messages);
            let mut unclaimed: std::collections::BTreeMap<_, _> = recorded
                .into_iter()
                .map(|name| (name.as_os_str().to_ascii_lowercase(), name))
                .collect();
            for (ending, picture) in
                self.camera
                    .pictures(&input.path, effect, &mut review.sources, warn)?
            {
                // A technique that is respelt keeps its picture, as it must on a disk that ignores letter case.
                let name = place.name(&ending);
                let name = unclaimed
                    .remove(&name.as_os_str().to_ascii_lowercase())
                    .cloned()
                    .unwrap_or(name);
                review.compare(name, &picture)?;
            }
            for name in unclaimed.into_values() {
                review.retire(name, "shows a technique that is no longer drawn");
            }
        }
        review.finish(messages)
    }

    fn leftover(&self, input: &Input) -> Option<String> {
        let place = self.records.place(input);
        let name = self
            .records
            .names(&place)
            .first()
            .filter(|_| !self.args.update)?;
        let path = place.path("").with_file_name(name);
        Some(format!(
            "{} records one; accept this with --update",
            path.display()
        ))
    }
}

impl Recorder<'_> {
    /// Deals with the snapshots of the effects that are gone, or that were passed over.
    fn settle_lost(&self, inputs: &[Input], outcomes: &[Outcome<()>]) -> Result<()> {
        // While an effect fails, a file that it includes may be broken for the same reason.
        let all_compile = !outcomes
            .iter()
            .any(|outcome| matches!(outcome.status, Status::Rejected(_)));
        let passed_over = inputs.iter().zip(outcomes).filter(|(_, outcome)| {
            all_compile && matches!(outcome.status, Status::Fragment | Status::NoEffect)
        });
        let passed_over: Vec<_> = passed_over
            .map(|(input, _)| (self.records.place(input), input.path.clone()))
            .collect();
        let mut succeeded = true;
        for (place, effect) in self.records.lost.iter().chain(&passed_over) {
            let (names, mut messages) = (self.records.names(place), String::new());
            if names.is_empty() {
                continue;
            }
            let mut review = Review::new(self.args, place)?;
            for name in names {
                review.retire(
                    name,
                    &format!("records {}, which is gone", effect.display()),
                );
            }
            if let Err(error) = review.finish(&mut messages) {
                let format = self.args.batch.flags.message_format;
                messages += &format.message(Severity::Error, format!("{error:#}"), Some(effect));
                succeeded = false;
            }
            print_message(&messages);
        }
        ensure!(succeeded, Reported);
        Ok(())
    }
}

/// A record of version 1 holds the WGSL of every pass, and is checked in that form until it is updated.
fn per_pass_text(effect: &CompiledEffect, options: &TranslateOptions) -> Result<String> {
    let mut text = format!(
        "{PER_PASS_HEADER}\n==== reflection ====\n{}",
        effect.reflect()?.to_json()
    );
    let translation = fxport_compiler::translate(effect, options)?;
    for file in translation
        .files()
        .iter()
        .filter(|file| file.target.is_some())
    {
        text.extend([
            "\n==== ",
            &file.name,
            " ====\n",
            file.text().unwrap_or_default(),
        ]);
    }
    Ok(text)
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

    fn show_difference(&self, recorded: &[u8], name: &Path, review: &mut Review) -> Result<String> {
        let (recorded, name) = (
            recorded_text(recorded),
            review.path(name).display().to_string(),
        );
        let diff = TextDiff::configure()
            .timeout(Duration::from_secs(1))
            .diff_lines(&recorded, &self.0);
        print_result(
            diff.unified_diff()
                .header(&format!("{name}\trecorded"), &format!("{name}\tnow"))
                .to_string(),
        )?;
        Ok("as shown above".into())
    }
}
