//! One app for all tests, since Bevy takes a while to start. Each test has it alone, with an empty scene.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, LazyLock, Mutex, mpsc};
use std::time::Duration;

use bevy::asset::RenderAssetUsages;
use bevy::camera::{RenderTarget, ScalingMode};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::log::LogPlugin;
use bevy::log::tracing_subscriber::{Layer, fmt};
use bevy::prelude::*;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{
    Extent3d, PipelineCache, TextureDimension, TextureFormat, TextureUsages,
};
use bevy::render::{RenderApp, RenderPlugin};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_fxport::compiler::{Options, compile};
use bevy_fxport::{Effect, EffectMaterial, FxportPlugin};

pub const SIDE: usize = 64;
pub const BACKGROUND: [u8; 3] = [64, 64, 64];

/// Far more frames than anything takes, so that a broken test ends.
const PATIENCE: usize = 3000;

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

pub struct Stage {
    pub app: App,
    pub folder: tempfile::TempDir,
    pub target: Handle<Image>,
    spawned: Vec<Entity>,
}

pub struct Pixels(Vec<u8>);

pub fn on_stage(test: impl FnOnce(&mut Stage) + Send + 'static) {
    type Job = Box<dyn FnOnce(&mut Stage) + Send>;
    // An app cannot move between threads, so the tests go to it.
    static JOBS: LazyLock<mpsc::Sender<Job>> = LazyLock::new(|| {
        let (sender, jobs) = mpsc::channel::<Job>();
        std::thread::spawn(|| {
            let mut stage = Stage::new();
            jobs.into_iter().for_each(|job| job(&mut stage));
        });
        sender
    });
    let (sender, outcome) = mpsc::channel();
    let job = move |stage: &mut Stage| {
        stage.clear();
        sender
            .send(
                catch_unwind(AssertUnwindSafe(|| test(stage)))
                    .map_err(|panic| (panic, stage.log())),
            )
            .unwrap();
    };
    JOBS.send(Box::new(job)).unwrap();
    if let Err((panic, log)) = outcome.recv().unwrap() {
        eprintln!("{:?}\n{log}", panic.downcast_ref::<String>());
        resume_unwind(panic);
    }
}

struct LogWriter;

impl std::io::Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Stage {
    fn new() -> Self {
        let (mut app, folder) = (App::new(), tempfile::tempdir().unwrap());
        let assets = folder.path().join("assets");
        std::fs::create_dir(&assets).unwrap();
        let plugins = DefaultPlugins
            .set(AssetPlugin {
                file_path: assets.display().to_string(),
                watch_for_changes_override: Some(true),
                ..default()
            })
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin {
                synchronous_pipeline_compilation: true,
                ..default()
            })
            .set(LogPlugin {
                fmt_layer: |_| {
                    Some(
                        fmt::layer()
                            .with_ansi(false)
                            .with_writer(|| LogWriter)
                            .boxed(),
                    )
                },
                ..default()
            })
            .disable::<WinitPlugin>()
            .disable::<PipelinedRenderingPlugin>();
        app.add_plugins((plugins, FxportPlugin))
            .insert_resource(ClearColor(color(BACKGROUND)));
        app.finish();
        app.cleanup();
        let mut stage = Self {
            app,
            folder,
            target: default(),
            spawned: Vec::new(),
        };
        stage.target = stage.new_target();
        stage
    }

    pub fn clear(&mut self) {
        for entity in self.spawned.drain(..) {
            self.app.world_mut().despawn(entity);
        }
        LOG.lock().unwrap().clear();
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&LOG.lock().unwrap()).into()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.spawned.push(self.app.world_mut().spawn(bundle).id());
        self.spawned[self.spawned.len() - 1]
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.app.world_mut().entity_mut(entity).insert(bundle);
    }

    pub fn add<A: Asset>(&mut self, asset: impl Into<A>) -> Handle<A> {
        self.app.world_mut().add_asset(asset)
    }

    pub fn new_target(&mut self) -> Handle<Image> {
        let mut image = Image::new_target_texture(
            SIDE as u32,
            SIDE as u32,
            TextureFormat::Rgba8UnormSrgb,
            None,
        );
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        self.add(image)
    }

    /// An sRGB image of one row, as Bevy loads pictures.
    pub fn image(&mut self, texels: &[[u8; 4]]) -> Handle<Image> {
        let size = Extent3d {
            width: texels.len() as u32,
            ..default()
        };
        let format = TextureFormat::Rgba8UnormSrgb;
        self.add(Image::new(
            size,
            TextureDimension::D2,
            texels.concat(),
            format,
            RenderAssetUsages::all(),
        ))
    }

    pub fn material(&mut self, source: &str) -> EffectMaterial {
        EffectMaterial::new(
            self.add(Effect::new(&compile("test.fx", source, &Options::new()).unwrap()).unwrap()),
        )
    }

    /// An effect of one pass with `states`, whose pixel shader returns `color`. That may read `uv`.
    pub fn shaded(&mut self, declarations: &str, color: &str, states: &str) -> EffectMaterial {
        self.material(&format!(
            "{declarations}
            float4 Shade(float2 uv : TEXCOORD) : COLOR {{ return {color}; }}
            technique {{ pass {{ PixelShader = compile ps_2_0 Shade(); {states} }} }}"
        ))
    }

    /// A camera 10 units from the origin, with Bevy's perspective and multisampling.
    pub fn camera_3d(&mut self) -> Entity {
        let plain = (
            Tonemapping::None,
            DebandDither::Disabled,
            RenderTarget::from(self.target.clone()),
        );
        self.spawn((
            Camera3d::default(),
            Transform::from_xyz(0.0, 0.0, 10.0),
            plain,
        ))
    }

    /// A camera that sees one unit in each pixel.
    pub fn camera_2d(&mut self) -> Entity {
        let projection = OrthographicProjection {
            scaling_mode: ScalingMode::WindowSize,
            ..OrthographicProjection::default_2d()
        };
        self.spawn((
            Camera2d,
            Projection::from(projection),
            RenderTarget::from(self.target.clone()),
        ))
    }

    /// A square that faces the 3D camera and covers the middle of its picture.
    pub fn square(&mut self, depth: f32, material: impl Bundle) -> Entity {
        let mesh = self.add::<Mesh>(Rectangle::new(4.0, 4.0));
        self.spawn((Mesh3d(mesh), Transform::from_xyz(0.0, 0.0, depth), material))
    }

    /// A [square](Self::square) of Bevy's own, which blends unless it is opaque.
    pub fn bevy_square(&mut self, depth: f32, color: Color) -> Entity {
        let material = self.add::<StandardMaterial>(StandardMaterial {
            unlit: true,
            ..color.into()
        });
        self.square(depth, MeshMaterial3d(material))
    }

    /// Runs frames until the condition holds.
    pub fn wait(&mut self, mut condition: impl FnMut(&mut Self) -> bool) {
        for _ in 0..PATIENCE {
            if condition(self) {
                return;
            }
            self.app.update();
            assert_eq!(self.app.should_exit(), None, "the GPU refused something");
            std::thread::sleep(Duration::from_millis(5));
        }
        panic!("{}", "what the test waits for never happens".to_owned());
    }

    /// The picture, once every pipeline has been made.
    pub fn draw(&mut self) -> Pixels {
        let (mut quiet_frames, mut known) = (0, 0);
        self.wait(|stage| {
            let cache = stage
                .app
                .sub_app(RenderApp)
                .world()
                .resource::<PipelineCache>();
            let is_quiet = std::mem::replace(&mut known, cache.pipelines().count()) == known;
            quiet_frames = if is_quiet && cache.waiting_pipelines().next().is_none() {
                quiet_frames + 1
            } else {
                0
            };
            quiet_frames > 3
        });
        let bytes = Arc::new(Mutex::new(None));
        let mut reader = self
            .app
            .world_mut()
            .spawn(Readback::texture(self.target.clone()));
        let received = bytes.clone();
        let reader = reader
            .observe(move |read: On<ReadbackComplete>| {
                *received.lock().unwrap() = Some(read.data.clone())
            })
            .id();
        self.wait(|_| bytes.lock().unwrap().is_some());
        self.app.world_mut().despawn(reader);
        Pixels(bytes.lock().unwrap().take().unwrap())
    }

    #[track_caller]
    pub fn expect(&mut self, middle: [u8; 3]) {
        self.draw().expect(SIDE / 2, SIDE / 2, middle);
    }
}

impl Pixels {
    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        std::array::from_fn(|channel| self.0[(y * SIDE + x) * 4 + channel])
    }

    #[track_caller]
    pub fn expect(&self, x: usize, y: usize, expected: [u8; 3]) {
        let found = self.at(x, y);
        let is_near = found
            .iter()
            .zip(expected)
            .all(|(found, expected)| found.abs_diff(expected) <= 2);
        assert!(
            is_near,
            "pixel ({x}, {y}) is {found:?}, and should be {expected:?}"
        );
    }
}

pub fn color([red, green, blue]: [u8; 3]) -> Color {
    Color::srgb_u8(red, green, blue)
}
