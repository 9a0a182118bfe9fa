//! An effect with its parameter values and its current technique.
//!
//! Invariant: a call that fails leaves the effect as it was.

use std::ffi::{CString, c_char, c_void};
use std::ptr::{self, NonNull};
use std::sync::{Arc, OnceLock};

use fxport_compiler::device::{self, Standard};
use fxport_compiler::{CompiledEffect, compile, compile_file};

use super::texture;
use crate::boundary::{
    Failure, Status, array, c_string, element, guard, invalid, pointer, required, status, text,
};
use crate::options::Options;

/// An effect, its parameter values and its current technique, like `ID3DXEffect`.
#[derive(Clone)]
pub struct Effect {
    pub(super) model: device::Effect,
    code: Arc<Code>,
}

/// What clones share.
struct Code {
    compiled: CompiledEffect,
    techniques: Vec<CString>,
    warnings: CString,
    reflection: OnceLock<CString>,
}

/// Compiles a file: source text or a compiled binary. `options` may be null; only those for reading count.
///
/// After `FXPORT_STATUS_OK`, `*effect` is yours to free. Otherwise it is null, and the last error has the messages.
///
/// # Safety
/// The string ends in NUL, and `effect` can be written to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_effect_load(
    path: *const c_char,
    options: Option<&Options>,
    effect: *mut *mut Effect,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        hand_out(effect, options, |options| {
            Ok(compile_file(text(path, "path")?, options)?)
        })
    }
}

/// The same for an effect held in memory. `path` names it in messages, and includes are found from it.
///
/// # Safety
/// The string ends in NUL, `content` points to `size` bytes, and `effect` can be written to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_effect_new(
    path: *const c_char,
    content: *const c_void,
    size: usize,
    options: Option<&Options>,
    effect: *mut *mut Effect,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        hand_out(effect, options, |options| {
            Ok(compile(
                text(path, "path")?,
                array::<u8>(content.cast(), size, "content")?,
                options,
            )?)
        })
    }
}

/// A copy with values of its own, which draws with the same programs. It is yours to free.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_effect_clone(effect: Option<&Effect>) -> Option<Box<Effect>> {
    guard(|| Ok(Box::new(required(effect, "effect")?.clone()))).ok()
}

/// Frees an effect. A device keeps the shaders and values that were applied to it.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_effect_free(effect: Option<Box<Effect>>) {
    let _ = guard(|| {
        drop(effect);
        Ok(())
    });
}

/// Compiles a file in place of the effect's code, and keeps the values, textures and technique that still fit.
///
/// If the file is rejected, the effect stays as it was. Otherwise the strings that it handed out are gone.
///
/// # Safety
/// The string ends in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_effect_reload(
    effect: Option<&mut Effect>,
    path: *const c_char,
    options: Option<&Options>,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string.
        let (effect, path) = (required(effect, "effect")?, unsafe { text(path, "path") }?);
        let newer = Effect::new(compile_file(
            path,
            &options.unwrap_or(&Options::default()).compile,
        )?);
        effect.model.reload(&newer.model);
        effect.code = newer.code;
        Ok(())
    })
}

/// The compiler's warnings as the command line prints them; "" if there are none.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_effect_warnings(effect: Option<&Effect>) -> *const c_char {
    pointer(|| Ok(required(effect, "effect")?.code.warnings.as_ptr()))
}

/// The JSON that `fxport reflect` prints: parameters, annotations, passes and states.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_effect_reflection(effect: Option<&Effect>) -> *const c_char {
    pointer(|| {
        let Code {
            compiled,
            reflection,
            ..
        } = &*required(effect, "effect")?.code;
        if let Some(json) = reflection.get() {
            return Ok(json.as_ptr());
        }
        let json = compiled.reflect()?.to_json();
        Ok(reflection.get_or_init(|| c_string(json)).as_ptr())
    })
}

/// How many techniques there are.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_effect_technique_count(effect: Option<&Effect>) -> usize {
    guard(|| Ok(required(effect, "effect")?.code.techniques.len())).unwrap_or(0)
}

/// A technique's name, which may be "". Null past the end.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_effect_technique_name(
    effect: Option<&Effect>,
    index: usize,
) -> *const c_char {
    pointer(|| Ok(element(&required(effect, "effect")?.code.techniques, index)?.as_ptr()))
}

/// Makes the technique with this name current. At first, the first one is.
///
/// # Safety
/// The string ends in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_effect_set_technique(
    effect: Option<&mut Effect>,
    name: *const c_char,
) -> Status {
    // SAFETY: the caller vouches for the string.
    status(|| Ok(model(effect)?.set_technique(unsafe { text(name, "name") }?)?))
}

/// Makes the technique at this index current.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_effect_set_technique_index(
    effect: Option<&mut Effect>,
    index: usize,
) -> Status {
    status(|| Ok(model(effect)?.set_technique_index(index)?))
}

/// How many passes the current technique has.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_effect_pass_count(effect: Option<&Effect>) -> usize {
    guard(|| Ok(required(effect, "effect")?.model.passes().len())).unwrap_or(0)
}

/// Sets a parameter's leading numbers whatever its shape, matrices row by row, like `SetFloatArray`.
///
/// `name` may be a path, such as `Lights[2].Colour`. The numbers are converted to the parameter's type.
///
/// # Safety
/// The string ends in NUL, and `values` points to `count` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_effect_set_floats(
    effect: Option<&mut Effect>,
    name: *const c_char,
    values: *const f32,
    count: usize,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string and the numbers.
        let (name, values) = unsafe { (text(name, "name")?, array(values, count, "values")?) };
        Ok(model(effect)?.set_numbers(name, values)?)
    })
}

/// The same with integers, like `SetIntArray` and `SetBoolArray`.
///
/// # Safety
/// The string ends in NUL, and `values` points to `count` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_effect_set_ints(
    effect: Option<&mut Effect>,
    name: *const c_char,
    values: *const i32,
    count: usize,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string and the numbers.
        let (name, values) = unsafe { (text(name, "name")?, array(values, count, "values")?) };
        Ok(model(effect)?.set_numbers(name, values)?)
    })
}

/// Sets a matrix, or an array's leading matrices, from `count` matrices of 4 × 4 laid out as `D3DMATRIX` is.
///
/// A smaller matrix takes the top left corner, as with `SetMatrixArray`.
///
/// # Safety
/// The string ends in NUL, and `values` points to 16 × `count` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_effect_set_matrices(
    effect: Option<&mut Effect>,
    name: *const c_char,
    values: *const f32,
    count: usize,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string and the numbers.
        let (name, values) = unsafe {
            (
                text(name, "name")?,
                array(values.cast::<Matrix>(), count, "values")?,
            )
        };
        Ok(model(effect)?.set(name, values)?)
    })
}

/// Reads a parameter's `count` leading numbers, matrices row by row.
///
/// # Safety
/// The string ends in NUL, and `values` has room for `count` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_effect_get_floats(
    effect: Option<&Effect>,
    name: *const c_char,
    values: *mut f32,
    count: usize,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string.
        let name = unsafe { text(name, "name") }?;
        let numbers = required(effect, "effect")?.model.numbers(name)?;
        if count > numbers.len() {
            return Err(invalid(format_args!(
                "`count` is {count}, but `{name}` has {}",
                numbers.len()
            )));
        }
        let values = required(NonNull::new(values), "values")?;
        // SAFETY: both have `count` numbers.
        unsafe { values.as_ptr().copy_from(numbers.as_ptr(), count) };
        Ok(())
    })
}

/// Binds one of your textures, or null, to a texture parameter or to a sampler.
///
/// `texture` is any pointer, and only comes back in draws. `kind` is an `FxportTextureKind`, and `format` an
/// `FxportTextureFormat`.
///
/// # Safety
/// The string ends in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_effect_set_texture(
    effect: Option<&mut Effect>,
    name: *const c_char,
    texture: *mut c_void,
    kind: i32,
    format: i32,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string.
        let (name, texture) = (
            unsafe { text(name, "name") }?,
            texture::handle(texture, kind, format)?,
        );
        Ok(model(effect)?.set_texture(name, texture.as_ref())?)
    })
}

/// Sets every parameter that has a standard semantic, such as `WorldViewProjection`, `Time` or `ViewportPixelSize`.
///
/// A null matrix is the identity. Times are in seconds, and sizes in pixels.
///
/// # Safety
/// Each matrix is null or points to 16 numbers, laid out as `D3DMATRIX` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_effect_set_standard(
    effect: Option<&mut Effect>,
    world: *const f32,
    view: *const f32,
    projection: *const f32,
    time: f32,
    elapsed_time: f32,
    viewport_width: u32,
    viewport_height: u32,
) -> Status {
    status(|| {
        let identity: Matrix =
            [0, 1, 2, 3].map(|row| [0, 1, 2, 3].map(|column| (row == column).into()));
        // SAFETY: the caller vouches for the matrices.
        let read =
            |matrix: *const f32| *unsafe { matrix.cast::<Matrix>().as_ref() }.unwrap_or(&identity);
        let standard = Standard::new()
            .world(read(world))
            .view(read(view))
            .projection(read(projection));
        let standard = standard
            .time(time, elapsed_time)
            .viewport(viewport_width, viewport_height);
        model(effect).map(|model| model.set_standard(&standard))
    })
}

type Matrix = [[f32; 4]; 4];

impl Effect {
    fn new(compiled: CompiledEffect) -> Self {
        let model = device::Effect::new(&compiled);
        let (techniques, warnings) = (
            model.techniques().map(c_string).collect(),
            compiled.warnings(),
        );
        let warnings = c_string(warnings.to_string());
        Self {
            model,
            code: Arc::new(Code {
                compiled,
                techniques,
                warnings,
                reflection: OnceLock::new(),
            }),
        }
    }
}

fn model(effect: Option<&mut Effect>) -> Result<&mut device::Effect, Failure> {
    Ok(&mut required(effect, "effect")?.model)
}

/// # Safety
/// `effect` is null or can be written to.
unsafe fn hand_out(
    effect: *mut *mut Effect,
    options: Option<&Options>,
    compile: impl FnOnce(&fxport_compiler::Options) -> Result<CompiledEffect, Failure>,
) -> Status {
    status(|| {
        let outcome = required(NonNull::new(effect), "effect")?;
        // SAFETY: the caller vouches for the pointer.
        unsafe { outcome.write(ptr::null_mut()) };
        let effect = Effect::new(compile(&options.unwrap_or(&Options::default()).compile)?);
        // SAFETY: as above.
        unsafe { outcome.write(Box::into_raw(Box::new(effect))) };
        Ok(())
    })
}
