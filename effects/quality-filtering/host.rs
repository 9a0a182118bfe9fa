//! A floor under two filters, and a blurred picture restored. Shows viewports, and two targets used in turn.

use fxport_runtime::headless::{Canvas, Pixels};
use fxport_runtime::{Effect, Precision, Result, Texture};
use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use wgpu::TextureFormat;

use crate::kit::{Bitmap, Screen, Vertex, smoothstep, surface};
use crate::{SIZE, load};

const FLOOR_VIEW: Vec2 = vec2(191.0, 158.0);
const FLOWERS: [u32; 2] = [191, 96];

/// Above, a floor by the hardware's filter and by ours. Below, a blurred picture and the same after shocks.
pub fn picture(device: &wgpu::Device) -> Result<Pixels> {
    let canvas = Canvas::new(device, SIZE, TextureFormat::Rgba8Unorm)?;
    canvas.clear([0.07, 0.08, 0.13, 1.0])?;
    let mut screen = Screen::new(device)?;
    let mut effect = load("quality-filtering")?;
    // A clone has parameter values of its own, and shares the compiled shaders.
    draw_floors(&mut screen, &mut effect.clone(), &canvas)?;

    let blurred = blurred_flowers().upload(device, Precision::Float16)?;
    let restored = shock(&mut screen, &mut effect, &blurred, 12)?;
    effect.set_technique("Hardware")?;
    for (texture, left) in [(&blurred, 0.0), (restored.texture(0), 193.0)] {
        effect.set_texture("Picture", texture)?;
        screen.place(
            &canvas,
            &mut effect,
            vec2(left, 160.0),
            vec2(FLOWERS[0] as f32, FLOWERS[1] as f32),
        )?;
    }
    canvas.read(0)
}

/// Runs the shock filter `steps` times, at least once, and gives back the target that holds the result.
pub fn shock(
    screen: &mut Screen,
    effect: &mut Effect,
    picture: &Texture,
    steps: u32,
) -> Result<Canvas> {
    let size = [picture.raw().width(), picture.raw().height()];
    let target = || Canvas::new(screen.context.device(), size, TextureFormat::Rgba32Float);
    let (mut done, mut next) = (target()?, target()?);
    effect.set_technique("Shock")?;
    effect.set("Size", size.map(|side| side as f32))?;
    effect.set_texture("Picture", picture)?;
    for _ in 0..steps.max(1) {
        screen.fill(&next, effect)?;
        std::mem::swap(&mut done, &mut next);
        effect.set_texture("Picture", done.texture(0))?;
    }
    Ok(done)
}

/// A floor that runs from under the camera, where it is enlarged, far into the distance.
fn draw_floors(screen: &mut Screen, effect: &mut Effect, canvas: &Canvas) -> Result<()> {
    let device = screen.context.device();
    let floor = surface(device, [1, 1], |uv| Vertex {
        position: vec3(80.0 * uv.x - 40.0, 0.0, 40.0 - 80.0 * uv.y),
        normal: Vec3::Y,
        uv,
    })?;
    let view = Mat4::look_at_lh(vec3(0.3, 0.7, 0.0), vec3(0.55, 0.0, 1.25), Vec3::Y);
    let projection = Mat4::perspective_lh(0.9, FLOOR_VIEW.x / FLOOR_VIEW.y, 0.1, 100.0);
    effect.set_from("WorldViewProjection", projection * view)?;
    effect.set_texture(
        "Picture",
        &tile()
            .image(Precision::Unorm8)?
            .with_mips()
            .upload(device)?,
    )?;
    effect.set("Size", [32.0; 2])?;
    effect.set("Repeats", [80.0; 2])?;
    canvas.draw(&mut screen.context, |recorder| {
        for (technique, left) in [("Hardware", 0.0), ("Quality", 193.0)] {
            effect.set_technique(technique)?;
            recorder.set_viewport([left, 0.0], FLOOR_VIEW.into(), 0.0..1.0)?;
            recorder.apply(effect, 0)?;
            floor.draw(recorder)?;
        }
        Ok(())
    })
}

/// A blue and white tile of 32 × 32 texels, with rings almost as fine as texels can be.
fn tile() -> Bitmap {
    Bitmap::paint([32, 32], |uv| {
        let from_center = (uv - 0.5).abs();
        let rings = smoothstep(-1.2, 1.2, (from_center.length() * 44.0).cos());
        let glaze = vec3(0.05, 0.17, 0.5).lerp(vec3(0.95, 0.95, 0.9), rings);
        let border = smoothstep(0.4, 0.44, from_center.max_element());
        glaze.lerp(vec3(0.75, 0.25, 0.1), border).extend(1.0)
    })
}

/// Two flowers, whose edges are ten pixels wide.
fn blurred_flowers() -> Bitmap {
    Bitmap::from_fn(FLOWERS, |x, y| {
        let flower = |center: Vec2, petals: f32| {
            let offset = vec2(x as f32, y as f32) - center;
            (offset.length() - 33.0 - 7.0 * (petals * offset.to_angle()).sin())
                .max(12.0 - offset.length())
        };
        let distance = flower(vec2(49.0, 48.0), 5.0).min(flower(vec2(142.0, 48.0), 6.0));
        vec3(0.1, 0.25, 0.3)
            .lerp(vec3(1.0, 0.75, 0.25), 0.5 - 0.5 * (distance / 4.0).tanh())
            .extend(1.0)
    })
}
