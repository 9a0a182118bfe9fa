//! Why something is not drawn, and the log that says so once.

use std::collections::HashSet;
use std::fmt::Display;

use bevy::prelude::*;
use fxport_compiler::{Diagnostics, device};

/// Messages can hold any name that an app sets, so the log forgets them beyond this number.
const MAX_REMEMBERED: usize = 1024;

pub(super) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Error {
    /// An image, a mesh or a pipeline is still on its way. This is not logged.
    #[error("not ready yet")]
    Pending,
    #[error(transparent)]
    Device(#[from] device::Error),
    #[error(transparent)]
    Compile(#[from] Diagnostics),
    /// What Bevy or the GPU cannot do.
    #[error("{0}")]
    Unsupported(String),
}

/// Logs each message once, and not at every frame.
#[derive(Resource, Default)]
pub(super) struct Log(HashSet<String>);

impl Log {
    /// Gives the value, or logs why there is none.
    pub fn check<T>(&mut self, effect: &str, outcome: Result<T>) -> Option<T> {
        match &outcome {
            Ok(_) | Err(Error::Pending) => {}
            Err(error) => self.once(effect, error, |message| error!("{message}")),
        }
        outcome.ok()
    }

    pub fn warn(&mut self, effect: &str, warning: impl Display) {
        self.once(effect, warning, |message| warn!("{message}"));
    }

    /// After a reload, a fault that is still there is worth telling again.
    pub fn forget(&mut self) {
        self.0.clear();
    }

    fn once(&mut self, effect: &str, message: impl Display, write: impl FnOnce(&str)) {
        let message = format!("{effect}: {message}");
        if !self.0.contains(&message) {
            write(&message);
            if self.0.len() == MAX_REMEMBERED {
                self.forget();
            }
            self.0.insert(message);
        }
    }
}
