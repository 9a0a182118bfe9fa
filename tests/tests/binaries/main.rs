//! Compiled effects and shader assembly draw what Direct3D 9 defines.

mod model_1;
mod models_2_and_3;
mod states;
mod written;

use fxport_compiler::{Target, write_bytecode};
use fxport_runtime::Effect;
use fxport_tests::answers::compile;
use fxport_tests::{Bench, SIZE, assert_near, succeed, texture};

const SOURCE: &[u8] = include_bytes!("../../../compiler/tests/binaries/features.fx");
const BINARY: &[u8] = include_bytes!("../../../compiler/tests/binaries/features.fxb");

fn bench(content: &[u8], technique: &str) -> Bench {
    let effect = succeed(Effect::from_source(content));
    let mut bench = Bench::with(effect, [SIZE; 2], wgpu::TextureFormat::Rgba32Float);
    succeed(bench.effect.set_technique(technique));
    bench
}

/// Draws a technique from the source, from fxc's binary and from ours, after `prepare`.
#[track_caller]
fn check(technique: &str, prepare: fn(&mut Bench), expected: [f32; 4]) {
    let written = succeed(write_bytecode(&succeed(compile(SOURCE)), Target::Xnb));
    for content in [SOURCE, BINARY, &written] {
        let mut bench = bench(content, technique);
        prepare(&mut bench);
        assert_near(bench.draw().center(), expected);
    }
}

#[test]
fn matrices_are_read_in_their_packing() {
    check("Packed", |_| {}, [531.0, 642.0, 531.0, 642.0]);
}

#[test]
fn preshader_follows_its_parameters() {
    check("Preshader", |_| {}, [2.0, 9.0, 3.0, 30.0]);
    check(
        "Preshader",
        |bench| _ = bench.set("Choice", 0).set("Halve", false),
        [2.0, 4.5, 0.0, 30.0],
    );
}

#[test]
fn integer_and_boolean_registers_steer_the_flow() {
    check("Looped", |_| {}, [4.0; 4]);
    check(
        "Looped",
        |bench| _ = bench.set("Rounds", [0, 4]).set("Halve", false),
        [16.0; 4],
    );
}

#[test]
fn address_register_reaches_into_structs_and_definitions() {
    check("Indexed", |_| {}, [11.0, 16.0, 18.0, 0.75]);
}

#[test]
fn expression_picks_from_a_shader_array() {
    check("Selected", |_| {}, [6.0; 4]);
    check("Selected", |bench| _ = bench.set("Choice", 0), [5.0; 4]);
}

#[test]
fn expression_sets_a_sampler_state() {
    fn bind(bench: &mut Bench) -> &mut Bench {
        bench.set_texture("Picture", &texture(2, &[[1.0; 4], [2.0; 4]]))
    }
    // Mode 3 clamps and mode 1 wraps.
    check("Sampled", |bench| _ = bind(bench), [2.0; 4]);
    check(
        "Sampled",
        |bench| _ = bind(bench).set("Choice", -1),
        [1.0; 4],
    );
}

#[test]
fn matrix_goes_to_registers_by_column() {
    check("Registers", |_| {}, [1.0, 3.0, 5.0, 6.0]);
}

/// Older compilers store `<Columns>` as the parameter's name, where newer ones store an expression.
#[test]
fn state_may_name_its_parameter() {
    // The technique, pass, element and state that the expression belongs to; its kind and size follow.
    let owner = [6, 0, u32::MAX, 1].map(u32::to_le_bytes).concat();
    let kind = BINARY.windows(16).position(|bytes| bytes == owner).unwrap() + 16;
    let mut older = BINARY.to_vec();
    older[kind] = 1;
    older[kind + 8..][..8].copy_from_slice(b"Columns\0");
    assert_near(
        bench(&older, "Registers").draw().center(),
        [1.0, 3.0, 5.0, 6.0],
    );
}
