//! What several hosts share: pictures and noise made on the CPU, meshes, and full-screen drawing.

mod bitmap;
mod dynamic;
mod landscape;
mod noise;
mod screen;
mod shapes;
mod stage;

pub use bitmap::{Bitmap, luma, smoothstep};
pub use dynamic::DynamicMesh;
pub use landscape::landscape;
pub use noise::{Random, fractal_noise, value_noise};
pub use screen::{Screen, sprite};
pub use shapes::{Vertex, sphere, surface};
pub use stage::{Viewpoint, cube, cube_map, halve, placement, torus};
