//! The state of a Direct3D 9 device, which passes and the host both change.
//!
//! Invariant: `fingerprint` stands for everything here that a pipeline or a sampler depends on. It is the
//! exclusive or of one term for each such value, so a change updates it in constant time and a draw finds
//! its pipeline without reading any state.

use std::fmt;
use std::sync::Arc;

use fxport_ir::effect::{Row, Stage};
use fxport_ir::state::values::{Address, Blend, Filter, TextureOp};
use fxport_ir::state::{Affects, Slots, State, StateBlock, ValueKind};
use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::identity::scatter;
use crate::pipeline;
use crate::pipeline::{PipelineState, SamplerState};
use crate::readable::{self, Readable};
use crate::recent::RecentReferences;
use crate::shader::LoadedShader;
use crate::texture::{Texture, TextureHandle};
use crate::value::{Value, describe};

const SAMPLER_SLOTS: usize = Slots::Samplers.count() as usize;

/// Everything that `IDirect3DDevice9` remembers between draws: render, sampler and texture-stage states,
/// textures, shaders and their constants.
///
/// A pass changes only what it names, so the rest comes from the host and from earlier passes, even those of
/// other effects. To save the states, clone them; to restore them, assign the clone back.
#[derive(Clone)]
pub struct States<T = TextureHandle> {
    pub(super) block: StateBlock,
    pub(super) textures: [Option<T>; SAMPLER_SLOTS],
    /// A bit for each of `textures` that the host bound to its register, and no pass has replaced.
    bound_by_host: u32,
    /// By [`Stage`].
    pub(super) stages: [StageState; 2],
    fingerprint: u64,
    /// The fingerprint of a list of writes that the block is known to hold, or 0.
    holds: u64,
    revision: u64,
    recent_textures: RecentReferences<T>,
    recent_shaders: RecentReferences<Arc<LoadedShader>>,
}

#[derive(Clone, Default)]
pub(super) struct StageState {
    pub shader: Option<Arc<LoadedShader>>,
    /// Starts with the values that the shader's parameters had when it was set.
    pub constants: Vec<Row>,
}

impl<T: Texture> Default for States<T> {
    fn default() -> Self {
        Self::direct3d9()
    }
}

impl<T: Texture> States<T> {
    /// The number of the first of the four vertex samplers, `D3DVERTEXTEXTURESAMPLER0`.
    pub const VERTEX_SAMPLER: u32 = 257;

    /// The states of a new Direct3D 9 device. Note that `Lighting` is on, as it was there.
    pub fn direct3d9() -> Self {
        let (textures, stages, recent_textures, recent_shaders) = Default::default();
        Self {
            block: StateBlock::default(),
            textures,
            bound_by_host: 0,
            stages,
            fingerprint: 0,
            holds: 0,
            revision: 0,
            recent_textures,
            recent_shaders,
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
            (0..Slots::FIRST_VERTEX_SAMPLER)
                .for_each(|slot| set(state, slot, Filter::Linear as u32));
        }
        // Direct3D's default takes alpha from the texture alone; a sprite's tint fades it too.
        set(State::AlphaOp, 0, TextureOp::Modulate as u32);
        states
    }

    /// Sets a state that has no index, or index 0 of one that has.
    ///
    /// The value is what an effect would assign: a `bool`, a number, one of the enums in
    /// [`values`](super::values), a colour as one ARGB number or as floats, a vector or a matrix.
    pub fn set(&mut self, state: State, value: impl Value) -> Result<()> {
        self.set_at(state, 0, value)
    }

    /// Sets a state of one sampler, texture stage, light, clip plane or constant register.
    pub fn set_at(&mut self, state: State, index: u32, value: impl Value) -> Result<()> {
        let position = position(state, index)?;
        let numbers: SmallVec<[f64; 16]> = (0..value.count())
            .map(|index| value.number(index))
            .collect();
        if let Err(expected) = state.admit(position, &numbers) {
            let found = if let [number] = numbers[..] {
                number.to_string()
            } else {
                describe(&value)
            };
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
            ValueKind::Color
            | ValueKind::PackedColor
            | ValueKind::Vector
            | ValueKind::Registers => 4,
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

    /// A state in its own type: one of the enums in [`values`](super::values), such as `Cull` for `CullMode`; a
    /// `bool` or a number; four floats for a colour or a vector; or a matrix.
    pub fn get_as<V: Readable>(&self, state: State, index: u32) -> Result<V> {
        let numbers: Vec<f64> = self
            .get(state, index)?
            .into_iter()
            .map(Into::into)
            .collect();
        let (shape, actual) = match (numbers.len(), state.info().kind) {
            (16, _) => ([4, 4], "float4x4"),
            (4, _) => ([1, 4], "float4"),
            (_, ValueKind::Enum(_)) => ([1, 1], "enum"),
            (_, ValueKind::Float) => ([1, 1], "float"),
            _ => ([1, 1], "int"),
        };
        readable::read(&numbers, Some(shape)).ok_or_else(|| Error::Unreadable {
            name: state.info().name.into(),
            actual: actual.into(),
            wanted: readable::type_name::<V>(),
        })
    }

    /// Binds a texture, or `None`, to a sampler register: 0 to 15, or from [`Self::VERTEX_SAMPLER`].
    ///
    /// A pass replaces it with the texture parameter that its sampler names, unless that was never set.
    #[inline]
    pub fn set_texture(&mut self, sampler: u32, texture: Option<&T>) -> Result<()> {
        let slot = position(State::Texture, sampler)?;
        self.bind(slot, texture);
        self.bound_by_host |= 1 << slot;
        Ok(())
    }

    /// The texture bound to a sampler register.
    pub fn texture(&self, sampler: u32) -> Option<&T> {
        self.textures[Slots::Samplers.position(sampler)? as usize].as_ref()
    }

    /// Returns a stage to fixed function, as `VertexShader = NULL` or `PixelShader = NULL` does.
    pub fn clear_shader(&mut self, stage: Stage) {
        self.set_shader(stage, None, &[]);
    }

    /// A stage's shader; absent for fixed function.
    pub fn shader(&self, stage: Stage) -> Option<&LoadedShader> {
        self.stages[stage as usize].shader.as_deref()
    }

    /// The texture in each sampler slot: the 16 pixel samplers, and then the 4 vertex samplers.
    #[inline]
    pub fn textures(&self) -> &[Option<T>] {
        &self.textures
    }

    /// The numbers of all states.
    #[inline]
    pub fn block(&self) -> &StateBlock {
        &self.block
    }

    /// Equal for states that need the same program, pipeline and samplers. It costs nothing to ask, so a
    /// host can cache those under it.
    #[inline]
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// Rises whenever a state, a texture or a shader changes, but not when only the shaders' constants do.
    #[doc(hidden)]
    #[inline]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The blend, depth, stencil and rasteriser states, in WebGPU's terms.
    pub fn pipeline_state(&self) -> PipelineState {
        PipelineState::new(&self.block)
    }

    /// How the sampler in a [slot](Self::textures) filters and addresses, in WebGPU's terms.
    pub fn sampler_state(&self, slot: u32) -> SamplerState {
        SamplerState::new(&self.block, slot)
    }

    /// `BlendFactor`, which is a setting of the render pass and not of the pipeline.
    #[inline]
    pub fn blend_constant(&self) -> [f32; 4] {
        self.block.rows()[StateBlock::row_of(State::BlendFactor, 0)]
    }

    /// `StencilRef`, which is a setting of the render pass too.
    #[inline]
    pub fn stencil_reference(&self) -> u8 {
        self.block.number(State::StencilRef, 0) as u8
    }

    /// Lets go of the textures and shaders that were replaced lately, which are kept to make going back quick.
    pub fn release_unused(&mut self) {
        (self.recent_textures, self.recent_shaders) = Default::default();
    }

    /// Binds a texture parameter that was never set. D3DX clears the register, but a host that binds by
    /// register, as XNA's `SpriteBatch` does, means its own texture to be read.
    pub fn bind_unset(&mut self, slot: u32) {
        if self.bound_by_host >> slot & 1 == 0 {
            self.bind(slot, None);
        }
    }

    /// Binds a texture to a [slot](Self::textures) as a pass does, so that any later pass may clear it.
    #[inline]
    pub fn bind(&mut self, slot: u32, texture: Option<&T>) {
        self.bound_by_host &= !(1 << slot);
        if self.textures[slot as usize].as_ref() != texture {
            self.replace_texture(slot, texture);
        }
    }

    #[inline(never)]
    fn replace_texture(&mut self, slot: u32, texture: Option<&T>) {
        self.revision += 1;
        let bound = &mut self.textures[slot as usize];
        let [old, new] =
            [bound.as_ref(), texture].map(|it| it.map_or(0, |it| it.description().bits()));
        if old != new {
            let term = |kind: u32| scatter(1 << 62 | u64::from(slot) << 32 | u64::from(kind));
            self.fingerprint ^= term(old) ^ term(new);
        }
        self.recent_textures.assign(bound, texture, T::id);
    }

    /// Sets a shader, and takes its constants from its effect's parameter rows.
    #[inline]
    pub(super) fn set_shader(
        &mut self,
        stage: Stage,
        shader: Option<&Arc<LoadedShader>>,
        rows: &[Row],
    ) {
        if self.stages[stage as usize].shader.as_ref().map(Arc::as_ptr) != shader.map(Arc::as_ptr) {
            self.replace_shader(stage, shader);
        }
        let Some(shader) = shader else { return };
        let mut rest = &mut self.stages[stage as usize].constants[..];
        for run in &shader.runs {
            rest = copy_rows(rest, &rows[run.clone()]);
        }
    }

    #[inline]
    fn replace_shader(&mut self, stage: Stage, shader: Option<&Arc<LoadedShader>>) {
        self.revision += 1;
        let current = &mut self.stages[stage as usize];
        // Constants outlive their shader: assembly that comes later can read those with a register.
        for pin in current
            .shader
            .as_ref()
            .map_or(&[][..], |shader| &shader.pins)
        {
            self.block.rows_mut().as_flattened_mut()[pin.register] =
                current.constants.as_flattened()[pin.constant];
        }
        let term = |shader: Option<&Arc<LoadedShader>>| {
            shader.map_or(0, |shader| shader.terms[stage as usize])
        };
        self.fingerprint ^= term(current.shader.as_ref()) ^ term(shader);
        if let Some(shader) = shader.filter(|shader| shader.rows > current.constants.len()) {
            current.constants.resize(shader.rows, Row::default());
        }
        self.recent_shaders
            .assign(&mut current.shader, shader, |shader| {
                shader.identity.number()
            });
    }

    /// `fingerprint` stands for `writes`.
    #[inline]
    pub(super) fn write_all(&mut self, fingerprint: u64, writes: &[Write]) {
        if self.holds != fingerprint && !writes.is_empty() {
            writes.iter().for_each(|write| self.write(write));
            self.holds = fingerprint;
        }
    }

    #[inline]
    pub(super) fn write(&mut self, write: &Write) {
        let stored = &mut self.block.rows_mut()[write.row as usize];
        if stored.map(f32::to_bits) != write.value.map(f32::to_bits) {
            let old = std::mem::replace(stored, write.value);
            self.changed(
                u64::from(write.row) << 32,
                write.shapes_pipeline,
                [old[0], write.value[0]],
            );
        }
    }

    /// Sets any state but an object, from numbers as an effect gives them.
    pub(super) fn store(&mut self, state: State, index: u32, value: &[f64]) {
        let old = self.block.float(state, index);
        let had_perspective =
            state == State::ProjectionTransform && pipeline::has_perspective(&self.block);
        if self.block.store(state, index, value) {
            let slot = if StateBlock::has_row(state, index) {
                (StateBlock::row_of(state, index) as u64) << 32
            } else {
                scatter((state as u64) << 32 | u64::from(index))
            };
            self.changed(
                slot,
                shapes_pipeline(state),
                [old, self.block.float(state, index)],
            );
        }
        // The projection decides whether fog goes by w or by depth.
        if state == State::ProjectionTransform
            && had_perspective != pipeline::has_perspective(&self.block)
        {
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
        self.revision += 1;
        if shapes_pipeline {
            let term = |number: f32| scatter(slot ^ u64::from(number.to_bits()));
            self.fingerprint ^= term(old) ^ term(new);
        }
    }
}

/// Copies rows to the start of a buffer, and gives the rest of it.
#[inline(always)]
pub(super) fn copy_rows<'a, R: Copy>(buffer: &'a mut [R], rows: &[R]) -> &'a mut [R] {
    let (head, rest) = buffer.split_at_mut(rows.len());
    // A vector and a matrix are the usual runs, and a call to copy one would cost more than the copy.
    match (head, rows) {
        ([only], &[row]) => *only = row,
        ([a, b, c, d], &[x, y, z, w]) => (*a, *b, *c, *d) = (x, y, z, w),
        (head, _) => head.copy_from_slice(rows),
    }
    rest
}

/// A constant for a state of one row, converted ahead of time.
pub(super) struct Write {
    value: Row,
    row: u32,
    pub state: State,
    pub index: u16,
    shapes_pipeline: bool,
}

impl Write {
    pub fn new(state: State, index: u32, value: &[f64]) -> Self {
        let row = StateBlock::row_of(state, index);
        Self {
            value: StateBlock::row_for(state, value),
            row: row as u32,
            state,
            index: index as u16,
            shapes_pipeline: shapes_pipeline(state),
        }
    }

    /// All that tells it from another.
    pub fn terms(&self) -> [u64; 3] {
        let [first, second]: [u64; 2] = bytemuck::cast(self.value);
        [self.row.into(), first, second]
    }
}

/// Every such state is one number.
fn shapes_pipeline(state: State) -> bool {
    let info = state.info();
    matches!(
        info.affects,
        Affects::Pipeline | Affects::Variant | Affects::Sampler
    ) && info.kind != ValueKind::Object
}

#[inline]
pub(super) fn position(state: State, index: u32) -> Result<u32> {
    match state.info().slots.position(index) {
        Some(position) => Ok(position),
        None => Err(Error::StateIndex { state, index }),
    }
}

impl<T> fmt::Debug for States<T> {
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
