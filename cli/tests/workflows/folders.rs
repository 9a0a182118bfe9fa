//! Converting and checking many effects, and single shaders.

use crate::{Project, effect_with};

#[test]
fn the_tree_is_mirrored_and_a_bad_effect_stops_nothing() {
    let project = Project::new();
    project.write("effects/broken.fx", "#error no");
    project.write("effects/post/Blür.FX", effect_with(1));
    project.write("effects/.git/hidden.fx", "#error no");
    project
        .fxport("convert effects -o out")
        .expect(1)
        .says("converted 2 effects; 1 failed:\n  effects/broken.fx");
    let wanted = [
        "post/Blür/T-P.wgsl",
        "post/Blür/manifest.json",
        "tint/Main-Paint.wgsl",
        "tint/manifest.json",
    ];
    assert_eq!(project.list("out"), wanted);
}

#[test]
fn messages_keep_their_order_on_many_threads() {
    let project = Project::new();
    (10..40)
        .for_each(|number| project.write(&format!("many/{number}.fx"), format!("#error {number}")));
    let said = |jobs| {
        project
            .fxport(&format!("check many --jobs {jobs}"))
            .expect(1)
            .stderr
    };
    assert_eq!(said(1), said(4));
}

#[test]
#[cfg(target_os = "linux")]
fn outputs_neither_collide_nor_leave_the_folder() {
    let project = Project::new();
    let names = [
        "a/x.fx",
        "a/X.fx",
        "a/x.hlsl",
        "a/x_fx.fx",
        "b/x.fx",
        "a/...fx",
        "b/../c/x.fx",
        "./b/x.fx",
    ];
    for (number, name) in (70..).zip(&names[..7]) {
        project.write(name, effect_with(number));
    }
    project
        .succeed(&format!("convert {} -j1 -o out", names.join(" ")))
        .says("converted 7 effects");
    for (number, folder) in (70..).zip([
        "a/x_fx_3", "a/X_fx_2", "a/x_hlsl", "a/x_fx", "b/x", "a/.._", "c/x",
    ]) {
        assert!(
            project
                .read(&format!("out/{folder}/T-P.wgsl"))
                .contains(&number.to_string()),
            "{folder}"
        );
    }
}

#[test]
fn a_failure_leaves_earlier_output_whole() {
    let project = Project::new();
    project.succeed("convert effects -o out");
    let before = (
        project.list("out"),
        project.read("out/tint/Main-Paint.wgsl"),
    );
    project.write("effects/common.fxh", "#error half saved");
    project.fxport("convert effects -o out").expect(1);
    assert_eq!(
        (
            project.list("out"),
            project.read("out/tint/Main-Paint.wgsl")
        ),
        before
    );
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_leaves_earlier_output_whole() {
    let project = Project::new();
    project.succeed("convert effects -o out");
    let before = (
        project.list("out"),
        project.read("out/tint/Main-Paint.wgsl"),
    );
    let script = "trap '' XFSZ; ulimit -f 0; fxport convert effects -o out -DSTRENGTH=7";
    project
        .shell(script)
        .expect(1)
        .says("cannot write out/tint/Main-Paint.wgsl");
    assert_eq!(
        (
            project.list("out"),
            project.read("out/tint/Main-Paint.wgsl")
        ),
        before
    );
}

#[test]
fn a_source_is_never_overwritten() {
    let project = Project::new();
    project
        .fxport("convert effects/tint.fx --target wgsl --output-file effects/common.fxh")
        .expect(1)
        .says("is a source");
    project
        .fxport("convert effects/tint.fx -o out --depfile effects/tint.fx")
        .expect(1)
        .says("is a source");
    assert_eq!(project.read("effects/tint.fx"), crate::TINT);
}

#[test]
fn standard_input_goes_to_standard_output() {
    let project = Project::new();
    project.succeed("convert effects -o out");
    let piped = project
        .shell("fxport convert - -I effects -o - < effects/tint.fx")
        .expect(0);
    assert_eq!(piped.stdout, project.read("out/tint/Main-Paint.wgsl"));
}

#[test]
fn one_of_several_passes_must_be_chosen() {
    let project = Project::new();
    let second = "float4 Other() : COLOR { return 99; } technique { pass { PixelShader = compile ps_2_0 Other(); } }";
    project.write("two.fx", effect_with(1) + second);
    project
        .fxport("convert two.fx")
        .expect(1)
        .says("--technique T --pass P\n")
        .says("--technique 1 --pass 0");
    project
        .fxport("convert two.fx --technique None")
        .expect(1)
        .says("no such pass");
    assert!(
        project
            .succeed("convert two.fx --technique 1")
            .stdout
            .contains("99")
    );
    project.succeed("convert two.fx --pass P --output-file p.frag");
    assert!(project.read("p.frag").starts_with("#version"));
}

#[test]
fn host_states_reach_the_shader() {
    let project = Project::new();
    let discards = |flags| {
        project
            .succeed(&format!("convert effects/tint.fx {flags}"))
            .stdout
            .contains("discard")
    };
    assert!(!discards("") && discards("--state alphatestenable=TRUE --state AlphaFunc=Greater"));
    project
        .fxport("convert effects/tint.fx --state AlphaFunc=Big")
        .expect(2)
        .says("Never, Less");
}

#[test]
fn includes_are_found_as_on_windows_and_can_be_confined() {
    let project = Project::new();
    project.write("mod/a.fx", "#include \"..\\EFFECTS\\Tint.fx\"");
    project.succeed("check mod/a.fx");
    project
        .fxport("check mod/a.fx --confine mod")
        .expect(1)
        .says("outside the allowed folders");
    project.succeed("check mod/a.fx --confine mod --confine effects");
}

#[test]
fn other_content_in_a_folder_is_passed_over() {
    let project = Project::new();
    project.write("effects/later.fx", "technique10 { pass {} }");
    project.write(
        "effects/font.xnb",
        b"XNBw\x05\0\x21\0\0\0\x01\x0FTexture2DReader\0\0\0\0\0\x01",
    );
    let said = project.succeed("check effects").stderr;
    assert_eq!(
        said,
        "checked 1 effect; passed over 2 files without a Direct3D 9 effect\n"
    );
    project
        .fxport("check effects/font.xnb")
        .expect(1)
        .says("is a `Texture2D`, not an effect");
    project
        .fxport("check effects --ext xnb")
        .expect(1)
        .says("found no effect");
}

#[test]
fn excluded_files_and_folders_are_left_out() {
    let project = Project::new();
    for name in ["post/old/a.fx", "post/b.fx", "c-draft.fx"] {
        project.write(&format!("effects/{name}"), "#error no");
    }
    project
        .fxport("check effects --exclude old")
        .expect(1)
        .says("2 failed");
    project.succeed("check effects --exclude old --exclude post/b.* --exclude *-draft.fx");
    project.fxport("check effects --exclude [").expect(2);
}

#[test]
fn a_missing_include_folder_is_a_warning() {
    Project::new()
        .succeed("check effects -I nowhere")
        .says("there is no include folder nowhere");
}

#[test]
fn quiet_leaves_out_the_warnings_of_a_rejected_effect() {
    let project = Project::new();
    project.write(
        "a.fx",
        "float2 Short = float3(1, 2, 3); float Lights[LIGHT_COUNT];",
    );
    project.fxport("check a.fx").expect(1).says("warning");
    let said = project
        .fxport("check -q a.fx")
        .expect(1)
        .says("add `-D LIGHT_COUNT=VALUE`")
        .stderr;
    assert!(!said.contains("warning"), "{said}");
}

#[test]
fn loops_are_unrolled_on_request() {
    let project = Project::new();
    project.write("a.hlsl", "float4 Taps[3]; float4 main() : COLOR { float4 sum = 0; for (int i = 0; i < 3; i++) sum += Taps[i]; return sum; }");
    let taps = |flags| {
        project
            .succeed(&format!("/T ps_2_0 a.hlsl {flags}"))
            .stdout
            .matches(".Taps[")
            .count()
    };
    assert_eq!([taps(""), taps("--unroll")], [1, 3]);
}

#[test]
fn a_binary_is_disassembled_and_source_is_not() {
    let project = Project::new();
    // ps_2_0: mov oC0, c0
    let words = [
        0xFFFF_0200_u32,
        0x0200_0001,
        0x800F_0800,
        0xA0E4_0000,
        0xFFFF,
    ];
    project.write("a.cso", words.map(u32::to_le_bytes).concat());
    assert!(
        project
            .succeed("disassemble a.cso")
            .stdout
            .contains("mov oC0, c0")
    );
    project
        .fxport("disassemble effects/tint.fx")
        .expect(1)
        .says("not a compiled effect");
}

#[test]
fn an_include_that_ends_in_fx_is_no_failure() {
    let project = Project::new();
    project.write(
        "game/main.fx",
        format!("float Gain;\n#include \"PART.fx\"\n{}", effect_with(1)),
    );
    project.write("game/part.fx", "float Twice() { return 2 * Gain; }");
    assert_eq!(
        project.succeed("check game").stderr,
        "checked 1 effect; passed over 1 include\n"
    );
    project
        .fxport("check game game/part.fx")
        .expect(1)
        .says("1 failed");
    project.write("ring/a.fx", "#pragma once\n#include \"b.fx\"\n#error a");
    project.write("ring/b.fx", "#pragma once\n#include \"a.fx\"");
    project.fxport("check ring").expect(1).says("2 failed");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_that_leaves_earlier_output_whole() {
    let project = Project::new();
    project
        .shell("fxport convert effects/tint.fx >/dev/full")
        .expect(1)
        .says("No space left");
    project.succeed("convert effects -o out");
    let contents = || {
        Vec::from_iter(
            project
                .list("out")
                .into_iter()
                .map(|name| (project.read(&format!("out/{name}")), name)),
        )
    };
    let before = contents();
    project.write("effects/tint.fx", effect_with(7));
    // Past this limit on a file's size, a write stops part of the way, as on a full disk.
    project
        .shell("trap '' XFSZ; ulimit -f 1; fxport convert effects -o out")
        .expect(1)
        .says("cannot write");
    assert_eq!(contents(), before);
}
