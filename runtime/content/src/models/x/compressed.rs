//! MSZIP: blocks of deflated data, each of which may copy from the output of those before it.

use miniz_oxide::inflate::core::inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress};

use crate::reader::Reader;
use crate::{Result, check_limit};

const MAX_UNPACKED_BYTES: u64 = 128 << 20;

pub(super) fn unpack(mut reader: Reader) -> Result<Vec<u8>> {
    // The size counts the file's header.
    let size = reader.dword()?.saturating_sub(16);
    check_limit(
        "the unpacked size in bytes of the .x file",
        size.into(),
        MAX_UNPACKED_BYTES,
    )?;
    let mut output = Vec::new();
    while output.len() < size as usize {
        let (unpacked, packed) = (usize::from(reader.word()?), usize::from(reader.word()?));
        let Some(block) = reader.take(packed)?.strip_prefix(b"CK") else {
            return Err(reader.invalid("a compressed block does not start with `CK`"));
        };
        let start = output.len();
        output.resize(start + unpacked, 0);
        let flags = TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        let (.., written) = decompress(
            &mut DecompressorOxide::new(),
            block,
            &mut output,
            start,
            flags,
        );
        if written != unpacked {
            return Err(reader.invalid("a compressed block is damaged"));
        }
    }
    Ok(output)
}
