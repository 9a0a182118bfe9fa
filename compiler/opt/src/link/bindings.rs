//! Where a host wants uniform buffers, textures and samplers.

use std::str::FromStr;

use fxport_ir::effect::Stage;

use super::{Listing, ResourceSlot};

/// How a program's resources are numbered.
///
/// It parses from `wgpu`, `bevy`, `bevy2d`, `sdl3`, one group for everything (`2`), or the groups of the
/// uniforms and of the textures (`1,2`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Bindings {
    /// Both stages see the same groups. Each texture is followed by its sampler, and in a group that holds
    /// both kinds, the buffers come first.
    Groups {
        /// The group of the uniform buffers.
        uniforms: u8,
        /// The group of the textures and samplers.
        textures: u8,
    },
    /// SDL3's GPU API. Each stage has a set for its samplers and one for its uniforms, and a texture shares
    /// its binding with its sampler.
    Sdl3,
}

impl Bindings {
    /// Uniforms in group 0 and textures in group 1. This is the default.
    pub const WGPU: Self = Self::Groups {
        uniforms: 0,
        textures: 1,
    };
    /// The group of a `Material` in Bevy 0.19.
    pub const BEVY: Self = Self::Groups {
        uniforms: 3,
        textures: 3,
    };
    /// The group of a `Material2d` in Bevy 0.19.
    pub const BEVY_2D: Self = Self::Groups {
        uniforms: 2,
        textures: 2,
    };

    /// Where a stage finds the uniform buffer of this position.
    pub fn buffer(self, stage: Stage, index: u32) -> ResourceSlot {
        let group = match self {
            Self::Groups { uniforms, .. } => uniforms.into(),
            Self::Sdl3 => 2 * stage as u32 + 1,
        };
        ResourceSlot {
            group,
            binding: index,
        }
    }

    /// The slots of each texture and its sampler, given the number of buffers and the stage that reads each.
    ///
    /// A program of a translation counts as having one buffer even if it reads none.
    pub fn textures(
        self,
        buffers: u32,
        stages: impl IntoIterator<Item = Stage>,
    ) -> impl Iterator<Item = [ResourceSlot; 2]> {
        let mut counts = [0; 2];
        stages
            .into_iter()
            .zip(0..)
            .map(move |(stage, index)| match self {
                Self::Groups { uniforms, textures } => {
                    let first = if uniforms == textures { buffers } else { 0 } + 2 * index;
                    [first, first + 1].map(|binding| ResourceSlot {
                        group: textures.into(),
                        binding,
                    })
                }
                Self::Sdl3 => {
                    counts[stage as usize] += 1;
                    [ResourceSlot {
                        group: 2 * stage as u32,
                        binding: counts[stage as usize] - 1,
                    }; 2]
                }
            })
    }
}

impl Default for Bindings {
    fn default() -> Self {
        Self::WGPU
    }
}

/// The error of parsing text that names no [`Bindings`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "unknown bindings `{0}`; give wgpu, bevy, bevy2d, sdl3, a group such as `2`, or two such as `1,2`"
)]
pub struct UnknownBindings(String);

impl FromStr for Bindings {
    type Err = UnknownBindings;

    fn from_str(text: &str) -> Result<Self, UnknownBindings> {
        let group = |digits: &str| {
            digits
                .trim()
                .parse()
                .map_err(|_| UnknownBindings(text.into()))
        };
        Ok(match text.to_ascii_lowercase().as_str() {
            "wgpu" => Self::WGPU,
            "bevy" => Self::BEVY,
            "bevy2d" => Self::BEVY_2D,
            "sdl3" => Self::Sdl3,
            groups => {
                let (uniforms, textures) = groups.split_once(',').unwrap_or((groups, groups));
                Self::Groups {
                    uniforms: group(uniforms)?,
                    textures: group(textures)?,
                }
            }
        })
    }
}

impl Listing {
    /// Moves the resources to the host's groups.
    ///
    /// No one module can have SDL3's slots, which differ by stage. Its writers renumber each stage instead.
    pub fn bound(mut self, bindings: Bindings) -> Self {
        if bindings != Bindings::Sdl3 {
            for buffer in &mut self.buffers {
                buffer.slot = bindings.buffer(Stage::Pixel, buffer.slot.binding);
            }
            let buffers = self.buffers.last().map_or(1, |last| last.slot.binding + 1);
            let slots = bindings.textures(buffers, std::iter::repeat(Stage::Pixel));
            self.textures
                .iter_mut()
                .zip(slots)
                .for_each(|((_, slot), [texture, _])| *slot = texture);
        }
        self
    }
}
