//! The states that passes and the host change, and what the host says of its vertices and targets.

use std::ffi::{c_char, c_void};
use std::ptr;

use fxport_compiler::device::identity::fingerprint;
use fxport_compiler::device::xna::{BlendState, DepthStencilState, RasterizerState, SamplerState};
use fxport_compiler::device::{self, AttributeKind, DrawOptions, Semantic, States, VertexElement};
use fxport_compiler::{Bindings, Stage, State, Target};

use super::prepared::Draws;
use super::{Draw, Effect, texture};
use crate::boundary::{Failure, Status, array, guard, invalid, pointer, required, status, text};

const MAX_COLOR_TARGETS: u32 = 4;
/// `MAXD3DDECLLENGTH`.
const MAX_ELEMENTS: usize = 64;
/// Deeper saving is surely a missing restore.
const MAX_SAVED_STATES: usize = 256;

/// Direct3D 9's device without a GPU: its states, textures, shaders and constants.
pub struct Device {
    states: States,
    saved: Vec<States>,
    options: DrawOptions,
    /// Stands for `options`.
    fingerprint: u64,
    viewport: Option<[f32; 4]>,
    draws: Draws,
}

/// What is drawn.
#[repr(i32)]
pub enum Primitive {
    /// Triangle lists and strips.
    Triangles = 0,
    /// Lines, and points of one pixel.
    Thin = 1,
    /// Points with a size. Step the vertex buffers once an instance, and draw a strip of four vertices for each.
    Squares = 2,
}

/// A device with Direct3D 9's default states, except that `Lighting` is off. It is yours to free.
///
/// `target` is the shaders' language, as for `fxport_options_add_target`, and `bindings` is as for
/// `fxport_options_set_bindings`.
///
/// # Safety
/// The strings end in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_device_new(
    target: *const c_char,
    bindings: *const c_char,
) -> Option<Box<Device>> {
    let new = || {
        // SAFETY: the caller vouches for the strings.
        let (target, bindings) = unsafe { (text(target, "target")?, text(bindings, "bindings")?) };
        let (target, bindings): (Target, Bindings) = (
            target.parse().map_err(invalid)?,
            bindings.parse().map_err(invalid)?,
        );
        if !target.takes(bindings) {
            return Err(invalid(format_args!(
                "the target {target} cannot have SDL3's bindings"
            )));
        }
        let (mut states, mut options) = (States::direct3d9(), DrawOptions::default());
        states.set(State::Lighting, false)?;
        options.color_targets = Some(1);
        let (fingerprint, draws) = (fingerprint(&options), Draws::new(target, bindings));
        Ok(Box::new(Device {
            states,
            saved: Vec::new(),
            options,
            fingerprint,
            viewport: None,
            draws,
        }))
    };
    guard(new).ok()
}

/// Frees a device, and all that it handed out.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_device_free(device: Option<Box<Device>>) {
    let _ = guard(|| {
        drop(device);
        Ok(())
    });
}

/// Says where you draw, in pixels. A draw needs it, for the shift to Direct3D 9's pixel centres.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_device_set_viewport(
    device: Option<&mut Device>,
    x: f32,
    y: f32,
    width: f32,
    height: f32,
) -> Status {
    status(|| {
        let viewport = [x, y, width, height];
        if !(viewport.iter().all(|number| number.is_finite()) && width > 0.0 && height > 0.0) {
            return Err(invalid(format_args!(
                "a viewport cannot be {width} × {height} at ({x}, {y})"
            )));
        }
        required(device, "device").map(|device| device.viewport = Some(viewport))
    })
}

/// Says what your vertices hold, as in "float3 POSITION, float2 TEXCOORD0, uint4 BLENDINDICES". A draw needs it.
///
/// Each type is the one in which your API hands the element to a shader: `float`, `int` or `uint`, with 1 to 4
/// components. An input that the layout lacks reads as it did in Direct3D 9.
///
/// # Safety
/// The string ends in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_device_set_vertex_layout(
    device: Option<&mut Device>,
    layout: *const c_char,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string.
        let elements = vertex_elements(unsafe { text(layout, "layout") }?)?;
        change_options(device, |options| options.vertex_elements = Some(elements))
    })
}

/// Says what is drawn, as an `FxportPrimitive`. At first it is triangles.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_device_set_primitive(
    device: Option<&mut Device>,
    primitive: i32,
) -> Status {
    status(|| {
        let all = [
            device::Primitive::Triangles,
            device::Primitive::Thin,
            device::Primitive::Squares,
        ];
        let known = all.get(primitive as usize);
        let &known =
            known.ok_or_else(|| invalid(format_args!("{primitive} is no `FxportPrimitive`")))?;
        change_options(device, |options| options.primitive = known)
    })
}

/// Says what you draw into. At first it is one 8-bit colour target and a depth and stencil buffer.
///
/// `wide_colors` has a bit for each colour target that is not of 8 bits, and so ignores `SrgbWriteEnable`.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_device_set_targets(
    device: Option<&mut Device>,
    color_count: u32,
    wide_colors: u32,
    has_depth: bool,
) -> Status {
    status(|| {
        if color_count > MAX_COLOR_TARGETS {
            return Err(invalid(format_args!(
                "`color_count` is {color_count}, over {MAX_COLOR_TARGETS}"
            )));
        }
        let colors = (1 << color_count) - 1;
        change_options(device, |options| {
            (options.color_targets, options.encodes_in_shader) =
                (Some(colors), colors & !wide_colors as u8);
            options.depth_target = has_depth;
        })
    })
}

/// Whether geometry shifts by half a pixel, to Direct3D 9's pixel centres. At first it does.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_device_set_half_pixel(
    device: Option<&mut Device>,
    half_pixel: bool,
) -> Status {
    status(|| change_options(device, |options| options.half_pixel = half_pixel))
}

/// Sets a state as `name[index] = values;` would in an effect, in Direct3D 9's numbers.
///
/// # Safety
/// The string ends in NUL, and `values` points to `count` numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_device_set_state(
    device: Option<&mut Device>,
    name: *const c_char,
    index: u32,
    values: *const f64,
    count: usize,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string and the numbers.
        let (name, values) = unsafe { (text(name, "name")?, array(values, count, "values")?) };
        let (state, index) = State::from_key(&format!("{name}[{index}]")).map_err(invalid)?;
        Ok(states(device)?.set_at(state, index, values)?)
    })
}

/// Sets one of XNA's presets, such as "BlendState.Additive" or "SamplerState.PointClamp". Only the last kind
/// heeds `sampler`.
///
/// # Safety
/// The string ends in NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fxport_device_set_preset(
    device: Option<&mut Device>,
    name: *const c_char,
    sampler: u32,
) -> Status {
    status(|| {
        // SAFETY: the caller vouches for the string.
        let (states, name) = (states(device)?, unsafe { text(name, "name") }?);
        match name {
            "BlendState.Opaque" => states.set_blend_state(BlendState::Opaque),
            "BlendState.AlphaBlend" => states.set_blend_state(BlendState::AlphaBlend),
            "BlendState.NonPremultiplied" => states.set_blend_state(BlendState::NonPremultiplied),
            "BlendState.Additive" => states.set_blend_state(BlendState::Additive),
            "DepthStencilState.Default" => {
                states.set_depth_stencil_state(DepthStencilState::Default)
            }
            "DepthStencilState.DepthRead" => {
                states.set_depth_stencil_state(DepthStencilState::DepthRead)
            }
            "DepthStencilState.None" => states.set_depth_stencil_state(DepthStencilState::None),
            "RasterizerState.CullNone" => states.set_rasterizer_state(RasterizerState::CullNone),
            "RasterizerState.CullClockwise" => {
                states.set_rasterizer_state(RasterizerState::CullClockwise)
            }
            "RasterizerState.CullCounterClockwise" => {
                states.set_rasterizer_state(RasterizerState::CullCounterClockwise)
            }
            "SamplerState.PointWrap" => {
                states.set_sampler_state(sampler, SamplerState::PointWrap)?
            }
            "SamplerState.PointClamp" => {
                states.set_sampler_state(sampler, SamplerState::PointClamp)?
            }
            "SamplerState.LinearWrap" => {
                states.set_sampler_state(sampler, SamplerState::LinearWrap)?
            }
            "SamplerState.LinearClamp" => {
                states.set_sampler_state(sampler, SamplerState::LinearClamp)?
            }
            "SamplerState.AnisotropicWrap" => {
                states.set_sampler_state(sampler, SamplerState::AnisotropicWrap)?
            }
            "SamplerState.AnisotropicClamp" => {
                states.set_sampler_state(sampler, SamplerState::AnisotropicClamp)?
            }
            _ => return Err(invalid(format_args!("XNA has no preset `{name}`"))),
        }
        Ok(())
    })
}

/// Binds a texture, or null, to a sampler register: 0 to 15, or 257 to 260 for the vertex stage.
///
/// The other arguments are those of `fxport_effect_set_texture`.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_device_set_texture(
    device: Option<&mut Device>,
    sampler: u32,
    texture: *mut c_void,
    kind: i32,
    format: i32,
) -> Status {
    status(|| {
        Ok(states(device)?
            .set_texture(sampler, texture::handle(texture, kind, format)?.as_ref())?)
    })
}

/// Returns both stages to fixed function.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_device_clear_shaders(device: Option<&mut Device>) -> Status {
    status(|| {
        let states = states(device)?;
        states.clear_shader(Stage::Vertex);
        states.clear_shader(Stage::Pixel);
        Ok(())
    })
}

/// Saves the states, textures and shaders, as `ID3DXEffect::Begin` does. Calls may nest 256 deep.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_device_save(device: Option<&mut Device>) -> Status {
    status(|| {
        let Device { states, saved, .. } = required(device, "device")?;
        if saved.len() == MAX_SAVED_STATES {
            return Err(invalid(format_args!(
                "{MAX_SAVED_STATES} sets of states are saved and not restored"
            )));
        }
        saved.push(states.clone());
        Ok(())
    })
}

/// Goes back to what was last saved, as `ID3DXEffect::End` does.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_device_restore(device: Option<&mut Device>) -> Status {
    status(|| {
        let Device { states, saved, .. } = required(device, "device")?;
        *states = saved.pop().ok_or_else(|| invalid("no states are saved"))?;
        Ok(())
    })
}

/// Applies a pass of the effect's current technique, with the values that its parameters have now.
///
/// This is `BeginPass` and `CommitChanges` in one. The states that the pass does not name stay as they are.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_device_apply(
    device: Option<&mut Device>,
    effect: Option<&mut Effect>,
    pass: usize,
) -> Status {
    status(|| Ok(states(device)?.apply(&mut required(effect, "effect")?.model, pass)?))
}

/// What a draw under the present states needs; null if it cannot be drawn.
///
/// The record, and all that it points to, lasts until this is next called for the device.
#[unsafe(no_mangle)]
pub extern "C" fn fxport_device_prepare_draw(device: Option<&mut Device>) -> *const Draw {
    pointer(|| {
        let Device {
            states,
            options,
            fingerprint,
            viewport,
            draws,
            ..
        } = required(device, "device")?;
        let viewport =
            viewport.ok_or_else(|| invalid("a draw needs `fxport_device_set_viewport`"))?;
        if options.vertex_elements.is_none() {
            return Err(invalid("a draw needs `fxport_device_set_vertex_layout`"));
        }
        draws
            .get(
                states.fingerprint() ^ *fingerprint,
                states,
                options,
                &viewport,
            )
            .map(ptr::from_ref)
    })
}

fn states(device: Option<&mut Device>) -> Result<&mut States, Failure> {
    Ok(&mut required(device, "device")?.states)
}

fn change_options(
    device: Option<&mut Device>,
    change: impl FnOnce(&mut DrawOptions),
) -> Result<(), Failure> {
    let device = required(device, "device")?;
    change(&mut device.options);
    device.fingerprint = fingerprint(&device.options);
    Ok(())
}

fn vertex_elements(layout: &str) -> Result<Vec<VertexElement>, Failure> {
    let mut elements = Vec::<VertexElement>::new();
    for text in layout
        .split(',')
        .map(str::trim)
        .filter(|text| !text.is_empty())
    {
        let element = vertex_element(text).ok_or_else(|| {
            invalid(format_args!(
                "`{text}` is no vertex element like `float2 TEXCOORD0`"
            ))
        })?;
        if elements
            .iter()
            .any(|earlier| earlier.semantic == element.semantic)
        {
            return Err(invalid(format_args!(
                "the vertex layout has `{}` twice",
                element.semantic
            )));
        }
        if elements.len() == MAX_ELEMENTS {
            return Err(invalid(format_args!(
                "a vertex layout has at most {MAX_ELEMENTS} elements"
            )));
        }
        elements.push(element);
    }
    Ok(elements)
}

fn vertex_element(text: &str) -> Option<VertexElement> {
    let [ty, semantic] = text.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let (scalar, count) = ty.split_at(ty.find(['1', '2', '3', '4']).unwrap_or(ty.len()));
    let kind = match scalar {
        "float" => AttributeKind::Float,
        "int" => AttributeKind::Sint,
        "uint" => AttributeKind::Uint,
        _ => return None,
    };
    let components = if count.is_empty() {
        1
    } else {
        count.parse().ok().filter(|&count| count <= 4)?
    };
    Some(VertexElement {
        semantic: Semantic::parse(semantic),
        kind,
        components,
    })
}
