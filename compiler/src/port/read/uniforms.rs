//! Finds where the numbers of parameters and states lie in the module's uniform buffers.
//!
//! A value goes to its uniform row by row, and an HLSL row is a WGSL column. Whatever one of the two types has
//! more than the other is dropped or stays zero, so padding needs no mention.

use fxport_ir::effect::{EffectData, Row};
use fxport_ir::state::{State, StateBlock};
use fxport_ir::{Module, Scalar, Shape, Storage, Type, read_number, with_stack};
use naga::{AddressSpace, GlobalVariable, Handle, ScalarKind, TypeInner};
use rustc_hash::FxHashMap;

use super::effect::Members;
use super::{Parsed, PortDraw};

/// A uniform buffer of the module, and what fills it.
#[derive(Debug)]
pub struct UniformBuffer {
    /// The variable.
    pub global: Handle<GlobalVariable>,
    /// In bytes.
    pub size: u32,
    copies: Vec<(Slot, Source)>,
    /// For each member, whether it holds a parameter with a matrix that could place vertices.
    pub(super) transforms: Vec<bool>,
}

/// Up to four neighbouring numbers of a buffer.
#[derive(Clone, Copy, Debug)]
struct Slot {
    offset: u32,
    kind: ScalarKind,
    lanes: usize,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    Parameter {
        row: usize,
        scalar: Scalar,
        columns: usize,
    },
    /// The position among the manifest's `stateMembers`, and a row counted from that state's first.
    State(usize, usize),
}

impl UniformBuffer {
    /// The buffer's content for a draw. `rows` are the parameters', and `viewport` is x, y, width and height.
    pub fn bytes(
        &self,
        draw: Option<&PortDraw>,
        rows: &[Row],
        states: &StateBlock,
        viewport: Row,
    ) -> Vec<u8> {
        let mut bytes = vec![0; self.size as usize];
        for &(
            Slot {
                offset,
                kind,
                lanes,
            },
            source,
        ) in &self.copies
        {
            let number = |lane: usize| match source {
                Source::Parameter { columns, .. } if lane >= columns => 0.0,
                Source::Parameter {
                    row,
                    scalar,
                    columns,
                } => read_number(&rows[row], (scalar, columns), lane),
                Source::State(member, row) => match draw.map(|draw| draw.state_members[member]) {
                    Some((State::Viewport, _)) => viewport[lane].into(),
                    Some((state, slot)) => states
                        .rows_from(state, slot)
                        .get(row)
                        .map_or(0.0, |row| row[lane].into()),
                    None => 0.0,
                },
            };
            for (lane, word) in bytes[offset as usize..]
                .chunks_mut(4)
                .take(lanes)
                .enumerate()
            {
                word.copy_from_slice(&match kind {
                    ScalarKind::Sint => (number(lane) as i32).to_le_bytes(),
                    ScalarKind::Uint => (number(lane) as u32).to_le_bytes(),
                    _ => (number(lane) as f32).to_le_bytes(),
                });
            }
        }
        bytes
    }
}

pub(super) fn buffers(
    port: &Parsed,
    effect: &EffectData,
    parameters: &Members,
) -> Vec<UniformBuffer> {
    let states = FxHashMap::from_iter(
        port.manifest
            .state_members
            .iter()
            .map(|(member, _)| member)
            .zip(0..),
    );
    let module = &port.module;
    let uniform = module
        .global_variables
        .iter()
        .filter(|(_, global)| global.space == AddressSpace::Uniform);
    let buffers = uniform.map(|(global, variable)| {
        let size = module.types[variable.ty].inner.size(module.to_ctx());
        let (mut layout, mut transforms) = (
            Layout {
                module,
                types: &effect.module,
                copies: Vec::new(),
            },
            Vec::new(),
        );
        for (name, wgsl, offset) in members(module, variable) {
            let mut has_matrix = false;
            if let Some(&member) = states.get(name) {
                let slots = layout.slots(wgsl, offset).into_iter().enumerate();
                layout
                    .copies
                    .extend(slots.map(|(row, slot)| (slot, Source::State(member, row))));
            } else if let Some(parameter) = parameters.get(name).map(|&id| &effect.parameters[id])
                && let Storage::Uniform { first_row, .. } =
                    effect.module.globals[parameter.global].storage
            {
                layout.place((wgsl, offset), (parameter.ty, first_row as usize));
                effect.module.for_each_leaf(parameter.ty, &mut |leaf| {
                    has_matrix |= effect.module.rows(leaf) > 2
                });
            }
            transforms.push(has_matrix);
        }
        UniformBuffer {
            global,
            size,
            copies: layout.copies,
            transforms,
        }
    });
    buffers.collect()
}

/// The name, type and offset of each member of a buffer. One that is no struct is its own member.
pub(super) fn members<'a>(
    module: &'a naga::Module,
    buffer: &'a GlobalVariable,
) -> impl Iterator<Item = (&'a str, Handle<naga::Type>, u32)> {
    let all = match &module.types[buffer.ty].inner {
        TypeInner::Struct { members, .. } => members
            .iter()
            .map(|it| (&it.name, it.ty, it.offset))
            .collect(),
        _ => vec![(&buffer.name, buffer.ty, 0)],
    };
    all.into_iter()
        .map(|(name, ty, offset)| (name.as_deref().unwrap_or_default(), ty, offset))
}

struct Layout<'a> {
    module: &'a naga::Module,
    types: &'a Module,
    copies: Vec<(Slot, Source)>,
}

impl Layout<'_> {
    /// Copies the value that starts at a row of the parameters to the uniform at an offset.
    fn place(&mut self, (wgsl, offset): (Handle<naga::Type>, u32), (ty, row): (Type, usize)) {
        let types = self.types;
        let part = |index| {
            (
                types.part(ty, index),
                row + types.part_offset(ty, index, Module::rows),
            )
        };
        match (&self.module.types[wgsl].inner, ty) {
            (
                &TypeInner::Array {
                    base,
                    size: naga::ArraySize::Constant(length),
                    stride,
                },
                Type::Array(_),
            ) => {
                for index in 0..length.get().min(types.parts(ty) as u32) {
                    self.place((base, offset + index * stride), part(index as usize));
                }
            }
            (TypeInner::Struct { members, .. }, Type::Struct(id)) => {
                let own = &types.structs[id].members;
                let numeric =
                    Vec::from_iter((0..own.len()).filter(|&index| types.rows(own[index].ty) > 0));
                let named = Vec::from_iter(members.iter().map(|member| {
                    let name = member.name.as_deref().unwrap_or_default();
                    let find = |name: &str| {
                        numeric
                            .iter()
                            .copied()
                            .find(|&index| own[index].name == name)
                    };
                    find(name).or_else(|| find(name.trim_end_matches('_')))
                }));
                for (position, member) in members.iter().enumerate() {
                    // A member that was renamed is known by its position.
                    let placed = numeric
                        .get(position)
                        .copied()
                        .filter(|&index| !named.contains(&Some(index)));
                    if let Some(index) = named[position].or(placed) {
                        self.place((member.ty, offset + member.offset), part(index));
                    }
                }
            }
            _ => {
                let (mut slots, mut row) = (self.slots(wgsl, offset), row);
                // WGSL has no matrix of one column, so a vector may stand for it.
                if let (&[slot], Type::Numeric(_, Shape::Matrix(_, 1))) = (&slots[..], ty) {
                    let lane = |lane| Slot {
                        offset: slot.offset + 4 * lane as u32,
                        lanes: 1,
                        ..slot
                    };
                    slots = (0..slot.lanes).map(lane).collect();
                }
                let mut slots = slots.into_iter();
                types.for_each_leaf(ty, &mut |leaf| {
                    let Some((scalar, shape)) = leaf.numeric() else {
                        return;
                    };
                    for slot in slots.by_ref().take(shape.rows()) {
                        self.copies.push((
                            slot,
                            Source::Parameter {
                                row,
                                scalar,
                                columns: shape.columns(),
                            },
                        ));
                        row += 1;
                    }
                });
            }
        }
    }

    /// The scalars, vectors and matrix columns of a type, in order.
    fn slots(&self, ty: Handle<naga::Type>, offset: u32) -> Vec<Slot> {
        let within = |ty, inner| with_stack(|| self.slots(ty, offset + inner));
        match self.module.types[ty].inner {
            TypeInner::Scalar(scalar) => vec![Slot {
                offset,
                kind: scalar.kind,
                lanes: 1,
            }],
            TypeInner::Vector { size, scalar } => {
                vec![Slot {
                    offset,
                    kind: scalar.kind,
                    lanes: size as usize,
                }]
            }
            TypeInner::Matrix {
                columns,
                rows,
                scalar,
            } => {
                let stride = 4 * (rows as u32).next_power_of_two();
                let column = |index| Slot {
                    offset: offset + index * stride,
                    kind: scalar.kind,
                    lanes: rows as usize,
                };
                (0..columns as u32).map(column).collect()
            }
            TypeInner::Array {
                base,
                size: naga::ArraySize::Constant(length),
                stride,
            } => (0..length.get())
                .flat_map(|index| within(base, index * stride))
                .collect(),
            TypeInner::Struct { ref members, .. } => members
                .iter()
                .flat_map(|it| within(it.ty, it.offset))
                .collect(),
            _ => Vec::new(),
        }
    }
}
