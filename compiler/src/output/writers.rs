//! Writes a translation's programs in each target language.

use fxport_back::naga::{check, lower, translate};
use fxport_back::wgsl;
use fxport_ir::diagnostic::{Diagnostics, Report};
use fxport_ir::effect::Stage;
use fxport_ir::source::SourceMap;
use fxport_opt::{Bindings, Linked, Listing};

use super::target::{admit, parts, through_naga};
use super::{OutputFile, Target};

/// On Vulkan, SDL3 binds only this much of what is pushed to a uniform slot.
const SDL3_UNIFORM_BYTES: u32 = 4096;

/// naga's validator takes time and memory for each pair of a function and a global, so its modules stay small.
const PROGRAMS_CHECKED_TOGETHER: usize = 64;

/// Writes the code of a program that [`States::link`](fxport_device::States::link) gave.
///
/// That is one file, or for GLSL one for each stage.
pub fn to_target(code: &Linked, target: Target) -> Result<Vec<OutputFile>, Diagnostics> {
    to_target_with(code, target, Bindings::WGPU)
}

/// The same with the host's bindings. For SDL3, SPIR-V too has a file for each stage.
pub fn to_target_with(
    code: &Linked,
    target: Target,
    bindings: Bindings,
) -> Result<Vec<OutputFile>, Diagnostics> {
    admit(target, bindings).map_err(without_places)?;
    let mut files = Vec::from_iter(files(&[target], bindings, "program"));
    write(code, bindings, &mut files, |_| Ok(()))
        .map(|()| files)
        .map_err(without_places)
}

/// The same code as a validated module of naga, which wgpu takes without parsing.
pub fn to_naga(code: &Linked) -> Result<naga::Module, Diagnostics> {
    lower(&code.module, &code.listing(0..1))
        .map(|it| it.module)
        .map_err(without_places)
}

/// A linked program's code, for a host that has wgpu validate it.
#[doc(hidden)]
pub struct Unvalidated<'a>(&'a Linked, Listing);

impl<'a> Unvalidated<'a> {
    pub fn new(code: &'a Linked, bindings: Bindings) -> Self {
        Self(code, code.listing(0..1).bound(bindings))
    }

    pub fn wgsl(&self) -> String {
        wgsl::print(&self.0.module, &self.1)
    }

    /// A module of one stage. Given both in one, wgpu would copy, trim and validate it again for each.
    pub fn naga(&self, stage: Stage) -> naga::Module {
        // Like wgpu by default, only a debug build passes names on to the driver.
        let listing = self.0.stage_listing(&self.1, stage);
        translate(&self.0.module, &listing, cfg!(debug_assertions))
    }

    pub fn nests_deeply(&self) -> bool {
        self.1.nests_deeply(&self.0.module)
    }
}

/// A back end's failures have no place in the effect.
fn without_places(report: Report) -> Diagnostics {
    SourceMap::default().resolve(vec![report])
}

/// A program's files, still empty.
pub(super) fn files(
    targets: &[Target],
    bindings: Bindings,
    stem: &str,
) -> impl Iterator<Item = OutputFile> {
    targets.iter().flat_map(move |&target| {
        let file = move |&(ending, stage)| OutputFile {
            name: format!("{stem}.{ending}"),
            target: Some(target),
            stage,
            content: Vec::new(),
        };
        parts(target, bindings).iter().map(file)
    })
}

/// Fills the files of all programs, which lie in the programs' order.
pub(super) fn write(
    linked: &Linked,
    bindings: Bindings,
    files: &mut [OutputFile],
    spend: impl Fn(usize) -> Result<(), Report>,
) -> Result<(), Report> {
    let count = linked.program_count();
    // naga's writers need a module for each program, since each has its own uniform buffer. Otherwise
    // programs are validated together, in a module in which each function stands once.
    let needs_modules = files.iter().any(|file| file.target != Some(Target::Wgsl));
    if !needs_modules {
        for first in (0..count).step_by(PROGRAMS_CHECKED_TOGETHER) {
            let programs = first..count.min(first + PROGRAMS_CHECKED_TOGETHER);
            check(&linked.module, &linked.listing(programs))?;
        }
    }
    let files_each = (files.len() / count.max(1)).max(1);
    wgsl::with_printer(&linked.module, count, |print| {
        for (index, files) in files.chunks_mut(files_each).enumerate() {
            let listing = linked.listing(index..index + 1).bound(bindings);
            let module = needs_modules
                .then(|| lower(&linked.module, &listing))
                .transpose()?;
            for file in files {
                if bindings == Bindings::Sdl3 && file.target == Some(Target::Spirv) {
                    fit_sdl3(&listing, &file.name)?;
                }
                file.content = match (file.target, &module) {
                    (Some(target), Some(module)) if target != Target::Wgsl => {
                        through_naga(module, target, file.stage, bindings, linked.readers(index))?
                    }
                    _ => print(&listing).into(),
                };
                spend(file.content.len() / 32)?;
            }
        }
        Ok(())
    })
}

/// The uniforms past SDL3's limit would read as zero.
fn fit_sdl3(listing: &Listing, file: &str) -> Result<(), Report> {
    match listing.buffers.iter().find(|buffer| buffer.size > SDL3_UNIFORM_BYTES) {
        Some(buffer) => Err(Report::error(format!(
            "{file} has {} bytes of uniforms, and SDL3 binds at most {SDL3_UNIFORM_BYTES} on Vulkan",
            buffer.size
        ))
        .help("shorten an array of parameters; each vector and each row of a matrix takes 16 bytes")),
        None => Ok(()),
    }
}
