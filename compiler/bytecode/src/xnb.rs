//! XNA content files: finds the effect in one, which may be compressed with LZX or LZ4, or wraps an effect.

use fxport_ir::diagnostic::Report;
use fxport_ir::limits::MAX_DECOMPRESSED_BYTES;
use lzxd::{Lzxd, WindowSize};

use crate::container::XBOX_HELP;
use crate::fault::Result;
use crate::reader::Reader;
use crate::writer::Writer;

const EFFECT_READER: &str = "Microsoft.Xna.Framework.Content.EffectReader, Microsoft.Xna.Framework.Graphics, \
    Version=4.0.0.0, Culture=neutral, PublicKeyToken=842cf8be1de50553";
const LZX: u8 = 0x80;
const LZ4: u8 = 0x40;
const LZX_FRAME: usize = 0x8000;
/// One more byte of an LZ4 match's length adds at most this much output.
const LZ4_RATIO: usize = 255;

/// Moves `reader` past the header, and gives the content if it had to be decompressed.
pub fn unpack(reader: &mut Reader) -> Result<Option<Vec<u8>>> {
    let start = *reader;
    let [_, _, _, platform, _version, flags] = reader.array()?;
    if platform == b'x' {
        return Err(start.place().fault("this is XNA content for the Xbox 360").help(XBOX_HELP));
    }
    let place = reader.place();
    let (stated, actual) = (reader.word()? as usize, start.rest().len());
    if stated > actual {
        return Err(place.fault(format!("the file should have {stated} bytes, but has {actual}")));
    }
    if flags & (LZX | LZ4) == 0 {
        return Ok(None);
    }
    let place = reader.place();
    let size = reader.word()? as usize;
    let packed = reader.section(stated.saturating_sub(actual - reader.rest().len()))?;
    if size > MAX_DECOMPRESSED_BYTES {
        return Err(place.fault(format!("decompressed content is limited to {MAX_DECOMPRESSED_BYTES} bytes")));
    }
    let content = if flags & LZX != 0 { lzx(packed, size)? } else { lz4(packed, size)? };
    if content.len() != size {
        return Err(place.fault(format!("the content should have {size} bytes, but has {}", content.len())));
    }
    Ok(Some(content))
}

fn lz4(packed: Reader, size: usize) -> Result<Vec<u8>> {
    let capacity = size.min(packed.rest().len().saturating_mul(LZ4_RATIO));
    lz4_flex::block::decompress(packed.rest(), capacity)
        .map_err(|error| packed.place().fault(format!("the LZ4 data is corrupt: {error}")))
}

/// Each frame starts with its packed size; one that is not full length puts 0xFF and its own size first.
fn lzx(mut packed: Reader, size: usize) -> Result<Vec<u8>> {
    let big_endian = |reader: &mut Reader| reader.array().map(|bytes| usize::from(u16::from_be_bytes(bytes)));
    let (mut decoder, mut content) = (Lzxd::new(WindowSize::KB64), Vec::new());
    while content.len() < size {
        let place = packed.place();
        let mut frame_size = LZX_FRAME;
        if packed.rest().first() == Some(&0xFF) {
            packed.byte()?;
            frame_size = big_endian(&mut packed)?;
        }
        let packed_size = big_endian(&mut packed)?;
        if packed_size == 0 || !(1..=LZX_FRAME).contains(&frame_size) {
            return Err(place.fault("the LZX data is corrupt: a frame has an impossible size"));
        }
        let frame = decoder.decompress_next(packed.bytes(packed_size)?, frame_size);
        content.extend(frame.map_err(|error| place.fault(format!("the LZX data is corrupt: {error}")))?);
    }
    Ok(content)
}

/// The bytes of the file's main object, which has to be an effect.
pub fn effect(mut content: Reader) -> Result<Reader> {
    let mut type_readers = Vec::new();
    for _ in 0..short_number(&mut content)? {
        let length = short_number(&mut content)?;
        type_readers.push(content.section(length)?);
        let _version = content.word()?;
    }
    let _shared_objects = short_number(&mut content)?;
    let place = content.place();
    let type_reader = short_number(&mut content)?.checked_sub(1).and_then(|index| type_readers.get(index));
    let full_name = type_reader.ok_or_else(|| place.fault("the main object has no type"))?.text()?;
    // "Microsoft.Xna.Framework.Content.EffectReader, Microsoft.Xna.Framework.Graphics, Version=…"
    let name = full_name.split([',', '`']).next().and_then(|name| name.rsplit('.').next()).unwrap_or("");
    if name != "EffectReader" {
        let asset = name.trim_end_matches("Reader").escape_debug();
        return Err(
            place.report(Report::no_effect(format!("this XNA content is a `{asset}`, not an effect")))
        );
    }
    content.sized()
}

/// .NET's number of seven bits a byte.
fn short_number(reader: &mut Reader) -> Result<usize> {
    let (place, mut number) = (reader.place(), 0);
    for shift in [0, 7, 14, 21] {
        let byte = reader.byte()?;
        number |= usize::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(place.fault("a count is impossibly large"))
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
    let flags =
        |pass: &PassChanges| [pass.samplers << 3 | if pass.render_states { 7 } else { 0 }, pass.textures];
    let mut content = Writer::default();
    content
        .words([0xBCF0_0BCF, 8 + 8 * passes.len() as u32].into_iter().chain(passes.iter().flat_map(flags)));
    content.padded(effect);

    let mut out = Writer(vec![b'X', b'N', b'B', b'w', 5, hi_def.into()]);
    let length = out.words([0]);
    // There is one type reader, and its name's length takes two bytes of seven bits.
    out.0.extend([1, EFFECT_READER.len() as u8 | 0x80, (EFFECT_READER.len() >> 7) as u8]);
    out.0.extend(EFFECT_READER.bytes());
    out.word(0);
    // No object is shared, and the main one is read by the first reader.
    out.0.extend([0, 1]);
    out.word(content.offset());
    out.0.extend(content.0);
    out.patch(length, out.offset());
    out.0
}
