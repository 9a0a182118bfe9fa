//! The texture instructions and modifiers of ps_1_x.

use fxport_runtime::{Image, Precision, Texture, TextureKind};
use fxport_tests::{Bench, assert_near, device, succeed, texture};

/// What stage 0 reads everywhere.
const BUMP: [f32; 4] = [0.25, 0.5, 0.75, 0.125];

/// Each texel holds the coordinates of its corner, or in a cube a tenth of its face's number.
fn ruler(kind: TextureKind) -> Texture {
    let depth = if kind == TextureKind::Cube {
        10.0
    } else {
        16.0
    };
    let texel = |[x, y, z]: [u32; 3]| [x as f32 / 16.0, y as f32 / 16.0, z as f32 / depth, 1.0];
    succeed(succeed(Image::from_fn(kind, [16; 3], Precision::Float32, texel)).upload(device()))
}

/// Draws `code` with fixed coordinates, [`BUMP`] in stage 0 and a ruler in the others.
fn draw_with(code: &str, kind: TextureKind, states: &str) -> [f32; 4] {
    let mut bench = Bench::float(&format!(
        "texture Bump, Ruler;
        technique T {{ pass {{
            Texture[0] = <Bump>; Texture[1] = <Ruler>; Texture[2] = <Ruler>; Texture[3] = <Ruler>;
            BumpEnvMat00[1] = 0.5; BumpEnvMat01[1] = 0.25; BumpEnvMat10[1] = 0.5; BumpEnvMat11[1] = -0.5;
            BumpEnvLScale[1] = 0.4; BumpEnvLOffset[1] = 0.2;
            PixelShaderConstant[0] = {{ 0.5, -3, 3, 0.25 }};
            {states}
            VertexShader = asm {{
                vs_1_1
                def c1, 0.26, 0.51, 0.14, 0.5
                def c2, 1.1, 0.1, -0.2, -1
                def c3, 0, 0, -1, 0
                dcl_position v0
                mov oPos, v0
                mov oT1, c1
                mov oT2, c2
                mov oT3, c3
            }};
            PixelShader = asm {{ {code} }};
        }} }}"
    ));
    bench
        .set_texture("Bump", &texture(1, &[BUMP]))
        .set_texture("Ruler", &ruler(kind))
        .draw()
        .center()
}

fn draw(code: &str) -> [f32; 4] {
    draw_with(code, TextureKind::Flat, "")
}

/// The flat ruler's texel.
fn texel(x: u8, y: u8) -> [f32; 4] {
    [f32::from(x) / 16.0, f32::from(y) / 16.0, 0.0, 1.0]
}

#[test]
fn bound_texture_decides_how_tex_reads() {
    let code = "ps_1_1 tex t1 mov r0, t1";
    assert_near(draw(code), texel(4, 8));
    assert_near(
        draw_with(code, TextureKind::Volume, ""),
        [0.25, 0.5, 0.125, 1.0],
    );
    assert_near(
        draw_with(code, TextureKind::Cube, ""),
        [0.75, 0.625, 0.2, 1.0],
    );
}

#[test]
fn pass_can_project_a_stage() {
    let states = "TextureTransformFlags[1] = Projected;";
    assert_near(
        draw_with("ps_1_1 tex t1 mov r0, t1", TextureKind::Flat, states),
        texel(8, 0),
    );
}

#[test]
fn texcoord_saturates() {
    assert_near(
        draw("ps_1_1 texcoord t2 mad r0, t2, c0.x, c0.w"),
        [0.75, 0.3, 0.25, 0.75],
    );
}

#[test]
fn constants_lie_between_minus_one_and_one() {
    assert_near(
        draw("ps_1_1 mad r0, c0, c0.w, c0.x"),
        [0.625, 0.25, 0.75, 0.5625],
    );
}

#[test]
fn bump_matrix_shifts_the_coordinates() {
    assert_near(draw("ps_1_1 tex t0 texbem t1, t0 mov r0, t1"), texel(10, 5));
    assert_near(
        draw("ps_1_1 tex t0 texbeml t1, t0 mov r0, t1"),
        texel(10, 5).map(|channel| channel * 0.5),
    );
    let code =
        "ps_1_4 texld r0, t0 texcrd r2.xyz, t1 bem r1.xy, r2, r0 phase texld r2, r1 mov r0, r2";
    assert_near(draw(code), texel(10, 5));
}

#[test]
fn colours_serve_as_coordinates() {
    assert_near(
        draw("ps_1_1 tex t0 texreg2ar t1, t0 mov r0, t1"),
        texel(2, 4),
    );
    assert_near(
        draw("ps_1_1 tex t0 texreg2gb t1, t0 mov r0, t1"),
        texel(8, 12),
    );
    let volume = draw_with(
        "ps_1_2 tex t0 texreg2rgb t1, t0 mov r0, t1",
        TextureKind::Volume,
        "",
    );
    assert_near(volume, [0.25, 0.5, 0.75, 1.0]);
}

#[test]
fn coordinates_serve_as_matrix_rows() {
    assert_near(draw("ps_1_2 tex t0 texdp3 t1, t0 mov r0, t1"), [0.425; 4]);
    assert_near(
        draw("ps_1_2 tex t0 texdp3tex t1, t0 mov r0, t1"),
        texel(6, 0),
    );
    assert_near(
        draw("ps_1_1 tex t0 texm3x2pad t1, t0 texm3x2tex t2, t0 mov r0, t2"),
        texel(6, 2),
    );
    let code = "ps_1_2 tex t0 texm3x3pad t1, t0 texm3x3pad t2, t0 texm3x3 t3, t0 mul r0, t3, t3";
    assert_near(draw(code), [0.425 * 0.425, 0.175 * 0.175, 0.5625, 1.0]);
}

#[test]
fn matrix_products_pick_a_face_of_a_cube() {
    let face = |last| {
        let code = format!(
            "ps_1_1 def c1, 0, 0, -1, 0 tex t0 texm3x3pad t1, t0 texm3x3pad t2, t0 {last} mov r0, t3"
        );
        (draw_with(&code, TextureKind::Cube, "")[2] * 10.0).round()
    };
    // The normal is (0.425, 0.175, -0.75): nearest to -z, and it reflects -z to +x and (0.5, -1, 0) to +y.
    assert_eq!(face("texm3x3tex t3, t0"), 5.0);
    assert_eq!(face("texm3x3spec t3, t0, c1"), 0.0);
    assert_eq!(face("texm3x3vspec t3, t0"), 2.0);
}

#[test]
fn depth_comes_from_a_quotient() {
    // The quad lies at 0.5 and the buffer holds 1, so only a depth of 1 passes.
    let passes = |code| draw_with(code, TextureKind::Flat, "ZFunc = Equal;") == BUMP;
    assert!(passes(
        "ps_1_3 tex t0 texm3x2pad t1, t0 texm3x2depth t2, t0 mov r0, t0"
    ));
    assert!(passes(
        "ps_1_4 texld r0, t0 texcrd r5.xyz, t3 phase texdepth r5"
    ));
    assert!(!passes(
        "ps_1_4 texld r0, t0 texcrd r5.xyz, t1 phase texdepth r5"
    ));
}

#[test]
fn texkill_tests_three_coordinates() {
    assert_near(draw("ps_1_1 tex t0 texkill t1 mov r0, t0"), BUMP);
    assert_near(draw("ps_1_1 tex t0 texkill t2 mov r0, t0"), [0.0; 4]);
}

#[test]
fn modifiers_scale_and_shift() {
    assert_near(
        draw("ps_1_1 tex t0 add_d2 r0, 1-t0, -t0_bx2"),
        [0.625, 0.25, -0.125, 0.8125],
    );
    assert_near(
        draw("ps_1_4 texld r0, t0 add_x2_sat r0, r0_bias, r0_x2"),
        [0.5, 1.0, 1.0, 0.0],
    );
    assert_near(draw("ps_1_4 texld r1, t1_dw.xyw mov r0, r1"), texel(8, 0));
}

#[test]
fn paired_instructions_run_together() {
    assert_near(
        draw("ps_1_1 tex t0 mov r0, t0 mov r0.rgb, r0.a + mov r0.a, r0.b"),
        [0.125, 0.125, 0.125, 0.75],
    );
}

#[test]
fn a_co_issued_cnd_takes_its_first_colour_before_ps_1_4() {
    let start = "def c0, 0.1, 0.2, 0.3, 0.4 \n def c1, 0.6, 0.7, 0.8, 0.9 \n def c2, 0, 0, 0, 0 \n mov r0, c2";
    let colour = "mov r1.a, c1 \n +cnd r1.rgb, r0.a, c0, c1 \n mov r0, r1";
    let alpha = "mov r1.rgb, c1 \n +cnd r1.a, r0.a, c0, c1 \n mov r0, r1";
    assert_near(
        draw(&format!("ps_1_1 \n {start} \n {colour}")),
        [0.1, 0.2, 0.3, 0.9],
    );
    assert_near(
        draw(&format!("ps_1_1 \n {start} \n {alpha}")),
        [0.6, 0.7, 0.8, 0.9],
    );
    assert_near(
        draw(&format!("ps_1_4 \n {start} \n {colour}")),
        [0.6, 0.7, 0.8, 0.9],
    );
}
