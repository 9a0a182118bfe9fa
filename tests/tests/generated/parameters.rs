//! A parameter of any layout reads back as it was set, and each of its numbers reaches the shader.

use fxport_runtime::Effect;
use fxport_tests::answers::{compile, draw, draw_wgsl};
use fxport_tests::generate::{Layout, layout};
use fxport_tests::{effect, succeed};

use crate::seeds;

#[test]
fn a_parameter_reads_back_as_it_was_set() {
    for seed in seeds(200) {
        let layout = layout(seed);
        let effect = with_values(&layout);
        assert_eq!(
            succeed(effect.numbers(&*layout.name)),
            values(&layout),
            "seed {seed}"
        );
        assert_eq!(succeed(effect.numbers("Before")), [1.0], "seed {seed}");
        assert_eq!(succeed(effect.numbers("After")), [2.0, 3.0], "seed {seed}");
    }
}

#[test]
fn the_runtime_brings_each_number_to_the_shader() {
    for seed in seeds(25) {
        let layout = layout(seed);
        assert_eq!(
            draw(with_values(&layout), layout.numbers.len()),
            Ok(colors(&layout)),
            "seed {seed}"
        );
    }
}

#[test]
fn the_manifest_gives_the_offset_of_each_number() {
    for seed in seeds(25) {
        let layout = layout(seed);
        let (effect, values) = (succeed(compile(source(&layout))), values(&layout));
        assert_eq!(
            draw_wgsl(&effect, values.len(), &[(&layout.name, &values)]),
            Ok(colors(&layout)),
            "seed {seed}"
        );
    }
}

/// Each pixel shows one number, beside the parameter's neighbours.
fn source(layout: &Layout) -> String {
    let numbers: Vec<_> = layout
        .numbers
        .iter()
        .map(|(path, _)| path.as_str())
        .collect();
    format!(
        "float Before = 1;
        {}
        float2 After = {{ 2, 3 }};
        void vertex(inout float4 position : POSITION) {{}}
        float4 pixel(float2 at : VPOS) : COLOR {{
            float numbers[] = {{ {} }};
            return float4(numbers[at.x - 1], Before, After);
        }}
        technique {{ pass {{ VertexShader = compile vs_3_0 vertex(); PixelShader = compile ps_3_0 pixel(); }} }}",
        layout.declaration,
        numbers.join(", ")
    )
}

fn with_values(layout: &Layout) -> Effect {
    let mut effect = effect(&source(layout));
    succeed(effect.set_numbers(&*layout.name, &values(layout)));
    effect
}

fn values(layout: &Layout) -> Vec<f32> {
    layout.numbers.iter().map(|&(_, value)| value).collect()
}

fn colors(layout: &Layout) -> Vec<[f32; 4]> {
    layout
        .numbers
        .iter()
        .map(|&(_, value)| [value, 1.0, 2.0, 3.0])
        .collect()
}
