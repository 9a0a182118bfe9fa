//! Compiling, and reading the outcome.
//!
//! Invariant: a compilation never changes what it has handed out, so any number of threads may read it.

use std::ffi::{CString, c_char, c_void};
use std::ptr;
use std::sync::OnceLock;

use fxport_compiler::{CompiledEffect, DiagnosticFormat, compile, translate};

use crate::boundary::{
    Failure, Status, array, c_string, element, guard, pointer, required, status, text,
};
use crate::options::Options;
use crate::records::{Diagnostic, File, Storage};

/// The files and diagnostics of one effect.
pub struct Compilation {
    /// Absent if it was rejected.
    effect: Option<CompiledEffect>,
    files: Vec<File>,
    diagnostics: Vec<Diagnostic>,
    messages: *const c_char,
    /// Made when it is first asked for, since the manifest is enough for most hosts.
    reflection: OnceLock<CString>,
    _storage: Storage,
}

/// Compiles an effect held in memory: source text or a compiled binary. `path` names it in diagnostics, and
/// includes are found from it.
///
/// After `FXPORT_STATUS_OK` or `FXPORT_STATUS_REJECTED`, `*compilation` is yours to free. Otherwise it is null.
///
/// # Safety
/// The string ends in NUL, `content` points to `size` bytes, and `compilation` can be written to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_compile(
    path: *const c_char,
    content: *const c_void,
    size: usize,
    options: Option<&Options>,
    compilation: *mut *mut Compilation,
) -> Status {
    status(|| {
        let outcome = required(ptr::NonNull::new(compilation), "compilation")?;
        // SAFETY: the caller vouches for the pointers.
        let (path, content) = unsafe {
            outcome.write(ptr::null_mut());
            (text(path, "path")?, array(content.cast(), size, "content")?)
        };
        let compilation = Compilation::new(path, content, required(options, "options")?);
        let verdict = compilation.effect().map(drop);
        // SAFETY: as above.
        unsafe { outcome.write(Box::into_raw(Box::new(compilation))) };
        verdict
    })
}

/// Frees a compilation, and all that it handed out.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_compilation_free(compilation: Option<Box<Compilation>>) {
    let _ = guard(|| {
        drop(compilation);
        Ok(())
    });
}

/// How many files there are: none for a rejected effect.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_compilation_file_count(compilation: Option<&Compilation>) -> usize {
    guard(|| Ok(required(compilation, "compilation")?.files.len())).unwrap_or(0)
}

/// One of the files that `fxport convert` would write, of which the manifest is the last. Null past the end.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_compilation_file(
    compilation: Option<&Compilation>,
    index: usize,
) -> *const File {
    pointer(|| element(&required(compilation, "compilation")?.files, index).map(ptr::from_ref))
}

/// The JSON that says how to draw with the files. Null for a rejected effect.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_compilation_manifest(compilation: Option<&Compilation>) -> *const c_char {
    pointer(|| {
        let manifest = required(compilation, "compilation")?.files.last();
        Ok(manifest.ok_or_else(rejected)?.content.cast())
    })
}

/// The JSON that `fxport reflect` prints: parameters, annotations, passes and states. Null for a rejected effect.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_compilation_reflection(
    compilation: Option<&Compilation>,
) -> *const c_char {
    pointer(|| required(compilation, "compilation")?.reflection())
}

/// How many errors and warnings there are.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_compilation_diagnostic_count(compilation: Option<&Compilation>) -> usize {
    guard(|| Ok(required(compilation, "compilation")?.diagnostics.len())).unwrap_or(0)
}

/// One error or warning. Null past the end.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_compilation_diagnostic(
    compilation: Option<&Compilation>,
    index: usize,
) -> *const Diagnostic {
    pointer(|| {
        element(&required(compilation, "compilation")?.diagnostics, index).map(ptr::from_ref)
    })
}

/// All errors and warnings as the command line prints them, with their source lines; "" if there are none.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_compilation_messages(compilation: Option<&Compilation>) -> *const c_char {
    pointer(|| Ok(required(compilation, "compilation")?.messages))
}

impl Compilation {
    fn new(path: &str, content: &[u8], options: &Options) -> Self {
        let mut storage = Storage::default();
        let (mut effect, mut files, mut diagnostics) = (None, Vec::new(), Vec::new());
        match compile(path, content, &options.compile) {
            Ok(compiled) => {
                diagnostics.extend(compiled.warnings());
                match translate(&compiled, &options.translate) {
                    Ok(translation) => {
                        files.extend(translation.files().iter().map(|file| storage.file(file)));
                        effect = Some(compiled);
                    }
                    Err(errors) => diagnostics.extend(errors),
                }
            }
            Err(errors) => diagnostics.extend(errors),
        }
        let messages: String = diagnostics
            .iter()
            .map(|each| each.render(DiagnosticFormat::Plain))
            .collect();
        Self {
            effect,
            files,
            diagnostics: diagnostics
                .iter()
                .map(|diagnostic| storage.diagnostic(diagnostic))
                .collect(),
            messages: storage.text(messages),
            reflection: OnceLock::new(),
            _storage: storage,
        }
    }

    fn effect(&self) -> Result<&CompiledEffect, Failure> {
        self.effect.as_ref().ok_or_else(rejected)
    }

    fn reflection(&self) -> Result<*const c_char, Failure> {
        if let Some(json) = self.reflection.get() {
            return Ok(json.as_ptr());
        }
        let reflection = self.effect()?.reflect()?;
        Ok(self
            .reflection
            .get_or_init(|| c_string(reflection.to_json()))
            .as_ptr())
    }
}

fn rejected() -> Failure {
    Failure {
        status: Status::Rejected,
        message: "the effect has errors; see its diagnostics".into(),
    }
}
