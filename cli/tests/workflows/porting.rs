//! Writing ports and their host structs, and keeping what a person made of them.

use serde_json::{Value, json};

use crate::Project;

/// Every kind of padding, and names that are keywords of the hosts' languages.
const LAYOUT: &str = "
    struct Lamp { float3 Color; float Range; float2 Size; };
    float Gain = 2; float3 Tint = { 0.25, 0.5, 1 }; int Count = -3; bool buffer = true;
    float3x3 Basis = { 1, 2, 3, 4, 5, 6, 7, 8, 9 };
    float Weights[3] = { 0.5, 0, 4 };
    Lamp Lamps[2] = { { 0, 0, 0, 0, 0, 0 }, { 1, 1, 1, 7, 8, 9 } };
    shared float Type = 6;
    float4 Paint() : COLOR {
        return float4(mul(Tint, Basis) * Gain + Lamps[Count].Color, buffer ? Weights[Count] : Type);
    }
    technique { pass { PixelShader = compile ps_3_0 Paint(); } }";

fn manifest(project: &Project, name: &str) -> Value {
    serde_json::from_str(&project.read(name)).unwrap()
}

#[test]
fn a_state_that_is_set_to_its_default_is_not_left_to_the_host() {
    let project = Project::new();
    project.write(
        "a.fx",
        "sampler First = sampler_state { MagFilter = Point; }; sampler Second = sampler_state { AddressU = Clamp; };
         float4 Read(float2 uv : TEXCOORD0, uniform sampler from) : COLOR { return tex2D(from, uv); }
         technique {
             pass { AlphaBlendEnable = true; DestBlend = InvSrcAlpha; PixelShader = compile ps_2_0 Read(First); }
             pass { MinFilter[0] = Point; PixelShader = compile ps_2_0 Read(Second); }
         }",
    );
    project.succeed("port a.fx -o . --state SrcBlend=One --state AddressV[0]=Wrap");
    let manifest = manifest(&project, "a.json");
    assert_eq!(
        manifest["samplers"]["Second"]["leftToHost"],
        serde_json::json!(["mipmapFilter"])
    );
    let blend = &manifest["techniques"][0]["passes"][0]["blend"];
    assert_eq!(blend["color"]["srcFactor"], "one");
}

#[test]
fn each_effect_of_a_folder_becomes_one_module_and_one_manifest() {
    let project = Project::new();
    project.write("effects/post/fill.fx", crate::effect_with(1));
    project.write(
        "effects/bad.fx",
        "technique { pass { PixelShader = compile ps_2_0 Gone(); } }",
    );
    project
        .fxport("port effects -o out --depfile out.d")
        .expect(1)
        .says("ported 2 effects; 1 failed");
    assert_eq!(
        project.list("out"),
        ["post/fill.json", "post/fill.wgsl", "tint.json", "tint.wgsl"]
    );
    assert_eq!(
        project.succeed("port effects/tint.fx").stdout,
        project.read("out/tint.wgsl")
    );
    let tint = manifest(&project, "out/tint.json");
    assert_eq!(tint["module"], "tint.wgsl");
    assert_eq!(
        tint["parameters"],
        json!({"Tint": {"type": "float3", "semantic": "COLOR", "default": [1, 0.5, 0]}})
    );
    project.succeed("port effects/tint.fx -o out --depfile out.d");
    assert!(project.read("out.d").contains("common.fxh"));
    project.fxport("port effects").expect(2).says("-o FOLDER");
}

#[test]
fn a_pass_lists_only_what_it_sets_and_an_alternative_only_what_it_changes() {
    let project = Project::new();
    project.write(
        "a.fx",
        "int Index; int Cull = 1; float4 Shade(uniform float level) : COLOR { return level; }
         PixelShader Shaders[2] = { compile ps_2_0 Shade(0), compile ps_2_0 Shade(1) };
         technique T { pass { ZWriteEnable = false; CullMode = (Cull); PixelShader = (Shaders[Index]); } }",
    );
    project
        .succeed("port a.fx -o out")
        .says("do not follow `Cull`");
    let pass = &manifest(&project, "out/a.json")["techniques"][0]["passes"][0];
    let keys = |value: &Value| Vec::from_iter(value.as_object().unwrap().keys().cloned());
    assert_eq!(
        keys(pass),
        [
            "vertex",
            "fragment",
            "cullMode",
            "depthWriteEnabled",
            "dependsOn",
            "alternatives"
        ]
    );
    assert_eq!(keys(&pass["alternatives"][0]), ["when", "fragment"]);
    assert_eq!(pass["alternatives"][0]["when"], json!([{"Index": 1}]));
}

#[test]
fn a_modern_port_says_what_may_differ() {
    let project = Project::new();
    assert_eq!(project.succeed("port effects/tint.fx -o plain").stderr, "");
    project
        .succeed("port effects/tint.fx -o modern --modern")
        .says("warning");
    assert!(project.read("plain/tint.json").contains("Viewport"));
    assert!(!project.read("modern/tint.json").contains("Viewport"));
}

#[test]
fn porting_again_replaces_only_what_nobody_edited() {
    for name in ["out/tint.wgsl", "out/tint.json", "out/tint.rs"] {
        let project = Project::new();
        project.succeed("port effects/tint.fx -o out --struct rust");
        project.write(name, project.read(name).replace('\n', "\r\n"));
        project.write("effects/tint.fx", crate::TINT.replace("0.5", "0.75"));
        project.succeed("port effects/tint.fx -o out");
        assert!(
            project.read("out/tint.rs").contains("0.75"),
            "the struct follows without being asked for"
        );

        project.write(name, format!(" {}", project.read(name)));
        project.write("effects/tint.fx", crate::TINT);
        let before = project.contents("out");
        project
            .fxport("port effects/tint.fx -o out")
            .expect(1)
            .says(name)
            .says("--force");
        assert_eq!(project.contents("out"), before);
        project.succeed("port effects/tint.fx -o out --force");
        assert!(!project.read(name).starts_with(' '));
    }
}

#[test]
fn other_files_and_sources_are_not_overwritten() {
    let project = Project::new();
    project.write("effects/tint.json", "{}");
    project
        .fxport("port effects/tint.fx -o effects")
        .expect(1)
        .says("tint.json");
    project.write("effects/tint.h", "float Gain;");
    project.write(
        "effects/tint.fx",
        format!("#include \"tint.h\"\n{}", crate::TINT),
    );
    project
        .fxport("port effects/tint.fx -o effects --struct c --force")
        .expect(1)
        .says("is a source");
    assert_eq!(
        project.list("effects"),
        ["common.fxh", "tint.fx", "tint.h", "tint.json"]
    );
}

#[test]
fn the_rust_struct_compiles_and_has_the_defaults() {
    let project = Project::new();
    project.write("a.fx", LAYOUT);
    project.succeed("port a.fx -o . --struct rust");
    assert_eq!(
        project.succeed("port a.json --struct rust").stdout,
        project.read("a.rs")
    );
    project.write(
        "main.rs",
        "#[allow(dead_code)] mod a;
         fn main() {
             let it = a::Uniforms::default();
             assert_eq!((it.gain, it.tint, it.count, it.buffer), (2.0, [0.25, 0.5, 1.0], -3, 1));
             assert_eq!((it.basis[1], it.weights[2][0], it.lamps[1].range), ([4.0, 5.0, 6.0, 0.0], 4.0, 7.0));
             assert_eq!(std::mem::offset_of!(a::Uniforms, tint), 16);
         }",
    );
    project
        .shell("rustc --edition 2024 -D warnings main.rs && ./main")
        .expect(0);
}

#[test]
fn the_c_struct_compiles_and_has_the_defaults() {
    let project = Project::new();
    project.write("a.fx", LAYOUT);
    project.succeed("port a.fx -o . --struct c");
    project.write(
        "main.c",
        "#include \"a.h\"
         int main(void) {
             AUniforms it = A_UNIFORMS_DEFAULT;
             assert(it.Gain == 2 && it.Tint[1] == 0.5 && it.Count == -3 && offsetof(AUniforms, Tint) == 16);
             assert(it.Basis[1][2] == 6 && it.Weights[2][0] == 4 && it.Lamps[1].Size[1] == 9);
         }",
    );
    project
        .shell("cc -std=c11 -Wall -Wextra -Werror main.c -o main && ./main")
        .expect(0);
}

#[test]
fn the_typescript_struct_views_one_buffer_and_has_the_defaults() {
    let project = Project::new();
    project.write("a.fx", LAYOUT);
    project.succeed("port a.fx -o . --struct ts");
    // The types stand only in fields and results, so without those it is JavaScript.
    let typed = project.read("a.ts").replace("static readonly", "static");
    let lines = typed
        .lines()
        .filter(|line| !line.contains("readonly") && !line.contains("buffer: ArrayBuffer"));
    let untyped = |line: &str| {
        line.split_once("(): ")
            .map_or(line.into(), |(head, _)| format!("{head}() {{"))
    };
    let checks = "
        const it = Uniforms.withDefaults();
        const found = [it.Count[0], it.buffer_[0], it.Basis[4], it.Lamps[1].Range[0], new Float32Array(it.buffer)[5]];
        if (found.join() !== '-3,1,4,7,0.5') throw new Error(found.join());";
    project.write(
        "a.mjs",
        Vec::from_iter(lines.map(untyped)).join("\n") + checks,
    );
    project.shell("node a.mjs").expect(0);
}
