//! Compares one effect's snapshot with what is recorded, and changes the record as the flags say.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::SnapshotArgs;
use super::records::{Place, difference_name, is_picture};
use crate::files::{Folder, Sources};

/// One file of a snapshot, as the effect gives it today.
pub(super) trait Record {
    fn content(&self) -> Result<Vec<u8>>;

    fn matches(&self, recorded: &[u8]) -> bool;

    /// Shows the user how this differs from what is recorded under `name`, and says where to look.
    fn show_difference(&self, recorded: &[u8], name: &Path, review: &mut Review) -> Result<String>;
}

/// What is wrong with one effect's snapshot, and what is to change in it. Its files change together.
pub(super) struct Review<'a> {
    args: &'a SnapshotArgs,
    folder: Folder,
    pub sources: Vec<PathBuf>,
    pub writes: Vec<(PathBuf, Vec<u8>)>,
    removals: Vec<PathBuf>,
    /// Difference images that an earlier run may have left.
    differences: Vec<PathBuf>,
    /// A line for each record that changes.
    done: String,
    faults: Vec<String>,
}

impl<'a> Review<'a> {
    pub fn new(args: &'a SnapshotArgs, place: &Place) -> Result<Self> {
        let (sources, writes, removals, differences, done, faults) = Default::default();
        Ok(Self {
            args,
            folder: place.folder()?,
            sources,
            writes,
            removals,
            differences,
            done,
            faults,
        })
    }

    pub fn path(&self, name: &Path) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Compares one record, and writes it if the flags say so.
    pub fn compare(&mut self, name: PathBuf, record: &impl Record) -> Result<()> {
        let path = self.path(&name);
        self.differences
            .extend(is_picture(&name).then(|| difference_name(&name)));
        let verb = match self.folder.read(&name)? {
            Some(recorded) if record.matches(&recorded) => return Ok(()),
            Some(_) if self.args.update => "updated",
            Some(recorded) => {
                let how = record.show_difference(&recorded, &name, self)?;
                self.faults
                    .push(format!("{} differs {how}", path.display()));
                return Ok(());
            }
            None if self.args.check => {
                self.faults.push(format!("{} is missing", path.display()));
                return Ok(());
            }
            None => "recorded",
        };
        self.done += &format!("{verb} {}\n", path.display());
        self.writes.push((name, record.content()?));
        Ok(())
    }

    /// Deals with a record that nothing gives any more.
    pub fn retire(&mut self, name: &Path, reason: &str) {
        self.differences
            .extend(is_picture(name).then(|| difference_name(name)));
        if self.args.update {
            self.done += &format!("removed {}\n", self.path(name).display());
            self.removals.push(name.into());
        } else {
            self.faults
                .push(format!("{} {reason}", self.path(name).display()));
        }
    }

    pub fn finish(mut self, messages: &mut String) -> Result<()> {
        let written: HashSet<_> = self.writes.iter().map(|(name, _)| name).collect();
        self.differences
            .retain(|name| !written.contains(name) && self.folder.holds(name));
        self.removals.append(&mut self.differences);
        if !self.writes.is_empty() || !self.removals.is_empty() {
            let sources = Sources::new(&self.sources);
            written
                .into_iter()
                .chain(&self.removals)
                .try_for_each(|name| sources.protect(&self.path(name)))?;
            self.folder.write(&self.writes, &self.removals)?;
        }
        if self.args.batch.is_talkative() {
            *messages += &self.done;
        }
        ensure!(
            self.faults.is_empty(),
            "{}; accept this with --update",
            self.faults.join("; ")
        );
        Ok(())
    }
}
