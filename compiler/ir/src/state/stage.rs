//! The two stages, and the states that belong to each.

use super::State;

/// A programmable stage of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// The vertex shader.
    Vertex,
    /// The pixel shader, which WebGPU calls the fragment shader.
    Pixel,
}

impl Stage {
    /// The state that holds the stage's shader.
    pub fn shader_state(self) -> State {
        if self == Self::Vertex {
            State::VertexShader
        } else {
            State::PixelShader
        }
    }

    /// The states that hold the stage's `c`, `i` and `b` registers.
    pub fn constant_states(self) -> [State; 3] {
        use State::*;
        match self {
            Self::Vertex => [
                VertexShaderConstantF,
                VertexShaderConstantI,
                VertexShaderConstantB,
            ],
            Self::Pixel => [
                PixelShaderConstantF,
                PixelShaderConstantI,
                PixelShaderConstantB,
            ],
        }
    }
}
