//! `fxport render`: what it writes, and what it says when it cannot.

use std::fs;

use crate::{FXPORT, Project, Run, effect_with};

#[test]
fn a_float_picture_feeds_a_later_scene_by_register() {
    let project = Project::new();
    project.write("fill.fx", effect_with(3));
    project.write(
        "scenes/fill.json",
        r#"{"version": 1, "size": [2, 2], "format": "rgba32f"}"#,
    );
    project.succeed("render fill.fx --technique T --scene scenes/fill.json -o scenes/three.dds");
    let dds = fs::read(project.path("scenes/three.dds")).unwrap();
    assert_eq!(dds[128..], 3f32.to_le_bytes().repeat(16));

    project.write(
        "scale.fx",
        "float4 Scale = 1; sampler Source : register(s2);
        float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(Source, uv) * Scale; }",
    );
    project.write(
        "scenes/scale.json",
        r#"{"size": [4, 2], "parameters": {"Scale": [0.2, 0]}, "textures": {"register(s2)": "three.dds"}}"#,
    );
    project.succeed("render scale.fx --profile ps_2_0 --scene scenes/scale.json -o out.png");
    let picture = image::open(project.path("out.png")).unwrap().into_rgba8();
    assert_eq!(
        (picture.dimensions(), picture[(1, 0)].0),
        ((4, 2), [153, 0, 255, 255])
    );
}

#[test]
fn a_broken_scene_names_its_fault_and_leaves_the_old_picture() {
    let project = Project::new();
    project.write("out.png", "old");
    for (scene, fault) in [
        (r#"{"sise": [1, 1]}"#, "`sise`"),
        (r#"{"size": [0, 1]}"#, "size"),
        (r#"{"parameters": {"Tnit": [1]}}"#, "did you mean `Tint`?"),
        (
            r#"{"textures": {"register(s0)": "absent.png"}}"#,
            "absent.png",
        ),
        (r#"{"version": 2}"#, "version"),
    ] {
        project.write("scene.json", scene);
        project
            .fxport("render effects/tint.fx --scene scene.json -o out.png")
            .expect(1)
            .says("scene.json")
            .says(fault);
    }
    project
        .fxport("render effects/tint.fx --technique Other -o out.png")
        .expect(1)
        .says("it has `Main`");
    assert_eq!(project.read("out.png"), "old");
}

#[test]
fn without_an_adapter_it_says_what_to_install() {
    let project = Project::new();
    let mut command = project.command(FXPORT);
    // fxport is built without this back end.
    command
        .args(["render", "effects/tint.fx", "-o", "out.png"])
        .env("WGPU_BACKEND", "webgpu");
    Run::from(command.output().unwrap())
        .expect(1)
        .says("mesa-vulkan-drivers");
}

#[test]
fn a_confined_scene_reads_nothing_from_outside() {
    let project = Project::new();
    project.write("mod/a.fx", effect_with(1));
    project.write("secret.fx", effect_with(1));
    project.write("secret.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    project.succeed("render secret.fx --size 2x2 -o secret.png");
    for scene in [
        r#"{"effect": "a.fx", "textures": {"register(s0)": "../secret.png"}}"#,
        r#"{"effect": "a.fx", "mesh": "../secret.obj"}"#,
        r#"{"effect": "a.fx", "draws": [{"effect": "../secret.fx"}]}"#,
        r#"{"effect": "../secret.fx"}"#,
    ] {
        project.write("mod/scene.json", scene);
        project.succeed("render mod/scene.json -o out.png");
        project
            .fxport("render mod/scene.json --confine mod -o out.png")
            .expect(1)
            .says("outside the allowed folders");
    }
}

#[test]
#[cfg(unix)]
fn a_linked_scene_does_not_lead_out_of_confinement() {
    let project = Project::new();
    project.write("mod/a.fx", effect_with(1));
    project.write("mine.json", r#"{"size": [2, 2]}"#);
    project.succeed("render mod/a.fx --scene mine.json --confine mod -o out.png");
    std::os::unix::fs::symlink("../mine.json", project.path("mod/scene.json")).unwrap();
    project.succeed("render mod/a.fx --scene mod/scene.json -o out.png");
    for line in [
        "render mod/a.fx --scene mod/scene.json -o out.png",
        "snapshot mod --pictures",
    ] {
        project
            .fxport(&format!("{line} --confine mod"))
            .expect(1)
            .says("outside the allowed folders");
    }
}

#[test]
#[cfg(unix)]
fn a_scene_names_no_private_file() {
    let project = Project::new();
    project.write("mod/a.fx", effect_with(1));
    project.write("home/key", "hunter2");
    project.write("home/keys.json", "hunter2");
    for link in [
        "mod/mesh.obj",
        "mod/mesh.json",
        "mod/map.png",
        "mod/linked.json",
    ] {
        std::os::unix::fs::symlink("../home/key", project.path(link)).unwrap();
    }
    let refuses = |scene: &str| {
        let run = project
            .fxport(&format!("render {scene} -o out.png"))
            .expect(1)
            .says("with `-I`");
        assert!(!run.stderr.contains("hunter2"), "{}", run.stderr);
    };
    refuses("mod/linked.json");
    for scene in [
        r#"{"effect": "../home/key"}"#,
        r#"{"effect": "../home/keys.json"}"#,
        r#"{"effect": "a.fx", "draws": [{"effect": "../home/key"}]}"#,
        r#"{"effect": "a.fx", "mesh": "mesh.obj"}"#,
        r#"{"effect": "a.fx", "mesh": "mesh.json"}"#,
        r#"{"effect": "a.fx", "textures": {"register(s0)": "map.png"}}"#,
    ] {
        project.write("mod/scene.json", scene);
        refuses("mod/scene.json");
    }
}
