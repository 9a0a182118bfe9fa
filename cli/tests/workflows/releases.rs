//! The files that release 0.1 wrote and documented still open, and its JSON keeps its keys.

use std::fs;

use serde_json::Value;

use crate::Project;

fn release() -> Project {
    let (project, root) = (
        Project::new(),
        concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/releases/0.1"),
    );
    for entry in walkdir::WalkDir::new(root)
        .into_iter()
        .flatten()
        .filter(|it| it.file_type().is_file())
    {
        let name = entry.path().strip_prefix(root).unwrap().to_str().unwrap();
        project.write(name, fs::read(entry.path()).unwrap());
    }
    project
}

/// Every key of `old` is in `new` with a value of the same kind. Lists are compared item by item.
fn assert_keeps_keys(old: &Value, new: &Value, path: &str) {
    assert_eq!(
        std::mem::discriminant(old),
        std::mem::discriminant(new),
        "{path} was {old}, and is {new}"
    );
    match old {
        Value::Object(members) => {
            for (key, old) in members {
                let new = new
                    .get(key)
                    .unwrap_or_else(|| panic!("{path}.{key} is gone"));
                assert_keeps_keys(old, new, &format!("{path}.{key}"));
            }
        }
        Value::Array(items) => {
            for (index, old) in items.iter().enumerate() {
                assert_keeps_keys(old, &new[index], &format!("{path}[{index}]"));
            }
        }
        _ => assert!(path != ".version" || old == new, "the version has changed"),
    }
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn reflection_and_messages_keep_their_keys() {
    let project = release();
    let reflection = project.succeed("reflect effects/glow.fx").stdout;
    assert_keeps_keys(
        &json(&project.read("glow.reflection.json")),
        &json(&reflection),
        "",
    );
    let message = project
        .fxport("check sea.fx --message-format json")
        .expect(1)
        .stderr;
    assert_keeps_keys(
        &json(&project.read("sea.messages.jsonl")),
        &json(&message),
        "",
    );
}

#[test]
fn a_manifest_keeps_its_keys_and_bindings() {
    let project = release();
    project.succeed("convert effects/glow.fx -o out");
    let [old, new] =
        ["converted", "out/glow"].map(|it| json(&project.read(&format!("{it}/manifest.json"))));
    for key in ["version", "parameters", "techniques"] {
        assert_keeps_keys(&old[key], &new[key], &format!(".{key}"));
    }
    // Programs may be added, so each is found through its pass.
    for technique in 0..2 {
        let [old, new] = [&old, &new].map(|manifest| {
            let index = &manifest["techniques"][technique]["passes"][0]["draw"]["program"];
            &manifest["programs"][index.as_u64().unwrap() as usize]
        });
        assert_keeps_keys(old, new, "program");
        for binding in [
            "/vertex",
            "/fragment",
            "/attributes",
            "/textures",
            "/uniforms/group",
            "/uniforms/binding",
        ] {
            assert_eq!(old.pointer(binding), new.pointer(binding), "{binding}");
        }
    }
}

#[test]
fn a_snapshot_is_compared_and_updated() {
    let (project, name) = (release(), "effects/snapshots/blur.fx.txt");
    let old = project.read(name);
    // The WGSL may have changed since, which is a difference like any other.
    let checked = project.fxport("snapshot effects/blur.fx --check");
    if checked.status != 0 {
        checked.expect(1).says("differs");
    }
    project.succeed("snapshot effects/blur.fx --update");
    assert_ne!(
        project.read(name).lines().next(),
        old.lines().next(),
        "the record keeps its old format"
    );
    project.succeed("snapshot effects/blur.fx --check");
}

#[test]
#[cfg(feature = "render")]
fn scenes_draw_what_they_drew() {
    let project = release();
    for scene in ["two-draws", "feedback", "generated"] {
        project.succeed(&format!(
            "render effects/glow.fx --scene effects/{scene}.json --size 48x27 -o new.png"
        ));
        let [old, new] = [scene, "new"].map(|it| {
            image::open(project.path(&format!("{it}.png")))
                .unwrap()
                .into_rgba8()
        });
        let pixels = old.pixels().zip(new.pixels());
        let differing = pixels.filter(|(old, new)| {
            old.0
                .iter()
                .zip(new.0)
                .any(|(old, new)| old.abs_diff(new) > 4)
        });
        // Drivers differ at the edges of triangles.
        assert!(
            old.dimensions() == new.dimensions() && differing.count() <= 12,
            "{scene}"
        );
    }
}
