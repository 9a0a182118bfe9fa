//! What may wrap an effect, and the binaries that are something else.

use fxport_compiler::disassemble;
use insta::assert_snapshot;

use crate::{FEATURES, refusal, words};

pub(crate) const LZX: u8 = 0x80;
pub(crate) const LZ4: u8 = 0x40;

/// The content of an XNA file whose one object is `object`.
fn content(reader: &str, object: &[u8]) -> Vec<u8> {
    let name =
        format!("Microsoft.Xna.Framework.Content.{reader}, Microsoft.Xna.Framework.Graphics");
    [
        &[1, name.len() as u8],
        name.as_bytes(),
        &[0, 0, 0, 0, 0, 1],
        &words(&[object.len() as u32]),
        object,
    ]
    .concat()
}

fn header(platform: u8, flags: u8, body: &[u8]) -> Vec<u8> {
    [
        &[b'X', b'N', b'B', platform, 5, flags],
        &words(&[10 + body.len() as u32])[..],
        body,
    ]
    .concat()
}

/// One frame that holds one stored block.
fn lzx(content: &[u8]) -> Vec<u8> {
    // No call translation, block type 3 and 24 bits of length, in 16-bit words; then three match offsets.
    let [a, b, c, d] = (3 << 28 | (content.len() as u32) << 4).to_be_bytes();
    let block = [&[b, a, d, c], &words(&[1; 3])[..], content].concat();
    [
        &[0xFF],
        &(content.len() as u16).to_be_bytes()[..],
        &(block.len() as u16).to_be_bytes(),
        &block,
    ]
    .concat()
}

/// `effect` as XNA 4 builds it.
pub(crate) fn xnb(flags: u8, effect: &[u8]) -> Vec<u8> {
    let content = content(
        "EffectReader",
        &[&words(&[0xBCF0_0BCF, 16, 0, 0]), effect].concat(),
    );
    let packed = match flags {
        LZX => lzx(&content),
        LZ4 => lz4_flex::block::compress(&content),
        _ => return header(b'w', flags, &content),
    };
    header(
        b'w',
        flags,
        &[words(&[content.len() as u32]), packed].concat(),
    )
}

#[test]
fn xnb_holds_the_same_effect_however_it_is_packed() {
    let expected = disassemble("input", FEATURES).unwrap();
    for flags in [0, LZX, LZ4] {
        assert_eq!(
            disassemble("input", xnb(flags, FEATURES)).unwrap(),
            expected
        );
    }
}

#[test]
fn other_binaries_are_named() {
    let refusals = [
        header(b'd', 0, &content("EffectReader", b"MGFX\x0A\0\0\0")),
        header(b'x', 0, &[]),
        header(b'w', 0, &content("Texture2DReader", &[])),
        b"DXBC\0\0\0\0".to_vec(),
        vec![0xFE, 0xFF, 0x09, 0x01],
    ];
    assert_snapshot!(refusals.map(refusal).join("\n"), @"
    input, byte 100: this is a MonoGame (MGFX) effect, which holds GLSL or Direct3D 11 shaders
    input, byte 0: this is XNA content for the Xbox 360
    input, byte 98: this XNA content is a `Texture2D`, not an effect
    input, byte 0: this is a binary for Direct3D 10 or later
    input, byte 0: this is an Xbox 360 binary
    ");
}

#[test]
fn source_may_start_like_a_binary() {
    assert!(refusal("XNBias x;").contains("`XNBias`"));
}

#[test]
fn stated_size_is_checked_before_decompressing() {
    let message = refusal(header(b'w', LZ4, &words(&[0xFFFF_FFFF, 0])));
    assert_eq!(
        message,
        "input, byte 10: decompressed content is limited to 16777216 bytes"
    );
}

#[test]
fn fault_in_compressed_content_says_so() {
    let message = refusal(xnb(LZ4, &FEATURES[..8]));
    assert!(
        message.starts_with("input, byte 110 of the decompressed content: "),
        "{message}"
    );
}
