//! Recording, checking and updating snapshots.

use crate::Project;

#[test]
fn a_change_fails_until_it_is_accepted() {
    let project = Project::new();
    project.fxport("snapshot effects --check").expect(1).says("tint.fx.txt is missing");
    assert!(project.list("effects/snapshots").is_empty());
    project.succeed("snapshot effects").says("recorded");
    let recorded = project.read("effects/snapshots/tint.fx.txt");

    project.write("effects/tint.fx", crate::TINT.replace("0.5", "0.75"));
    for line in ["snapshot effects --check", "snapshot effects/tint.fx"] {
        let diff = project.fxport(line).expect(1).says("--update").stdout;
        assert!(diff.contains("-    \"default\": [1, 0.5, 0],\n+    \"default\": [1, 0.75, 0],"), "{diff}");
    }
    assert_eq!(project.read("effects/snapshots/tint.fx.txt"), recorded);
    project.succeed("snapshot effects --update").says("updated");
    project.succeed("snapshot effects --check");
}

#[test]
fn the_library_gives_the_same_text_and_line_ends_do_not_count() {
    let project = Project::new();
    let effect =
        fxport_compiler::compile_file(project.path("effects/tint.fx"), &fxport_compiler::Options::new());
    project.write(
        "kept/tint.fx.txt",
        fxport_compiler::snapshot(&effect.unwrap()).unwrap().replace('\n', "\r\n"),
    );
    project.succeed("snapshot effects -o kept --check");
    project.fxport("snapshot effects -o kept --check --no-half-pixel").expect(1).says("differs");
}

#[test]
#[cfg(feature = "render")]
fn a_scenes_files_are_confined_too() {
    let project = Project::new();
    project.succeed("render effects/tint.fx --size 2x2 -o outside.png");
    project
        .write("effects/scene.json", r#"{"size": [2, 2], "textures": {"register(s0)": "../outside.png"}}"#);
    project.fxport("snapshot effects --pictures --confine effects").expect(1).says("outside the allowed");
    project.succeed("snapshot effects --pictures");
}

#[test]
#[cfg(feature = "render")]
fn a_scene_that_chooses_its_techniques_has_one_picture() {
    let project = Project::new();
    project.write("effects/scene.json", r#"{"size": [2, 2], "draws": [{"technique": 0}]}"#);
    project.succeed("snapshot effects --pictures");
    assert_eq!(project.list("effects/snapshots"), ["tint.fx.png", "tint.fx.txt"]);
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
        format!(r#"texture Map < string ResourceName = "a.png"; >; {}"#, crate::effect_with(1)),
    );
    project.fxport("snapshot a.fx --pictures --deny-warnings").expect(1).says("cannot load `a.png`");
    project.fxport("render a.fx --deny-warnings -o a.png").expect(1).says("cannot load `a.png`");
    project.succeed("render a.fx --size 2x2 -o a.png");
    project.fxport("render a.fx -o a.png").expect(1).says("is a source");
}

#[test]
#[cfg(feature = "render")]
fn a_changed_picture_gets_a_difference_image() {
    let project = Project::new();
    let scene = |green: f32| format!(r#"{{"size": [4, 4], "parameters": {{"Tint": [1, {green}, 0]}}}}"#);
    project.write("effects/tint.scene.json", scene(0.0));
    project.succeed("snapshot effects --pictures");
    project.write("effects/tint.scene.json", scene(0.01));
    project.succeed("snapshot effects --pictures --check");

    project.write("effects/tint.scene.json", scene(1.0));
    project.fxport("snapshot effects --pictures --check").expect(1).says("differs in 16 pixels");
    let shown = image::open(project.path("effects/snapshots/tint.fx.Main-diff.png")).unwrap().into_rgba8();
    assert_eq!(
        [1, 5, 9].map(|x| shown[(x, 1)].0),
        [[255, 0, 0, 255], [255, 255, 0, 255], [255, 0, 255, 255]]
    );
    project.succeed("snapshot effects --pictures --update");
    assert_eq!(project.list("effects/snapshots"), ["tint.fx.Main.png", "tint.fx.txt"]);
}
