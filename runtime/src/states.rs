//! The state of a Direct3D 9 device, which passes and the host both change.
//!
//! Invariant: `fingerprint` stands for everything here that a pipeline or a sampler depends on. It is the
//! exclusive or of one term for each such value, so a change updates it in constant time and a draw finds
//! its pipeline without reading any state.

use std::fmt;
use std::sync::Arc;

use fxport_compiler::effect::values::{Address, Blend, Filter, TextureOp};
use fxport_compiler::effect::{Affects, Row, Slots, StateBlock, ValueKind};
use fxport_compiler::{Stage, State, pipeline};
use smallvec::SmallVec;

use crate::effect::{Effect, LoadedShader};
use crate::error::{Error, Result};
use crate::identity::scatter;
use crate::spares::Spares;
use crate::texture::Texture;
use crate::value::{Value, describe};

pub(crate) const SAMPLER_SLOTS: usize = Slots::Samplers.count() as usize;

/// Everything that `IDirect3DDevice9` remembers between draws: render, sampler and texture-stage states,
/// textures, shaders and their constants.
///
/// A pass changes only what it names, so the rest comes from the host and from earlier passes, even those of
/// other effects. To save the states, clone them; to restore them, assign the clone back.
#[derive(Clone)]
pub struct States {
    pub(crate) block: StateBlock,
    pub(crate) textures: [Option<Texture>; SAMPLER_SLOTS],
    /// A bit for each of `textures` that the host bound to its register, and no pass has replaced.
    bound_by_host: u32,
    /// By [`Stage`].
    pub(crate) stages: [StageState; 2],
    pub(crate) fingerprint: u64,
    /// Names a list of writes that the block is known to hold, or 0.
    holds: u64,
    spare_textures: Spares<Texture>,
    spare_shaders: Spares<Arc<LoadedShader>>,
}

#[derive(Clone, Default)]
pub(crate) struct StageState {
    pub shader: Option<Arc<LoadedShader>>,
    /// The values that the shader's parameters had when it was set.
    pub constants: Vec<Row>,
}

impl Default for States {
    fn default() -> Self {
        Self::direct3d9()
    }
}

impl States {
    /// The number of the first of the four vertex samplers, `D3DVERTEXTEXTURESAMPLER0`.
    pub const VERTEX_SAMPLER: u32 = 257;

    /// The states of a new Direct3D 9 device. Note that `Lighting` is on, as it was there.
    pub fn direct3d9() -> Self {
        let (textures, stages, spare_textures, spare_shaders) = Default::default();
        Self {
            block: StateBlock::default(),
            textures,
            bound_by_host: 0,
            stages,
            fingerprint: 0,
            holds: 0,
            spare_textures,
            spare_shaders,
        }
    }

    /// The states that XNA 4's `SpriteBatch.Begin()` sets: premultiplied alpha blending, no depth buffer,
    /// and linear filtering with clamping on sampler 0. The other samplers filter linearly and wrap.
    pub fn sprite_batch() -> Self {
        let mut states = Self::direct3d9();
        let mut set = |state, index, number: u32| states.store(state, index, &[number.into()]);
        for state in [State::Lighting, State::ZEnable, State::ZWriteEnable] {
            set(state, 0, 0);
        }
        set(State::AlphaBlendEnable, 0, 1);
        set(State::SrcBlend, 0, Blend::One as u32);
        set(State::DestBlend, 0, Blend::InvSrcAlpha as u32);
        for state in [State::AddressU, State::AddressV, State::AddressW] {
            set(state, 0, Address::Clamp as u32);
        }
        for state in [State::MagFilter, State::MinFilter, State::MipFilter] {
            (0..Slots::FIRST_VERTEX_SAMPLER).for_each(|slot| set(state, slot, Filter::Linear as u32));
        }
        // Direct3D's default takes alpha from the texture alone; a sprite's tint fades it too.
        set(State::AlphaOp, 0, TextureOp::Modulate as u32);
        states
    }

    /// Applies a pass of the effect's current technique, with the values that its parameters have now.
    ///
    /// This is `BeginPass` and `CommitChanges` in one: apply again after setting a parameter.
    #[inline]
    pub fn apply(&mut self, effect: &mut Effect, pass: usize) -> Result<()> {
        effect.apply_to(self, pass)
    }

    /// Sets a state that has no index, or index 0 of one that has.
    ///
    /// The value is what an effect would assign: a `bool`, a number, one of the enums in
    /// [`values`](crate::values), a colour as one ARGB number or as floats, a vector or a matrix.
    pub fn set(&mut self, state: State, value: impl Value) -> Result<()> {
        self.set_at(state, 0, value)
    }

    /// Sets a state of one sampler, texture stage, light, clip plane or constant register.
    pub fn set_at(&mut self, state: State, index: u32, value: impl Value) -> Result<()> {
        let position = position(state, index)?;
        let numbers: SmallVec<[f64; 16]> = (0..value.count()).map(|index| value.number(index)).collect();
        if let Err(expected) = state.admit(position, &numbers) {
            let found = if let [number] = numbers[..] { number.to_string() } else { describe(&value) };
            return Err(Error::WrongType {
                name: state.info().name.into(),
                expected: expected.into(),
                found,
            });
        }
        self.store(state, position, &numbers);
        Ok(())
    }

    /// A state's numbers: one for most, four for a colour, a vector or a register, sixteen for a matrix.
    pub fn get(&self, state: State, index: u32) -> Result<Vec<f32>> {
        let position = position(state, index)?;
        let count = match state.info().kind {
            ValueKind::Matrix => 16,
            ValueKind::Color | ValueKind::PackedColor | ValueKind::Vector | ValueKind::Registers => 4,
            _ => 1,
        };
        let mut numbers = self.block.rows_from(state, position).as_flattened()[..count].to_vec();
        if state.info().kind != ValueKind::Registers {
            return Ok(numbers);
        }
        let first = StateBlock::row_of(state, position) * 4;
        for stage in &self.stages {
            let pins = stage.shader.iter().flat_map(|shader| &shader.pins);
            for pin in pins.filter(|pin| (first..first + count).contains(&pin.register)) {
                numbers[pin.register - first] = stage.constants.as_flattened()[pin.constant];
            }
        }
        Ok(numbers)
    }

    /// Binds a texture, or `None`, to a sampler register: 0 to 15, or from [`Self::VERTEX_SAMPLER`].
    ///
    /// A pass replaces it with the texture parameter that its sampler names, unless that was never set.
    #[inline]
    pub fn set_texture<'a>(&mut self, sampler: u32, texture: impl Into<Option<&'a Texture>>) -> Result<()> {
        let slot = position(State::Texture, sampler)?;
        self.bind(slot, texture.into());
        self.bound_by_host |= 1 << slot;
        Ok(())
    }

    /// The texture bound to a sampler register.
    pub fn texture(&self, sampler: u32) -> Option<&Texture> {
        self.textures[Slots::Samplers.position(sampler)? as usize].as_ref()
    }

    /// Returns a stage to fixed function, as `VertexShader = NULL` or `PixelShader = NULL` does.
    pub fn clear_shader(&mut self, stage: Stage) {
        self.set_shader(stage, None, &[]);
    }

    pub(crate) fn release_spares(&mut self) {
        (self.spare_textures, self.spare_shaders) = Default::default();
    }

    /// Binds a texture parameter that was never set. D3DX clears the register, but a host that binds by
    /// register, as XNA's `SpriteBatch` does, means its own texture to be read.
    pub(crate) fn bind_unset(&mut self, slot: u32) {
        if self.bound_by_host >> slot & 1 == 0 {
            self.bind(slot, None);
        }
    }

    #[inline]
    pub(crate) fn bind(&mut self, slot: u32, texture: Option<&Texture>) {
        self.bound_by_host &= !(1 << slot);
        let bound = &mut self.textures[slot as usize];
        if bound.as_ref() == texture {
            return;
        }
        let (old, new) =
            (bound.as_ref().map_or(0, Texture::kind_bits), texture.map_or(0, Texture::kind_bits));
        if old != new {
            let term = |kind: u32| scatter(1 << 62 | u64::from(slot) << 32 | u64::from(kind));
            self.fingerprint ^= term(old) ^ term(new);
        }
        self.spare_textures.assign(bound, texture);
    }

    /// Sets a shader, and takes its constants from its effect's parameter rows.
    #[inline]
    pub(crate) fn set_shader(&mut self, stage: Stage, shader: Option<&Arc<LoadedShader>>, rows: &[Row]) {
        let current = &mut self.stages[stage as usize];
        if current.shader.as_ref().map(Arc::as_ptr) != shader.map(Arc::as_ptr) {
            // Constants outlive their shader: assembly that comes later can read those with a register.
            for pin in current.shader.iter().flat_map(|shader| &shader.pins) {
                self.block.rows_mut().as_flattened_mut()[pin.register] =
                    current.constants.as_flattened()[pin.constant];
            }
            let term = |shader: Option<&Arc<LoadedShader>>| {
                scatter(1 << 63 | shader.map_or(0, |shader| shader.identity.number()) << 1 | stage as u64)
            };
            self.fingerprint ^= term(current.shader.as_ref()) ^ term(shader);
            self.spare_shaders.assign(&mut current.shader, shader);
        }
        current.constants.clear();
        for run in shader.map_or(&[][..], |shader| &shader.runs) {
            current.constants.extend_from_slice(&rows[run.clone()]);
        }
    }

    /// `number` names `writes`.
    #[inline]
    pub(crate) fn write_all(&mut self, number: u64, writes: &[Write]) {
        if self.holds != number && !writes.is_empty() {
            writes.iter().for_each(|write| self.write(write));
            self.holds = number;
        }
    }

    #[inline]
    pub(crate) fn write(&mut self, write: &Write) {
        let stored = &mut self.block.rows_mut()[write.row as usize];
        if stored.map(f32::to_bits) != write.value.map(f32::to_bits) {
            let old = std::mem::replace(stored, write.value);
            self.changed(u64::from(write.row) << 32, write.shapes_pipeline, [old[0], write.value[0]]);
        }
    }

    /// Sets any state but an object, from numbers as an effect gives them.
    pub(crate) fn store(&mut self, state: State, index: u32, value: &[f64]) {
        let old = self.block.float(state, index);
        let had_perspective = state == State::ProjectionTransform && pipeline::has_perspective(&self.block);
        if self.block.store(state, index, value) {
            let slot = if StateBlock::has_row(state, index) {
                (StateBlock::row_of(state, index) as u64) << 32
            } else {
                scatter((state as u64) << 32 | u64::from(index))
            };
            self.changed(slot, shapes_pipeline(state), [old, self.block.float(state, index)]);
        }
        // The projection decides whether fog goes by w or by depth.
        if state == State::ProjectionTransform && had_perspective != pipeline::has_perspective(&self.block) {
            self.fingerprint ^= scatter(1 << 61);
        }
        if state.info().kind == ValueKind::Registers {
            let first = StateBlock::row_of(state, index) * 4;
            let written = first..first + value.len().next_multiple_of(4);
            for StageState { shader, constants } in &mut self.stages {
                let pins = shader.iter().flat_map(|shader| &shader.pins);
                for pin in pins.filter(|pin| written.contains(&pin.register)) {
                    constants.as_flattened_mut()[pin.constant] =
                        self.block.rows().as_flattened()[pin.register];
                }
            }
        }
    }

    /// `slot` tells the terms of one slot from those of all others.
    #[inline]
    fn changed(&mut self, slot: u64, shapes_pipeline: bool, [old, new]: [f32; 2]) {
        self.holds = 0;
        if shapes_pipeline {
            let term = |number: f32| scatter(slot ^ u64::from(number.to_bits()));
            self.fingerprint ^= term(old) ^ term(new);
        }
    }
}

/// A constant for a state of one row, converted ahead of time.
pub(crate) struct Write {
    value: Row,
    row: u32,
    shapes_pipeline: bool,
}

impl Write {
    pub fn new(scratch: &mut StateBlock, state: State, index: u32, value: &[f64]) -> Self {
        scratch.store(state, index, value);
        let row = StateBlock::row_of(state, index);
        Self { value: scratch.rows()[row], row: row as u32, shapes_pipeline: shapes_pipeline(state) }
    }
}

/// Every such state is one number.
fn shapes_pipeline(state: State) -> bool {
    matches!(state.info().affects, Affects::Pipeline | Affects::Variant | Affects::Sampler)
}

#[inline]
fn position(state: State, index: u32) -> Result<u32> {
    match state.info().slots.position(index) {
        Some(position) => Ok(position),
        None => Err(Error::StateIndex { state, index }),
    }
}

impl fmt::Debug for States {
    /// Lists the states that differ from Direct3D 9's defaults.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (defaults, mut map) = (StateBlock::default(), formatter.debug_map());
        for state in State::all() {
            for index in self.block.indices(state) {
                let count = state.info().kind.rows() as usize;
                let rows = &self.block.rows_from(state, index)[..count];
                if *rows != defaults.rows_from(state, index)[..count] {
                    map.entry(&format_args!("{state:?}[{index}]"), &rows);
                }
            }
        }
        map.finish()
    }
}
