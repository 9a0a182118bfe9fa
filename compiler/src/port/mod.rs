//! Ports: an effect as one WGSL module for people to keep, and a short [manifest](Manifest) of what WGSL cannot say.
//!
//! [`port`] writes one. [`OpenedPort`] reads one back, also after edits by hand.
//!
//! Invariant: the manifest holds no offset and no binding, so the module is the only place to change those.

mod draws;
mod host;
mod json;
pub mod manifest;
mod parameters;
mod pipeline;
mod read;
mod samplers;

use fxport_back::wgsl;
use fxport_ir::diagnostic::{Diagnostics, Report};
use fxport_ir::effect::Technique;
use fxport_opt::Bindings;
pub use host::{HostLanguage, UnknownHostLanguage};
pub use manifest::Manifest;
pub use read::{Binding, OpenedPort, PortDraw, Resource, UniformBuffer};

use self::draws::{Draft, Draws};
use crate::budget::BudgetedEffect;
use crate::compile::CompiledEffect;
use crate::output::{Programs, TrackedStates, TranslateOptions, Translator};

/// Ports an effect.
///
/// ```
/// use fxport_compiler::{Options, PortOptions, compile, port};
///
/// let source = "float4 Red() : COLOR { return float4(1, 0, 0, 1); }
///               technique Fill { pass Only { PixelShader = compile ps_2_0 Red(); } }";
/// let ported = port(&compile("fill.fx", source, &Options::new())?, &PortOptions::new())?;
/// assert!(ported.wgsl().contains("@fragment"));
/// assert_eq!(ported.manifest().module, "fill.wgsl");
/// # Ok::<(), fxport_compiler::Diagnostics>(())
/// ```
pub fn port(effect: &CompiledEffect, options: &PortOptions) -> Result<Port, Diagnostics> {
    port_all(effect, options).map_err(|report| effect.sources.resolve(vec![report]))
}

/// What a caller can choose about a port.
#[derive(Clone, Debug, Default)]
pub struct PortOptions {
    host: TranslateOptions,
    modern: bool,
    module: Option<String>,
}

impl PortOptions {
    /// A port that draws what Direct3D 9 drew.
    pub fn new() -> Self {
        Self::default()
    }

    /// What to assume of the host. The targets do not count.
    pub fn host(mut self, host: TranslateOptions) -> Self {
        self.host = host;
        self
    }

    /// Leaves out those of Direct3D 9's oddities that new code would not have. See [`Port::warnings`].
    pub fn modern(mut self, modern: bool) -> Self {
        self.modern = modern;
        self
    }

    /// The name of the module's file, for the manifest. It is the effect's name with `.wgsl` at first.
    pub fn module_name(mut self, name: impl Into<String>) -> Self {
        self.module = Some(name.into());
        self
    }
}

/// An effect as one WGSL module and its manifest.
#[derive(Clone, Debug)]
pub struct Port {
    wgsl: String,
    manifest: Manifest,
    warnings: Diagnostics,
}

impl Port {
    /// The module's text.
    pub fn wgsl(&self) -> &str {
        &self.wgsl
    }

    /// The manifest. [`Manifest::to_json`] gives its text.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The places where the port may draw otherwise than the effect.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }
}

fn port_all(compiled: &CompiledEffect, options: &PortOptions) -> Result<Port, Report> {
    let host = options.host.clone().targets([]);
    if host.bindings == Bindings::Sdl3 {
        let report = Report::error("a port is WGSL, which cannot have SDL3's bindings");
        return Err(report.help("for SDL3, convert the effect to the targets spirv and msl"));
    }
    let (start, effect) = (TrackedStates::new(&host)?, &BudgetedEffect::new(compiled));
    let fixed_shaders = typed_arena::Arena::new();
    let mut translator = Translator::new(
        compiled,
        effect,
        Programs::new(effect, &host, &fixed_shaders),
    );
    let (mut labels, mut drafts) = (Vec::new(), Vec::new());
    for (index, technique) in effect.techniques.iter().enumerate() {
        let (mut device, mut assigned, mut passes) =
            (start.clone(), draws::Assigned::default(), Vec::new());
        for (position, pass) in technique.passes.iter().enumerate() {
            assigned.extend(pass.assignments().map(|it| ((it.state, it.index), it)));
            passes.push(
                translator.pass([index, position], &mut device, |programs, device| {
                    let program = programs.with_srgb_views(&device.states)?;
                    Draft::new(effect, device, &assigned, program, &programs.list[program])
                })?,
            );
            labels.resize(
                translator.programs.list.len(),
                label(technique, [index, position]),
            );
        }
        drafts.push(passes);
    }
    let mut ported = translator
        .programs
        .linker
        .port(effect, &labels, options.modern)?;
    ported.listing = ported.listing.bound(host.bindings);
    let module = wgsl::port(effect, ported)?;

    let stem = || {
        compiled
            .dependencies()
            .first()
            .and_then(|path| path.file_stem())
            .unwrap_or_default()
    };
    let name = options
        .module
        .clone()
        .unwrap_or_else(|| format!("{}.wgsl", stem().display()));
    let mut manifest = Manifest::new(name);
    let mut warnings = parameters::describe(effect, &module.buffers, &mut manifest);
    warnings.extend(Draws::new(effect, &module.programs, &mut manifest).describe(drafts));
    warnings.extend(module.differences);
    Ok(Port {
        wgsl: module.text,
        manifest,
        warnings: effect.sources.resolve(warnings),
    })
}

/// What a pass's entry points are named after.
fn label(technique: &Technique, [index, position]: [usize; 2]) -> String {
    let or_numbered = |name: &str, kind, number| {
        if name.is_empty() {
            format!("{kind}{number}")
        } else {
            name.into()
        }
    };
    let name = or_numbered(&technique.name, "technique", index);
    match &technique.passes[..] {
        [_] => name,
        passes => format!(
            "{name}_{}",
            or_numbered(&passes[position].name, "pass", position)
        ),
    }
}
