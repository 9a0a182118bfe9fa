//! The settings of a compilation, one function each.
//!
//! Invariant: a setter that fails leaves the options as they were.

use std::ffi::{c_char, c_void};
use std::mem;
use std::sync::Arc;

use fxport_compiler::{self as compiler, State, Target, TranslateOptions};

use crate::boundary::{Failure, Status, array, invalid, required, status, text};
use crate::include::{HostFiles, IncludeCallback};

/// Settings for any number of compilations, which may run on several threads at once.
#[derive(Default)]
pub struct Options {
    pub(crate) compile: compiler::Options,
    pub(crate) translate: TranslateOptions,
    targets: Vec<Target>,
}

/// No macros, includes read from disk, and WGSL as the one target.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_options_new() -> Box<Options> {
    Box::default()
}

/// Frees options. Compilations made with them live on.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_options_free(options: Option<Box<Options>>) {
    drop(options);
}

/// Defines a macro, like fxc's `/D`.
///
/// # Safety
/// The strings end in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_options_define(
    options: Option<&mut Options>,
    name: *const c_char,
    value: *const c_char,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the strings.
        let (name, value) = unsafe { (text(name, "name")?, text(value, "value")?) };
        if !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            return Err(invalid(
                "a macro's name starts with a letter or an underscore",
            ));
        }
        change_compile(options, |options| options.define(name, value))
    })
}

/// Adds a folder to search for includes, after those of the including files.
///
/// # Safety
/// The string ends in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_options_add_include_folder(
    options: Option<&mut Options>,
    folder: *const c_char,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string.
        let folder = unsafe { text(folder, "folder") }?;
        change_compile(options, |options| options.include_folder(folder))
    })
}

/// Reads includes through `callback`, and nothing from disk. `user_data` is passed on to it, and may be null.
///
/// # Safety
/// The callback neither throws nor jumps out. If threads share these options, it can run on them at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_options_set_include_callback(
    options: Option<&mut Options>,
    callback: IncludeCallback,
    user_data: *mut c_void,
) -> Status {
    status(|| {
        let files = HostFiles {
            callback: required(callback, "callback")?,
            user_data,
        };
        change_compile(options, |options| options.file_system(Arc::new(files)))
    })
}

/// Compiles one function as a bare shader for a profile such as "ps_2_0", like fxc's `/E` and `/T`.
///
/// # Safety
/// The strings end in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_options_set_entry(
    options: Option<&mut Options>,
    function: *const c_char,
    profile: *const c_char,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the strings.
        let (function, profile) =
            unsafe { (text(function, "function")?, text(profile, "profile")?) };
        change_compile(options, |options| options.entry(function, profile))
    })
}

/// Makes `row_major` the default packing, like fxc's `/Zpr`.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_options_set_row_major(
    options: Option<&mut Options>,
    row_major: bool,
) -> Status {
    status(|| change_compile(options, |options| options.row_major(row_major)))
}

/// Sets the encoding of source files that have no byte-order mark, such as "shift_jis". It starts as "utf-8".
///
/// # Safety
/// The string ends in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_options_set_encoding(
    options: Option<&mut Options>,
    label: *const c_char,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string.
        let encoding = unsafe { text(label, "label") }?.parse().map_err(invalid)?;
        change_compile(options, |options| options.encoding(encoding))
    })
}

/// Adds a language to write: "wgsl", "spirv", "glsl", "glsl-es", "msl", "hlsl", "fxb", "xnb" or "cso". The first replaces the default.
///
/// # Safety
/// The string ends in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_options_add_target(
    options: Option<&mut Options>,
    target: *const c_char,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string.
        let target = unsafe { text(target, "target") }?
            .parse()
            .map_err(invalid)?;
        let options = required(options, "options")?;
        options.targets.push(target);
        let targets = options.targets.clone();
        change_translate(Some(options), |options| options.targets(targets))
    })
}

/// Says where resources are bound: "wgpu", which is the default, "bevy", "bevy2d", "sdl3", or groups as in "1,2".
///
/// # Safety
/// The string ends in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_options_set_bindings(
    options: Option<&mut Options>,
    bindings: *const c_char,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string.
        let bindings = unsafe { text(bindings, "bindings") }?
            .parse()
            .map_err(invalid)?;
        change_translate(options, |options| options.bindings(bindings))
    })
}

/// Whether geometry shifts by half a pixel, to Direct3D 9's pixel centres. At first it does.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_options_set_half_pixel(
    options: Option<&mut Options>,
    half_pixel: bool,
) -> Status {
    status(|| change_translate(options, |options| options.half_pixel(half_pixel)))
}

/// Sets a state that each technique starts from, as `name[index] = values;` would, in Direct3D 9's numbers.
///
/// # Safety
/// The string ends in NUL, and `values` points to `count` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_options_set_state(
    options: Option<&mut Options>,
    name: *const c_char,
    index: u32,
    values: *const f64,
    count: usize,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string and the numbers.
        let (name, values) = unsafe { (text(name, "name")?, array(values, count, "values")?) };
        let (state, index) = State::from_key(&format!("{name}[{index}]")).map_err(invalid)?;
        if values.is_empty() {
            return Err(invalid(format_args!("`{name}` needs a value")));
        }
        change_translate(options, |options| options.state(state, index, values))
    })
}

fn change_compile(
    options: Option<&mut Options>,
    change: impl FnOnce(compiler::Options) -> compiler::Options,
) -> Result<(), Failure> {
    required(options, "options")
        .map(|options| options.compile = change(mem::take(&mut options.compile)))
}

fn change_translate(
    options: Option<&mut Options>,
    change: impl FnOnce(TranslateOptions) -> TranslateOptions,
) -> Result<(), Failure> {
    required(options, "options")
        .map(|options| options.translate = change(mem::take(&mut options.translate)))
}
