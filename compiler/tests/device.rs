//! The device model as a host without wgpu uses it.

use fxport_compiler::device::values::Cull;
use fxport_compiler::device::{
    Dimension, DrawOptions, Effect, Error, Pool, States, TextureHandle, to_target,
};
use fxport_compiler::{Options, State, Target, compile};

const SOURCE: &str = "
    shared float4 Tint; sampler Picture;
    float4 Shade(float2 uv : TEXCOORD) : COLOR { return tex2D(Picture, uv) * Tint; }
    technique T {
        pass { PixelShader = compile ps_2_0 Shade(); }
        pass { PixelShader = compile ps_2_0 Shade(); CullMode = Cw; }
        pass { AlphaTestEnable = true; AlphaFunc = Less; }
    }";

fn effect() -> Effect {
    Effect::new(&compile("test.fx", SOURCE, &Options::new()).unwrap())
}

#[test]
fn only_states_that_change_code_change_the_program_key() {
    let (mut effect, mut states) = (effect(), States::direct3d9());
    let [plain, culled, tested] = [0, 1, 2].map(|pass| {
        states.apply(&mut effect, pass).unwrap();
        (
            states.program_key(&DrawOptions::default()),
            states.fingerprint(),
        )
    });
    assert_eq!(
        [
            plain.0 == culled.0,
            plain.1 == culled.1,
            culled.0 == tested.0
        ],
        [true, false, false]
    );
    assert_eq!(states.get_as::<Cull>(State::CullMode, 0).unwrap(), Cull::Cw);
    assert!(matches!(
        states.apply(&mut effect, 3),
        Err(Error::UnknownPass { count: 3, .. })
    ));
}

#[test]
fn uniforms_hold_the_pools_values_as_they_were_when_the_pass_was_applied() {
    let (mut first, mut second, pool, mut states) =
        (effect(), effect(), Pool::new(), States::direct3d9());
    first.join(&pool);
    second.join(&pool);
    first.set("Tint", [1, 2, 3, 4]).unwrap();
    states.apply(&mut second, 0).unwrap();
    second.set("Tint", [0; 4]).unwrap();
    let (program, _) = states.link(&DrawOptions::default()).unwrap();
    let mut bytes = vec![0; program.uniform_size];
    program.write_uniforms(&states, &[0.0, 0.0, 1.0, 1.0], &mut bytes);
    assert_eq!(
        bytes[..16],
        *[1.0, 2.0, 3.0, 4.0].map(f32::to_ne_bytes).as_flattened()
    );
}

#[test]
fn a_volume_stands_in_for_a_flat_texture_but_a_cube_does_not() {
    let (mut effect, mut states) = (effect(), States::direct3d9());
    for (bound, read, id) in [
        (Dimension::D3, Dimension::D3, Some(5)),
        (Dimension::Cube, Dimension::D2, None),
    ] {
        effect
            .set_texture("Picture", Some(&TextureHandle::new(5, bound)))
            .unwrap();
        states.apply(&mut effect, 0).unwrap();
        let (program, code) = states.link(&DrawOptions::default()).unwrap();
        assert_eq!(program.samplers[0].dimension, read);
        assert_eq!(
            states
                .readable_texture(program.samplers[0].slot, read)
                .map(|it| it.id),
            id
        );
        let metal = to_target(&code, Target::Msl).unwrap();
        assert_eq!(metal[0].text().unwrap().contains("texture3d"), id.is_some());
    }
}

#[test]
fn a_reload_keeps_exactly_the_shaders_that_an_edit_left_alone() {
    const FIRST: &str = "
        struct Input { float2 uv : TEXCOORD0; };
        float4 Tint = 1; float4x4 Turn; texture Map;
        sampler Picture = sampler_state { Texture = <Map>; };
        static float Level = Tint.x * 2; static const float Zero[2] = { 0.0, 1 };
        float4 Sum(float2 uv) { float4 sum = 0; for (int i = 0; i < 3; i++) { sum += uv.x; } sum *= 5; return sum; }
        float4 Blur(Input input, uniform float gain) : COLOR { return Sum(input.uv) * gain + tex2D(Picture, input.uv); }
        float4 Fill(float4 color : COLOR0) : COLOR { return mul(color.xyzw, Turn) * Level / Zero[color.x]; }
        technique T { pass { PixelShader = compile ps_3_0 Blur(7); } pass { PixelShader = compile ps_3_0 Fill(); } }";
    let load = |source: &str| Effect::new(&compile("test.fx", source, &Options::new()).unwrap());
    let keys = |effect: &mut Effect| {
        [0, 1].map(|pass| {
            let mut states = States::direct3d9();
            states.apply(effect, pass).unwrap();
            states.program_key(&DrawOptions::default())
        })
    };
    for (old, new, kept) in [
        (
            "struct",
            "// A comment moves every line.\nstruct",
            [true, true],
        ),
        ("Tint = 1", "Tint = 2", [true, true]),
        (
            "float4 Sum",
            "float Unused() { return 1; } float4 Sum",
            [true, true],
        ),
        ("i < 3", "i < 4", [false, true]),
        ("i < 3", "i <= 3", [false, true]),
        ("} sum *= 5;", "sum *= 5; }", [false, true]),
        ("Blur(7)", "Blur(8)", [false, true]),
        (
            "tex2D(Picture, input.uv)",
            "tex2Dproj(Picture, input.uv.xyxy)",
            [false, true],
        ),
        ("ps_3_0 Blur", "ps_2_0 Blur", [false, true]),
        ("color.xyzw", "color.wzyx", [true, false]),
        ("COLOR0", "COLOR1", [true, false]),
        ("Tint.x * 2", "Tint.x * 3", [true, false]),
        ("{ 0.0,", "{ -0.0,", [true, false]),
        ("TEXCOORD0", "TEXCOORD1", [false, false]),
        ("float4 Tint", "float4 Spare, Tint", [false, false]),
        (
            "float4x4 Turn",
            "float4x4 Turn : register(c8)",
            [false, false],
        ),
        (
            "sampler Picture",
            "sampler Picture : register(s3)",
            [false, false],
        ),
        ("<Map>", "NULL", [false, false]),
    ] {
        let mut effect = load(FIRST);
        let before = keys(&mut effect);
        effect.reload(&load(&FIRST.replacen(old, new, 1)));
        let after = keys(&mut effect);
        assert_eq!(
            [0, 1].map(|pass| before[pass] == after[pass]),
            kept,
            "{new}"
        );
    }
}

#[test]
fn a_kept_shader_and_an_edited_one_link_as_one_effect() {
    const FIRST: &str = "
        float4x4 Turn;
        float4 Move(float4 p : POSITION, float4 more[1] : TEXCOORD0) : POSITION {
            for (int i = 0; i < 1; i++) p += more[i];
            return mul(p, Turn);
        }
        float4 Fill() : COLOR { return Turn[0] * 2; }
        technique T { pass { VertexShader = compile vs_3_0 Move(); PixelShader = compile ps_3_0 Fill(); } }";
    let load = |source: &str| Effect::new(&compile("test.fx", source, &Options::new()).unwrap());
    let link = |effect: &mut Effect| {
        let mut states = States::direct3d9();
        states.apply(effect, 0).unwrap();
        let linked = states.link(&DrawOptions::default());
        linked
            .map(|(program, _)| program.uniform_size)
            .map_err(|error| error.to_string())
    };
    let too_many_inputs = format!(
        "\n\n{}",
        FIRST.replace("[1]", "[17]").replace("< 1", "< 17")
    );
    for (edited, links) in [
        (FIRST.replace("* 2", "* 3"), true),
        (too_many_inputs, false),
    ] {
        let (mut effect, fresh) = (load(FIRST), link(&mut load(&edited)));
        assert_eq!(fresh.is_ok(), links, "{fresh:?}");
        link(&mut effect).unwrap();
        effect.reload(&load(&edited));
        assert_eq!(link(&mut effect), fresh);
    }
}

#[test]
fn a_pass_applied_again_undoes_what_came_between() {
    let with_cull = |mode: &str| -> Effect {
        let source = format!("technique {{ pass {{ CullMode = {mode}; }} }}");
        Effect::new(&compile("test.fx", source, &Options::new()).unwrap())
    };
    let (mut effects, mut states) = (["Cw", "Cw", "None"].map(with_cull), States::direct3d9());
    for (index, expected) in [(0, Cull::Cw), (1, Cull::Cw), (2, Cull::None)].repeat(2) {
        for _ in 0..2 {
            states.apply(&mut effects[index], 0).unwrap();
            assert_eq!(states.get_as::<Cull>(State::CullMode, 0).unwrap(), expected);
            if index == 0 {
                states.set(State::CullMode, Cull::Ccw).unwrap();
            }
        }
    }
}
