//! The value of every device state, in rows that uniforms can copy as they are.

use super::state::STATES;
use super::values::TextureOp;
use super::{Handle, Row, State, ValueKind};

/// The first row of each state, and last the number of all rows.
static FIRST_ROWS: [u16; STATES.len() + 1] = {
    let (mut rows, mut index) = ([0; STATES.len() + 1], 0);
    while index < STATES.len() {
        rows[index + 1] = rows[index] + (STATES[index].slots.count() * STATES[index].kind.rows()) as u16;
        index += 1;
    }
    rows
};

/// Objects are held as handles, which mean something only beside the effect that set them.
#[derive(Clone, Debug, PartialEq)]
pub struct StateBlock {
    rows: Box<[Row]>,
}

impl Default for StateBlock {
    /// The states of a new Direct3D 9 device.
    fn default() -> Self {
        let mut block = Self { rows: vec![Row::default(); FIRST_ROWS[STATES.len()].into()].into() };
        for info in STATES.iter().filter(|info| !info.default.is_empty()) {
            for index in 0..info.slots.count() {
                let first = Self::row_of(info.state, index);
                block.rows[first..].as_flattened_mut()[..info.default.len()].copy_from_slice(info.default);
            }
        }
        block.store(State::ColorOp, 0, &[TextureOp::Modulate as u32 as f64]);
        block.store(State::AlphaOp, 0, &[TextureOp::SelectArg1 as u32 as f64]);
        for stage in 0..State::TexCoordIndex.info().slots.count() {
            block.store(State::TexCoordIndex, stage, &[stage.into()]);
        }
        block
    }
}

impl StateBlock {
    /// Where a slot starts in [`Self::rows`].
    pub fn row_of(state: State, index: u32) -> usize {
        usize::from(FIRST_ROWS[state as usize]) + (index * state.info().kind.rows()) as usize
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn rows_mut(&mut self) -> &mut [Row] {
        &mut self.rows
    }

    /// Sets a slot from numbers as an effect gives them, and says whether that changed it.
    pub fn store(&mut self, state: State, index: u32, value: &[f64]) -> bool {
        let first = value.first().copied().unwrap_or(0.0);
        let (one, channels);
        let kind = state.info().kind;
        let numbers = match kind {
            ValueKind::Enum(_) | ValueKind::Flags(_) => {
                one = [(first as i64 & 0xFF_FFFF) as f64];
                &one[..]
            }
            ValueKind::Color if value.len() == 1 => {
                channels = [16, 8, 0, 24].map(|shift| (first as i64 >> shift & 0xFF) as f64 / 255.0);
                &channels[..]
            }
            _ => value,
        };
        let start = Self::row_of(state, index);
        let rows =
            if kind == ValueKind::Registers { numbers.len().div_ceil(4) } else { kind.rows() as usize };
        let end = (start + rows).min(FIRST_ROWS[state as usize + 1].into());
        let mut changed = false;
        for (position, stored) in self.rows[start..end].as_flattened_mut().iter_mut().enumerate() {
            let number = numbers.get(position).map_or(0.0, |&number| number as f32);
            changed |= std::mem::replace(stored, number).to_bits() != number.to_bits();
        }
        changed
    }

    pub fn float(&self, state: State, index: u32) -> f32 {
        self.rows[Self::row_of(state, index)][0]
    }

    pub fn number(&self, state: State, index: u32) -> u32 {
        self.float(state, index) as u32
    }

    pub fn is_set(&self, state: State, index: u32) -> bool {
        self.number(state, index) != 0
    }

    pub fn handle(&self, state: State, index: u32) -> Option<Handle> {
        Handle::from_component(self.float(state, index).into())
    }

    /// A state as one of the enums in [`values`](super::values). A number that names nothing reads as the default.
    pub fn get<T: TryFrom<u32, Error = u32>>(&self, state: State, index: u32) -> T {
        let default = || state.info().default.first().map_or(0, |&number| number as u32);
        T::try_from(self.number(state, index))
            .or_else(|_| T::try_from(default()))
            .expect("`T` is the state's own enum")
    }
}
