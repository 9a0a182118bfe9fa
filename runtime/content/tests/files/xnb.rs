//! Textures in XNA's content files.

use fxport_content::{Blocks, Encoding, Picture, Precision, TextureKind};

use crate::{bytes, dwords};

/// An uncompressed file. `header` is the format, the size and the number of levels.
pub(crate) fn file(version: u8, kind: &str, header: &[u32], levels: &[&[u8]]) -> Vec<u8> {
    let name = format!("Microsoft.Xna.Framework.Content.{kind}Reader");
    let levels = levels
        .iter()
        .flat_map(|level| bytes![dwords(&[level.len() as u32]), *level]);
    let body = bytes![
        [1, name.len() as u8],
        name.as_bytes(),
        [0, 0, 0, 0, 0, 1],
        dwords(header),
        Vec::from_iter(levels)
    ];
    bytes![
        *b"XNBw",
        [version, 0],
        dwords(&[10 + body.len() as u32]),
        body
    ]
}

fn decode(version: u8, kind: &str, header: &[u32], levels: &[&[u8]]) -> Picture {
    Picture::decode(&file(version, kind, header, levels)).unwrap()
}

#[test]
fn each_version_has_its_own_formats() {
    let texel = |version, format, bytes| {
        let (picture, precision) =
            decode(version, "Texture2D", &[format, 1, 1, 1], &[bytes]).into_plain();
        precision.decode(&picture.levels[0][0])
    };
    assert_eq!(texel(5, 0, &[255, 0, 0, 51]), [1.0, 0.0, 0.0, 0.2]);
    assert_eq!(texel(4, 1, &[255, 0, 0, 51]), [0.0, 0.0, 1.0, 0.2]);
    assert_eq!(texel(5, 1, &[0, 0xF8]), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(texel(5, 12, &[51]), [0.0, 0.0, 0.0, 0.2]);
    assert_eq!(texel(5, 13, &[0, 0, 0x20, 0x40]), [2.5, 1.0, 1.0, 1.0]);
    assert_eq!(
        decode(4, "Texture2D", &[32, 4, 4, 1], &[&[0; 16]]).encoding,
        Encoding::Blocks(Blocks::Bc3)
    );
}

#[test]
fn a_cube_has_the_levels_of_each_face_together() {
    let levels: Vec<_> = (0..12)
        .map(|index| vec![index; if index % 2 == 0 { 16 } else { 4 }])
        .collect();
    let cube = decode(
        5,
        "TextureCube",
        &[0, 2, 2],
        &Vec::from_iter(levels.iter().map(|it| &it[..])),
    );
    assert_eq!(
        (cube.kind, cube.size, &cube.levels[2][1]),
        (TextureKind::Cube, [2, 2, 1], &vec![5; 4])
    );
    let volume = decode(5, "Texture3D", &[0, 1, 1, 2, 1], &[&[7; 8]]);
    assert_eq!(
        (volume.size, volume.encoding),
        ([1, 1, 2], Encoding::Plain(Precision::Unorm8))
    );
}

#[test]
fn what_is_no_sound_texture_is_refused() {
    for (file, reason) in [
        (
            file(5, "SpriteFont", &[], &[]),
            "is a `SpriteFont`, not a texture",
        ),
        (
            file(5, "Texture2D", &[99, 1, 1, 1], &[&[0; 4]]),
            "format 99 is not supported",
        ),
        (
            file(5, "Texture2D", &[0, 1, 1, 2], &[&[0; 4], &[0; 4]]),
            "cannot have 2 mip levels",
        ),
        (
            file(5, "Texture2D", &[0, 2, 2, 1], &[&[0; 4]]),
            "level 0 is too short",
        ),
    ] {
        let message = Picture::decode(&file)
            .err()
            .expect("it should fail")
            .to_string();
        assert!(message.contains(reason), "{message}");
    }
}
