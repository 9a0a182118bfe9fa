//! The stated limits on input. Each is far above real use, and reaching one is an error that names it.

/// Components computed in one evaluation of a default, a state's expression or a texel.
pub const MAX_EVALUATION_STEPS: usize = 10_000_000;

/// Calls under way at once.
pub const MAX_CALL_DEPTH: usize = 128;

/// Expressions, statements and types inside one another.
pub const MAX_NESTING: usize = 256;

/// Numbers and objects in one variable.
pub const MAX_COMPONENTS: usize = 65_536;

/// Numbers and objects in all of an effect's variables and constants together.
pub const MAX_TOTAL_COMPONENTS: usize = 8_000_000;

/// Rounds of a loop whose count is known only when it runs. This one is Direct3D 9's own.
pub const MAX_DYNAMIC_ROUNDS: u32 = 255;

/// Rounds of a loop whose count is known beforehand.
pub const MAX_COUNTED_ROUNDS: u32 = 65_536;
