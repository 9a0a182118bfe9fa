//! The window, its surface and its event loop.
//!
//! Invariant: nothing is drawn unless the scene or egui asks for it, so a paused viewer is idle.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, anyhow, bail};
use egui::ViewportId;
use fxport_runtime::headless::{self, Gpu, USEFUL_FEATURES};
use wgpu::{CurrentSurfaceTexture, SurfaceConfiguration, SurfaceTexture, TextureFormat};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::painter::Painter;
use super::panel;
use super::session::Session;

const SIZE: LogicalSize<u32> = LogicalSize::new(960, 600);
const LEAST_SIZE: LogicalSize<u32> = LogicalSize::new(400, 200);
/// The longest that a saved file waits to be noticed.
const POLL: Duration = Duration::from_millis(100);

/// Returns when the window is closed.
pub(super) fn run(title: String, session: Session) -> Result<()> {
    // winit's own message is mostly the path of its source file.
    let advice = "cannot reach a display; `fxport render` draws without one";
    let events = EventLoop::new().map_err(|_| anyhow!(advice))?;
    let mut viewer = Viewer {
        title,
        session,
        screen: None,
        outcome: Ok(()),
    };
    events.run_app(&mut viewer)?;
    viewer.outcome
}

struct Viewer {
    title: String,
    session: Session,
    screen: Option<Screen>,
    outcome: Result<()>,
}

impl Viewer {
    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for Viewer {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.screen.is_none() {
            let outcome =
                Screen::open(events, &self.title).map(|screen| self.screen = Some(screen));
            self.stop_on_error(events, outcome);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(screen) = self.screen.as_mut().filter(|_| !events.exiting()) else {
            return;
        };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => {
                let outcome = screen.redraw(&mut self.session);
                self.stop_on_error(events, outcome);
            }
            _ if screen.input.on_window_event(&screen.window, &event).repaint => {
                screen.window.request_redraw()
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(screen) = &self.screen else { return };
        self.session.follow_files();
        let now = Instant::now();
        let mut wake = [self.session.next_frame(), screen.repaint]
            .into_iter()
            .flatten()
            .fold(now + POLL, Instant::min);
        if wake <= now {
            screen.window.request_redraw();
            // A hidden window may not get its redraw, and must not spin meanwhile.
            wake = now + POLL;
        }
        events.set_control_flow(ControlFlow::WaitUntil(wake));
    }

    /// The surface must go while the connection to the display lasts.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}

struct Screen {
    painter: Painter,
    surface: wgpu::Surface<'static>,
    configuration: SurfaceConfiguration,
    gpu: Gpu,
    input: egui_winit::State,
    /// When egui next wants a frame, as for an animation.
    repaint: Option<Instant>,
    window: Arc<Window>,
}

impl Screen {
    fn open(events: &ActiveEventLoop, title: &str) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title(title)
            .with_inner_size(SIZE)
            .with_min_inner_size(LEAST_SIZE);
        let window = Arc::new(
            events
                .create_window(attributes)
                .context("cannot open a window")?,
        );
        let descriptor = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_with_display_handle(Box::new(
                events.owned_display_handle(),
            ))
        };
        let instance = wgpu::Instance::new(descriptor.with_env());
        let advice = "found no GPU adapter that can draw to a window; install a Vulkan driver";
        let surface = instance.create_surface(window.clone()).context(advice)?;
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).context(advice)?;
        let gpu = headless::open(
            &adapter,
            adapter.features() & USEFUL_FEATURES,
            adapter.limits(),
        )?;

        // Like Direct3D 9's back buffer, the surface takes colours as they are.
        let is_plain = |format: &_| {
            matches!(
                format,
                TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm
            )
        };
        let format = surface
            .get_capabilities(&adapter)
            .formats
            .into_iter()
            .find(is_plain);
        let configuration = SurfaceConfiguration {
            format: format.context("the display has no format with 8 bits a channel")?,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..surface.get_default_config(&adapter, 0, 0).context(advice)?
        };

        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        let longest_side = Some(gpu.limits().max_texture_dimension_2d as usize);
        let input =
            egui_winit::State::new(context, ViewportId::ROOT, &window, None, None, longest_side);
        let repaint = Some(Instant::now());
        Ok(Self {
            painter: Painter::new(&gpu)?,
            surface,
            configuration,
            gpu,
            input,
            repaint,
            window,
        })
    }

    fn redraw(&mut self, session: &mut Session) -> Result<()> {
        session.advance(&self.gpu);
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| {
            panel::show(ui, session)
        });
        self.painter
            .update(&mut output.textures_delta, session.picture())?;
        self.input
            .handle_platform_output(&self.window, output.platform_output);
        let delay = output
            .viewport_output
            .get(&ViewportId::ROOT)
            .map(|root| root.repaint_delay);
        self.repaint = delay.and_then(|delay| Instant::now().checked_add(delay));

        let Some(frame) = self.acquire()? else {
            self.repaint = Some(Instant::now() + POLL);
            return Ok(());
        };
        let primitives = context.tessellate(output.shapes, output.pixels_per_point);
        self.painter
            .paint(&frame.texture, &primitives, output.pixels_per_point)?;
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
        Ok(())
    }

    /// Gives nothing while the window is hidden or changing size.
    fn acquire(&mut self) -> Result<Option<SurfaceTexture>> {
        let longest_side = self.gpu.limits().max_texture_dimension_2d;
        let [width, height] =
            <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(longest_side));
        if width == 0 || height == 0 {
            return Ok(None);
        }
        if [width, height] != [self.configuration.width, self.configuration.height] {
            (self.configuration.width, self.configuration.height) = (width, height);
            self.surface.configure(&self.gpu, &self.configuration);
        }
        Ok(match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                Some(frame)
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => None,
            CurrentSurfaceTexture::Outdated => {
                self.configuration.width = 0;
                None
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                bail!("the window's surface was lost")
            }
        })
    }
}
