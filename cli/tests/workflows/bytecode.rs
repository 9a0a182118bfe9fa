//! Direct3D 9 bytecode, by our flags and by fxc's.

use crate::{Project, effect_with};

fn bytes(project: &Project, name: &str) -> Vec<u8> {
    std::fs::read(project.path(name)).unwrap()
}

#[test]
fn the_profile_decides_between_an_effect_and_a_shader() {
    let project = Project::new();
    project.succeed("/T fx_2_0 /Fo effect.cso /Fc effect.asm effects/tint.fx");
    assert_eq!(bytes(&project, "effect.cso")[..4], [0x01, 0x09, 0xFF, 0xFE]);
    assert!(project.read("effect.asm").contains("mov oC0"));
    project.succeed("/T ps_2_0 /E Paint /Fo shader.bin effects/tint.fx");
    assert_eq!(bytes(&project, "shader.bin")[..4], [0x00, 0x02, 0xFF, 0xFF]);
}

#[test]
fn a_header_holds_the_same_bytes() {
    let project = Project::new();
    project.succeed("/T ps_2_0 /E Paint /Fo a.cso /Fh a.h effects/tint.fx");
    let header = project.read("a.h");
    let list = header
        .strip_prefix("const BYTE g_ps20_Paint[] =\n{")
        .unwrap();
    let numbers: Vec<u8> = list
        .split(',')
        .filter_map(|number| number.trim().parse().ok())
        .collect();
    assert_eq!(numbers, bytes(&project, "a.cso"));
    project.succeed("/T fx_2_0 /Fh b.h /Vn Tint effects/tint.fx");
    assert!(project.read("b.h").starts_with("const BYTE Tint[]"));
}

#[test]
fn a_folder_s_binaries_may_lie_beside_their_sources() {
    let project = Project::new();
    project.write("game/a.fx", effect_with(1));
    for _ in 0..2 {
        project.succeed("convert game --target xnb,fxb -o game");
        assert_eq!(project.list("game"), ["a.fx", "a.fxb", "a.xnb"]);
    }
    project
        .fxport("convert game/a.fxb --target fxb -o game")
        .expect(1)
        .says("is a source");
}

#[test]
fn a_shader_that_does_not_fit_leaves_no_file() {
    let project = Project::new();
    project.write(
        "long.hlsl",
        "float4 main(float4 c : COLOR) : COLOR { for (int i = 0; i < 70; i++) c *= c; return c; }",
    );
    project
        .fxport("/T ps_2_0 /Fo long.cso long.hlsl")
        .expect(1)
        .says("long.hlsl:1:")
        .says("it fits `ps_2_b`");
    assert!(!project.path("long.cso").exists());
}

#[test]
fn flags_that_shape_translated_shaders_are_refused() {
    let project = Project::new();
    for flag in [
        "--state AlphaTestEnable=True",
        "--no-half-pixel",
        "--unroll",
        "--bindings bevy",
    ] {
        let command = format!("convert effects/tint.fx -o out {flag} --target");
        project
            .fxport(&format!("{command} fxb"))
            .expect(2)
            .says("do not apply");
        project.succeed(&format!("{command} fxb,wgsl"));
    }
}
