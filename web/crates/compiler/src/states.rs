//! The device's states, and the JavaScript textures that they hold.

use std::rc::Rc;

use fxport_compiler::State;
use fxport_compiler::device::{self, Channels, Dimension, TextureDescription};
use wasm_bindgen::prelude::*;

use crate::effect::Effect;
use crate::{Result, failed, refused};

#[wasm_bindgen]
extern "C" {
    /// The package's `Texture`.
    #[wasm_bindgen(typescript_type = "object")]
    #[derive(Clone)]
    pub type TextureObject;

    #[wasm_bindgen(method, getter)]
    fn id(this: &TextureObject) -> f64;
    #[wasm_bindgen(method, getter)]
    fn dimension(this: &TextureObject) -> String;
    #[wasm_bindgen(method, getter)]
    fn format(this: &TextureObject) -> String;
    #[wasm_bindgen(method, getter, js_name = hasSrgbView)]
    fn has_srgb_view(this: &TextureObject) -> bool;
}

/// Keeps a JavaScript texture alive for as long as an effect or the states hold it.
#[derive(Clone)]
pub struct Texture {
    id: u64,
    description: TextureDescription,
    object: Rc<TextureObject>,
}

impl Texture {
    pub fn new(object: TextureObject) -> Self {
        let (format, has_srgb_view) = (object.format(), object.has_srgb_view());
        let has_srgb_format =
            matches!(&*format, "rgba8unorm" | "bgra8unorm") || format.ends_with("rgba-unorm");
        let description = TextureDescription {
            dimension: match &*object.dimension() {
                "cube" => Dimension::Cube,
                "3d" => Dimension::D3,
                _ => Dimension::D2,
            },
            channels: match format.split(|letter: char| letter.is_ascii_digit()).next() {
                Some("depth") => Channels::Shadow,
                Some("r") => Channels::Red,
                Some("rg") if format != "rg11b10ufloat" => Channels::RedGreen,
                _ => Channels::Rgba,
            },
            decodes_in_shader: has_srgb_format && !has_srgb_view,
            // A pipeline's layout says whether a texture can be filtered.
            host_bits: format.ends_with("32float").into(),
        };
        Self {
            id: object.id() as u64,
            description,
            object: object.into(),
        }
    }

    pub fn object(&self) -> TextureObject {
        TextureObject::clone(&self.object)
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl device::Texture for Texture {
    fn id(&self) -> u64 {
        self.id
    }

    fn description(&self) -> TextureDescription {
        self.description
    }
}

/// All that a Direct3D 9 device remembers between draws.
#[wasm_bindgen]
pub struct States(pub(crate) device::States<Texture>);

#[wasm_bindgen]
impl States {
    pub fn direct3d9() -> Self {
        Self(device::States::direct3d9())
    }

    #[wasm_bindgen(js_name = spriteBatch)]
    pub fn sprite_batch() -> Self {
        Self(device::States::sprite_batch())
    }

    pub fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    /// `key` is as an effect writes it: `CullMode`, `MinFilter[0]`.
    pub fn set(&mut self, key: &str, numbers: &[f64]) -> Result<()> {
        let (state, index) = State::from_key(key).map_err(failed)?;
        self.0.set_at(state, index, numbers).map_err(refused)
    }

    #[wasm_bindgen(js_name = setNamed)]
    pub fn set_named(&mut self, key: &str, value: &str) -> Result<()> {
        let (state, index) = State::from_key(key).map_err(failed)?;
        self.0
            .set_at(state, index, state.value_named(value).map_err(failed)?)
            .map_err(refused)
    }

    #[wasm_bindgen(js_name = setTexture)]
    pub fn set_texture(&mut self, register: u32, texture: Option<TextureObject>) -> Result<()> {
        self.0
            .set_texture(register, texture.map(Texture::new).as_ref())
            .map_err(refused)
    }

    pub fn apply(&mut self, effect: &mut Effect, pass: usize) -> Result<()> {
        self.0.apply(&mut effect.model, pass).map_err(refused)
    }

    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint()
    }

    #[wasm_bindgen(js_name = writesSrgb)]
    pub fn writes_srgb(&self) -> bool {
        self.0.block().is_set(State::SrgbWriteEnable, 0)
    }

    #[wasm_bindgen(js_name = blendConstant)]
    pub fn blend_constant(&self) -> Vec<f32> {
        self.0.blend_constant().into()
    }

    #[wasm_bindgen(js_name = stencilReference)]
    pub fn stencil_reference(&self) -> u8 {
        self.0.stencil_reference()
    }
}
