//! Picture files as people save them. The expected colours are those of Microsoft's D3DX, or for a file that it
//! refuses, those of the format's documentation.

use fxport_runtime::Image;
use fxport_tests::{Bench, assert_color, assert_near, succeed};

use crate::{BLUE, GREEN, RED, WHITE, bench_on, message, plain_device, textured};

/// The colours at the top left, top right, bottom left and bottom right.
#[track_caller]
fn corners(file: &[u8]) -> [[f32; 4]; 4] {
    let mut bench = Bench::float(&textured(""));
    let texture = succeed(succeed(Image::decode(file)).upload(bench.context.device()));
    let pixels = bench.set_texture("Picture", &texture).draw();
    [(1, 1), (6, 1), (1, 6), (6, 6)].map(|(x, y)| pixels.at(x, y))
}

#[track_caller]
fn assert_left_and_right(file: &[u8], expected: [[f32; 4]; 2]) {
    corners(file)
        .into_iter()
        .zip(expected)
        .for_each(|(actual, expected)| assert_color(actual, expected));
}

/// Without the first header. The masks follow the first 40 bytes of the second.
fn dib(
    header_bytes: u32,
    [width, height]: [i32; 2],
    bits: u32,
    masks: &[u32],
    data: &[u8],
) -> Vec<u8> {
    let compression = if masks.is_empty() { 0 } else { 3 };
    let info = [
        header_bytes,
        width as u32,
        height as u32,
        bits << 16 | 1,
        compression,
        0,
        0,
        0,
        0,
        0,
    ];
    let mut file = Vec::from_iter(
        info.iter()
            .chain(masks)
            .flat_map(|field| field.to_le_bytes()),
    );
    file.resize(file.len().max(header_bytes as usize), 0);
    [&file, data].concat()
}

fn bmp(header_bytes: u32, size: [i32; 2], bits: u32, masks: &[u32], data: &[u8]) -> Vec<u8> {
    let rest = dib(header_bytes, size, bits, masks, data);
    let offset = (14 + rest.len() - data.len()) as u32;
    [&b"BM\0\0\0\0\0\0\0\0"[..], &offset.to_le_bytes(), &rest].concat()
}

/// `map` has entries of 16 bits.
fn tga(
    kind: u8,
    [width, height]: [u8; 2],
    bits: u8,
    flags: u8,
    map: &[u8],
    data: &[u8],
) -> Vec<u8> {
    let (has_map, entries) = (u8::from(!map.is_empty()), map.len() as u8 / 2);
    [
        &[
            0, has_map, kind, 0, 0, entries, 0, 16, 0, 0, 0, 0, width, 0, height, 0, bits, flags,
        ],
        map,
        data,
    ]
    .concat()
}

/// One texel. A palette has the one colour (51, 51, 51).
fn png(color: png::ColorType, gamma: Option<f32>, is_srgb: bool, texel: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 1);
    encoder.set_color(color);
    encoder.set_depth(if texel.len() > color.samples() {
        png::BitDepth::Sixteen
    } else {
        png::BitDepth::Eight
    });
    if color == png::ColorType::Indexed {
        encoder.set_palette(&[51; 3][..]);
    }
    gamma
        .into_iter()
        .for_each(|gamma| encoder.set_source_gamma(png::ScaledFloat::new(gamma)));
    let mut writer = succeed(encoder.write_header());
    if is_srgb {
        succeed(writer.write_chunk(png::chunk::sRGB, &[0]));
    }
    succeed(
        writer
            .write_image_data(texel)
            .and_then(|()| writer.finish()),
    );
    file
}

fn pfm(header: &str, values: &[f32], bytes: fn(f32) -> [u8; 4]) -> Vec<u8> {
    header
        .bytes()
        .chain(values.iter().copied().flat_map(bytes))
        .collect()
}

fn hdr(header: &str, data: &[u8]) -> Vec<u8> {
    [header.as_bytes(), data].concat()
}

#[test]
fn a_bmps_fourth_byte_is_alpha_unless_it_is_zero_everywhere() {
    for make in [bmp, dib] {
        for header in [40, 108, 124] {
            let file = make(header, [2, 1], 32, &[], &[0, 0, 255, 0, 255, 0, 0, 102]);
            assert_left_and_right(&file, [[1.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.4]]);
        }
        assert_left_and_right(
            &make(40, [2, 1], 32, &[], &[0, 0, 255, 0, 255, 0, 0, 0]),
            [RED, BLUE],
        );
    }
}

#[test]
fn a_bmps_masks_and_palette_are_followed() {
    let cases: [(u32, u32, &[u32], &[u8], _); _] = [
        (40, 16, &[], &[0, 0x7C], RED),
        (40, 16, &[0xF800, 0x7E0, 0x1F], &[0xE0, 0x07], GREEN),
        (
            56,
            16,
            &[0xF00, 0xF0, 0xF, 0xF000],
            &[0x30, 0x6F],
            [1.0, 0.2, 0.0, 0.4],
        ),
        (108, 32, &[0xFF_0000, 0xFF00, 0xFF], &[255, 0, 0, 102], BLUE),
        (
            124,
            32,
            &[0xFF00_0000, 0xFF_0000, 0xFF00, 0xFF],
            &[0, 0, 0, 255],
            [1.0, 0.0, 0.0, 0.0],
        ),
    ];
    for (header, bits, masks, texel, expected) in cases {
        assert_color(
            corners(&bmp(header, [1, 1], bits, masks, texel))[0],
            expected,
        );
        assert_color(
            corners(&dib(header, [1, 1], bits, masks, texel))[0],
            expected,
        );
    }
    let palette_and_row = [0, 0, 255, 0, 255, 0, 0, 0, 0b0100_0000, 0, 0, 0];
    assert_left_and_right(&dib(40, [2, 1], 1, &[], &palette_and_row), [RED, BLUE]);
}

#[test]
fn a_bmps_rows_are_padded_and_run_upwards_unless_its_height_is_negative() {
    let rows = [0, 0, 255, 9, 255, 0, 0, 9];
    assert_eq!(
        corners(&bmp(40, [1, 2], 24, &[], &rows)),
        [BLUE, BLUE, RED, RED]
    );
    assert_eq!(
        corners(&bmp(40, [1, -2], 24, &[], &rows)),
        [RED, RED, BLUE, BLUE]
    );
}

#[test]
fn a_tgas_depth_decides_its_alpha_whatever_its_count_of_alpha_bits() {
    let clear_red = [1.0, 0.0, 0.0, 0.0];
    let cases: [(u8, u8, &[u8], &[u8], _); _] = [
        (
            2,
            32,
            &[],
            &[0, 0, 255, 0, 255, 0, 0, 102],
            [clear_red, [0.0, 0.0, 1.0, 0.4]],
        ),
        (2, 32, &[], &[0, 0, 255, 0, 0, 0, 255, 0], [clear_red; 2]),
        (2, 24, &[], &[0, 0, 255, 255, 0, 0], [RED, BLUE]),
        (2, 16, &[], &[0, 0x7C, 0x1F, 0x80], [clear_red, BLUE]),
        (2, 16, &[], &[0, 0x7C, 0x1F, 0], [RED, BLUE]),
        (2, 15, &[], &[0, 0x7C, 0x1F, 0x80], [RED, BLUE]),
        (1, 8, &[0, 0x7C, 0x1F, 0x80], &[1, 0], [BLUE, clear_red]),
        (1, 8, &[0, 0x7C], &[0, 7], [RED, WHITE]),
        (3, 8, &[], &[51, 255], [[0.2, 0.2, 0.2, 1.0], WHITE]),
    ];
    for (kind, bits, map, data, expected) in cases {
        for alpha_bits in [0, 1, 8] {
            assert_left_and_right(&tga(kind, [2, 1], bits, alpha_bits, map, data), expected);
        }
    }
}

#[test]
fn a_tga_starts_in_any_corner_and_its_runs_cross_rows() {
    for (flags, first) in [(0x20, 0), (0x30, 1), (0, 2), (0x10, 3)] {
        let file = tga(10, [2, 2], 24, flags, &[], &[0, 0, 0, 255, 0x82, 255, 0, 0]);
        assert_eq!(
            corners(&file),
            std::array::from_fn(|corner| if corner == first { RED } else { BLUE })
        );
    }
}

#[test]
fn a_pngs_gamma_converts_its_colours_but_not_its_alpha() {
    use png::ColorType::{GrayscaleAlpha, Indexed, Rgb, Rgba};
    let cases: [(_, _, _, &[u8], _); _] = [
        (Rgba, None, false, &[51, 102, 153, 51], [0.2, 0.4, 0.6, 0.2]),
        (
            Rgba,
            Some(1.0),
            false,
            &[51, 102, 153, 51],
            [0.482, 0.659, 0.792, 0.2],
        ),
        (
            Rgb,
            Some(0.45455),
            false,
            &[51, 102, 153],
            [0.2, 0.4, 0.6, 1.0],
        ),
        (Rgb, Some(1.0), true, &[51, 102, 153], [0.2, 0.4, 0.6, 1.0]),
        (
            GrayscaleAlpha,
            Some(1.0),
            false,
            &[51, 0, 102, 0],
            [0.482, 0.482, 0.482, 0.4],
        ),
        (Indexed, Some(1.0), false, &[0], [0.718, 0.718, 0.718, 1.0]),
    ];
    for (color, gamma, is_srgb, texel, expected) in cases {
        assert_color(corners(&png(color, gamma, is_srgb, texel))[0], expected);
    }
}

#[test]
fn a_pfm_runs_upwards_in_either_byte_order() {
    let [low, high] = [[-2.0, 0.5, 1e6, 1.0], [3.0, 4.0, 5.0, 1.0]];
    let values = [&low[..3], &high[..3]].concat();
    assert_eq!(
        corners(&pfm("PF\n1 2\n-1.0\n", &values, f32::to_le_bytes)),
        [high, high, low, low]
    );
    assert_eq!(
        corners(&pfm("PF\r\n1 2\r\n2.0\r\n", &values, f32::to_be_bytes)),
        [high, high, low, low]
    );
    assert_eq!(
        corners(&pfm("Pf\n1 1\n-1\n", &[7.0], f32::to_le_bytes))[0],
        [7.0, 7.0, 7.0, 1.0]
    );
}

#[test]
fn a_ppm_is_scaled_by_its_largest_value() {
    let files: [&[u8]; _] = [
        b"P6\n# A comment.\n1 1\n50\n\x0A\x14\x1E",
        b"P6\r\n1 1\r\n255\r\n\x33\x66\x99",
        b"P6 1 1 65535 \x33\x00\x66\x00\x99\x00",
        b"P3 1 1 1000\n200 400\n600",
    ];
    for file in files {
        assert_color(corners(file)[0], [0.2, 0.4, 0.6, 1.0]);
    }
}

#[test]
fn an_hdr_file_has_any_signature_exposure_and_orientation() {
    let (bright, dark) = ([128.5, 64.5, 0.5, 1.0], [0.0, 0.0, 0.0, 1.0]);
    let exposed = hdr(
        "#?RGBE\nEXPOSURE=2\nEXPOSURE= 4.0\n\n-Y 1 +X 1\n",
        &[128, 64, 0, 139],
    );
    assert_near(corners(&exposed)[0], bright);
    // The second texel of the first line is bright, and a run repeats the dark one of the second line.
    let data = [9, 9, 9, 0, 128, 64, 0, 136, 0, 0, 0, 0, 1, 1, 1, 1];
    for (size, corner) in [
        ("-Y 2 +X 2", 1),
        ("+Y 2 +X 2", 3),
        ("-Y 2 -X 2", 0),
        ("+X 2 -Y 2", 2),
    ] {
        let mut expected = [dark; 4];
        expected[corner] = bright;
        assert_eq!(
            corners(&hdr(&format!("#?RADIANCE\n\n{size}\n"), &data)),
            expected
        );
    }
    let by_channel = [
        2, 2, 0, 8, 136, 128, 136, 64, 1, 0, 135, 0, 132, 136, 132, 0,
    ];
    assert_left_and_right(
        &hdr("#?RADIANCE\n\n-Y 1 +X 8\n", &by_channel),
        [bright, dark],
    );
}

#[test]
fn an_hdr_file_keeps_a_suns_brightness_where_the_device_can_filter_it() {
    let sun = hdr("#?RADIANCE\n\n-Y 1 +X 1\n", &[128, 0, 0, 146]);
    assert_near(corners(&sun)[0], [131_584.0, 512.0, 512.0, 1.0]);
    let gpu = plain_device();
    let mut bench = bench_on(
        &gpu,
        &textured("MagFilter = Linear;"),
        wgpu::TextureFormat::Rgba32Float,
    );
    let texture = succeed(succeed(Image::decode(&sun)).upload(&gpu));
    assert_near(
        bench.set_texture("Picture", &texture).draw().center(),
        [65_504.0, 512.0, 512.0, 1.0],
    );
}

#[test]
fn a_short_or_damaged_picture_never_panics() {
    let files = [
        bmp(
            108,
            [2, 2],
            32,
            &[0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000],
            &[7; 16],
        ),
        dib(40, [2, 1], 1, &[], &[7; 12]),
        tga(9, [2, 2], 8, 0, &[1, 2], &[0, 0, 0x82, 0]),
        pfm("PF\n1 1\n-1\n", &[1.0; 3], f32::to_le_bytes),
        hdr(
            "#?RGBE\nEXPOSURE=2\n\n-Y 1 +X 8\n",
            &[2, 2, 0, 8, 136, 1, 136, 2, 136, 3, 136, 4],
        ),
        b"P6 1 1 255 abc".into(),
    ];
    for file in files {
        succeed(Image::decode(&file));
        for place in 0..file.len() {
            assert!(
                Image::decode(&file[..place]).is_err(),
                "{place} bytes of {file:?}"
            );
            for byte in [0, 1, b'0', 0x80, 0xFF] {
                drop(Image::decode(
                    &[&file[..place], &[byte], &file[place + 1..]].concat(),
                ));
            }
        }
    }
    assert!(
        message(Image::decode(b"GIF89a"))
            .starts_with("it is not an image in one of these formats: DDS, ")
    );
    assert!(message(Image::decode(b"PF\n99999 1\n-1\n")).contains("over the limit of 16384"));
}
