//! Draws small scenes in a Bevy app without a window, and looks at their pixels.

mod assets;
mod color;
mod depth;
mod faults;
mod post_process;
mod semantics;
mod sprites;
mod stage;
