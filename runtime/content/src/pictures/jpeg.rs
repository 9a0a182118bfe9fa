//! JPEG files. As in D3DX, a camera's note of its orientation is passed over.

use std::io::Cursor;

use image::codecs::jpeg::JpegDecoder;

use super::{Reader, decode_with};
use crate::{Picture, Result};

pub(super) fn decode(reader: Reader) -> Result<Picture> {
    decode_with(reader, JpegDecoder::new(Cursor::new(reader.rest)))
}
