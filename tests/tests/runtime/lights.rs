//! How passes and hosts set fixed-function lights and the material.

use fxport_runtime::{Result, State, States};
use fxport_tests::{Bench, assert_color, effect};

use crate::{BLUE, GREEN, RED};

/// A white material whose colour is the sum of the lights' ambient colours.
fn glowing(states: &str) -> Bench {
    Bench::new(&format!(
        "technique T {{ pass {{
            Lighting = true; ColorVertex = false; MaterialAmbient = {{ 1, 1, 1, 1 }}; MaterialDiffuse = {{ 0, 0, 0, 1 }};
            {states}
        }} }}"
    ))
}

#[test]
fn a_light_that_a_pass_describes_has_only_the_parts_that_its_technique_sets() -> Result<()> {
    let mut lamps = effect(
        "technique T {
            pass { LightEnable[0] = true; LightEnable[1] = true; LightAmbient[1] = { 1, 0, 0, 1 }; LightType[1] = Point; }
            pass { LightType[1] = Spot; }
        }",
    );
    let mut states = States::direct3d9();
    states.set_at(State::LightSpecular, 1, GREEN)?;
    states.apply(&mut lamps, 0)?;
    states.apply(&mut lamps, 1)?;
    // A light that is only switched on is Direct3D's own, which is white.
    assert_eq!(states.get(State::LightDiffuse, 0)?, [1.0, 1.0, 1.0, 0.0]);
    assert_eq!(
        [
            states.get(State::LightDiffuse, 1)?,
            states.get(State::LightSpecular, 1)?
        ],
        [[0.0; 4]; 2]
    );
    assert_eq!(states.get(State::LightAmbient, 1)?, RED);
    Ok(())
}

#[test]
fn a_pass_sets_the_material_as_a_whole() -> Result<()> {
    let mut states = States::direct3d9();
    states.set(State::MaterialEmissive, GREEN)?;
    states.apply(
        &mut effect("technique T { pass { MaterialDiffuse = { 1, 0, 0, 1 }; } }"),
        0,
    )?;
    assert_eq!(
        [
            states.get(State::MaterialDiffuse, 0)?,
            states.get(State::MaterialEmissive, 0)?
        ],
        [RED, [0.0; 4]]
    );
    Ok(())
}

#[test]
fn any_number_names_a_light() -> Result<()> {
    let mut bench = glowing(
        "LightEnable[9] = true; LightAmbient[9] = { 1, 0, 0, 0 }; LightAmbient[70000] = { 0, 1, 0, 0 };",
    );
    assert_color(bench.draw().center(), RED);
    bench
        .context
        .states()
        .set_at(State::LightEnable, 70_000, true)?;
    assert_color(bench.draw().center(), [1.0, 1.0, 0.0, 1.0]);
    bench
        .context
        .states()
        .set_at(State::LightEnable, 70_000, false)?;
    bench
        .context
        .states()
        .set_at(State::LightEnable, u32::MAX, true)?;
    bench
        .context
        .states()
        .set_at(State::LightAmbient, u32::MAX, BLUE)?;
    assert_color(bench.draw().center(), [1.0, 0.0, 1.0, 1.0]);
    Ok(())
}

#[test]
fn eight_lights_shine_at_once() {
    let light =
        |index| format!("LightEnable[{index}] = true; LightAmbient[{index}] = {{ 0.1, 0, 0, 0 }};");
    assert_color(
        glowing(&(4..14).map(light).collect::<String>())
            .draw()
            .center(),
        [0.8, 0.0, 0.0, 1.0],
    );
}
