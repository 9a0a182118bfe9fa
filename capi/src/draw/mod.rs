//! Drawing with the host's own graphics API: effects, the device's states, and what a draw needs.

mod device;
mod effect;
mod pipeline;
mod prepared;
mod program;
mod sampler;
mod texture;

pub use self::device::*;
pub use self::effect::*;
pub use self::pipeline::*;
pub use self::prepared::Draw;
pub use self::program::{Program, Shader};
pub use self::sampler::*;
pub use self::texture::{TextureFormat, TextureKind};

/// Converts the device model's enums to the C enums with the same variants.
macro_rules! same_variants {
    ($($from:ty => $to:ty { $($variant:ident)* })*) => {$(
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                match value {
                    $(<$from>::$variant => Self::$variant),*
                }
            }
        }
    )*};
}

use same_variants;
