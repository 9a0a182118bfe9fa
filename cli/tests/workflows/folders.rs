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
    let wanted =
        ["post/Blür/T-P.wgsl", "post/Blür/manifest.json", "tint/Main-Paint.wgsl", "tint/manifest.json"];
    assert_eq!(project.list("out"), wanted);
}

#[test]
fn messages_keep_their_order_on_many_threads() {
    let project = Project::new();
    (10..40).for_each(|number| project.write(&format!("many/{number}.fx"), format!("#error {number}")));
    let said = |jobs| project.fxport(&format!("check many --jobs {jobs}")).expect(1).stderr;
    assert_eq!(said(1), said(4));
}

#[test]
#[cfg(target_os = "linux")]
fn outputs_neither_collide_nor_leave_the_folder() {
    let project = Project::new();
    let names = ["a/x.fx", "a/X.fx", "a/x.hlsl", "a/x_fx.fx", "b/x.fx", "a/...fx", "b/../c/x.fx", "./b/x.fx"];
    for (number, name) in (70..).zip(&names[..7]) {
        project.write(name, effect_with(number));
    }
    project.succeed(&format!("convert {} -j1 -o out", names.join(" "))).says("converted 7 effects");
    for (number, folder) in (70..).zip(["a/x_fx_3", "a/X_fx_2", "a/x_hlsl", "a/x_fx", "b/x", "a/.._", "c/x"])
    {
        assert!(project.read(&format!("out/{folder}/T-P.wgsl")).contains(&number.to_string()), "{folder}");
    }
}

#[test]
fn a_failure_leaves_earlier_output_whole() {
    let project = Project::new();
    project.succeed("convert effects -o out");
    let before = (project.list("out"), project.read("out/tint/Main-Paint.wgsl"));
    project.write("effects/common.fxh", "#error half saved");
    project.fxport("convert effects -o out").expect(1);
    assert_eq!((project.list("out"), project.read("out/tint/Main-Paint.wgsl")), before);
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_leaves_earlier_output_whole() {
    let project = Project::new();
    project.succeed("convert effects -o out");
    let before = (project.list("out"), project.read("out/tint/Main-Paint.wgsl"));
    let script = "trap '' XFSZ; ulimit -f 0; fxport convert effects -o out -DSTRENGTH=7";
    project.shell(script).expect(1).says("cannot write out/tint/Main-Paint.wgsl");
    assert_eq!((project.list("out"), project.read("out/tint/Main-Paint.wgsl")), before);
}

#[test]
fn a_source_is_never_overwritten() {
    let project = Project::new();
    project.fxport("convert effects/tint.fx --output-file effects/common.fxh").expect(1).says("is a source");
    project.fxport("convert effects/tint.fx -o out --depfile effects/tint.fx").expect(1).says("is a source");
    assert_eq!(project.read("effects/tint.fx"), crate::TINT);
}

#[test]
fn standard_input_goes_to_standard_output() {
    let project = Project::new();
    project.succeed("convert effects -o out");
    let piped = project.shell("fxport convert - -I effects -o - < effects/tint.fx").expect(0);
    assert_eq!(piped.stdout, project.read("out/tint/Main-Paint.wgsl"));
}

#[test]
fn one_of_several_passes_must_be_chosen() {
    let project = Project::new();
    let second =
        "float4 Other() : COLOR { return 99; } technique { pass { PixelShader = compile ps_2_0 Other(); } }";
    project.write("two.fx", effect_with(1) + second);
    project
        .fxport("convert two.fx")
        .expect(1)
        .says("--technique T --pass P\n")
        .says("--technique 1 --pass 0");
    project.fxport("convert two.fx --technique None").expect(1).says("no such pass");
    assert!(project.succeed("convert two.fx --technique 1").stdout.contains("99"));
    project.succeed("convert two.fx --pass P --output-file p.frag");
    assert!(project.read("p.frag").starts_with("#version"));
}

#[test]
fn host_states_reach_the_shader() {
    let project = Project::new();
    let discards =
        |flags| project.succeed(&format!("convert effects/tint.fx {flags}")).stdout.contains("discard");
    assert!(!discards("") && discards("--state alphatestenable=TRUE --state AlphaFunc=Greater"));
    project.fxport("convert effects/tint.fx --state AlphaFunc=Big").expect(2).says("Never, Less");
}

#[test]
fn includes_are_found_as_on_windows_and_can_be_confined() {
    let project = Project::new();
    project.write("mod/a.fx", "#include \"..\\EFFECTS\\Tint.fx\"");
    project.succeed("check mod/a.fx");
    project.fxport("check mod/a.fx --confine mod").expect(1).says("outside the allowed folders");
    project.succeed("check mod/a.fx --confine mod --confine effects");
}

#[test]
fn an_include_that_ends_in_fx_is_no_failure() {
    let project = Project::new();
    project.write("game/main.fx", format!("float Gain;\n#include \"PART.fx\"\n{}", effect_with(1)));
    project.write("game/part.fx", "float Twice() { return 2 * Gain; }");
    assert_eq!(project.succeed("check game").stderr, "checked 1 effect; passed over 1 include\n");
    project.fxport("check game game/part.fx").expect(1).says("1 failed");
    project.write("ring/a.fx", "#pragma once\n#include \"b.fx\"\n#error a");
    project.write("ring/b.fx", "#pragma once\n#include \"a.fx\"");
    project.fxport("check ring").expect(1).says("2 failed");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_that_leaves_earlier_output_whole() {
    let project = Project::new();
    project.shell("fxport convert effects/tint.fx >/dev/full").expect(1).says("No space left");
    project.succeed("convert effects -o out");
    let contents = || {
        Vec::from_iter(
            project.list("out").into_iter().map(|name| (project.read(&format!("out/{name}")), name)),
        )
    };
    let before = contents();
    project.write("effects/tint.fx", effect_with(7));
    // Past this limit on a file's size, a write stops part of the way, as on a full disk.
    project.shell("trap '' XFSZ; ulimit -f 1; fxport convert effects -o out").expect(1).says("cannot write");
    assert_eq!(contents(), before);
}
