//! The names in folders, for finding a file in any letter case.
//!
//! Invariant: a folder is listed again only if it may have changed.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustc_hash::FxHashMap;

/// Keeps a long-running host from remembering every folder that it ever searched.
const MAX_LISTINGS: usize = 16_384;

/// The names in one folder, by their lower case.
#[derive(Debug, Default)]
pub(super) struct Listing(FxHashMap<String, String>);

/// The listings that compilations share.
#[derive(Debug, Default)]
pub(super) struct Listings(Mutex<FxHashMap<PathBuf, (Stamp, Arc<Listing>)>>);

/// Differs once a folder has been replaced, or has gained or lost a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stamp {
    /// Since 1970.
    changed: Duration,
    inode: u64,
}

impl Listing {
    pub fn spelling(&self, lower_case: &str) -> Option<&str> {
        self.0.get(lower_case).map(String::as_str)
    }

    /// Among names that differ only in case the least wins, whatever order the folder lists them in.
    fn read(folder: &Path) -> Option<Self> {
        let mut names = FxHashMap::<String, String>::default();
        for name in fs::read_dir(folder)
            .ok()?
            .flatten()
            .flat_map(|entry| entry.file_name().into_string())
        {
            super::accesses::count();
            let least = names.entry(name.to_lowercase()).or_default();
            if least.is_empty() || name < *least {
                *least = name;
            }
        }
        Some(Self(names))
    }
}

impl Listings {
    /// Absent if the folder cannot be listed.
    pub fn current(&self, folder: &Path) -> Option<Arc<Listing>> {
        let stamp = Stamp::of(&fs::metadata(folder).ok()?);
        if let Some((_, listing)) = self
            .lock()
            .get(folder)
            .filter(|(known, _)| Some(*known) == stamp)
        {
            return Some(listing.clone());
        }
        let stamp = stamp.filter(Stamp::is_settled);
        let listing = Arc::new(Listing::read(folder)?);
        if let Some(stamp) = stamp {
            let mut listings = self.lock();
            if listings.len() >= MAX_LISTINGS {
                listings.clear();
            }
            listings.insert(folder.into(), (stamp, listing.clone()));
        }
        Some(listing)
    }

    fn lock(&self) -> MutexGuard<'_, FxHashMap<PathBuf, (Stamp, Arc<Listing>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Stamp {
    /// Archivers set a folder's time of modification back, which they cannot do to its `ctime`.
    #[cfg(unix)]
    fn of(folder: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let changed = Duration::new(
            folder.ctime().try_into().ok()?,
            folder.ctime_nsec().try_into().ok()?,
        );
        Some(Self {
            changed,
            inode: folder.ino(),
        })
    }

    #[cfg(not(unix))]
    fn of(folder: &Metadata) -> Option<Self> {
        Some(Self {
            changed: folder.modified().ok()?.duration_since(UNIX_EPOCH).ok()?,
            inode: 0,
        })
    }

    /// A second change within one tick of the file system's clock would leave the stamp as it is.
    fn is_settled(&self) -> bool {
        let tick = Duration::from_millis(if self.changed.subsec_nanos() == 0 {
            2000
        } else {
            20
        });
        SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .is_ok_and(|now| now > self.changed + tick)
    }
}
