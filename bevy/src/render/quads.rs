//! The vertices of sprites and of quads that cover a target.

use std::sync::Arc;

use bevy::mesh::{MeshVertexBufferLayout, MeshVertexBufferLayoutRef, VertexBufferLayout};
use bevy::prelude::*;
use bevy::render::render_resource::VertexStepMode;
use bevy::sprite_render::{ExtractedSlice, ExtractedSprite, ExtractedSpriteKind};

/// A colour, a position and texture coordinates.
pub(super) type Vertex = [f32; 9];

pub(super) const WHOLE_TEXTURE: Rect = Rect {
    min: Vec2::ZERO,
    max: Vec2::ONE,
};

#[derive(Clone, Copy)]
pub(super) struct Quad {
    /// With y upwards.
    pub place: Rect,
    /// The texture coordinates of its top left and bottom right corners.
    pub texture: Rect,
    pub color: Srgba,
}

pub(super) fn layout() -> MeshVertexBufferLayoutRef {
    let attributes = [
        Mesh::ATTRIBUTE_COLOR,
        Mesh::ATTRIBUTE_POSITION,
        Mesh::ATTRIBUTE_UV_0,
    ];
    let layout = VertexBufferLayout::from_vertex_formats(
        VertexStepMode::Vertex,
        attributes.map(|own| own.format),
    );
    MeshVertexBufferLayoutRef(Arc::new(MeshVertexBufferLayout::new(
        attributes.map(|own| own.id).into(),
        layout,
    )))
}

impl Quad {
    /// Covers clip space with a part of a texture.
    pub fn screen(texture: Rect) -> Self {
        Self {
            place: Rect::new(-1.0, -1.0, 1.0, 1.0),
            texture,
            color: Srgba::WHITE,
        }
    }

    /// Two triangles that face the camera.
    pub fn vertices(self) -> [Vertex; 6] {
        let Srgba {
            red,
            green,
            blue,
            alpha,
        } = self.color;
        [(0., 0.), (0., 1.), (1., 0.), (1., 0.), (0., 1.), (1., 1.)].map(|(right, down)| {
            let position = self.place.min + self.place.size() * vec2(right, 1.0 - down);
            let uv = self.texture.min + self.texture.size() * vec2(right, down);
            [
                red, green, blue, alpha, position.x, position.y, 0.0, uv.x, uv.y,
            ]
        })
    }

    /// The quads that Bevy would draw for a sprite, in the sprite's own space.
    pub fn of_sprite(
        sprite: &ExtractedSprite,
        slices: &[ExtractedSlice],
        image_size: Vec2,
    ) -> Vec<Self> {
        let (flip, color) = (
            BVec2::new(sprite.flip_x, sprite.flip_y),
            sprite.color.into(),
        );
        let quad = |corner: Vec2, size: Vec2, texels: Rect| {
            let (min, max) = (texels.min / image_size, texels.max / image_size);
            let texture = Rect {
                min: Vec2::select(flip, max, min),
                max: Vec2::select(flip, min, max),
            };
            Self {
                place: Rect {
                    min: corner,
                    max: corner + size,
                },
                texture,
                color,
            }
        };
        match sprite.kind {
            ExtractedSpriteKind::Single {
                anchor,
                rect,
                scaling_mode,
                custom_size,
            } => {
                let texels = rect.unwrap_or(Rect {
                    min: Vec2::ZERO,
                    max: image_size,
                });
                let size = custom_size.unwrap_or(texels.size());
                let whole = quad(size * (-anchor - 0.5), size, texels);
                vec![scaling_mode.map_or(whole, |mode| {
                    whole.in_proportion(mode, texels.size(), anchor)
                })]
            }
            ExtractedSpriteKind::Slices { ref indices } => {
                let slices = slices[indices.clone()].iter();
                slices
                    .map(|slice| quad(slice.offset - slice.size / 2.0, slice.size, slice.rect))
                    .collect()
            }
        }
    }

    /// Crops the texture to fill the quad, or shrinks the quad to fit the texture.
    fn in_proportion(self, mode: SpriteScalingMode, texels: Vec2, anchor: Vec2) -> Self {
        use SpriteScalingMode::*;
        let along = match mode {
            FillStart | FitStart => 0.0,
            FillCenter | FitCenter => 0.5,
            FillEnd | FitEnd => 1.0,
        };
        let scale = self.place.size() / texels;
        if matches!(mode, FillStart | FillCenter | FillEnd) {
            let size = self.texture.size() * scale / scale.max_element();
            let min = self.texture.min + (self.texture.size() - size) * along;
            return Self {
                texture: Rect {
                    min,
                    max: min + size,
                },
                ..self
            };
        }
        let size = texels * scale.min_element();
        let shift = (self.place.size() - size) * (1.0 - 2.0 * along) * vec2(1.0, -1.0);
        let min = (size + shift) * (-anchor - 0.5);
        Self {
            place: Rect {
                min,
                max: min + size,
            },
            ..self
        }
    }
}
