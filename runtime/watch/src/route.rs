//! Walks a path as the system would, and subscribes to each name on the way.
//!
//! Invariant: a name is subscribed to before it is looked at, so what the walk finds is either current or signalled.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use crate::hub::{Hub, Interest, Signal};

/// As many as Linux follows. It ends a loop of links.
const MAX_LINKS: u32 = 40;

/// The subscriptions of one watch. They end when it is dropped.
pub(crate) struct Routes {
    hub: Arc<Hub>,
    signal: Arc<Signal>,
    /// Real paths.
    subscribed: HashSet<PathBuf>,
    /// Where each folder that was asked for really is, if it exists.
    real_folders: HashMap<PathBuf, Option<PathBuf>>,
    pub failure: Option<io::Error>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    File,
    Folder,
}

impl Routes {
    pub fn new(signal: Arc<Signal>) -> io::Result<Self> {
        let (subscribed, real_folders, failure) = Default::default();
        Ok(Self {
            hub: Hub::shared()?,
            signal,
            subscribed,
            real_folders,
            failure,
        })
    }

    pub fn add_file(&mut self, path: &Path) {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else {
            return;
        };
        if let Some(folder) = self.real_folder(folder) {
            self.step(&folder, name, Goal::File, &mut 0);
        }
    }

    pub fn add_tree(&mut self, folder: &Path) {
        let mut pending = Vec::from_iter(self.real_folder(folder));
        while let Some(folder) = pending.pop() {
            self.subscribe(&folder, Interest::AnyName);
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            let shown =
                entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            let folders = shown.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            pending.extend(folders.map(|entry| entry.path()));
        }
    }

    fn real_folder(&mut self, folder: &Path) -> Option<PathBuf> {
        if let Some(known) = self.real_folders.get(folder) {
            return known.clone();
        }
        let absolute = std::path::absolute(Path::new(".").join(folder)).ok()?;
        let real = self.walk(PathBuf::new(), &absolute, Goal::Folder, &mut 0);
        self.real_folders.insert(folder.into(), real.clone());
        real
    }

    /// The real path that `path` leads to from the real folder `here`.
    fn walk(
        &mut self,
        mut here: PathBuf,
        path: &Path,
        goal: Goal,
        links: &mut u32,
    ) -> Option<PathBuf> {
        // Windows drops `missing/..` without looking at it, so missing folders are counted.
        let (mut parts, mut missing) = (path.components().peekable(), 0_usize);
        while let Some(part) = parts.next() {
            match part {
                Component::Prefix(_) | Component::RootDir => here.push(part),
                Component::CurDir => {}
                Component::ParentDir if missing > 0 => missing -= 1,
                Component::ParentDir => drop(here.pop()),
                Component::Normal(_) if missing > 0 => missing += 1,
                Component::Normal(name) => {
                    let goal = if parts.peek().is_some() {
                        Goal::Folder
                    } else {
                        goal
                    };
                    match self.step(&here, name, goal, links) {
                        Some(next) => here = next,
                        None => missing = 1,
                    }
                }
            }
        }
        (missing == 0).then_some(here)
    }

    fn step(
        &mut self,
        folder: &Path,
        name: &OsStr,
        goal: Goal,
        links: &mut u32,
    ) -> Option<PathBuf> {
        self.subscribe(
            folder,
            if goal == Goal::File {
                Interest::content(name)
            } else {
                Interest::name(name)
            },
        );
        let path = folder.join(name);
        let kind = path.symlink_metadata().ok()?.file_type();
        if kind.is_symlink() && *links < MAX_LINKS {
            *links += 1;
            return self.walk(folder.into(), &path.read_link().ok()?, goal, links);
        }
        (goal == Goal::File || kind.is_dir()).then_some(path)
    }

    fn subscribe(&mut self, folder: &Path, interest: Interest) {
        self.subscribed.insert(folder.into());
        if let Err(error) = self.hub.subscribe(folder, &self.signal, interest) {
            self.failure.get_or_insert(error);
        }
    }
}

impl Drop for Routes {
    fn drop(&mut self) {
        self.subscribed
            .iter()
            .for_each(|folder| self.hub.unsubscribe(folder, &self.signal));
    }
}
