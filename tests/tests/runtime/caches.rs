//! What a long-running host's caches hold.

use fxport_runtime::{Result, State, States};
use fxport_tests::{Bench, assert_color, effect, texture};

use crate::{GREEN, RED, TINT, textured};

#[test]
fn dropped_textures_lose_their_bind_groups() {
    let mut bench = Bench::new(&textured(""));
    for color in [RED, GREEN].repeat(10) {
        assert_color(
            bench
                .set_texture("Picture", &texture(1, &[color]))
                .draw()
                .center(),
            color,
        );
    }
    assert_eq!(bench.context.cache_sizes().bind_groups, 1);
}

#[test]
fn replaced_effects_lose_their_pipelines() {
    let mut bench = Bench::new(TINT);
    for _ in 0..10 {
        bench.effect.reload(&effect(TINT));
        bench.draw();
    }
    let sizes = bench.context.cache_sizes();
    assert_eq!((sizes.modules, sizes.pipelines), (1, 1));
    bench.effect = effect("technique Empty { }");
    *bench.context.states() = States::direct3d9();
    bench.context.release_unused();
    assert_eq!(bench.context.cache_sizes().pipelines, 0);
}

#[test]
fn numbers_that_games_animate_build_no_pipelines() -> Result<()> {
    let mut bench = Bench::new(&textured("MipFilter = Linear;"));
    let states = bench.context.states();
    states.set(State::AlphaTestEnable, true)?;
    states.set(State::AlphaFunc, fxport_runtime::values::Compare::Greater)?;
    for step in 1..10 {
        for state in [
            State::AlphaRef,
            State::StencilRef,
            State::BlendFactor,
            State::MipMapLodBias,
        ] {
            bench.context.states().set(state, step)?;
        }
        bench.draw();
    }
    assert_eq!(bench.context.cache_sizes().pipelines, 1);
    Ok(())
}
