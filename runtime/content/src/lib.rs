//! Pictures and models in memory, and the files that hold them. Nothing here needs a GPU.
//!
//! A file reads as D3DX read it. Where D3DX refused one, the format's own documentation decides.
//!
//! ```
//! let picture = fxport_content::Picture::decode(b"P3 2 1 255  255 0 0  0 0 255")?.with_mips();
//! assert_eq!(picture.levels[0][1], [128, 0, 128, 255]);
//! # Ok::<(), fxport_content::Error>(())
//! ```

mod blocks;
#[cfg(feature = "models")]
mod material;
#[cfg(feature = "models")]
mod model;
#[cfg(feature = "models")]
mod models;
mod picture;
#[cfg(feature = "pictures")]
mod pictures;
mod precision;
#[cfg(any(feature = "pictures", feature = "models"))]
mod reader;

pub use self::blocks::Blocks;
#[cfg(feature = "models")]
pub use self::material::{Edge, EffectDefault, EffectInstance, Map, Material, SphereMode};
#[cfg(feature = "models")]
pub use self::model::{Bone, Model, Subset, Vertex};
#[cfg(feature = "models")]
pub use self::models::{Decoder, Neighbours};
pub use self::picture::{
    Encoding, Picture, TextureKind, checked_size, full_level_count, level_size, positions,
};
pub use self::precision::Precision;

/// The result of making or decoding something.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a picture or a model cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The file is damaged or of an unknown kind, or a size makes no sense.
    #[error("{0}")]
    Invalid(String),

    /// Something is too large to hold.
    #[error("{what} is {needed}, over the limit of {limit}")]
    Limit {
        /// What was measured.
        what: &'static str,
        /// How much it needs.
        needed: u64,
        /// How much is allowed.
        limit: u64,
    },
}

fn check_limit(what: &'static str, needed: u64, limit: u64) -> Result<()> {
    if needed <= limit {
        Ok(())
    } else {
        Err(Error::Limit {
            what,
            needed,
            limit,
        })
    }
}
