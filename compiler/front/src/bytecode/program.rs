//! A shader as a list of instructions, whether it came from bytecode or from assembly text.
//!
//! Invariant: each instruction has the operands that its row of the opcode table asks for.

use fxport_ir::effect::{Profile, Stage};
use fxport_ir::{BinaryOp, Dimension, Semantic, Usage};
use smallvec::SmallVec;

use super::fault::Place;
use super::opcodes::OpcodeInfo;
use super::preshader::Preshader;
use super::table::Constant;

#[derive(Debug)]
pub(super) struct Program {
    pub profile: Profile,
    pub instructions: Vec<Instruction>,
    /// Empty for a shader that was written as assembly.
    pub constants: Vec<Constant>,
    pub preshader: Option<Preshader>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(super) struct Instruction {
    pub info: &'static OpcodeInfo,
    pub detail: Detail,
    /// Runs at the same time as the instruction before it.
    pub coissued: bool,
    pub predicate: Option<Source>,
    pub destination: Option<Destination>,
    pub sources: SmallVec<[Source; 3]>,
    pub place: Place,
}

/// What a few instructions carry besides registers.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Detail {
    None,
    Comparison(BinaryOp),
    Semantic(Semantic),
    Dimension(Dimension),
    Values([f64; 4]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Register {
    pub kind: RegisterKind,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum RegisterKind {
    Temporary,
    Input,
    Float,
    Integer,
    Bool,
    Address,
    /// A pixel shader's `t#`.
    Texture,
    /// `oPos`, `oFog` and `oPts`.
    Rasterizer,
    /// `oD#`.
    VertexColor,
    /// `oT#`.
    TexCoord,
    /// Model 3's `o#`.
    Output,
    Color,
    Depth,
    Sampler,
    Counter,
    /// `vPos` and `vFace`.
    Pixel,
    Label,
    Predicate,
}

/// The component of a register that is added to another register's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Relative {
    pub register: Register,
    pub lane: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Destination {
    pub register: Register,
    pub relative: Option<Relative>,
    /// A bit for each component that is written; never 0.
    pub mask: u8,
    pub saturate: bool,
    pub partial_precision: bool,
    pub centroid: bool,
    /// The result is multiplied by 2 to this power.
    pub shift: i8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Source {
    pub register: Register,
    pub relative: Option<Relative>,
    pub swizzle: [u8; 4],
    pub modifier: Modifier,
    /// Applied after the modifier.
    pub negate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Modifier {
    None,
    Bias,
    Signed,
    Complement,
    Double,
    DivideByZ,
    DivideByW,
    Abs,
    Not,
}

pub(super) type Lanes = SmallVec<[u8; 4]>;

pub(super) const XYZW: [u8; 4] = [0, 1, 2, 3];

/// By their numbers in bytecode, from 1.
pub(super) const COMPARISONS: [(&str, BinaryOp); 6] = [
    ("gt", BinaryOp::Greater),
    ("eq", BinaryOp::Equal),
    ("ge", BinaryOp::GreaterEqual),
    ("lt", BinaryOp::Less),
    ("ne", BinaryOp::NotEqual),
    ("le", BinaryOp::LessEqual),
];

/// By their numbers in bytecode, from 2.
pub(super) const DIMENSIONS: [(&str, Dimension); 3] =
    [("2d", Dimension::D2), ("cube", Dimension::Cube), ("volume", Dimension::D3)];

/// By their numbers in bytecode.
pub(super) const USAGES: [Usage; 14] = [
    Usage::Position,
    Usage::BlendWeight,
    Usage::BlendIndices,
    Usage::Normal,
    Usage::PointSize,
    Usage::TexCoord,
    Usage::Tangent,
    Usage::Binormal,
    Usage::TessFactor,
    Usage::PositionT,
    Usage::Color,
    Usage::Fog,
    Usage::Depth,
    Usage::Sample,
];

pub(super) const SHIFTS: [(&str, i8); 6] =
    [("x2", 1), ("x4", 2), ("x8", 3), ("d2", -1), ("d4", -2), ("d8", -3)];

/// The modifiers that follow a register's name; the usual spelling comes first.
pub(super) const SUFFIXES: [(&str, Modifier); 8] = [
    ("bias", Modifier::Bias),
    ("bx2", Modifier::Signed),
    ("x2", Modifier::Double),
    ("dz", Modifier::DivideByZ),
    ("db", Modifier::DivideByZ),
    ("dw", Modifier::DivideByW),
    ("da", Modifier::DivideByW),
    ("abs", Modifier::Abs),
];

/// The letters before a register's number.
pub(super) const PREFIXES: [(&str, RegisterKind); 14] = [
    ("r", RegisterKind::Temporary),
    ("v", RegisterKind::Input),
    ("c", RegisterKind::Float),
    ("i", RegisterKind::Integer),
    ("b", RegisterKind::Bool),
    ("a", RegisterKind::Address),
    ("t", RegisterKind::Texture),
    ("oD", RegisterKind::VertexColor),
    ("oT", RegisterKind::TexCoord),
    ("o", RegisterKind::Output),
    ("oC", RegisterKind::Color),
    ("s", RegisterKind::Sampler),
    ("l", RegisterKind::Label),
    ("p", RegisterKind::Predicate),
];

/// The registers without a number.
pub(super) const NAMED: [(&str, Register); 7] = [
    ("oPos", RegisterKind::Rasterizer.at(0)),
    ("oFog", RegisterKind::Rasterizer.at(1)),
    ("oPts", RegisterKind::Rasterizer.at(2)),
    ("oDepth", RegisterKind::Depth.at(0)),
    ("aL", RegisterKind::Counter.at(0)),
    ("vPos", RegisterKind::Pixel.at(0)),
    ("vFace", RegisterKind::Pixel.at(1)),
];

/// The spelling of `value` in one of the tables above.
pub(super) fn spelling<T: PartialEq>(table: &[(&'static str, T)], value: &T) -> Option<&'static str> {
    table.iter().find(|(_, other)| other == value).map(|&(name, _)| name)
}

/// The value that `name` spells, in any letter case.
pub(super) fn spelt<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|&(_, value)| value)
}

impl RegisterKind {
    pub const fn at(self, index: u32) -> Register {
        Register { kind: self, index }
    }

    /// How many registers of this kind a shader can name. Where models differ, the most generous counts.
    pub fn count(self, profile: Profile) -> u32 {
        let (vertex, model) = (profile.stage == Stage::Vertex, profile.major);
        match self {
            Self::Temporary => 32,
            Self::Input if !vertex && model < 3 => 2,
            Self::Input | Self::Integer | Self::Bool => 16,
            Self::Float => 8192,
            Self::Label => 2048,
            Self::Counter | Self::Predicate => 1,
            Self::Sampler if vertex => 4,
            Self::Sampler => 16,
            Self::Address if vertex => 1,
            Self::Rasterizer if vertex && model < 3 => 3,
            Self::VertexColor if vertex && model < 3 => 2,
            Self::TexCoord if vertex && model < 3 => 8,
            Self::Output if vertex && model == 3 => 12,
            Self::Texture if !vertex && model < 3 => 8,
            Self::Color if !vertex && model > 1 => 4,
            Self::Depth if !vertex && model > 1 => 1,
            Self::Pixel if !vertex && model == 3 => 2,
            _ => 0,
        }
    }

    pub fn is_output(self) -> bool {
        matches!(
            self,
            Self::Rasterizer | Self::VertexColor | Self::TexCoord | Self::Output | Self::Color | Self::Depth
        )
    }
}

impl Destination {
    pub fn whole(register: Register) -> Self {
        Self {
            register,
            relative: None,
            mask: 0xF,
            saturate: false,
            partial_precision: false,
            centroid: false,
            shift: 0,
        }
    }

    pub fn lanes(&self) -> Lanes {
        lanes_of(self.mask)
    }
}

pub(super) fn lanes_of(mask: u8) -> Lanes {
    (0..4).filter(|lane| mask >> lane & 1 != 0).collect()
}

impl Instruction {
    /// Each register that the operands name, and whether it is addressed relatively.
    pub fn registers(&self) -> impl Iterator<Item = (Register, Option<Relative>)> {
        let sources = self.sources.iter().chain(&self.predicate);
        let destination =
            self.destination.iter().map(|destination| (destination.register, destination.relative));
        destination.chain(sources.map(|source| (source.register, source.relative)))
    }
}
