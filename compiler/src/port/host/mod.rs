//! Writes a port's uniform structs in a host's language, with their defaults and their layout.
//!
//! Every field is a 32-bit number, a struct or an array of these, and all padding is a field. So no language
//! needs an attribute to get WGSL's layout.

mod c;
mod rust;
mod typescript;

use std::str::FromStr;

use fxport_ir::state::StateBlock;
use naga::{Handle, ScalarKind, TypeInner};
use rustc_hash::FxHashSet;

use super::OpenedPort;
use super::manifest::Value;

/// A language in which a host fills uniform buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum HostLanguage {
    /// `rust`
    Rust,
    /// `ts`
    TypeScript,
    /// `c`: a header for C11 or C++.
    C,
}

/// The error of parsing a name that no [`HostLanguage`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown language `{0}`; the languages are rust, ts and c")]
pub struct UnknownHostLanguage(String);

impl FromStr for HostLanguage {
    type Err = UnknownHostLanguage;

    fn from_str(name: &str) -> Result<Self, UnknownHostLanguage> {
        match name {
            "rust" => Ok(Self::Rust),
            "ts" => Ok(Self::TypeScript),
            "c" => Ok(Self::C),
            _ => Err(UnknownHostLanguage(name.into())),
        }
    }
}

impl HostLanguage {
    /// Every language.
    pub const ALL: &[Self] = &[Self::Rust, Self::TypeScript, Self::C];

    /// The ending of its files.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Rust => "rs",
            Self::TypeScript => "ts",
            Self::C => "h",
        }
    }
}

impl OpenedPort {
    /// The structs that match the module's uniform buffers. In C, which has no modules, their names start with
    /// `prefix`.
    pub fn host_structs(&self, language: HostLanguage, prefix: &str) -> String {
        let mut builder = Builder {
            module: &self.module,
            structs: Vec::new(),
            seen: Vec::new(),
        };
        // The uniforms that hold states start as the first pass has them.
        let (first, mut states) = (
            self.draws.iter().flatten().flatten().next(),
            StateBlock::default(),
        );
        for (state, index, value) in first.iter().flat_map(|draw| &draw.states) {
            if let (Value::Numbers(numbers), Some(slot)) =
                (value, state.info().slots.position(*index))
            {
                states.store(*state, slot, numbers);
            }
        }
        let mut buffers = Vec::<Buffer>::new();
        for buffer in &self.buffers {
            let variable = &self.module.global_variables[buffer.global];
            let index = match builder.shape(variable.ty) {
                Shape::Struct(index) => index,
                shape => {
                    let name = variable.name.clone().unwrap_or_default();
                    builder.add(
                        format!("{name}_buffer"),
                        vec![(name, 0, shape)],
                        buffer.size,
                    )
                }
            };
            if buffers.iter().all(|other| other.index != index) {
                let defaults =
                    buffer.bytes(first, &self.effect.rows, &states, [0.0, 0.0, 1.0, 1.0]);
                buffers.push(Buffer { index, defaults });
            }
        }
        let host = Host {
            structs: builder.structs,
            buffers,
        };
        match language {
            HostLanguage::Rust => rust::write(&host),
            HostLanguage::TypeScript => typescript::write(&host),
            HostLanguage::C => c::write(&host, prefix),
        }
    }
}

struct Host {
    /// Each comes after those that it holds.
    structs: Vec<Struct>,
    buffers: Vec<Buffer>,
}

struct Buffer {
    /// Among the structs.
    index: usize,
    defaults: Vec<u8>,
}

struct Struct {
    name: String,
    fields: Vec<Field>,
    size: u32,
}

struct Field {
    name: String,
    offset: u32,
    shape: Shape,
    is_padding: bool,
}

enum Shape {
    Number(ScalarKind),
    /// The element and the length. A `vec3f` in an array or a matrix has four numbers.
    Array(Box<Shape>, u32),
    Struct(usize),
}

impl Shape {
    fn size(&self, structs: &[Struct]) -> u32 {
        match self {
            Self::Number(_) => 4,
            Self::Array(element, length) => element.size(structs) * length,
            Self::Struct(index) => structs[*index].size,
        }
    }
}

impl Host {
    /// The bytes of a value that starts at `offset`.
    fn part<'a>(&self, bytes: &'a [u8], offset: u32, shape: &Shape) -> &'a [u8] {
        &bytes[offset as usize..][..shape.size(&self.structs) as usize]
    }

    /// The bytes of each element of an array.
    fn elements<'a>(
        &self,
        bytes: &'a [u8],
        element: &Shape,
    ) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        bytes.chunks(element.size(&self.structs) as usize)
    }
}

/// A literal that all three languages read. A float has a point or an exponent.
fn number(kind: ScalarKind, bytes: &[u8]) -> String {
    let word = bytes.try_into().expect("a number has four bytes");
    match kind {
        ScalarKind::Sint => i32::from_le_bytes(word).to_string(),
        ScalarKind::Uint => u32::from_le_bytes(word).to_string(),
        _ => format!("{:?}", crate::output::finite(f32::from_le_bytes(word))),
    }
}

fn is_zero(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}

/// Gives names that are keywords of a language, or that it spells alike, a final `_`.
fn distinct(names: impl Iterator<Item = String>, keywords: &str) -> Vec<String> {
    let mut taken = FxHashSet::from_iter(keywords.split_whitespace().map(String::from));
    let free = |mut name: String| {
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        name
    };
    names.map(free).collect()
}

struct Builder<'a> {
    module: &'a naga::Module,
    structs: Vec<Struct>,
    seen: Vec<(Handle<naga::Type>, usize)>,
}

impl Builder<'_> {
    fn shape(&mut self, handle: Handle<naga::Type>) -> Shape {
        let numbers = |kind, count| Shape::Array(Shape::Number(kind).into(), count);
        let ty = &self.module.types[handle];
        match ty.inner {
            TypeInner::Vector { size, scalar } => numbers(scalar.kind, size as u32),
            TypeInner::Matrix {
                columns,
                rows,
                scalar,
            } => Shape::Array(
                numbers(scalar.kind, (rows as u32).next_power_of_two()).into(),
                columns as u32,
            ),
            TypeInner::Array {
                base,
                size: naga::ArraySize::Constant(length),
                stride,
            } => {
                let element = match self.module.types[base].inner {
                    TypeInner::Vector { scalar, .. } => numbers(scalar.kind, stride / 4),
                    _ => self.shape(base),
                };
                Shape::Array(element.into(), length.get())
            }
            TypeInner::Struct { ref members, span } => {
                if let Some(&(_, index)) = self.seen.iter().find(|(own, _)| *own == handle) {
                    return Shape::Struct(index);
                }
                let members = members.iter().map(|it| {
                    (
                        it.name.clone().unwrap_or_default(),
                        it.offset,
                        self.shape(it.ty),
                    )
                });
                let members = members.collect();
                let index = self.add(ty.name.clone().unwrap_or_default(), members, span);
                self.seen.push((handle, index));
                Shape::Struct(index)
            }
            ref scalar => Shape::Number(scalar.scalar_kind().unwrap_or(ScalarKind::Float)),
        }
    }

    fn add(&mut self, name: String, members: Vec<(String, u32, Shape)>, size: u32) -> usize {
        let (mut fields, mut end, mut gaps) = (Vec::new(), 0, 0);
        for member in members.into_iter().map(Some).chain([None]) {
            let start = member.as_ref().map_or(size, |member| member.1);
            if start > end {
                let shape = Shape::Array(Shape::Number(ScalarKind::Uint).into(), (start - end) / 4);
                fields.push(Field {
                    name: format!("_pad{gaps}"),
                    offset: end,
                    shape,
                    is_padding: true,
                });
                gaps += 1;
            }
            if let Some((name, offset, shape)) = member {
                end = offset + shape.size(&self.structs);
                fields.push(Field {
                    name,
                    offset,
                    shape,
                    is_padding: false,
                });
            }
        }
        self.structs.push(Struct { name, fields, size });
        self.structs.len() - 1
    }
}
