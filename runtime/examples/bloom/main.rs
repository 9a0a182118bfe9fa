//! A bloom chain: float targets feed each other through one effect's techniques. Writes `bloom.png`.

use fxport_runtime::headless::{self, Canvas, Mesh, Pixels};
use fxport_runtime::{Context, Effect, Result};
use wgpu::TextureFormat::{Rgba8Unorm, Rgba16Float};

const SIDE: u32 = 128;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let picture = render()?.to_rgba8();
    Ok(image::save_buffer(
        "bloom.png",
        &picture,
        SIDE,
        SIDE,
        image::ColorType::Rgba8,
    )?)
}

fn render() -> Result<Pixels> {
    let gpu = headless::device()?;
    let canvas = |format| Canvas::new(&gpu, [SIDE; 2], format);
    let (scene, glow, spare) = (
        canvas(Rgba16Float)?,
        canvas(Rgba16Float)?,
        canvas(Rgba16Float)?,
    );
    let (screen, quad) = (canvas(Rgba8Unorm)?, Mesh::quad(&gpu)?);

    let mut effect = Effect::from_source(include_str!("bloom.fx"))?;
    let mut context = Context::new(&gpu);
    // The square is not shifted by half a pixel, as a Direct3D 9 host's would be.
    context.set_half_pixel(false);
    effect.set_texture("Glow", glow.texture(0))?;
    let texel = 1.0 / SIDE as f32;
    for (technique, source, step, target) in [
        ("Scene", None, [0.0, 0.0], &scene),
        ("Bright", Some(&scene), [0.0, 0.0], &glow),
        ("Blurred", Some(&glow), [texel, 0.0], &spare),
        ("Blurred", Some(&spare), [0.0, texel], &glow),
        ("Final", Some(&scene), [0.0, 0.0], &screen),
    ] {
        effect.set_technique(technique)?;
        effect.set_texture("Source", source.map(|source| source.texture(0)))?;
        effect.set("Step", step)?;
        target.draw_technique(&mut context, &mut effect, |recorder| quad.draw(recorder))?;
    }
    screen.read(0)
}

#[test]
fn the_lamp_glows_evenly_and_the_glow_fades() -> Result<()> {
    let pixels = render()?;
    let red = |x, y| pixels.at(x, y)[0];
    let outward = [80, 84, 120].map(|x| red(x, 64));
    assert!(
        outward[0] > outward[1] && outward[1] > outward[2] + 0.05,
        "{outward:?}"
    );
    assert!((outward[2] - 0.1).abs() < 0.01);
    for mirrored in [red(47, 64), red(64, 80), red(64, 47)] {
        assert!((mirrored - outward[0]).abs() < 0.01);
    }
    Ok(())
}
