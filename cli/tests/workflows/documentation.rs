//! The commands in the manual work as they are printed.

use std::path::Path;

use crate::Project;

/// The fenced blocks of a page whose opening line names this language.
pub(crate) fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../docs")
            .join(page),
    )
    .unwrap();
    let fenced = text.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect()
}

#[test]
fn every_shell_example_runs() {
    for page in [
        "command-line.md",
        "binaries.md",
        "porting.md",
        "snapshots.md",
        "output.md",
    ] {
        let mut examples = blocks(page, "sh");
        if cfg!(feature = "render") {
            examples.extend(blocks(page, "sh render"));
        }
        assert!(!examples.is_empty(), "{page}");
        Project::new().shell(&examples.concat()).expect(0);
    }
}

#[test]
fn the_ir_is_printed_as_written_or_after_a_pass() {
    let project = Project::new();
    assert!(
        project
            .succeed("convert effects/tint.fx --emit ir")
            .stdout
            .contains("pass Paint {")
    );
    assert!(
        project
            .succeed("convert effects/tint.fx --emit ir --after link")
            .stdout
            .contains("fs_main(")
    );
    project
        .fxport("convert effects/tint.fx --emit ir -o out")
        .expect(2);
    project
        .fxport("convert effects/tint.fx --after link")
        .expect(2)
        .says("--emit");
    project
        .fxport("convert effects/tint.fx --emit ir --after inline")
        .expect(2)
        .says("count_loops");
}

#[test]
fn the_recipe_links_two_bare_shaders() {
    let project = Project::new();
    project.write(
        "water.vsh",
        "float4 Shift; float4 main(inout float4 at : POSITION) : TEXCOORD3 { return at + Shift; }",
    );
    project.write(
        "water.psh",
        "float4 Shift; float4 main(float4 at : TEXCOORD3) : COLOR { return at - Shift; }",
    );
    project.write("water.fx", &blocks("command-line.md", "hlsl")[0]);
    assert_eq!(
        project
            .succeed("convert water.fx")
            .stdout
            .matches("@location(0) texcoord3")
            .count(),
        2
    );
}

#[test]
fn the_makefile_rebuilds_only_when_an_include_changes() {
    let project = Project::new();
    project.write("Makefile", &blocks("command-line.md", "make")[0]);
    project.write("effects/post/tint.fx", crate::effect_with(1));
    let goals = "out/tint/manifest.json out/post/tint/manifest.json";
    project
        .shell(&format!(
            "touch -t 200001010000 effects/*; make {goals}; make -q {goals}"
        ))
        .expect(0);
    project
        .shell("touch -t 209901010000 effects/common.fxh; make -q out/tint/manifest.json")
        .expect(1);
}
