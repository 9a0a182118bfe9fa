//! `fxport render` writes pictures and animations.

use crate::Project;

fn clock() -> Project {
    let project = Project::new();
    project.write(
        "clock.fx",
        "float Time : TIME; float4 main() : COLOR { return frac(Time); }
        technique { pass { PixelShader = compile ps_2_0 main(); } }",
    );
    project.write(
        "clock.json",
        r#"{"effect": "clock.fx", "size": [4, 4], "time": 0, "frame_rate": 2}"#,
    );
    project
}

#[test]
fn frames_are_numbered_and_follow_the_time() {
    let project = clock();
    project
        .shell("fxport render clock.json --frames 3 -o f.png; cmp f-0000.png f-0002.png")
        .expect(0);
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
    let run =
        clock().shell("unset XDG_RUNTIME_DIR; fxport render clock.json -q -o f.png; test -s f.png");
    assert_eq!(run.expect(0).stderr, "");
}

fn lit() -> Project {
    let project = Project::new();
    project.write(
        "lit.fx",
        "float4x4 matWVP; float3 LightDir[2]; float Wobble; sampler Paint;
        void Place(inout float4 at : POSITION, inout float2 uv : TEXCOORD, float3 normal : NORMAL, out float4 light : COLOR) {
            at = mul(at, matWVP);
            light = dot(normal, LightDir[0]) + Wobble;
        }
        float4 Shade(float2 uv : TEXCOORD, float4 light : COLOR) : COLOR { return tex2D(Paint, uv) * light; }
        technique { pass { VertexShader = compile vs_2_0 Place(); PixelShader = compile ps_2_0 Shade(); } }",
    );
    project.write("blue.ppm", "P3 1 1 255  0 0 255");
    project
}

#[test]
fn one_warning_lists_what_flags_could_supply() {
    let project = lit();
    let run = project.fxport("render lit.fx --size 8x8 -o a.png");
    run.expect(0)
        .says("`Paint` (give --texture NAME=FILE); a guessed value for `Wobble` (give --set");
    let run =
        project.fxport("render lit.fx --size 8x8 --set Wobble=0.5 --texture s0=blue.ppm -o a.png");
    assert_eq!(run.expect(0).stderr, "");
    project
        .fxport("render lit.fx --set Wobbel=1 -o a.png")
        .expect(1)
        .says("Wobble");
    project
        .fxport("render lit.fx --set Wobble=much -o a.png")
        .expect(2);
    project
        .fxport("render lit.fx --host wfp -o a.png")
        .expect(2)
        .says("wpf");
}

#[test]
fn the_printed_scene_draws_the_same_picture() {
    let script =
        "fxport render lit.fx --size 16x16 --set LightDir=0,1,0 --print-scene -o a.png > scene.json
        grep -q Wobble scene.json; fxport render scene.json -o b.png; cmp a.png b.png";
    lit().shell(script).expect(0);
}
