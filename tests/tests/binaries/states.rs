//! A compiled effect sets the states that its source sets.

use fxport_runtime::{Result, State, States};
use fxport_tests::assert_near;

use crate::bench;

const FORMS: [&[u8]; 2] = [
    include_bytes!("../../../compiler/tests/binaries/states.fx"),
    include_bytes!("../../../compiler/tests/binaries/states.fxb"),
];

#[track_caller]
fn check(state: State, index: u32, expected: [f32; 4]) -> Result<()> {
    for content in FORMS {
        let mut states = States::direct3d9();
        states.apply(&mut bench(content, "Values").effect, 0)?;
        assert_eq!(states.get(state, index)?[..4], expected);
    }
    Ok(())
}

#[test]
fn a_matrix_sets_all_its_registers_whatever_the_states_digit() -> Result<()> {
    check(State::VertexShaderConstantF, 3, [4.0, 8.0, 12.0, 16.0])
}

#[test]
fn a_literal_transform_lies_column_by_column() -> Result<()> {
    check(State::ViewTransform, 0, [1.0, 5.0, 9.0, 13.0])
}

#[test]
fn an_integer_colour_keeps_its_bits() -> Result<()> {
    check(
        State::TextureFactor,
        0,
        [192.0, 64.0, 97.0, 128.0].map(|channel| channel / 255.0),
    )
}

#[test]
fn a_list_of_whole_numbers_gives_a_colours_channels() -> Result<()> {
    check(State::FogColor, 0, [1.0, 0.0, 1.0, 1.0])
}

#[test]
fn a_light_with_only_a_type_is_dark() -> Result<()> {
    check(State::LightDiffuse, 9, [0.0; 4])
}

#[test]
fn a_constant_state_replaces_the_parameter_in_its_register() {
    for content in FORMS {
        assert_near(
            bench(content, "Replaced").draw().center(),
            [1.0, 8.0, 3.0, 9.0],
        );
    }
}
