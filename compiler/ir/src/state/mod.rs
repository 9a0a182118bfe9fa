//! Direct3D 9's device states: their table, the names of their values, and a block that holds them all.

mod block;
mod handle;
mod setting;
mod stage;
mod table;
pub mod values;

pub use block::StateBlock;
pub use handle::Handle;
pub use setting::unknown;
pub use stage::Stage;
pub use table::{Affects, Slots, State, StateInfo, ValueKind};

/// One constant register's worth of a uniform. Integers and booleans are floats too.
pub type Row = [f32; 4];
