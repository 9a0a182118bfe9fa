//! Links the program that the states call for, and describes its pipeline in WebGPU's words.

use fxport_compiler::device::pipeline::PipelineState;
use fxport_compiler::device::{
    self, AttributeKind, Dimension, DrawOptions, Primitive, ProgramSampler, Semantic, VertexElement,
};
use fxport_compiler::{Stage, State, Target};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::states::{States, TextureObject};
use crate::{Result, refused, rejected};

/// What a draw's vertices make.
#[wasm_bindgen]
pub enum Primitives {
    Triangles,
    Thin,
    Squares,
}

/// What a program depends on besides the states.
#[wasm_bindgen]
pub struct Draw(DrawOptions);

#[wasm_bindgen]
impl Draw {
    /// `plain_targets` has a bit for each colour target of 8-bit channels without sRGB.
    #[wasm_bindgen(constructor)]
    pub fn new(primitives: Primitives, targets: u8, plain_targets: u8, half_pixel: bool) -> Self {
        let mut options = DrawOptions::default();
        options.primitive = match primitives {
            Primitives::Triangles => Primitive::Triangles,
            Primitives::Thin => Primitive::Thin,
            Primitives::Squares => Primitive::Squares,
        };
        options.vertex_elements = Some(Vec::new());
        (options.color_targets, options.encodes_in_shader) = (Some(targets), plain_targets);
        // A browser adds a counter to every loop, which keeps the driver from unrolling it.
        (options.half_pixel, options.unroll) = (half_pixel, true);
        Self(options)
    }

    #[wasm_bindgen(js_name = addElement)]
    pub fn add_element(&mut self, semantic: &str, components: u8) {
        let element = VertexElement {
            semantic: Semantic::parse(semantic),
            kind: AttributeKind::Float,
            components,
        };
        self.0.vertex_elements.get_or_insert_default().push(element);
    }
}

/// A semantic in its one spelling, which ends in its index.
#[wasm_bindgen(js_name = spellSemantic)]
pub fn spell_semantic(semantic: &str) -> String {
    Semantic::parse(semantic).to_string()
}

/// A linked program.
#[wasm_bindgen]
pub struct Program {
    interface: device::Program,
    description: String,
}

#[wasm_bindgen]
impl Program {
    #[wasm_bindgen(constructor)]
    pub fn new(States(states): &States, draw: Draw) -> Result<Self> {
        let (interface, code) = states.link(&draw.0).map_err(refused)?;
        let files = device::to_target(&code, Target::Wgsl).map_err(rejected)?;
        let pipeline = states.pipeline_state();
        let write_mask =
            |target: usize| pipeline.write_masks[target] * (interface.targets >> target & 1);
        let description = json!({
            "label": interface.label,
            "code": files[0].text(),
            "attributes": Value::from_iter(interface.attributes.iter().map(Semantic::to_string)),
            "uniformSize": interface.uniform_size,
            "samplers": Value::from_iter(interface.samplers.iter().map(|own| sampler(states, own))),
            "blend": pipeline.blend,
            "writeMasks": Value::from_iter((0..4).map(write_mask)),
            "cullMode": pipeline.cull,
            "fillMode": format!("{:?}", pipeline.fill),
            "depthStencil": depth_stencil(&pipeline),
        });
        Ok(Self {
            interface,
            description: description.to_string(),
        })
    }

    /// The JSON of the package's `ProgramDescription`. It can be taken once.
    #[wasm_bindgen(js_name = takeDescription)]
    pub fn take_description(&mut self) -> String {
        std::mem::take(&mut self.description)
    }

    #[wasm_bindgen(js_name = isAlive)]
    pub fn is_alive(&self) -> bool {
        self.interface.is_alive()
    }

    pub fn uniforms(&self, states: &States, viewport: &[f32]) -> Vec<u8> {
        let mut bytes = vec![0; self.interface.uniform_size];
        let viewport = viewport
            .try_into()
            .expect("the package checks a viewport's length");
        self.interface
            .write_uniforms(&states.0, viewport, &mut bytes);
        bytes
    }

    /// What the sampler at this position reads.
    pub fn texture(&self, states: &States, position: usize) -> Option<TextureObject> {
        let sampler = &self.interface.samplers[position];
        Some(
            states
                .0
                .readable_texture(sampler.slot, sampler.dimension)?
                .object(),
        )
    }
}

fn sampler(states: &device::States<impl device::Texture>, sampler: &ProgramSampler) -> Value {
    let state = states.sampler_state(sampler.slot);
    json!({
        "name": sampler.name,
        "isVertex": sampler.stage == Stage::Vertex,
        "dimension": match sampler.dimension {
            Dimension::Cube => "cube",
            Dimension::D3 => "3d",
            _ => "2d",
        },
        "isSrgb": states.block().is_set(State::SrgbTexture, sampler.slot),
        "filters": state != state.unfiltered(),
        "descriptor": {
            "addressModeU": state.address[0],
            "addressModeV": state.address[1],
            "addressModeW": state.address[2],
            "magFilter": state.mag_filter,
            "minFilter": state.min_filter,
            "mipmapFilter": state.mipmap_filter,
            "lodMinClamp": state.lod_min_clamp(),
            "lodMaxClamp": state.lod_max_clamp(),
            "maxAnisotropy": state.max_anisotropy,
        },
    })
}

fn depth_stencil(PipelineState { depth, stencil, .. }: &PipelineState) -> Value {
    let mut state = json!({
        "depthCompare": depth.compare,
        "depthWriteEnabled": depth.write,
        "depthBiasSlopeScale": depth.slope_scale(),
    });
    if let Some(stencil) = stencil {
        state["stencilFront"] = json!(stencil.front);
        state["stencilBack"] = json!(stencil.back);
        state["stencilReadMask"] = stencil.read_mask.into();
        state["stencilWriteMask"] = stencil.write_mask.into();
    }
    state
}
