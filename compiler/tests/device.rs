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
