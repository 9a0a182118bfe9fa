//! Finds the main object of an XNA content file, which may be compressed with LZX or LZ4.
//!
//! ```
//! let asset = fxport_xnb::open(b"XNBw\x05\0\x1F\0\0\0\x01\x0BInt32Reader\0\0\0\0\0\x01\x07\0", 1024).unwrap();
//! assert_eq!((&*asset.kind, &asset.content[asset.start..]), ("Int32", &[7, 0][..]));
//! ```

use std::borrow::Cow;

use lzxd::{Lzxd, WindowSize};

const LZX: u8 = 0x80;
const LZ4: u8 = 0x40;
const LZX_FRAME: usize = 0x8000;
/// One more byte of an LZ4 match's length adds at most this much output.
const LZ4_RATIO: usize = 255;

/// A file's main object.
pub struct Asset<'a> {
    /// Its type, such as `Effect` or `Texture2D`.
    pub kind: String,
    /// The format's version: 4 for XNA 3.1, and 5 for XNA 4.
    pub version: u8,
    /// The file itself, or if owned, what it decompressed to.
    pub content: Cow<'a, [u8]>,
    /// Where the number of the object's type stands in `content`.
    pub type_offset: usize,
    /// Where the object starts in `content`.
    pub start: usize,
}

/// What is wrong with a file, and where.
#[derive(Debug)]
pub struct Fault {
    /// One line.
    pub message: String,
    /// In bytes.
    pub offset: usize,
    /// Whether the offset counts within decompressed content.
    pub unpacked: bool,
}

type Result<T> = std::result::Result<T, Fault>;

/// Whether the file was built for the Xbox 360, whose objects are laid out for that console.
pub fn is_for_xbox(file: &[u8]) -> bool {
    file.starts_with(b"XNBx")
}

/// Opens a file whose content may decompress to `limit` bytes.
pub fn open(file: &[u8], limit: usize) -> Result<Asset<'_>> {
    let mut reader = Reader {
        bytes: file,
        offset: 0,
        unpacked: false,
    };
    let [_, _, _, _platform, version, flags] = reader.array()?;
    let (place, stated) = (reader, reader.word()?);
    if stated > file.len() {
        return Err(place.fault(format!(
            "the file should have {stated} bytes, but has {}",
            file.len()
        )));
    }
    if flags & (LZX | LZ4) == 0 {
        return main_object(file.into(), reader.offset, version);
    }
    let (place, size) = (reader, reader.word()?);
    if size > limit {
        return Err(place.fault(format!("decompressed content is limited to {limit} bytes")));
    }
    reader.bytes = &file[..stated.max(reader.offset)];
    let content = if flags & LZX != 0 {
        lzx(reader, size)?
    } else {
        lz4(reader, size)?
    };
    if content.len() != size {
        return Err(place.fault(format!(
            "the content should have {size} bytes, but has {}",
            content.len()
        )));
    }
    main_object(content.into(), 0, version)
}

fn lz4(reader: Reader, size: usize) -> Result<Vec<u8>> {
    let packed = &reader.bytes[reader.offset..];
    lz4_flex::block::decompress(packed, size.min(packed.len().saturating_mul(LZ4_RATIO)))
        .map_err(|error| reader.fault(format!("the LZ4 data is corrupt: {error}")))
}

/// Each frame starts with its packed size; one that is not full length puts 0xFF and its own size first.
fn lzx(mut packed: Reader, size: usize) -> Result<Vec<u8>> {
    let big_endian = |reader: &mut Reader| {
        reader
            .array()
            .map(|bytes| usize::from(u16::from_be_bytes(bytes)))
    };
    let (mut decoder, mut content) = (Lzxd::new(WindowSize::KB64), Vec::new());
    while content.len() < size {
        let (place, mut frame_size) = (packed, LZX_FRAME);
        if packed.bytes.get(packed.offset) == Some(&0xFF) {
            packed.offset += 1;
            frame_size = big_endian(&mut packed)?;
        }
        let packed_size = big_endian(&mut packed)?;
        if packed_size == 0 || !(1..=LZX_FRAME).contains(&frame_size) {
            return Err(place.fault("the LZX data is corrupt: a frame has an impossible size"));
        }
        let frame = decoder.decompress_next(packed.take(packed_size)?, frame_size);
        content.extend(
            frame.map_err(|error| place.fault(format!("the LZX data is corrupt: {error}")))?,
        );
    }
    Ok(content)
}

fn main_object(content: Cow<[u8]>, offset: usize, version: u8) -> Result<Asset> {
    let mut reader = Reader {
        bytes: &content,
        offset,
        unpacked: matches!(content, Cow::Owned(_)),
    };
    let mut type_readers = Vec::new();
    for _ in 0..reader.short_number()? {
        let length = reader.short_number()?;
        type_readers.push(reader.take(length)?);
        let _version = reader.word()?;
    }
    let _shared_objects = reader.short_number()?;
    let place = reader;
    let type_reader = reader
        .short_number()?
        .checked_sub(1)
        .and_then(|index| type_readers.get(index));
    let full_name = String::from_utf8_lossy(
        type_reader.ok_or_else(|| place.fault("the main object has no type"))?,
    );
    // "Microsoft.Xna.Framework.Content.EffectReader, Microsoft.Xna.Framework.Graphics, Version=…"
    let name = full_name
        .split([',', '`'])
        .next()
        .and_then(|name| name.rsplit('.').next())
        .unwrap_or("");
    let (kind, type_offset, start) = (
        name.trim_end_matches("Reader").into(),
        place.offset,
        reader.offset,
    );
    Ok(Asset {
        kind,
        version,
        content,
        type_offset,
        start,
    })
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    bytes: &'a [u8],
    offset: usize,
    unpacked: bool,
}

impl<'a> Reader<'a> {
    fn fault(&self, message: impl Into<String>) -> Fault {
        Fault {
            message: message.into(),
            offset: self.offset,
            unpacked: self.unpacked,
        }
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let rest = &self.bytes[self.offset..];
        let short = || {
            self.fault(format!(
                "the data ends early: {} of {length} bytes are there",
                rest.len()
            ))
        };
        let taken = rest.get(..length).ok_or_else(short)?;
        self.offset += length;
        Ok(taken)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.as_chunks().0[0])
    }

    fn word(&mut self) -> Result<usize> {
        self.array().map(|bytes| u32::from_le_bytes(bytes) as usize)
    }

    /// .NET's number of seven bits a byte.
    fn short_number(&mut self) -> Result<usize> {
        let (place, mut number) = (*self, 0);
        for shift in [0, 7, 14, 21] {
            let [byte] = self.array()?;
            number |= usize::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(place.fault("a count is impossibly large"))
    }
}
