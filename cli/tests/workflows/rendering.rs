//! `fxport render` writes pictures and animations.

use crate::Project;

fn clock() -> Project {
    let project = Project::new();
    project.write(
        "clock.fx",
        "float Time : TIME; float4 main() : COLOR { return frac(Time); }
        technique { pass { PixelShader = compile ps_2_0 main(); } }",
    );
    project.write("clock.json", r#"{"effect": "clock.fx", "size": [4, 4], "time": 0, "frame_rate": 2}"#);
    project
}

#[test]
fn frames_are_numbered_and_follow_the_time() {
    let project = clock();
    project.shell("fxport render clock.json --frames 3 -o f.png; cmp f-0000.png f-0002.png").expect(0);
    project.shell("cmp f-0000.png f-0001.png").expect(1);
}

#[test]
fn a_gif_holds_the_frames() {
    let script = "fxport render clock.fx --size 4x4 -o one.gif; fxport render clock.fx --size 4x4 --frames 3 -o all.gif
        grep -qa GIF89a all.gif; test $(wc -c < all.gif) -gt $(wc -c < one.gif)";
    clock().shell(script).expect(0);
}

#[test]
fn a_quiet_render_prints_nothing_without_a_runtime_folder() {
    let run = clock().shell("unset XDG_RUNTIME_DIR; fxport render clock.json -q -o f.png; test -s f.png");
    assert_eq!(run.expect(0).stderr, "");
}
