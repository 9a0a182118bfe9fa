//! XNA content files: finds the effect in one, or wraps an effect.

use std::borrow::Cow;

use fxport_ir::diagnostic::Report;
use fxport_ir::limits::MAX_DECOMPRESSED_BYTES;

use crate::container::XBOX_HELP;
use crate::fault::{Fault, Place, Result};
use crate::reader::{Budget, Reader};
use crate::writer::Writer;

const EFFECT_READER: &str = "Microsoft.Xna.Framework.Content.EffectReader, Microsoft.Xna.Framework.Graphics, \
    Version=4.0.0.0, Culture=neutral, PublicKeyToken=842cf8be1de50553";

/// Hands `then` the bytes of the file's main object, which has to be an effect.
pub(crate) fn with_effect<T>(file: &[u8], then: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
    if fxport_xnb::is_for_xbox(file) {
        return Err(Place::Byte(0)
            .fault("this is XNA content for the Xbox 360")
            .help(XBOX_HELP));
    }
    let placed = |fault: Fault, unpacked| if unpacked { fault.unpacked() } else { fault };
    let asset = fxport_xnb::open(file, MAX_DECOMPRESSED_BYTES).map_err(|fault| {
        placed(
            Place::Byte(fault.offset).fault(fault.message),
            fault.unpacked,
        )
    })?;
    let read = || {
        if asset.kind != "Effect" {
            let message = format!(
                "this XNA content is a `{}`, not an effect",
                asset.kind.escape_debug()
            );
            return Err(Place::Byte(asset.type_offset).report(Report::no_effect(message)));
        }
        let budget = Budget::for_length(asset.content.len());
        let mut reader = Reader::new(&asset.content, &budget);
        reader.section(asset.start)?;
        then(reader.sized()?)
    };
    read().map_err(|fault| placed(fault, matches!(asset.content, Cow::Owned(_))))
}

/// What one pass changes on the device, so that XNA can keep its own copy of the states up to date.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassChanges {
    pub render_states: bool,
    /// A bit for each sampler slot whose states change.
    pub samplers: u32,
    /// A bit for each sampler slot whose texture changes.
    pub textures: u32,
}

/// An `fx_2_0` binary as uncompressed XNA 4 content for Windows. Shader model 3 needs the HiDef profile.
pub fn wrap(effect: &[u8], passes: &[PassChanges], hi_def: bool) -> Vec<u8> {
    // The lowest three bits stand for the blend, depth and rasteriser states.
    let flags = |pass: &PassChanges| {
        [
            pass.samplers << 3 | if pass.render_states { 7 } else { 0 },
            pass.textures,
        ]
    };
    let mut content = Writer::default();
    content.words(
        [0xBCF0_0BCF, 8 + 8 * passes.len() as u32]
            .into_iter()
            .chain(passes.iter().flat_map(flags)),
    );
    content.padded(effect);

    let mut out = Writer(vec![b'X', b'N', b'B', b'w', 5, hi_def.into()]);
    let length = out.words([0]);
    // There is one type reader, and its name's length takes two bytes of seven bits.
    out.0.extend([
        1,
        EFFECT_READER.len() as u8 | 0x80,
        (EFFECT_READER.len() >> 7) as u8,
    ]);
    out.0.extend(EFFECT_READER.bytes());
    out.word(0);
    // No object is shared, and the main one is read by the first reader.
    out.0.extend([0, 1]);
    out.word(content.offset());
    out.0.extend(content.0);
    out.patch(length, out.offset());
    out.0
}
