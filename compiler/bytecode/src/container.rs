//! Tells binaries apart by their first bytes, and takes the wrappers off.

use crate::effect_file::{self, EffectFile};
use crate::fault::Result;
use crate::reader::Reader;

pub enum Content<'a> {
    Effect(EffectFile<Reader<'a>>),
    Shader(Reader<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Effect,
    /// XNA 4 puts a header of its own before an effect.
    XnaEffect,
    Shader,
    Xnb,
    MonoGame,
    Xbox,
    Direct3D10,
}

pub const XBOX_HELP: &str =
    "its shaders are in the console's own machine code; use the Windows build's file";

pub fn identify(content: &[u8]) -> Option<Format> {
    // Source could start with a name like `XNBias`, but holds no control characters.
    let is_data = || content.iter().take(32).any(|&byte| byte < b'\t');
    Some(match content.first_chunk()? {
        [0x01, 0x09, 0xFF, 0xFE] => Format::Effect,
        [0xCF, 0x0B, 0xF0, 0xBC] => Format::XnaEffect,
        [_, 1..=3, 0xFE | 0xFF, 0xFF] if is_data() => Format::Shader,
        [b'X', b'N', b'B', _] if is_data() => Format::Xnb,
        b"MGFX" if is_data() => Format::MonoGame,
        b"DXBC" if is_data() => Format::Direct3D10,
        [0x01, 0x20, 0xFF, 0xFE] => Format::Direct3D10,
        [0xFE, 0xFF, 0x09, 0x01] | [0xBC, 0xF0, 0x0B, 0xCF] | [0x10, 0x2A, 0x11, 0 | 1] => {
            Format::Xbox
        }
        _ => return None,
    })
}

/// Reads anything but an `.xnb` file, whose content may have to be decompressed first.
pub fn open(mut reader: Reader) -> Result<Content> {
    if identify(reader.rest()) == Some(Format::XnaEffect) {
        let mut header = reader.rebased();
        header.word()?;
        reader = header.follow()?;
    }
    let place = reader.place();
    match identify(reader.rest()) {
        Some(Format::Effect) => effect_file::read(reader).map(Content::Effect),
        Some(Format::Shader) => Ok(Content::Shader(reader)),
        Some(Format::MonoGame) => Err(place
            .fault("this is a MonoGame (MGFX) effect, which holds GLSL or Direct3D 11 shaders")
            .help("use its .fx source, or the XNA or FNA build of the game's content")),
        Some(Format::Xbox) => Err(place.fault("this is an Xbox 360 binary").help(XBOX_HELP)),
        Some(Format::Direct3D10) => Err(place
            .fault("this is a binary for Direct3D 10 or later")
            .help("use its source, or a binary compiled for fx_2_0 or shader models 1 to 3")),
        Some(Format::XnaEffect | Format::Xnb) | None => {
            Err(place.fault("this is not a compiled Direct3D 9 effect or shader"))
        }
    }
}
