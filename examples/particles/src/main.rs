//! Two galaxies in a window. A kernel moves the stars in GL's vertex buffer, and GL draws them.

mod renderer;
mod simulation;

use std::fs::File;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use clap::Parser;
use glutin::config::ConfigTemplateBuilder;
use glutin::context::{AsRawContext, ContextAttributesBuilder, PossiblyCurrentContext, RawContext};
use glutin::display::{AsRawDisplay, GetGlDisplay, RawDisplay};
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use raw_window_handle::HasWindowHandle;
use scoria_client::{Device, GlContext, Platform};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::renderer::Renderer;
use crate::simulation::Simulation;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const STARS: i32 = 400_000;
const STEPS_PER_FRAME: u32 = 2;
const STEPS_BEFORE_PICTURE: u32 = 500;

/// Shows two galaxies that an OpenCL kernel moves and OpenGL draws, on the first platform that shares with OpenGL.
#[derive(Parser)]
struct Arguments {
    /// Skip ahead, write one frame to this PNG file, and exit
    #[arg(long)]
    picture: Option<PathBuf>,
}

/// Fields drop in order: OpenCL's objects before GL's context, and that before its window.
struct Scene {
    simulation: Simulation,
    renderer: Renderer,
    surface: Surface<WindowSurface>,
    context: PossiblyCurrentContext,
    window: Window,
}

impl Scene {
    fn new(event_loop: &ActiveEventLoop) -> Result<Self> {
        let attributes =
            Window::default_attributes().with_title("Particles").with_inner_size(PhysicalSize::new(800, 450));
        let builder = DisplayBuilder::new().with_window_attributes(Some(attributes));
        let (window, config) = builder.build(event_loop, ConfigTemplateBuilder::new(), |configs| {
            configs.min_by_key(GlConfig::num_samples).expect("glutin offers at least one")
        })?;
        let (window, display) = (window.ok_or("cannot open a window")?, config.display());
        let attributes = ContextAttributesBuilder::new().build(Some(window.window_handle()?.as_raw()));
        // SAFETY: the window outlives the surface and the context, which is current when its functions are loaded.
        let (surface, context, gl) = unsafe {
            let surface =
                display.create_window_surface(&config, &window.build_surface_attributes(Default::default())?)?;
            let context = display.create_context(&config, &attributes)?.make_current(&surface)?;
            (surface, context, glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name)))
        };
        // Without it the stars only move faster.
        drop(surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN)));

        let renderer = Renderer::new(gl, STARS)?;
        let (handles, device) = sharing_device(&context)?;
        println!("{}", device.name());
        let simulation = Simulation::new(handles, device, renderer.vertex_buffer.0.get(), STARS as usize)?;
        Ok(Self { simulation, renderer, surface, context, window })
    }

    fn draw(&mut self, steps: u32) -> Result<()> {
        self.simulation.advance(steps)?;
        self.renderer.draw(self.window.inner_size().into());
        Ok(())
    }

    fn save(&self, path: &Path) -> Result<()> {
        let size @ [width, height] = self.window.inner_size().into();
        let mut encoder = png::Encoder::new(File::create(path)?, width, height);
        encoder.set_color(png::ColorType::Rgb);
        Ok(encoder.write_header()?.write_image_data(&self.renderer.pixels(size))?)
    }
}

fn sharing_device(context: &PossiblyCurrentContext) -> Result<(GlContext, Device)> {
    for platform in Platform::all()? {
        // SAFETY: the scene keeps the display open for longer than the simulation.
        let handles = unsafe {
            match (context.display().raw_display(), context.raw_context()) {
                (RawDisplay::Egl(display), RawContext::Egl(context)) => GlContext::egl(platform, display, context),
                (RawDisplay::Glx(display), RawContext::Glx(context)) => GlContext::glx(platform, display, context),
                _ => unreachable!("a context is of its display's kind"),
            }
        };
        if let Ok(Some(device)) = handles.device() {
            return Ok((handles, device));
        }
    }
    Err("no OpenCL platform shares with this GL context: try `scoria run particles`".into())
}

struct Application {
    arguments: Arguments,
    scene: Option<Scene>,
    outcome: Result<()>,
}

impl Application {
    /// Returns whether to go on.
    fn handle(&mut self, event: WindowEvent) -> Result<bool> {
        let Some(scene) = &mut self.scene else { return Ok(true) };
        match (event, &self.arguments.picture) {
            (WindowEvent::CloseRequested, _) => return Ok(false),
            (WindowEvent::Resized(_), _) => scene.window.resize_surface(&scene.surface, &scene.context),
            (WindowEvent::RedrawRequested, Some(path)) => {
                scene.draw(STEPS_BEFORE_PICTURE)?;
                return scene.save(path).map(|()| false);
            }
            (WindowEvent::RedrawRequested, None) => {
                scene.draw(STEPS_PER_FRAME)?;
                scene.surface.swap_buffers(&scene.context)?;
                scene.window.request_redraw();
            }
            _ => {}
        }
        Ok(true)
    }

    fn end(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        (self.scene, self.outcome) = (None, outcome);
        event_loop.exit();
    }
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match Scene::new(event_loop) {
            Ok(scene) => self.scene.insert(scene).window.request_redraw(),
            Err(error) => self.end(event_loop, Err(error)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match self.handle(event) {
            Ok(true) => {}
            outcome => self.end(event_loop, outcome.map(drop)),
        }
    }
}

fn main() -> Result<()> {
    let mut application = Application { arguments: Arguments::parse(), scene: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut application)?;
    application.outcome
}
