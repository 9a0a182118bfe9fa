//! No file is lost, and no output is left stale or half new.

use crate::{Project, effect_with};

/// An effect with many passes, each of whose shaders holds `number`.
fn passes_with(number: u32, count: u32) -> String {
    let pass = |index| format!("pass P{index} {{ PixelShader = compile ps_2_0 Fill({index}); }}");
    let passes: String = (0..count).map(pass).collect();
    format!(
        "float4 Fill(uniform float x) : COLOR {{ return float4({number}, x, 0, 0); }} technique T {{ {passes} }}"
    )
}

#[test]
fn another_programs_manifest_is_kept() {
    let project = Project::new();
    for foreign in [r#"{"name": "My App", "version": 1}"#, "not JSON"] {
        project.write("out/tint/manifest.json", foreign);
        project
            .fxport("convert effects -o out")
            .expect(1)
            .says("fxport did not write out/tint/manifest.json");
        project
            .fxport("convert effects -o missing/../out")
            .expect(1)
            .says("fxport did not write");
        let line = "convert effects/tint.fx --target wgsl --output-file out/tint/manifest.json";
        project.fxport(line).expect(1).says("is a manifest");
        assert_eq!(
            project.contents("out"),
            [("tint/manifest.json".into(), foreign.into())]
        );
    }
}

#[test]
fn a_depfile_replaces_no_other_output_and_no_file_that_is_passed_over() {
    let project = Project::new();
    for flags in [
        "-o out --depfile out/tint/manifest.json",
        "-o out --depfile out/tint/Main-Paint.wgsl",
        "--target wgsl --output-file out/a.txt --depfile out/b/../a.txt",
    ] {
        project
            .fxport(&format!("convert effects/tint.fx {flags}"))
            .expect(2)
            .says("another output");
    }
    assert!(!project.path("out").exists());
    project.write("effects/helpers.fx", "float Gain;");
    project
        .fxport("convert effects -o out --depfile effects/helpers.fx")
        .expect(1)
        .says("is a source");
    project
        .fxport("convert effects -o out --depfile no/../effects/tint.fx")
        .expect(1)
        .says("is a source");
}

#[test]
fn an_include_of_a_later_effect_is_not_overwritten() {
    let project = Project::new();
    project.write("game/a.fx", effect_with(1));
    project.write("game/a/T-P.hlsl", "float Gain;");
    project.write(
        "game/b.fx",
        format!("#include \"a/T-P.hlsl\"\n{}", effect_with(2)),
    );
    project
        .fxport("convert game -o game --target hlsl -j1")
        .expect(1)
        .says("is a source");
    assert_eq!(
        project.contents("game/a"),
        [("T-P.hlsl".into(), "float Gain;".into())]
    );
}

#[test]
#[cfg(feature = "render")]
fn a_texture_named_in_another_letter_case_is_not_overwritten() {
    let project = Project::new();
    project.succeed("render effects/tint.fx --size 2x2 -o Sky.png");
    project.write(
        "scene.json",
        r#"{"size": [4, 4], "textures": {"register(s0)": "sky.PNG"}}"#,
    );
    project
        .fxport("render effects/tint.fx -s scene.json -o Sky.png")
        .expect(1)
        .says("is a source");
}

#[test]
fn a_removed_pass_takes_its_files_with_it() {
    let project = Project::new();
    project.write("a.fx", passes_with(1, 2));
    project.succeed("convert a.fx -o out --target wgsl,spirv");
    project.write("out/a/My-Notes.wgsl", "");
    project.write("a.fx", passes_with(1, 1));
    project.succeed("convert a.fx -o out");
    assert_eq!(
        project.list("out/a"),
        ["My-Notes.wgsl", "T-P0.spv", "T-P0.wgsl", "manifest.json"]
    );
    project.write("a.fx", passes_with(1, 1).replace("P0", "p0"));
    project.succeed("convert a.fx -o out");
    assert_eq!(project.list("out/a").len(), 4);
    assert!(project.read("out/a/T-p0.wgsl").contains("@fragment"));
}

#[test]
fn a_manifest_cannot_have_other_files_removed() {
    let project = Project::new();
    project.succeed("convert effects -o out");
    project.write("mine.wgsl", "mine");
    let manifest = project.read("out/tint/manifest.json");
    project.write(
        "out/tint/manifest.json",
        manifest.replace("Main-Paint", "../../mine"),
    );
    project.succeed("convert effects -o out");
    assert_eq!(project.read("mine.wgsl"), "mine");
}

#[test]
fn a_file_that_is_no_longer_an_effect_fails_while_its_output_is_there() {
    let project = Project::new();
    project.write("effects/part.fx", effect_with(1));
    project.succeed("convert effects -o out");
    project.write(
        "effects/whole.fx",
        format!("float Gain;\n#include \"part.fx\"\n{}", effect_with(2)),
    );
    for text in [
        "",
        "technique10 { pass {} }",
        "float Twice() { return 2 * Gain; }",
    ] {
        project.write("effects/part.fx", text);
        project
            .fxport("convert effects -o out")
            .expect(1)
            .says("old output is still in out/part");
        project.succeed("convert effects -o new");
    }
}

#[test]
#[cfg(unix)]
fn names_are_ones_that_windows_can_open() {
    let project = Project::new();
    for name in [
        "aux", "COM1", "nul.old", "Con/a", "dot./a", "end ", "a:b", "com10",
    ] {
        project.write(&format!("odd/{name}.fx"), effect_with(1));
    }
    project.succeed("convert odd -o out");
    let manifests = project.list("out");
    let folders: Vec<_> = manifests
        .iter()
        .filter_map(|name| name.strip_suffix("/manifest.json"))
        .collect();
    assert_eq!(
        folders,
        [
            "COM1_", "Con_/a", "a_b", "aux_", "com10", "dot._/a", "end _", "nul_.old"
        ]
    );
    project.succeed("snapshot odd -o kept");
    project.succeed("snapshot odd -o kept --check");
    assert!(
        project.path("kept/aux_.fx.txt").exists() && project.path("kept/Con_/a.fx.txt").exists()
    );
}

#[test]
fn a_file_that_cannot_be_replaced_brings_the_others_back() {
    let project = Project::new();
    project.write("a.fx", passes_with(71, 1));
    project.succeed("convert a.fx -o out");
    project.write("out/a/T-P2.wgsl/in-the-way", "");
    let before = project.contents("out");
    project.write("a.fx", passes_with(72, 3));
    project
        .fxport("convert a.fx -o out")
        .expect(1)
        .says("cannot write out/a/T-P2.wgsl");
    assert_eq!(project.contents("out"), before);
}

#[test]
#[cfg(feature = "render")]
fn an_animation_is_written_whole_or_not_at_all() {
    let project = Project::new();
    project.write("out/f-0000.png", "old");
    project
        .shell("ulimit -f 0; fxport render effects/tint.fx --size 2x2 --frames 3 -o out/f.png")
        .expect(1);
    project.write(
        "sky.json",
        r#"{"size": [2, 2], "textures": {"register(s0)": "out/f-0002.png"}}"#,
    );
    project.succeed("render effects/tint.fx --size 2x2 -o out/f-0002.png");
    project
        .fxport("render effects/tint.fx -s sky.json --frames 3 -o out/f.png")
        .expect(1)
        .says("is a source");
    assert_eq!(project.list("out"), ["f-0000.png", "f-0002.png"]);
    assert_eq!(project.read("out/f-0000.png"), "old");
}

#[cfg(unix)]
mod unix {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::os::unix::process::ExitStatusExt;

    use super::passes_with;
    use crate::{FXPORT, Project};

    #[test]
    fn a_named_file_is_written_through_its_link_and_keeps_its_mode() {
        let project = Project::new();
        let mut verbs = vec![("convert effects/tint.fx --output-file", "a.wgsl")];
        verbs.extend(
            cfg!(feature = "render").then_some(("render effects/tint.fx --size 2x2 -o", "a.png")),
        );
        for (verb, name) in verbs {
            let real = project.path("real").join(name);
            symlink(format!("real/{name}"), project.path(name)).unwrap();
            project.succeed(&format!("{verb} {name}"));
            fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
            fs::write(&real, "").unwrap();
            project.succeed(&format!("{verb} {name}"));
            let metadata = real.metadata().unwrap();
            assert!(project.path(name).is_symlink() && metadata.len() > 0);
            assert_eq!(metadata.permissions().mode() & 0o777, 0o640);
        }
    }

    #[test]
    fn streams_are_written_to_and_not_replaced() {
        let project = Project::new();
        let wgsl = project.succeed("convert effects/tint.fx").stdout;
        let script = "write() { fxport convert effects/tint.fx --output-file $1; }
            { echo first; write /dev/stdout; echo last; } > log
            write /dev/fd/3 3>> log
            mkfifo pipe; cat pipe > piped & write pipe; wait; test -p pipe";
        project.shell(script).expect(0);
        assert_eq!(
            [project.read("log"), project.read("piped")],
            [format!("first\n{wgsl}last\n{wgsl}"), wgsl]
        );
    }

    #[test]
    fn no_link_leads_out_of_the_output_folder() {
        let project = Project::new();
        project.write("effects/post/blur.fx", crate::effect_with(1));
        project.write("private/a.txt", "mine");
        project
            .shell(
                "mkdir real; ln -s real out; ln -s ../private out/tint; ln -s ../private out/post",
            )
            .expect(0);
        project
            .fxport("convert effects -o out")
            .expect(1)
            .says("is a symbolic link")
            .says("2 failed");
        project
            .shell("rm out/*; mkdir out/tint; ln -s ../../private/a.txt out/tint/Main-Paint.wgsl")
            .expect(0);
        project.succeed("convert effects -o out");
        assert_eq!(
            project.contents("private"),
            [("a.txt".into(), "mine".into())]
        );
    }

    #[test]
    fn no_link_leads_a_named_output_out_of_the_confined_folders() {
        let project = Project::new();
        project
            .shell("mkdir private; ln -s ../private effects/out")
            .expect(0);
        for line in [
            "snapshot effects -o effects/out",
            "convert effects/tint.fx --output-file effects/out/a.wgsl",
        ] {
            project
                .fxport(&format!("{line} --confine effects"))
                .expect(1)
                .says("outside the allowed folders");
        }
        assert!(project.list("private").is_empty());
        project.succeed("convert effects -o effects/../out --confine effects");
    }

    #[test]
    fn a_limit_on_file_size_leaves_no_new_folder() {
        let project = Project::new();
        project
            .shell("ulimit -f 1; fxport convert effects -o out")
            .expect(1)
            .says("cannot write");
        assert!(!project.path("out/tint").exists());
    }

    #[test]
    fn an_interrupt_leaves_each_effect_all_old_or_all_new() {
        let project = Project::new();
        let write_all = |number| {
            (0..30).for_each(|name| {
                project.write(&format!("many/{name}.fx"), passes_with(number, 40))
            });
        };
        write_all(771);
        project.succeed("convert many -o out");
        let names = project.list("out");
        write_all(772);
        // Watching never ends, so the signal finds the process alive however fast it is.
        let mut child = project
            .command(FXPORT)
            .args(["convert", "many", "-o", "out", "-qw"])
            .spawn()
            .unwrap();
        let is_writing = || {
            fs::read_dir(project.path("out/0")).unwrap().count() > 41
                || project.read("out/0/T-P0.wgsl").contains("772")
        };
        while !is_writing() && child.try_wait().unwrap().is_none() {}
        project.shell(&format!("kill {}", child.id())).expect(0);
        assert_eq!(child.wait().unwrap().signal(), Some(15));
        assert_eq!(project.list("out"), names);
        for effect in 0..30 {
            let is_new = |pass: &u32| {
                project
                    .read(&format!("out/{effect}/T-P{pass}.wgsl"))
                    .contains("772")
            };
            assert!(matches!((0..40).filter(is_new).count(), 0 | 40), "{effect}");
        }
    }
}
