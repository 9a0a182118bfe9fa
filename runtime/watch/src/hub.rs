//! The process's one connection to the system's file events, and who wants which of them.
//!
//! Invariant: a folder is watched by its real path, and is watched anew once that path may name another folder.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};

use notify::event::{EventKind, ModifyKind};
use notify::{ErrorKind, Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::lock;

pub(crate) struct Hub {
    /// Its calls wait for the thread that delivers events, so `folders` must be unlocked during them.
    watcher: Mutex<RecommendedWatcher>,
    folders: Arc<Mutex<Folders>>,
}

/// In this order, a folder's descendants follow it.
#[derive(Default)]
struct Folders(BTreeMap<PathBuf, Folder>);

#[derive(Default)]
struct Folder {
    is_watched: bool,
    /// By the signal's address.
    subscribers: HashMap<usize, (Arc<Signal>, HashSet<Interest>)>,
}

/// Names are kept as hashes: a search of many folders has a great many, and a collision costs only a rebuild.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Interest {
    /// Any name comes or goes.
    AnyName,
    /// This name comes or goes.
    Name(u64),
    /// The same, or its file is written to.
    Content(u64),
}

/// How a watch learns of a change.
pub(crate) struct Signal {
    is_raised: AtomicBool,
    listener: Box<dyn Fn() + Send + Sync>,
}

impl Hub {
    /// The thread starts with the first watch, and ends with the last.
    pub fn shared() -> io::Result<Arc<Self>> {
        static SHARED: Mutex<Weak<Hub>> = Mutex::new(Weak::new());
        let mut shared = lock(&SHARED);
        if let Some(hub) = shared.upgrade() {
            // Waiting for the thread's answer lets it deliver earlier events, which are no news to a new watch.
            let _ = lock(&hub.watcher).configure(notify::Config::default());
            return Ok(hub);
        }
        let folders = Arc::new(Mutex::new(Folders::default()));
        let receiver = folders.clone();
        let watcher = notify::recommended_watcher(move |event| lock(&receiver).receive(event));
        let hub = Arc::new(Self {
            watcher: Mutex::new(watcher.map_err(io::Error::other)?),
            folders,
        });
        *shared = Arc::downgrade(&hub);
        Ok(hub)
    }

    pub fn subscribe(
        &self,
        path: &Path,
        signal: &Arc<Signal>,
        interest: Interest,
    ) -> io::Result<()> {
        let mut watcher = lock(&self.watcher);
        let mut folders = lock(&self.folders);
        let folder = folders.0.entry(path.into()).or_default();
        let subscriber = folder.subscribers.entry(Arc::as_ptr(signal).addr());
        subscriber
            .or_insert_with(|| (signal.clone(), HashSet::new()))
            .1
            .insert(interest);
        if std::mem::replace(&mut folder.is_watched, true) {
            return Ok(());
        }
        drop(folders);
        // The system may still be watching the folder that used to have this path.
        let _ = watcher.unwatch(path);
        let Err(error) = watcher.watch(path, RecursiveMode::NonRecursive) else {
            return Ok(());
        };
        lock(&self.folders)
            .0
            .entry(path.into())
            .or_default()
            .is_watched = false;
        if is_harmless(&error) {
            Ok(())
        } else {
            Err(io::Error::other(error))
        }
    }

    pub fn unsubscribe(&self, path: &Path, signal: &Arc<Signal>) {
        let mut watcher = lock(&self.watcher);
        let mut folders = lock(&self.folders);
        let Some(folder) = folders.0.get_mut(path) else {
            return;
        };
        folder.subscribers.remove(&Arc::as_ptr(signal).addr());
        if folder.subscribers.is_empty() {
            folders.0.remove(path);
            drop(folders);
            // A folder that is gone is no longer watched anyway.
            let _ = watcher.unwatch(path);
        }
    }
}

/// The parent tells of a folder that has just gone. One that cannot be listed, as `/home` may be, is passed through.
fn is_harmless(error: &notify::Error) -> bool {
    match &error.kind {
        ErrorKind::PathNotFound => true,
        ErrorKind::Io(error) => matches!(
            error.kind(),
            io::ErrorKind::NotFound
                | io::ErrorKind::NotADirectory
                | io::ErrorKind::PermissionDenied
        ),
        _ => false,
    }
}

impl Folders {
    fn receive(&mut self, event: notify::Result<Event>) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            // Events were lost, so anything may have happened.
            return self.0.values_mut().for_each(Folder::lose);
        };
        let changes_names = match event.kind {
            EventKind::Access(_) => return,
            EventKind::Modify(kind) => matches!(kind, ModifyKind::Name(_)),
            _ => true,
        };
        for path in &event.paths {
            if changes_names {
                let following = self
                    .0
                    .range_mut::<Path, _>((Bound::Included(&**path), Bound::Unbounded));
                following
                    .take_while(|(own, _)| own.starts_with(path))
                    .for_each(|(_, folder)| folder.lose());
            }
            if let Some((folder, name)) = path
                .parent()
                .and_then(|parent| self.0.get(parent))
                .zip(path.file_name())
            {
                let met = [
                    Interest::content(name),
                    Interest::name(name),
                    Interest::AnyName,
                ];
                folder.tell(if changes_names { &met } else { &met[..1] });
            }
        }
    }
}

impl Folder {
    fn lose(&mut self) {
        self.is_watched = false;
        self.subscribers
            .values()
            .for_each(|(signal, _)| signal.raise());
    }

    fn tell(&self, met: &[Interest]) {
        for (signal, interests) in self.subscribers.values() {
            if met.iter().any(|interest| interests.contains(interest)) {
                signal.raise();
            }
        }
    }
}

impl Interest {
    pub fn name(name: &OsStr) -> Self {
        Self::Name(hash_in_any_case(name))
    }

    pub fn content(name: &OsStr) -> Self {
        Self::Content(hash_in_any_case(name))
    }
}

fn hash_in_any_case(name: &OsStr) -> u64 {
    let mut hasher = DefaultHasher::new();
    name.to_string_lossy().to_lowercase().hash(&mut hasher);
    hasher.finish()
}

impl Signal {
    pub fn new(listener: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            is_raised: AtomicBool::new(false),
            listener: Box::new(listener),
        }
    }

    pub fn is_raised(&self) -> bool {
        self.is_raised.load(Ordering::Acquire)
    }

    fn raise(&self) {
        self.is_raised.store(true, Ordering::Release);
        (self.listener)();
    }
}
