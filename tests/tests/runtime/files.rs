//! Texture files. The expected colours are those that the Direct3D 9 documentation gives each format.

use fxport_runtime::{Image, Result, Texture, TextureKind};
use fxport_tests::{Bench, assert_color, device, succeed};

use crate::{BLUE, GREEN, RED, bench_on, message, plain_device, textured};

/// Flags, four-character code, bits a texel, and four masks.
type PixelFormat = [u32; 7];

const ARGB: PixelFormat = [0x41, 0, 32, 0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000];

fn named(code: u32) -> PixelFormat {
    [4, code, 0, 0, 0, 0, 0]
}

fn lettered(code: &[u8; 4]) -> PixelFormat {
    named(u32::from_le_bytes(*code))
}

fn dds(
    [width, height, depth]: [u32; 3],
    levels: u32,
    capabilities: u32,
    format: PixelFormat,
    texels: &[u8],
) -> Vec<u8> {
    let start = [
        u32::from_le_bytes(*b"DDS "),
        124,
        0x1007,
        height,
        width,
        0,
        depth,
        levels,
    ];
    let header = [
        &start[..],
        &[0; 11],
        &[32],
        &format,
        &[0x1000, capabilities, 0, 0, 0],
    ]
    .concat();
    header
        .into_iter()
        .flat_map(u32::to_le_bytes)
        .chain(texels.iter().copied())
        .collect()
}

#[track_caller]
fn show(bench: &mut Bench, file: &[u8]) -> [f32; 4] {
    let texture = succeed(succeed(Image::decode(file)).upload(bench.context.device()));
    bench.set_texture("Picture", &texture).draw().center()
}

#[test]
fn legacy_dds_formats_read_as_in_direct3d() {
    let palette = [&[0, 0, 0, 0, 255, 51, 0, 102][..], &[0; 254 * 4], &[1]].concat();
    let cases: [(&str, PixelFormat, &[u8], [f32; 4]); _] = [
        ("A8R8G8B8", ARGB, &[0, 51, 255, 102], [1.0, 0.2, 0.0, 0.4]),
        (
            "X8R8G8B8",
            [0x40, 0, 32, 0xFF_0000, 0xFF00, 0xFF, 0],
            &[0, 51, 255, 0],
            [1.0, 0.2, 0.0, 1.0],
        ),
        (
            "R8G8B8",
            [0x40, 0, 24, 0xFF_0000, 0xFF00, 0xFF, 0],
            &[255, 0, 0],
            BLUE,
        ),
        (
            "R5G6B5",
            [0x40, 0, 16, 0xF800, 0x7E0, 0x1F, 0],
            &[0xE0, 0x07],
            GREEN,
        ),
        (
            "A1R5G5B5",
            [0x41, 0, 16, 0x7C00, 0x3E0, 0x1F, 0x8000],
            &[0, 0xFC],
            RED,
        ),
        (
            "A4R4G4B4",
            [0x41, 0, 16, 0xF00, 0xF0, 0xF, 0xF000],
            &[0x30, 0x6F],
            [1.0, 0.2, 0.0, 0.4],
        ),
        (
            "R3G3B2",
            [0x40, 0, 8, 0xE0, 0x1C, 0x3, 0],
            &[0xE1],
            [1.0, 0.0, 0.333, 1.0],
        ),
        (
            "A2B10G10R10, whose masks D3DX exchanges",
            [0x41, 0, 32, 0x3FF0_0000, 0xF_FC00, 0x3FF, 0xC000_0000],
            &[0xFF, 3, 0, 0x40],
            [1.0, 0.0, 0.0, 0.333],
        ),
        (
            "A2R10G10B10",
            [0x41, 0, 32, 0x3FF, 0xF_FC00, 0x3FF0_0000, 0xC000_0000],
            &[0xFF, 3, 0, 0xC0],
            BLUE,
        ),
        (
            "A2W10V10U10",
            [0x8_0001, 0, 32, 0x3FF0_0000, 0xF_FC00, 0x3FF, 0xC000_0000],
            &[0xFF, 1, 0, 0xC0],
            RED,
        ),
        (
            "L8 flagged as RGB",
            [0x40, 0, 8, 0xFF, 0, 0, 0],
            &[51],
            [0.2, 0.2, 0.2, 1.0],
        ),
        (
            "A8L8 that claims 8 bits",
            [0x2_0001, 0, 8, 0xFF, 0, 0, 0xFF00],
            &[51, 102],
            [0.2, 0.2, 0.2, 0.4],
        ),
        (
            "UYVY",
            lettered(b"UYVY"),
            &[51, 102, 153, 0],
            [0.553, 0.431, 0.0, 1.0],
        ),
        (
            "YUY2",
            lettered(b"YUY2"),
            &[102, 51, 0, 153],
            [0.553, 0.431, 0.0, 1.0],
        ),
        (
            "R8G8_B8G8",
            lettered(b"RGBG"),
            &[51, 102, 153, 204],
            [0.4, 0.2, 0.8, 1.0],
        ),
        (
            "G8R8_G8B8",
            lettered(b"GRGB"),
            &[51, 102, 153, 204],
            [0.2, 0.4, 0.6, 1.0],
        ),
        (
            "G16R16",
            [0x40, 0, 32, 0xFFFF, 0xFFFF_0000, 0, 0],
            &[0, 0x80, 0, 0],
            [0.5, 0.0, 1.0, 1.0],
        ),
        (
            "A8",
            [0x2, 0, 8, 0, 0, 0, 0xFF],
            &[102],
            [0.0, 0.0, 0.0, 0.4],
        ),
        (
            "L8",
            [0x2_0000, 0, 8, 0xFF, 0, 0, 0],
            &[51],
            [0.2, 0.2, 0.2, 1.0],
        ),
        (
            "L16",
            [0x2_0000, 0, 16, 0xFFFF, 0, 0, 0],
            &[0, 0x80],
            [0.5, 0.5, 0.5, 1.0],
        ),
        (
            "A4L4",
            [0x2_0001, 0, 8, 0xF, 0, 0, 0xF0],
            &[0x63],
            [0.2, 0.2, 0.2, 0.4],
        ),
        (
            "P8",
            [0x20, 0, 8, 0, 0, 0, 0],
            &palette,
            [1.0, 0.2, 0.0, 0.4],
        ),
        (
            "V8U8",
            [0x8_0000, 0, 16, 0xFF, 0xFF00, 0, 0],
            &[0x81, 0x40],
            [-1.0, 0.504, 1.0, 1.0],
        ),
        (
            "Q8W8V8U8",
            [0x8_0000, 0, 32, 0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000],
            &[0, 127, 0x81, 0x80],
            [0.0, 1.0, -1.0, -1.0],
        ),
        (
            "L6V5U5",
            [0x4_0000, 0, 16, 0x1F, 0x3E0, 0xFC00, 0],
            &[0xF1, 0xFD],
            [-1.0, 1.0, 1.0, 1.0],
        ),
        ("CxV8U8", named(117), &[76, 0], [0.598, 0.0, 0.801, 1.0]),
        ("R16F", named(111), &[0, 0xC0], [-2.0, 1.0, 1.0, 1.0]),
        (
            "G32R32F",
            named(115),
            &[0, 0, 0x40, 0x40, 0, 0, 0, 0],
            [3.0, 0.0, 1.0, 1.0],
        ),
        (
            "A16B16G16R16",
            named(36),
            &[0xFF, 0xFF, 0, 0, 0, 0x80, 0, 0x40],
            [1.0, 0.0, 0.5, 0.25],
        ),
    ];
    for device in [device(), &plain_device().device] {
        let mut bench = bench_on(device, &textured(""), wgpu::TextureFormat::Rgba32Float);
        for (name, format, texel, expected) in cases {
            println!("{name}");
            assert_color(
                show(&mut bench, &dds([1; 3], 1, 0, format, texel)),
                expected,
            );
        }
    }
}

#[test]
fn compressed_blocks_read_alike_with_and_without_the_feature() {
    // Every texel takes the colour a third of the way from red to blue.
    let colors = [0x00, 0xF8, 0x1F, 0x00, 0xAA, 0xAA, 0xAA, 0xAA];
    let channels = [[51, 0, 0, 0, 0, 0, 0, 0], [102, 0, 0, 0, 0, 0, 0, 0]].concat();
    let mut red_first = lettered(b"ATI2");
    red_first[2] = u32::from_le_bytes(*b"A2XY");
    let cases: [(PixelFormat, Vec<u8>, [f32; 4]); _] = [
        (lettered(b"DXT1"), colors.into(), [0.667, 0.0, 0.333, 1.0]),
        (
            lettered(b"DXT1"),
            vec![0, 0, 1, 0, 0xFF, 0xFF, 0xFF, 0xFF],
            [0.0; 4],
        ),
        (
            lettered(b"DXT3"),
            [[0x66; 8], colors].concat(),
            [0.667, 0.0, 0.333, 0.4],
        ),
        (
            lettered(b"DXT5"),
            [[51, 0, 0, 0, 0, 0, 0, 0], colors].concat(),
            [0.667, 0.0, 0.333, 0.2],
        ),
        (lettered(b"ATI2"), channels.clone(), [0.4, 0.2, 1.0, 1.0]),
        (lettered(b"BC5U"), channels.clone(), [0.2, 0.4, 1.0, 1.0]),
        (red_first, channels, [0.2, 0.4, 1.0, 1.0]),
    ];
    for device in [device(), &plain_device().device] {
        let mut bench = bench_on(device, &textured(""), wgpu::TextureFormat::Rgba32Float);
        for (format, block, expected) in &cases {
            // WebGPU has compressed textures only of whole blocks.
            for size in [[4, 4, 1], [3, 2, 1]] {
                assert_color(
                    show(&mut bench, &dds(size, 1, 0, *format, block)),
                    *expected,
                );
            }
        }
    }
}

#[test]
fn cube_faces_each_bring_their_own_levels() -> Result<()> {
    let texels: Vec<u8> = (0..6)
        .flat_map(|face| [&[0; 16][..], &[0, 0, face * 51, 255]].concat())
        .collect();
    let file = dds([2, 2, 1], 2, 0xFE00, ARGB, &texels);
    assert_eq!(Image::decode(&file)?.kind(), TextureKind::Cube);
    let source = textured("MipFilter = Point;").replace(
        "tex2D(Reader, uv)",
        "texCUBElod(Reader, float4(0, -1, 0, 1))",
    );
    assert_color(show(&mut Bench::new(&source), &file), [0.6, 0.0, 0.0, 1.0]);
    Ok(())
}

#[test]
fn other_formats_load_by_content_with_all_their_mips() -> Result<()> {
    let tga = [
        &[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 24, 0][..],
        &[0, 255, 0, 0, 255, 0],
    ]
    .concat();
    let hdr = [
        &b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n"[..],
        &[128, 64, 0, 131].repeat(2),
    ]
    .concat();
    let folder = succeed(tempfile::tempdir());
    for (bytes, expected) in [(tga, GREEN), (hdr, [4.016, 2.016, 0.016, 1.0])] {
        let path = folder.path().join("misnamed.png");
        succeed(std::fs::write(&path, bytes));
        let texture = Texture::load(device(), &path)?;
        assert_eq!(texture.raw().mip_level_count(), 2);
        assert_color(
            Bench::float(&textured(""))
                .set_texture("Picture", &texture)
                .draw()
                .center(),
            expected,
        );
    }
    Ok(())
}

#[test]
fn broken_files_are_errors() {
    let whole = dds([2, 2, 2], 2, 0x20_0000, ARGB, &[0; 36]);
    assert_eq!(succeed(Image::decode(&whole)).size(), [2; 3]);
    for length in 4..whole.len() {
        assert_eq!(
            message(Image::decode(&whole[..length])),
            "the DDS file ends early"
        );
    }
    let huge = dds([u32::MAX; 3], 1, 0x20_0000, ARGB, &[]);
    assert_eq!(
        message(Image::decode(&huge)),
        "the texture's longest side is 4294967295, over the limit of 16384"
    );
    let etc = dds([1; 3], 1, 0, lettered(b"ETC1"), &[0; 4]);
    assert_eq!(
        message(Image::decode(&etc)),
        "the DDS format `ETC1` is not supported"
    );
    assert!(message(Image::load("absent.dds")).starts_with("cannot read absent.dds: "));
}
