//! Reads a port back from its manifest and its WGSL, whatever a person has made of them.
//!
//! Invariant: every offset and binding comes from the WGSL, and every name in an [`OpenedPort`] is resolved.

mod draws;
mod effect;
mod uniforms;

use std::error::Error;
use std::iter::successors;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use draws::{Binding, PortDraw, Resource};
use fxport_front::Options;
use fxport_ir::diagnostic::{Diagnostics, Report};
use fxport_ir::limits::MAX_FILE_BYTES;
use fxport_ir::source::{SourceFile, SourceMap, Span};
use fxport_ir::with_deep_stack;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use serde::Deserialize;
pub use uniforms::UniformBuffer;

use super::manifest::{Manifest, VERSION};
use crate::compile::CompiledEffect;

/// Far more than any device allows in a uniform buffer.
const MAX_BUFFER_BYTES: u32 = 4 << 20;

/// A port that is ready to draw.
#[derive(Debug)]
#[non_exhaustive]
pub struct OpenedPort {
    /// An effect with the port's parameters, techniques and passes, but without shaders or states.
    pub effect: CompiledEffect,
    /// The validated module.
    pub module: naga::Module,
    /// The module's uniform buffers.
    pub buffers: Vec<UniformBuffer>,
    /// For each technique and pass: its usual draw, and then its alternatives.
    pub draws: Vec<Vec<Vec<PortDraw>>>,
}

/// A port's two files, parsed.
struct Parsed {
    manifest: Manifest,
    module: naga::Module,
    info: ModuleInfo,
    manifest_text: Text,
    module_text: Text,
}

/// A file in the address space of spans.
struct Text {
    file: Arc<SourceFile>,
    start: u32,
}

impl OpenedPort {
    /// Reads a manifest and the module that it names, through the file system of `options`.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Diagnostics> {
        let (path, mut sources) = (path.as_ref(), options.source_map(path.as_ref()));
        let read = |file: &Path| {
            let bytes = options.read_named(path, file, MAX_FILE_BYTES);
            let bytes = bytes
                .map_err(|error| Report::error(format!("cannot read {}: {error}", file.display())));
            Ok(String::from_utf8_lossy(&bytes?).into())
        };
        match Parsed::new(path, &mut sources, read) {
            Ok(parsed) => parsed.resolve(sources),
            Err(report) => Err(sources.resolve(vec![report])),
        }
    }

    /// Reads a port held in memory. `path` names its manifest in messages.
    pub fn from_text(
        path: impl AsRef<Path>,
        manifest: &str,
        wgsl: &str,
    ) -> Result<Self, Diagnostics> {
        let (path, mut sources) = (path.as_ref(), Options::new().source_map(path.as_ref()));
        match Parsed::new(path, &mut sources, |file| {
            Ok(if file == path { manifest } else { wgsl }.into())
        }) {
            Ok(parsed) => parsed.resolve(sources),
            Err(report) => Err(sources.resolve(vec![report])),
        }
    }
}

impl Parsed {
    fn new(
        path: &Path,
        sources: &mut SourceMap,
        read: impl Fn(&Path) -> Result<String, Report>,
    ) -> Result<Self, Report> {
        let manifest_text = Text::new(sources, path.into(), read(path)?);
        let manifest = parse_manifest(&manifest_text)?;
        let path = path.parent().unwrap_or(path).join(&manifest.module);
        let wgsl = read(&path).map_err(|report| report.at(manifest_text.find("module")))?;
        sources.dependencies.push(path.clone());
        let module_text = Text::new(sources, path, wgsl);
        let (module, info) = with_deep_stack(|| parse_module(&module_text))?;
        Ok(Self {
            manifest,
            module,
            info,
            manifest_text,
            module_text,
        })
    }

    fn resolve(self, sources: SourceMap) -> Result<OpenedPort, Diagnostics> {
        let resolved = effect::build(&self).and_then(|(effect, members)| {
            let buffers = uniforms::buffers(&self, &effect, &members);
            let draws = draws::resolve(&self, &effect, &buffers)?;
            Ok((effect, buffers, draws))
        });
        let (mut effect, buffers, draws) =
            resolved.map_err(|report| sources.resolve(vec![report]))?;
        effect.sources = sources;
        Ok(OpenedPort {
            effect: CompiledEffect(effect.into()),
            module: self.module,
            buffers,
            draws,
        })
    }

    /// An error at the first string of the manifest that reads `name`.
    fn fault(&self, name: &str, message: String) -> Report {
        Report::error(message).at(self.manifest_text.find(name))
    }

    fn global_span(&self, global: naga::Handle<naga::GlobalVariable>) -> Span {
        self.module_text
            .span(self.module.global_variables.get_span(global))
    }
}

fn parse_manifest(text: &Text) -> Result<Manifest, Report> {
    #[derive(Deserialize)]
    #[serde(expecting = "a port's manifest")]
    struct Version {
        port: u32,
    }

    let report = |error: serde_json::Error| {
        let line = text
            .file
            .line_starts()
            .get(error.line().saturating_sub(1))
            .copied()
            .unwrap_or(0);
        let at = text.start
            + (line + error.column().saturating_sub(1) as u32).min(text.file.text.len() as u32);
        let message = error.to_string();
        Report::error(
            message
                .rsplit_once(" at line ")
                .map_or(&*message, |parts| parts.0),
        )
        .at(Span::new(at, at))
    };
    // The version is checked first, since a later one may have other keys.
    match serde_json::from_str(&text.file.text).map_err(report)? {
        Version { port: VERSION } => serde_json::from_str(&text.file.text).map_err(report),
        Version { port } => Err(Report::error(format!(
            "this fxport reads ports of version {VERSION}, not {port}"
        ))
        .at(text.find("port"))),
    }
}

fn parse_module(text: &Text) -> Result<(naga::Module, ModuleInfo), Report> {
    let module = naga::front::wgsl::parse_str(&text.file.text).map_err(|error| {
        let report = Report::error(error.message());
        let report = error.labels().fold(report, |report, (span, label)| {
            report.label(text.span(span), label)
        });
        error.notes().take(1).fold(report, Report::help)
    })?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    let info = info.map_err(|error| {
        // The innermost cause and the innermost place say the most.
        let cause = successors(Some(&error as &dyn Error), |&error| error.source()).last();
        let place = error
            .spans()
            .last()
            .map_or(Span::NONE, |(span, _)| text.span(*span));
        Report::error(cause.map(ToString::to_string).unwrap_or_default())
            .label(place, error.to_string())
    })?;
    for (handle, global) in module.global_variables.iter() {
        if module.types[global.ty].inner.size(module.to_ctx()) > MAX_BUFFER_BYTES {
            let report =
                Report::error(format!("a variable is limited to {MAX_BUFFER_BYTES} bytes"));
            return Err(report.at(text.span(module.global_variables.get_span(handle))));
        }
    }
    Ok((module, info))
}

impl Text {
    fn new(sources: &mut SourceMap, path: PathBuf, text: String) -> Self {
        let text = text
            .strip_prefix('\u{feff}')
            .map_or_else(|| text.clone(), Into::into);
        let file = Arc::new(SourceFile::new(path, text));
        let start = sources
            .add_file(file.clone(), Span::NONE)
            .expect("two files leave addresses to spare");
        Self { file, start }
    }

    fn span(&self, span: naga::Span) -> Span {
        span.to_range().map_or(Span::NONE, |at| {
            Span::new(self.start + at.start as u32, self.start + at.end as u32)
        })
    }

    /// The first JSON string that reads `name`, or else the file's start.
    fn find(&self, name: &str) -> Span {
        let string = serde_json::Value::from(name).to_string();
        let (start, length) = self
            .file
            .text
            .find(&string)
            .map_or((0, 0), |start| (start, string.len()));
        Span::new(
            self.start + start as u32,
            self.start + (start + length) as u32,
        )
    }
}
