//! The host's vertices, described by semantic like a Direct3D 9 vertex declaration.

use std::sync::Arc;

use fxport_compiler::device::identity::fingerprint;
use fxport_compiler::device::{AttributeKind, Semantic, VertexElement};
use wgpu::{VertexFormat, VertexStepMode};

use crate::error::{Error, Result};

/// What the vertex buffers hold: the counterpart of `IDirect3DVertexDeclaration9`. Clones are cheap.
///
/// One layout serves every effect. A shader takes the elements that it names, as floats. Components
/// that an element lacks read (0, 0, 0, 1), and an element that the layout lacks reads zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct VertexLayout {
    pub(crate) fingerprint: u64,
    pub(crate) streams: Arc<[Stream]>,
    /// Whether some stream has a step rate above 1.
    pub(crate) has_slow_streams: bool,
}

/// What one vertex buffer holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Stream {
    pub(crate) stride: u64,
    pub(crate) step_mode: VertexStepMode,
    /// How many instances share each element.
    pub(crate) step_rate: u32,
    pub(crate) elements: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Element {
    pub semantic: Semantic,
    pub format: VertexFormat,
    pub offset: u64,
}

/// Direct3D 9 had 16 streams.
pub(crate) const MAX_STREAMS: usize = 16;

impl VertexLayout {
    /// A layout of several buffers; each stream's position is its vertex-buffer slot.
    pub fn new(streams: impl IntoIterator<Item = Stream>) -> Result<Self> {
        let streams: Arc<[Stream]> = streams.into_iter().collect();
        Error::check_limit(
            || "the number of vertex streams".into(),
            streams.len() as u64,
            MAX_STREAMS as u64,
        )?;
        let mut seen = Vec::new();
        for stream in streams.iter() {
            stream.check()?;
            for Element { semantic, .. } in &stream.elements {
                if seen.contains(&semantic) {
                    return Err(Error::geometry(format!(
                        "the vertex layout has `{semantic}` twice"
                    )));
                }
                seen.push(semantic);
            }
        }
        let has_slow_streams = streams.iter().any(|stream| stream.step_rate > 1);
        Ok(Self {
            fingerprint: fingerprint(&streams),
            streams,
            has_slow_streams,
        })
    }

    /// A layout of one buffer whose elements follow each other without gaps.
    ///
    /// ```
    /// use wgpu::VertexFormat::{Float32x2, Float32x3};
    /// fxport_runtime_core::VertexLayout::packed([("POSITION", Float32x3), ("TEXCOORD0", Float32x2)])?;
    /// # Ok::<(), fxport_runtime_core::Error>(())
    /// ```
    pub fn packed<'a>(elements: impl IntoIterator<Item = (&'a str, VertexFormat)>) -> Result<Self> {
        Self::new([Stream::packed(elements)])
    }

    pub(crate) fn elements(&self) -> impl Iterator<Item = &Element> {
        self.streams.iter().flat_map(|stream| &stream.elements)
    }

    /// The elements of all streams, as the device model takes them.
    pub fn vertex_elements(&self) -> Vec<VertexElement> {
        let describe = |it: &Element| VertexElement {
            semantic: it.semantic.clone(),
            kind: kind(it.format),
            components: it.components(),
        };
        self.elements().map(describe).collect()
    }
}

impl Stream {
    /// A stream with `stride` bytes from one vertex to the next, and no elements yet.
    pub fn new(stride: u64) -> Self {
        Self {
            stride,
            step_mode: VertexStepMode::Vertex,
            step_rate: 1,
            elements: Vec::new(),
        }
    }

    /// A stream whose elements follow each other without gaps.
    pub fn packed<'a>(elements: impl IntoIterator<Item = (&'a str, VertexFormat)>) -> Self {
        elements
            .into_iter()
            .fold(Self::new(0), |stream, (semantic, format)| {
                let offset = stream.stride;
                Self {
                    stride: offset + format.size(),
                    ..stream
                }
                .element(semantic, format, offset)
            })
    }

    /// Adds an element, such as `"TEXCOORD1"`, at `offset` bytes into each vertex.
    pub fn element(mut self, semantic: &str, format: VertexFormat, offset: u64) -> Self {
        self.elements.push(Element {
            semantic: Semantic::parse(semantic),
            format,
            offset,
        });
        self
    }

    /// Makes the stream advance once an instance, like `D3DSTREAMSOURCE_INSTANCEDATA`.
    pub fn per_instance(self) -> Self {
        self.per_instances(1)
    }

    /// Makes the stream advance once every `step_rate` instances, like XNA's `InstanceFrequency`.
    ///
    /// WebGPU has only the rate 1, so with a higher one a draw takes a call for each step.
    pub fn per_instances(self, step_rate: u32) -> Self {
        Self {
            step_mode: VertexStepMode::Instance,
            step_rate,
            ..self
        }
    }

    fn check(&self) -> Result<()> {
        if self.step_rate == 0 {
            return Err(Error::geometry("a stream's step rate cannot be 0"));
        }
        if !self.stride.is_multiple_of(wgpu::VERTEX_ALIGNMENT) {
            return Err(Error::geometry(format!(
                "a vertex stride of {} is not a multiple of 4",
                self.stride
            )));
        }
        for Element {
            semantic,
            format,
            offset,
        } in &self.elements
        {
            use VertexFormat::{Float64, Float64x2, Float64x3, Float64x4};
            let fault = if matches!(format, Float64 | Float64x2 | Float64x3 | Float64x4) {
                "has 64-bit floats, which effects cannot read"
            } else if !offset.is_multiple_of(format.size().min(4)) {
                "is not aligned"
            } else if self.stride > 0 && offset.saturating_add(format.size()) > self.stride {
                "ends beyond its stream's stride"
            } else {
                continue;
            };
            return Err(Error::geometry(format!(
                "vertex element `{semantic}` at offset {offset} {fault}"
            )));
        }
        Ok(())
    }
}

impl Element {
    pub fn components(&self) -> u8 {
        use VertexFormat as F;
        match self.format {
            F::Uint8 | F::Sint8 | F::Unorm8 | F::Snorm8 | F::Uint32 | F::Sint32 | F::Float32 => 1,
            F::Uint16 | F::Sint16 | F::Unorm16 | F::Snorm16 | F::Float16 => 1,
            F::Uint8x2
            | F::Sint8x2
            | F::Unorm8x2
            | F::Snorm8x2
            | F::Uint32x2
            | F::Sint32x2
            | F::Float32x2 => 2,
            F::Uint16x2 | F::Sint16x2 | F::Unorm16x2 | F::Snorm16x2 | F::Float16x2 => 2,
            F::Uint32x3 | F::Sint32x3 | F::Float32x3 => 3,
            _ => 4,
        }
    }
}

fn kind(format: VertexFormat) -> AttributeKind {
    use VertexFormat as F;
    match format {
        F::Uint8 | F::Uint8x2 | F::Uint8x4 | F::Uint16 | F::Uint16x2 | F::Uint16x4 => {
            AttributeKind::Uint
        }
        F::Uint32 | F::Uint32x2 | F::Uint32x3 | F::Uint32x4 => AttributeKind::Uint,
        F::Sint8 | F::Sint8x2 | F::Sint8x4 | F::Sint16 | F::Sint16x2 | F::Sint16x4 => {
            AttributeKind::Sint
        }
        F::Sint32 | F::Sint32x2 | F::Sint32x3 | F::Sint32x4 => AttributeKind::Sint,
        _ => AttributeKind::Float,
    }
}

/// The format of a `D3DDECLTYPE`, by its number. `UDEC3` and `DEC3N` have none in WebGPU.
pub fn vertex_format(declaration_type: u8) -> Option<VertexFormat> {
    use VertexFormat as F;
    Some(match declaration_type {
        0 => F::Float32,
        1 => F::Float32x2,
        2 => F::Float32x3,
        3 => F::Float32x4,
        4 => F::Unorm8x4Bgra,
        5 => F::Uint8x4,
        6 => F::Sint16x2,
        7 => F::Sint16x4,
        8 => F::Unorm8x4,
        9 => F::Snorm16x2,
        10 => F::Snorm16x4,
        11 => F::Unorm16x2,
        12 => F::Unorm16x4,
        15 => F::Float16x2,
        16 => F::Float16x4,
        _ => return None,
    })
}

/// The triangle-list indices that draw a fan of these vertices, since WebGPU has no fans.
///
/// Each triangle starts with the vertex that gave a fan's triangle its colour under flat shading.
///
/// ```
/// assert_eq!(fxport_runtime_core::fan_indices(0..4u16), [1, 2, 0, 2, 3, 0]);
/// ```
pub fn fan_indices<I: Copy>(fan: impl IntoIterator<Item = I>) -> Vec<I> {
    let fan: Vec<I> = fan.into_iter().collect();
    fan.windows(2)
        .skip(1)
        .flat_map(|edge| [edge[0], edge[1], fan[0]])
        .collect()
}
