//! Everything that can go wrong, in the words of the effect at fault.

use std::path::PathBuf;

use fxport_compiler::{Diagnostics, State, device};

/// The result of a call into the runtime.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. A call that fails records nothing, so the render pass stays valid.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The effect does not compile, or a pass's shaders do not fit together.
    #[error(transparent)]
    Compile(#[from] Diagnostics),

    /// No parameter has this name or path.
    #[error("{}", device::Error::UnknownParameter { name: .name.clone(), suggestion: .suggestion.clone() })]
    #[non_exhaustive]
    UnknownParameter {
        /// The name or path asked for.
        name: String,
        /// Advice: a parameter spelt nearly alike, or the type that the path does not suit.
        suggestion: Option<String>,
    },

    /// No technique has this name or index.
    #[error("{}", device::Error::UnknownTechnique { name: .name.clone(), known: .known.clone() })]
    #[non_exhaustive]
    UnknownTechnique {
        /// The name or index asked for.
        name: String,
        /// The effect's techniques.
        known: Vec<String>,
    },

    /// The current technique has no pass at this index.
    #[error("technique `{technique}` has no pass {index}; it has {count}")]
    #[non_exhaustive]
    UnknownPass {
        /// The current technique.
        technique: String,
        /// The index asked for.
        index: usize,
        /// How many passes the technique has.
        count: usize,
    },

    /// A parameter or a state does not fit the Rust type that it was read as.
    #[error("`{name}` is of type `{actual}` and cannot be read as `{wanted}`")]
    #[non_exhaustive]
    Unreadable {
        /// The parameter's path, or the state.
        name: String,
        /// Its type.
        actual: String,
        /// The Rust type.
        wanted: String,
    },

    /// A value does not fit the parameter or state that it was given to.
    #[error("`{name}` is of type `{expected}` and cannot take {found}")]
    #[non_exhaustive]
    WrongType {
        /// The parameter's path, or the state.
        name: String,
        /// Its type.
        expected: String,
        /// What it was given.
        found: String,
    },

    /// A state was given an index beyond its lights, stages, samplers or registers.
    #[error("state `{state:?}` has no index {index}")]
    #[non_exhaustive]
    StateIndex {
        /// The state.
        state: State,
        /// The index asked for.
        index: u32,
    },

    /// The draw needs a feature that the device was created without.
    #[error("{what} needs a device created with the wgpu feature {feature}")]
    #[non_exhaustive]
    MissingFeature {
        /// The state or sampler that needs it.
        what: String,
        /// The feature to request.
        feature: wgpu::Features,
    },

    /// Something is larger than the device or the runtime allows.
    #[error("{what} is {needed}, over the limit of {limit}")]
    #[non_exhaustive]
    Limit {
        /// What was measured.
        what: String,
        /// How much it needs.
        needed: u64,
        /// How much is allowed.
        limit: u64,
    },

    /// A sampler reads a texture that the render pass draws to.
    #[error("sampler `{sampler}` reads a texture that is also a target of the render pass")]
    #[non_exhaustive]
    TextureIsTarget {
        /// The sampler.
        sampler: String,
    },

    /// A texture or its file cannot be used.
    #[error("{message}")]
    #[non_exhaustive]
    Texture {
        /// What is wrong.
        message: String,
    },

    /// The render targets cannot take this draw.
    #[error("{message}")]
    #[non_exhaustive]
    Target {
        /// What is wrong.
        message: String,
    },

    /// A vertex layout is malformed, or a draw reaches beyond its buffers.
    #[error("{message}")]
    #[non_exhaustive]
    Geometry {
        /// What is wrong.
        message: String,
    },

    /// A file cannot be read, decoded or watched.
    #[error("cannot read {}: {reason}", .path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },

    /// A scene is malformed, or does not fit its effects.
    #[error("{message}")]
    #[non_exhaustive]
    Scene {
        /// What is wrong.
        message: String,
    },

    /// There is no GPU adapter to draw with.
    #[error("found no GPU adapter to draw with; {advice}")]
    #[non_exhaustive]
    NoAdapter {
        /// What to install or turn on.
        advice: &'static str,
    },

    /// The device cannot be opened, or it refused or lost our work.
    #[error("{message}")]
    #[non_exhaustive]
    Device {
        /// What is wrong.
        message: String,
    },
}

impl Error {
    pub(crate) fn texture(message: impl Into<String>) -> Self {
        Self::Texture {
            message: message.into(),
        }
    }

    /// An [`Error::Target`].
    pub fn target(message: impl Into<String>) -> Self {
        Self::Target {
            message: message.into(),
        }
    }

    /// An [`Error::Geometry`].
    pub fn geometry(message: impl Into<String>) -> Self {
        Self::Geometry {
            message: message.into(),
        }
    }

    /// An [`Error::Device`].
    pub fn device(message: impl Into<String>) -> Self {
        Self::Device {
            message: message.into(),
        }
    }

    /// An [`Error::Scene`].
    pub fn scene(message: impl Into<String>) -> Self {
        Self::Scene {
            message: message.into(),
        }
    }

    /// An [`Error::File`].
    pub fn file(path: impl Into<PathBuf>, reason: impl ToString) -> Self {
        Self::File {
            path: path.into(),
            reason: reason.to_string(),
        }
    }

    /// An [`Error::NoAdapter`].
    pub fn no_adapter(advice: &'static str) -> Self {
        Self::NoAdapter { advice }
    }

    /// Fails with an [`Error::Limit`] if more is needed than the limit allows.
    pub fn check_limit(what: impl FnOnce() -> String, needed: u64, limit: u64) -> Result<()> {
        if needed <= limit {
            Ok(())
        } else {
            Err(Self::Limit {
                what: what(),
                needed,
                limit,
            })
        }
    }
}

impl From<fxport_content::Error> for Error {
    fn from(error: fxport_content::Error) -> Self {
        match error {
            fxport_content::Error::Invalid(message) => Self::Texture { message },
            fxport_content::Error::Limit {
                what,
                needed,
                limit,
            } => Self::Limit {
                what: what.into(),
                needed,
                limit,
            },
        }
    }
}

impl From<device::Error> for Error {
    #[cold]
    fn from(error: device::Error) -> Self {
        use device::Error::*;
        match error {
            Compile(diagnostics) => Self::Compile(diagnostics),
            UnknownParameter { name, suggestion } => Self::UnknownParameter { name, suggestion },
            UnknownTechnique { name, known } => Self::UnknownTechnique { name, known },
            UnknownPass {
                technique,
                index,
                count,
            } => Self::UnknownPass {
                technique,
                index,
                count,
            },
            WrongType {
                name,
                expected,
                found,
            } => Self::WrongType {
                name,
                expected,
                found,
            },
            Unreadable {
                name,
                actual,
                wanted,
            } => Self::Unreadable {
                name,
                actual,
                wanted,
            },
            StateIndex { state, index } => Self::StateIndex { state, index },
        }
    }
}

/// Creates something on the device, turning what wgpu would raise into an error value.
///
/// A browser answers too late for that. A scope of ours would swallow its error, so there it goes to the host's
/// own scope or handler.
pub fn guarded<T>(device: &wgpu::Device, create: impl FnOnce() -> T) -> Result<T, String> {
    use std::task::{Context, Poll, Waker};
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

    if cfg!(target_family = "wasm") && device.adapter_info().backend == wgpu::Backend::BrowserWebGpu
    {
        return Ok(create());
    }
    let scopes = [OutOfMemory, Internal, Validation].map(|filter| device.push_error_scope(filter));
    let mut outcome = Ok(create());
    for scope in scopes.into_iter().rev() {
        let answer = std::pin::pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop()));
        if let Poll::Ready(Some(error)) = answer {
            outcome = Err(error.to_string());
        }
    }
    outcome
}
