//! What a caller can choose about a translation.

use fxport_ir::state::State;
use fxport_opt::Bindings;

use super::Target;

/// The languages to write, and what to assume of the host.
#[derive(Clone, Debug)]
pub struct TranslateOptions {
    pub(super) targets: Vec<Target>,
    pub(crate) bindings: Bindings,
    pub(super) half_pixel: bool,
    pub(super) unroll: bool,
    pub(super) states: Vec<(State, u32, Vec<f64>)>,
}

impl Default for TranslateOptions {
    fn default() -> Self {
        Self {
            targets: vec![Target::Wgsl],
            bindings: Bindings::WGPU,
            half_pixel: true,
            unroll: false,
            states: Vec::new(),
        }
    }
}

impl TranslateOptions {
    /// WGSL, Direct3D 9's pixel centres, and its default states except that `Lighting` is off.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the languages to write. With none, every pass is still linked and validated.
    pub fn targets(mut self, targets: impl IntoIterator<Item = Target>) -> Self {
        self.targets = targets.into_iter().collect();
        self.targets.sort();
        self.targets.dedup();
        self
    }

    /// Where the uniform buffer, the textures and the samplers are bound. The manifest says the same.
    ///
    /// [`Bindings::Sdl3`] goes only with SPIR-V and MSL.
    pub fn bindings(mut self, bindings: Bindings) -> Self {
        self.bindings = bindings;
        self
    }

    /// Whether geometry shifts by half a pixel, to Direct3D 9's pixel centres.
    ///
    /// Turn it off if the host no longer makes its own half-texel correction.
    pub fn half_pixel(mut self, half_pixel: bool) -> Self {
        self.half_pixel = half_pixel;
        self
    }

    /// Whether short loops of constants are written out, as the runtime has them.
    ///
    /// wgpu and browsers add a counter to every loop, which keeps drivers from unrolling it. Unrolled shaders
    /// draw faster there, but are longer to read and slower for a driver to compile.
    pub fn unroll(mut self, unroll: bool) -> Self {
        self.unroll = unroll;
        self
    }

    /// Sets a state that each technique starts from, as `State[index] = value;` would, in Direct3D 9's numbers.
    pub fn state(mut self, state: State, index: u32, value: &[f64]) -> Self {
        self.states.push((state, index, value.into()));
        self
    }
}
