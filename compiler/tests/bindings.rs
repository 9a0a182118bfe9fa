//! Each host's bindings: the shaders and the manifest must agree on them.

use std::collections::BTreeMap;
use std::process::Command;

use fxport_compiler::{
    Bindings, Diagnostics, Options, OutputFile, PortOptions, Target, TranslateOptions, Translation,
    compile, port, translate,
};
use serde_json::{Value, json};

const SOURCE: &str = "
    sampler Heights, First, Second;
    float4 Tint;
    float4 Place(float4 position : POSITION) : POSITION { return position + tex2Dlod(Heights, Tint); }
    float4 Shade() : COLOR { return tex2D(First, Tint.xy) * tex2D(Second, Tint.zw); }
    technique T { pass P { VertexShader = compile vs_3_0 Place(); PixelShader = compile ps_3_0 Shade(); } }";

fn convert(source: &str, bindings: &str, targets: &[Target]) -> Result<Translation, Diagnostics> {
    let options = TranslateOptions::new()
        .bindings(bindings.parse().unwrap())
        .targets(targets.to_vec());
    translate(&compile("test.fx", source, &Options::new())?, &options)
}

fn program(translation: &Translation) -> Value {
    serde_json::from_str::<Value>(translation.manifest()).unwrap()["programs"][0].take()
}

/// The group and binding of each of a stage's textures and samplers, as the manifest has them.
fn stated(program: &Value, stage: &str) -> Vec<[u64; 2]> {
    let textures = program["textures"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["stage"] == stage);
    let slot = |texture: &Value, key| ["group", key].map(|key| texture[key].as_u64().unwrap());
    textures
        .flat_map(|texture| {
            [
                slot(texture, "textureBinding"),
                slot(texture, "samplerBinding"),
            ]
        })
        .collect()
}

fn sorted(mut slots: Vec<[u64; 2]>) -> Vec<[u64; 2]> {
    slots.sort();
    slots
}

/// The set and binding of each variable in valid SPIR-V.
fn decorated(file: &OutputFile) -> Vec<[u64; 2]> {
    let path = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&path, &file.content).unwrap();
    let run = |tool, flags: &[&str]| {
        Command::new(tool)
            .args(flags)
            .arg(path.path())
            .output()
            .unwrap()
    };
    let verdict = run("spirv-val", &["--target-env", "vulkan1.0"]);
    assert!(verdict.status.success(), "{verdict:?}");
    let (text, mut slots) = (run("spirv-dis", &[]).stdout, BTreeMap::<_, [u64; 2]>::new());
    for line in str::from_utf8(&text).unwrap().lines() {
        if let [
            "OpDecorate",
            id,
            kind @ ("DescriptorSet" | "Binding"),
            number,
        ] = line.split_whitespace().collect::<Vec<_>>()[..]
        {
            slots.entry(id).or_default()[usize::from(kind == "Binding")] = number.parse().unwrap();
        }
    }
    sorted(slots.into_values().collect())
}

#[test]
fn shaders_and_manifest_have_the_hosts_groups() {
    for (bindings, uniforms, group, first) in [
        ("wgpu", 0, 1, 0),
        ("bevy", 3, 3, 1),
        ("bevy2d", 2, 2, 1),
        ("2,0", 2, 0, 0),
        ("1", 1, 1, 1),
    ] {
        let translation = convert(SOURCE, bindings, Target::ALL).unwrap();
        let file = |name: &str| {
            translation
                .files()
                .iter()
                .find(|file| file.name == name)
                .unwrap()
        };
        let (program, mut slots) = (
            program(&translation),
            Vec::from_iter((0..6).map(|n| [group, first + n])),
        );
        assert_eq!(
            sorted([stated(&program, "vertex"), stated(&program, "fragment")].concat()),
            slots
        );
        assert_eq!(
            [
                &program["uniforms"]["group"],
                &program["uniforms"]["binding"]
            ],
            [uniforms, 0]
        );

        slots.push([uniforms, 0]);
        for [group, binding] in &slots {
            assert!(
                file("T-P.wgsl")
                    .text()
                    .unwrap()
                    .contains(&format!("@group({group}) @binding({binding})"))
            );
        }
        assert_eq!(decorated(file("T-P.spv")), sorted(slots));
        let [group, binding] = stated(&program, "fragment")[0];
        assert!(
            file("T-P.es.frag")
                .text()
                .unwrap()
                .contains(&format!("_group_{group}_binding_{binding}_fs;"))
        );
    }
}

#[test]
fn sdl3_counts_each_stages_samplers_in_its_own_set() {
    let translation = convert(SOURCE, "sdl3", &[Target::Spirv, Target::Msl]).unwrap();
    let ([vertex, fragment, metal, _], program) = (translation.files(), program(&translation))
    else {
        panic!("there are three shaders and a manifest")
    };
    assert_eq!(
        program["fragment"]["files"],
        json!({ "spirv": "T-P.frag.spv", "msl": "T-P.metal" })
    );
    assert_eq!(
        [
            &program["uniforms"]["group"],
            &program["uniforms"]["fragmentGroup"]
        ],
        [1, 3]
    );
    assert_eq!(stated(&program, "vertex"), [[0, 0], [0, 0]]);
    assert_eq!(
        stated(&program, "fragment"),
        [[2, 0], [2, 0], [2, 1], [2, 1]]
    );
    assert_eq!(decorated(vertex), [[0, 0], [0, 0], [1, 0]]);
    assert_eq!(
        decorated(fragment),
        [[2, 0], [2, 0], [2, 1], [2, 1], [3, 0]]
    );
    let count = |text| metal.text().unwrap().matches(text).count();
    assert_eq!(
        [
            "[[texture(0)]]",
            "[[sampler(1)]]",
            "[[texture(2)]]",
            "[[buffer(0)]]"
        ]
        .map(count),
        [2, 1, 0, 2]
    );
}

#[test]
fn sdl3_refuses_what_it_could_not_draw() {
    let error = convert(SOURCE, "sdl3", &[Target::Wgsl]).unwrap_err();
    assert!(
        error.to_string().contains("cannot have SDL3's bindings"),
        "{error}"
    );
    let long = SOURCE.replace(
        "float4 Tint;",
        "float4 Rows[256]; int At; static float4 Tint = Rows[At];",
    );
    let error = convert(&long, "sdl3", &[Target::Spirv]).unwrap_err();
    assert!(error.to_string().contains("at most 4096"), "{error}");
    assert!(convert(&long, "sdl3", &[Target::Msl]).is_ok());
}

#[test]
fn unknown_bindings_are_refused() {
    for text in ["", "unity", "1,2,3", "-1", "1,", "999"] {
        assert!(text.parse::<Bindings>().is_err(), "{text}");
    }
}

#[test]
fn a_port_has_its_buffers_before_its_textures_in_one_group() {
    let effect = compile(
        "test.fx",
        SOURCE.replace("float4 Tint", "shared float4 Tint"),
        &Options::new(),
    );
    let (effect, host) = (effect.unwrap(), |bindings| {
        TranslateOptions::new().bindings(bindings)
    });
    let ported = port(&effect, &PortOptions::new().host(host(Bindings::BEVY))).unwrap();
    assert!(
        ported
            .wgsl()
            .contains("@group(3) @binding(1) var<uniform> shared_uniforms")
    );
    assert!((2..8).all(|binding| {
        ported
            .wgsl()
            .contains(&format!("@group(3) @binding({binding}) var "))
    }));
    assert!(port(&effect, &PortOptions::new().host(host(Bindings::Sdl3))).is_err());
}
