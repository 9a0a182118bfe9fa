//! Notices when a path comes to stand for something else.
//!
//! A path is watched at each of its steps, from the root and through every symbolic link. So it counts as a change
//! when the file is saved or appears, and also when a folder or a link on the way is replaced. Names match in any
//! letter case. All the watches of a process share one thread.
//!
//! A [`Watch`] serves one build. Add each path before reading it, and no change can slip between the two:
//!
//! ```no_run
//! let watch = fxport_watch::Watch::new()?;
//! watch.add("water.fx".as_ref());
//! let source = std::fs::read("water.fx");
//! watch.check()?;
//! // Once a frame:
//! if watch.has_changed() {
//!     // Build again, with a new watch.
//! }
//! # Ok::<(), std::io::Error>(())
//! ```

mod hub;
mod route;

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use self::hub::Signal;
use self::route::Routes;

/// A set of paths, and whether any of them has changed since it was added.
pub struct Watch {
    signal: Arc<Signal>,
    routes: Arc<Mutex<Routes>>,
}

impl Watch {
    /// A watch with no paths yet.
    pub fn new() -> io::Result<Self> {
        Self::with_listener(|| ())
    }

    /// Also calls `listener` at each change. It runs on the shared thread, so it must not block or use a watch.
    pub fn with_listener(listener: impl Fn() + Send + Sync + 'static) -> io::Result<Self> {
        let signal = Arc::new(Signal::new(listener));
        Ok(Self {
            routes: Arc::new(Mutex::new(Routes::new(signal.clone())?)),
            signal,
        })
    }

    /// Watches a file, or the place of one that does not exist yet.
    pub fn add(&self, path: &Path) {
        lock(&self.routes).add_file(path);
    }

    /// A function that does what [`add`](Self::add) does, for as long as this watch lasts.
    pub fn adder(&self) -> impl Fn(&Path) + Send + Sync + use<> {
        let routes = Arc::downgrade(&self.routes);
        move |path| {
            routes
                .upgrade()
                .into_iter()
                .for_each(|routes| lock(&routes).add_file(path))
        }
    }

    /// Watches for names to come and go anywhere under a folder, except in hidden or linked folders.
    pub fn add_tree(&self, folder: &Path) {
        lock(&self.routes).add_tree(folder);
    }

    /// Whether anything has changed. Once true, it stays true.
    pub fn has_changed(&self) -> bool {
        self.signal.is_raised()
    }

    /// Fails if a path could not be watched since the last check, as at the system's limit on watches.
    pub fn check(&self) -> io::Result<()> {
        lock(&self.routes).failure.take().map_or(Ok(()), Err)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
