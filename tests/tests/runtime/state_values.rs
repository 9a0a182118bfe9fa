//! What the device holds once a pass has given a state its value.

use fxport_runtime::{Effect, Pool, Result, State, States};
use fxport_tests::effect;

/// Each state that Direct3D 9 holds as a `D3DCOLOR`, and how a pass spells it.
const PACKED_COLORS: [(State, &str); 6] = [
    (State::TextureFactor, "TextureFactor"),
    (State::BlendFactor, "BlendFactor"),
    (State::FogColor, "FogColor"),
    (State::Ambient, "Ambient"),
    (State::Constant, "Constant[0]"),
    (State::BorderColor, "BorderColor[0]"),
];

fn setting(declarations: &str, states: &str) -> Effect {
    effect(&format!(
        "{declarations} technique T {{ pass {{ {states} }} }}"
    ))
}

fn held(effect: &mut Effect, state: State) -> Result<Vec<f32>> {
    let mut states = States::direct3d9();
    states.apply(effect, 0)?;
    states.get(state, 0)
}

fn channels(bytes: [u8; 4]) -> [f32; 4] {
    bytes.map(|byte| f32::from(byte) / 255.0)
}

#[test]
fn packed_colours_clamp_and_keep_eight_bits() -> Result<()> {
    for (state, name) in PACKED_COLORS {
        let mut effect = setting(
            "float4 Color = { 1.6, -0.5, 0.501, 0.3 };",
            &format!("{name} = <Color>;"),
        );
        assert_eq!(
            held(&mut effect, state)?,
            channels([255, 0, 128, 77]),
            "{name}"
        );
    }
    Ok(())
}

#[test]
fn colours_of_lights_and_materials_do_not_clamp() -> Result<()> {
    let mut effect = setting(
        "float4 Color = { 1.6, -0.5, 0.501, 0.3 };",
        "MaterialAmbient = <Color>; LightDiffuse[0] = <Color>;",
    );
    for state in [State::MaterialAmbient, State::LightDiffuse] {
        assert_eq!(held(&mut effect, state)?, [1.6, -0.5, 0.501, 0.3]);
    }
    Ok(())
}

#[test]
fn an_integer_parameter_is_a_colour_with_all_its_bits() -> Result<()> {
    for (state, name) in PACKED_COLORS
        .into_iter()
        .chain([(State::MaterialDiffuse, "MaterialDiffuse")])
    {
        for (declarations, value) in [
            ("DWORD Color = 0x80C04061;", "<Color>"),
            (
                "int Color = 0x80C04061; bool On = true;",
                "(On ? Color : 0)",
            ),
            (
                "int Colors[2] = { 0, 0x80C04061 }; int Choice = 1;",
                "(Colors[Choice])",
            ),
        ] {
            let mut effect = setting(declarations, &format!("{name} = {value};"));
            assert_eq!(
                held(&mut effect, state)?,
                channels([0xC0, 0x40, 0x61, 0x80]),
                "{name} = {value}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_hosts_integer_keeps_its_bits_through_a_pool() -> Result<()> {
    let (pool, mut reader) = (
        Pool::new(),
        setting("shared int Color;", "FogColor = <Color>;"),
    );
    reader.join(&pool);
    let mut writer = reader.clone();
    writer.set("Color", 0x7F12_3457_u32)?;
    assert_eq!(
        held(&mut reader, State::FogColor)?,
        channels([0x12, 0x34, 0x57, 0x7F])
    );
    writer.set("Color", 3)?;
    assert_eq!(held(&mut reader, State::FogColor)?, channels([0, 0, 3, 0]));
    Ok(())
}

#[test]
fn alpha_ref_keeps_its_low_eight_bits() -> Result<()> {
    for (value, expected) in [
        ("0x180", 128.0),
        ("256", 0.0),
        ("-128", 128.0),
        ("<Level>", 129.0),
    ] {
        let mut effect = setting("int Level = 0x7F000081;", &format!("AlphaRef = {value};"));
        assert_eq!(held(&mut effect, State::AlphaRef)?, [expected], "{value}");
    }
    Ok(())
}

#[test]
fn a_list_gives_a_transform_column_by_column() -> Result<()> {
    let numbers = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16";
    let states = format!("ViewTransform = {{ {numbers} }}; WorldTransform[0] = <World>;");
    let mut effect = setting(&format!("float4x4 World = {{ {numbers} }};"), &states);
    assert_eq!(
        held(&mut effect, State::ViewTransform)?[..5],
        [1.0, 5.0, 9.0, 13.0, 2.0]
    );
    assert_eq!(
        held(&mut effect, State::WorldTransform)?[..5],
        [1.0, 2.0, 3.0, 4.0, 5.0]
    );
    Ok(())
}

#[test]
fn the_earlier_of_two_settings_is_ignored_valid_or_not() -> Result<()> {
    let mut effect = setting(
        "float2x2 Wide = { 1, 2, 3, 4 }; sampler Edge = sampler_state { AddressU = Bogus; AddressU = Clamp; };",
        "cullmode = Bogus; CullMode = None; AlphaRef = <Missing>; AlphaRef = 3; Sampler[0] = (Edge);
        ColorOp[0] = Add; ColorOp[1] = Bogus; ColorOp[1] = Disable;
        VertexShaderConstant[0] = <Wide>; VertexShaderConstant[0] = 5.0;",
    );
    for (state, expected) in [
        (State::CullMode, 1.0),
        (State::AlphaRef, 3.0),
        (State::AddressU, 3.0),
        (State::ColorOp, 7.0),
    ] {
        assert_eq!(held(&mut effect, state)?, [expected], "{state:?}");
    }
    let mut states = States::direct3d9();
    states.apply(&mut effect, 0)?;
    assert_eq!(states.get(State::VertexShaderConstantF, 1)?, [0.0; 4]);
    Ok(())
}

#[test]
fn what_fxc_checks_of_two_settings_is_still_an_error() {
    for (states, blamed) in [
        ("CullMode = None; CullMode = Bogus;", "Bogus"),
        (
            "PixelShader = compile ps_2_0 Missing(); PixelShader = NULL;",
            "Missing",
        ),
        (
            "PixelShaderConstant[0] = Bogus; PixelShaderConstantF[0] = 1.0;",
            "Bogus",
        ),
    ] {
        let refusal = crate::message(Effect::from_source(format!(
            "technique T {{ pass {{ {states} }} }}"
        )));
        assert!(refusal.contains(&format!("`{blamed}`")), "{refusal}");
    }
}
