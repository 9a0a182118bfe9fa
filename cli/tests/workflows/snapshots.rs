//! Recording, checking and updating snapshots.

use crate::Project;

#[test]
fn a_change_fails_until_it_is_accepted() {
    let project = Project::new();
    project
        .fxport("snapshot effects --check")
        .expect(1)
        .says("tint.fx.txt is missing");
    assert!(project.list("effects/snapshots").is_empty());
    project.succeed("snapshot effects").says("recorded");
    let recorded = project.read("effects/snapshots/tint.fx.txt");

    project.write("effects/tint.fx", crate::TINT.replace("0.5", "0.75"));
    for line in ["snapshot effects --check", "snapshot effects/tint.fx"] {
        let diff = project.fxport(line).expect(1).says("--update").stdout;
        assert!(
            diff.contains("-    \"default\": [1, 0.5, 0],\n+    \"default\": [1, 0.75, 0],"),
            "{diff}"
        );
    }
    assert_eq!(project.read("effects/snapshots/tint.fx.txt"), recorded);
    project.succeed("snapshot effects --update").says("updated");
    project.succeed("snapshot effects --check");
}

#[test]
fn a_difference_is_as_small_as_the_edit() {
    let (project, passes) = (
        Project::new(),
        "pass { PixelShader = compile ps_2_0 Shade(N); }",
    );
    let passes = String::from_iter(["1", "2", "3"].map(|level| passes.replace('N', level)));
    let shader = "float4 Shade(uniform float level) : COLOR { return Dimmed(level); }";
    project.write(
        "a.fx",
        format!("#include \"a.fxh\"\n{shader} technique {{ {passes} }}"),
    );
    project.write(
        "a.fxh",
        "float Gain; float Dimmed(float level) { return level * Gain * 0.25; }",
    );
    project.succeed("snapshot a.fx");
    project.write("a.fxh", project.read("a.fxh").replace("0.25", "0.75"));
    let diff = project.fxport("snapshot a.fx").expect(1).stdout;
    assert_eq!(
        diff.lines()
            .filter(|line| line.starts_with("+ ") || line.starts_with("- "))
            .count(),
        2,
        "{diff}"
    );
}

#[test]
fn a_record_of_every_pass_is_checked_as_it_is_until_it_is_updated() {
    let (project, name) = (Project::new(), "effects/snapshots/tint.fx.txt");
    let [reflection, wgsl] = ["reflect", "convert"]
        .map(|verb| project.succeed(&format!("{verb} effects/tint.fx")).stdout);
    let old = format!(
        "fxport snapshot, version 1\n\n==== reflection ====\n{reflection}\n==== Main-Paint.wgsl ====\n{wgsl}"
    );
    project.write(name, old);
    project.succeed("snapshot effects --check");
    project
        .fxport("snapshot effects --check -D STRENGTH=2")
        .expect(1)
        .says("differs");
    project.succeed("snapshot effects --update").says("updated");
    assert!(
        project
            .read(name)
            .starts_with("fxport snapshot, version 2\n")
    );
    project.succeed("snapshot effects --check");
}

#[test]
fn the_library_gives_the_same_text_and_line_ends_do_not_count() {
    let project = Project::new();
    let effect = fxport_compiler::compile_file(
        project.path("effects/tint.fx"),
        &fxport_compiler::Options::new(),
    );
    project.write(
        "kept/tint.fx.txt",
        fxport_compiler::snapshot(&effect.unwrap())
            .unwrap()
            .replace('\n', "\r\n"),
    );
    project.succeed("snapshot effects -o kept --check");
    project
        .fxport("snapshot effects -o kept --check --no-half-pixel")
        .expect(1)
        .says("differs");
}

#[test]
#[cfg(feature = "render")]
fn a_scenes_files_are_confined_too() {
    let project = Project::new();
    project.succeed("render effects/tint.fx --size 2x2 -o outside.png");
    project.write(
        "effects/scene.json",
        r#"{"size": [2, 2], "textures": {"register(s0)": "../outside.png"}}"#,
    );
    project
        .fxport("snapshot effects --pictures --confine effects")
        .expect(1)
        .says("outside the allowed");
    project.succeed("snapshot effects --pictures");
}

#[test]
#[cfg(feature = "render")]
fn a_scene_that_chooses_its_techniques_has_one_picture() {
    let project = Project::new();
    project.write(
        "effects/scene.json",
        r#"{"size": [2, 2], "draws": [{"technique": 0}]}"#,
    );
    project.succeed("snapshot effects --pictures");
    assert_eq!(
        project.list("effects/snapshots"),
        ["tint.fx.png", "tint.fx.txt"]
    );
    project
        .fxport("render effects/tint.fx -s effects/scene.json -t 0 -o a.png")
        .expect(1)
        .says("has its own");
}

#[test]
#[cfg(feature = "render")]
fn a_texture_that_an_effect_names_is_a_source() {
    let project = Project::new();
    project.write(
        "a.fx",
        format!(
            r#"texture Map < string ResourceName = "a.png"; >; {}"#,
            crate::effect_with(1)
        ),
    );
    project
        .fxport("snapshot a.fx --pictures --deny-warnings")
        .expect(1)
        .says("cannot load `a.png`");
    project
        .fxport("render a.fx --deny-warnings -o a.png")
        .expect(1)
        .says("cannot load `a.png`");
    project.succeed("render a.fx --size 2x2 -o a.png");
    project
        .fxport("render a.fx -o a.png")
        .expect(1)
        .says("is a source");
}

#[test]
#[cfg(feature = "render")]
fn a_changed_picture_gets_a_difference_image() {
    let project = Project::new();
    let scene =
        |green: f32| format!(r#"{{"size": [4, 4], "parameters": {{"Tint": [1, {green}, 0]}}}}"#);
    project.write("effects/tint.scene.json", scene(0.0));
    project.succeed("snapshot effects --pictures");
    project.write("effects/tint.scene.json", scene(0.01));
    project.succeed("snapshot effects --pictures --check");

    project.write("effects/tint.scene.json", scene(1.0));
    project
        .fxport("snapshot effects --pictures --check")
        .expect(1)
        .says("differs in 16 pixels");
    let shown = image::open(project.path("effects/snapshots/tint.fx.Main-diff.png"))
        .unwrap()
        .into_rgba8();
    assert_eq!(
        [1, 5, 9].map(|x| shown[(x, 1)].0),
        [[255, 0, 0, 255], [255, 255, 0, 255], [255, 0, 255, 255]]
    );
    project.succeed("snapshot effects --pictures --update");
    assert_eq!(
        project.list("effects/snapshots"),
        ["tint.fx.Main.png", "tint.fx.txt"]
    );
}

#[test]
fn a_recorded_effect_that_is_no_longer_one_fails_until_that_is_accepted() {
    for text in [
        "",
        "technique10 { pass {} }",
        "float Twice() { return 2 * Gain; }",
    ] {
        let project = Project::new();
        project.write("effects/part.fx", crate::effect_with(1));
        project.write(
            "effects/whole.fx",
            format!(
                "float Gain;\n#include \"part.fx\"\n{}",
                crate::effect_with(2)
                    .replace("Fill", "Own")
                    .replace(" T ", " U ")
            ),
        );
        project.succeed("snapshot effects");
        project.write("effects/part.fx", text);
        project.succeed("snapshot effects/whole.fx --update");
        for line in ["snapshot effects --check", "snapshot effects"] {
            project
                .fxport(line)
                .expect(1)
                .says("part.fx is no longer an effect");
        }
        project
            .succeed("snapshot effects --update")
            .says("removed effects/snapshots/part.fx.txt");
        project.succeed("snapshot effects --check");
    }
}

#[test]
fn a_deleted_or_renamed_effect_fails_until_that_is_accepted() {
    for (flags, record) in [
        ("", "effects/post/snapshots/blur.fx.txt"),
        ("-o kept", "kept/post/blur.fx.txt"),
    ] {
        let project = Project::new();
        project.write("effects/post/blur.fx", crate::effect_with(1));
        project.succeed(&format!("snapshot effects {flags}"));
        project.remove("effects/post/blur.fx");
        project
            .fxport(&format!("snapshot effects {flags} --check"))
            .expect(1)
            .says(record)
            .says("is gone");
        project.write("effects/soft.fx", crate::effect_with(1));
        project
            .fxport(&format!("snapshot effects {flags}"))
            .expect(1)
            .says("is gone");
        project.succeed(&format!("snapshot effects {flags} --update"));
        assert!(!project.path(record).exists());
        project.succeed(&format!("snapshot effects {flags} --check"));
    }
}

#[test]
fn checking_some_effects_leaves_the_snapshots_of_others_alone() {
    for flags in ["", "-o kept --base effects"] {
        let project = Project::new();
        for name in ["gone.fx", "post/blur.fx", "post/more.cg"] {
            project.write(&format!("effects/{name}"), crate::effect_with(1));
        }
        project.succeed(&format!("snapshot effects {flags}"));
        project.remove("effects/gone.fx");
        project.write("effects/post/snapshots/notes.fx.txt", "not a snapshot");
        let before = project.contents("");
        for chosen in [
            "effects/tint.fx",
            "effects/post",
            "effects --exclude gone.*",
            "effects --ext cg",
        ] {
            project.succeed(&format!("snapshot {chosen} {flags} --check"));
            project.succeed(&format!("snapshot {chosen} {flags} --update"));
        }
        assert_eq!(project.contents(""), before);
    }
}

#[test]
#[cfg(feature = "render")]
fn recorded_pictures_are_checked_without_being_asked_for() {
    let project = Project::new();
    project.write("effects/scene.json", r#"{"size": [2, 2]}"#);
    project.succeed("snapshot effects --pictures");
    project.write(
        "effects/scene.json",
        r#"{"size": [2, 2], "parameters": {"Tint": [0, 0, 1]}}"#,
    );
    project
        .fxport("snapshot effects --check")
        .expect(1)
        .says("differs in 4 pixels");
    project.succeed("snapshot effects --check --allowed-pixels 4");

    let without_adapter = |flags| {
        project.shell(&format!(
            "WGPU_BACKEND=webgpu fxport snapshot effects {flags}"
        ))
    };
    without_adapter("--check").expect(1).says("--no-pictures");
    without_adapter("--check --no-pictures").expect(0);
}

#[test]
#[cfg(feature = "render")]
fn a_picture_goes_with_its_technique_or_its_effect() {
    let project = Project::new();
    project.write("effects/scene.json", r#"{"size": [2, 2]}"#);
    project.write(
        "effects/a.fx",
        crate::effect_with(1) + "technique Old { pass {} }",
    );
    project.succeed("snapshot effects --pictures");
    project.write("effects/a.fx", crate::effect_with(1));
    project.succeed("snapshot effects --update --no-pictures");
    project
        .fxport("snapshot effects --check")
        .expect(1)
        .says("a.fx.Old.png shows a technique");
    project.remove("effects/tint.fx");
    project.succeed("snapshot effects --update");
    assert_eq!(
        project.list("effects/snapshots"),
        ["a.fx.T.png", "a.fx.txt"]
    );
}

#[test]
#[cfg(unix)]
fn a_linked_snapshot_or_folder_is_neither_read_nor_written() {
    for link in [
        "ln -s ../private effects/snapshots",
        "mkdir effects/snapshots; ln -s ../../private/tint.fx.txt effects/snapshots",
    ] {
        let project = Project::new();
        project.write("private/tint.fx.txt", "secret");
        project.shell(link).expect(0);
        for flags in ["--check", "--update", "--confine effects"] {
            let run = project
                .fxport(&format!("snapshot effects {flags}"))
                .expect(1)
                .says("is a symbolic link");
            assert_eq!(run.stdout, "");
        }
        assert_eq!(project.read("private/tint.fx.txt"), "secret");
    }
}
