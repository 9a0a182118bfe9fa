//! `--watch`: runs a task again on each effect whose files change.
//!
//! Invariant: a path is watched before it is read, so a change during a round starts another.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fxport_watch::Watch;

use crate::batch::{Batch, Finish, Outcome, Status, Task};
use crate::flags::STANDARD_STREAM;
use crate::inputs::Input;
use crate::messages::{Usage, print_message};

/// One save is often several events.
const QUIET_TIME: Duration = Duration::from_millis(50);

/// Files that change without pause must not hold the build back for ever.
const MAX_WAITS: usize = 20;

pub(crate) const CANNOT_WATCH: &str = "cannot watch files";

/// What the last round left behind, by each effect's path and output name.
type Known<T> = HashMap<(PathBuf, PathBuf), Built<T>>;

struct Built<T> {
    outcome: Outcome<T>,
    watch: Watch,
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
    let start = std::env::current_dir().context("cannot find the current folder")?;
    let (sender, changes) = mpsc::sync_channel(1);
    let watch_folders = || {
        let watch = new_watch(&sender)?;
        batch
            .paths
            .iter()
            .for_each(|path| watch.add_tree(&start.join(path)));
        watch.check().context(CANNOT_WATCH).map(|()| watch)
    };
    let (mut known, mut folders) = (Known::new(), watch_folders()?);
    if batch.is_talkative() {
        print_message("watching for changes; Ctrl-C stops\n");
    }
    loop {
        if let Err(error) = round(batch, verb, task, &finish, &mut known, &sender) {
            print_message(&batch.flags.message_format.error(&error, None));
        }
        known
            .values()
            .try_for_each(|built| built.watch.check())
            .context(CANNOT_WATCH)?;
        wait(&changes)?;
        if folders.has_changed() {
            folders = watch_folders()?;
        }
        // The current folder may be one that was replaced. While it is gone, the round says so.
        let _ = std::env::set_current_dir(&start);
    }
}

fn round<T: Send>(
    batch: &Batch,
    verb: &str,
    task: &impl Task<T>,
    finish: &impl Finish<T>,
    known: &mut Known<T>,
    sender: &SyncSender<()>,
) -> Result<()> {
    let key = |input: &Input| (input.path.clone(), input.name.clone());
    let inputs = batch.inputs()?;
    let keys: Vec<_> = inputs.iter().map(key).collect();
    let is_new_set = keys.len() != known.len() || keys.iter().any(|key| !known.contains_key(key));
    // Whether a file that does not compile is an error depends on whether another includes it.
    let is_current = |built: &Built<T>| {
        !built.watch.has_changed()
            && (!is_new_set || matches!(built.outcome.status, Status::Done(_)))
    };
    // The older watches last through the round, so that their folders need not be watched anew.
    let (mut older, mut stale) = (std::mem::take(known), Vec::new());
    for (input, key) in inputs.into_iter().zip(&keys) {
        if older.get(key).is_some_and(is_current) {
            known.extend(older.remove_entry(key));
        } else {
            stale.push(Input {
                watch: Some(new_watch(sender)?),
                ..input
            });
        }
    }
    if !stale.is_empty() {
        let earlier: Vec<_> = known.values().map(|built| &built.outcome).collect();
        let outcomes = batch.process_all(&stale.iter().collect::<Vec<_>>(), task, &earlier)?;
        let summary = batch.summarize(verb, &outcomes, true);
        for (input, outcome) in stale.into_iter().zip(outcomes) {
            known.insert(
                key(&input),
                Built {
                    outcome,
                    watch: input.watch.expect("it was given one above"),
                },
            );
        }
        summary?;
    } else if !is_new_set {
        return Ok(());
    }
    finish(
        &keys
            .iter()
            .map(|key| &known[key].outcome)
            .collect::<Vec<_>>(),
    )
}

/// One waiting message is enough to start a round, so the others are dropped.
fn new_watch(sender: &SyncSender<()>) -> Result<Watch> {
    let sender = sender.clone();
    Watch::with_listener(move || sender.try_send(()).unwrap_or_default()).context(CANNOT_WATCH)
}

/// Waits until something has changed and all is quiet again.
fn wait(changes: &Receiver<()>) -> Result<()> {
    changes.recv().context(CANNOT_WATCH)?;
    for _ in 0..MAX_WAITS {
        std::thread::sleep(QUIET_TIME);
        if changes.try_recv().is_err() {
            break;
        }
    }
    Ok(())
}
