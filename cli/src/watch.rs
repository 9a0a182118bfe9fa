//! `--watch`: runs a task again on each effect whose files change.
//!
//! Invariant: folders are watched and not files, because editors save by replacing the file.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use notify::event::{EventKind, ModifyKind};
use notify::{Event, RecursiveMode, Watcher};

use crate::batch::{Batch, Finish, Outcome, Status, Task};
use crate::files::TEMPORARY_PREFIX;
use crate::flags::STANDARD_STREAM;
use crate::messages::{Usage, print_message};

/// One save is often several events.
const QUIET_TIME: Duration = Duration::from_millis(50);

/// Files are stamped by a coarse clock, which runs behind ours.
const CLOCK_LAG: Duration = Duration::from_millis(20);

/// What a build left behind, by each effect's path and output name.
type Known<T> = HashMap<(PathBuf, PathBuf), Built<T>>;

struct Built<T> {
    outcome: Outcome<T>,
    /// The dependencies, spelt as events spell them.
    watched: Vec<PathBuf>,
}

#[derive(Default)]
struct Changes {
    paths: HashSet<PathBuf>,
    /// Whether a file appeared, which may be the include that a failed effect was missing.
    new_file: bool,
    /// Whether events were lost.
    everything: bool,
}

/// Never ends unless watching fails. After each round, `finish` sees the latest outcome of every effect.
pub(crate) fn run<T: Send>(
    batch: &Batch,
    verb: &str,
    task: &impl Task<T>,
    finish: impl Finish<T>,
) -> Result<()> {
    ensure!(
        !batch.paths.iter().any(|path| path == STANDARD_STREAM),
        Usage("--watch cannot watch standard input")
    );
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender).context("cannot watch files")?;
    let trees = batch.paths.iter().chain(&batch.flags.include_folders).filter(|path| path.is_dir());
    let trees: Vec<_> = trees.filter_map(|path| path.canonicalize().ok()).collect();
    for tree in &trees {
        watcher
            .watch(tree, RecursiveMode::Recursive)
            .with_context(|| format!("cannot watch {}", tree.display()))?;
    }
    if batch.is_talkative() {
        print_message("watching for changes; Ctrl-C stops\n");
    }
    let (mut known, mut changes) = (Known::new(), Changes::default());
    loop {
        let started = SystemTime::now() - CLOCK_LAG;
        if let Err(error) = round(batch, verb, task, &finish, &mut known, &changes) {
            print_message(&batch.flags.message_format.error(&error, None));
        }
        let files: HashSet<_> = known.values().flat_map(|built| &built.watched).collect();
        let folders: HashSet<_> = files.iter().filter_map(|file| file.parent()).collect();
        for folder in folders.into_iter().filter(|folder| folder.is_dir()) {
            if !trees.iter().any(|tree| folder.starts_with(tree)) {
                let watched = watcher.watch(folder, RecursiveMode::NonRecursive);
                watched.with_context(|| format!("cannot watch {}", folder.display()))?;
            }
        }
        // A file may have been saved after it was read and before its folder was watched.
        let saved_since = |file: &&PathBuf| {
            let modified = file.metadata().and_then(|metadata| metadata.modified());
            modified.is_ok_and(|time| (started..SystemTime::now()).contains(&time))
        };
        changes =
            Changes { paths: files.into_iter().filter(saved_since).cloned().collect(), ..Changes::default() };
        changes.wait(&events)?;
    }
}

fn round<T: Send>(
    batch: &Batch,
    verb: &str,
    task: &impl Task<T>,
    finish: &impl Finish<T>,
    known: &mut Known<T>,
    changes: &Changes,
) -> Result<()> {
    let inputs = batch.inputs()?;
    let keys: Vec<_> = inputs.iter().map(|input| (input.path.clone(), input.name.clone())).collect();
    let present: HashSet<_> = keys.iter().collect();
    known.retain(|key, built| present.contains(key) && !changes.affect(built));
    let stale = inputs.iter().zip(&keys).filter(|(_, key)| !known.contains_key(key));
    let (stale, stale_keys): (Vec<_>, Vec<_>) = stale.unzip();
    if stale.is_empty() {
        return Ok(());
    }
    let outcomes =
        batch.process_all(&stale, task, &known.values().map(|built| &built.outcome).collect::<Vec<_>>())?;
    let summary = batch.summarize(verb, &outcomes, true);
    for (key, outcome) in stale_keys.into_iter().zip(outcomes) {
        let watched = outcome.dependencies.iter().flat_map(|path| event_paths(path)).collect();
        known.insert(key.clone(), Built { outcome, watched });
    }
    summary.and_then(|()| finish(&keys.iter().map(|key| &known[key].outcome).collect::<Vec<_>>()))
}

/// The file in its real folder, or else its first missing folder; and what it links to.
fn event_paths(path: &Path) -> impl Iterator<Item = PathBuf> {
    let in_folder = |path: &Path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let nearest = std::path::absolute(path).ok().and_then(|path| path.ancestors().find_map(in_folder));
    nearest.into_iter().chain(path.canonicalize())
}

impl Changes {
    /// Waits until something has changed and all is quiet again.
    fn wait(&mut self, events: &Receiver<notify::Result<Event>>) -> Result<()> {
        while self.paths.is_empty() && !self.everything {
            self.add(events.recv().context("cannot watch files any longer")?);
        }
        // A log that grows without pause must not hold the build back for ever.
        for event in std::iter::from_fn(|| events.recv_timeout(QUIET_TIME).ok()).take(1000) {
            self.add(event);
        }
        Ok(())
    }

    fn add(&mut self, event: notify::Result<Event>) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            return self.everything = true;
        };
        let is_ours = |path: &PathBuf| {
            path.file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes()))
        };
        if !event.kind.is_access() && !event.paths.iter().any(is_ours) {
            self.new_file |=
                matches!(event.kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)));
            self.paths.extend(event.paths);
        }
    }

    fn affect<T>(&self, built: &Built<T>) -> bool {
        self.everything
            || (self.new_file && !matches!(built.outcome.status, Status::Done(_)))
            || built.watched.iter().any(|path| self.paths.contains(path))
    }
}
