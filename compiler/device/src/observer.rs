//! Lets a tool follow a pass as it is applied. The manifest uses this to tell what a draw depends on.

use fxport_ir::Id;
use fxport_ir::diagnostic::Report;
use fxport_ir::effect::{EffectData, Handle, Parameter, Stage};
use fxport_ir::state::State;
use fxport_opt::{ShaderSource, ShaderUsage};

/// Takes part in [`States::apply_observed`](super::States::apply_observed). `()` observes nothing, at no cost.
pub trait Observer {
    /// Finds out what a shader uses, the first time that the effect sets it.
    fn usage(&mut self, effect: &EffectData, shader: Handle) -> Result<ShaderUsage, Report> {
        let shader = effect.shader(shader).expect("only shaders are examined");
        fxport_opt::usage(ShaderSource { effect, shader })
    }

    /// A shader to set in place of the one that an expression would choose.
    fn chosen_shader(&self, _stage: Stage) -> Option<Handle> {
        None
    }

    /// Hears that some slots of a state were set, by an expression that reads `inputs` or by a constant.
    fn assigned(&mut self, _state: State, _first: u32, _slots: usize, _inputs: &[Id<Parameter>]) {}

    /// Hears of work that was done, and may stop the pass with an error.
    fn spend(&mut self, _operations: usize) -> Result<(), Report> {
        Ok(())
    }
}

impl Observer for () {}
