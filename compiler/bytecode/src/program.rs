//! A shader as a list of instructions, whether it came from bytecode or from assembly text.
//!
//! Invariant: each instruction has the operands that its row of the opcode table asks for.

use fxport_ir::effect::{Profile, Stage};
use fxport_ir::{BinaryOp, Dimension, Scalar, Semantic, Usage};
use smallvec::SmallVec;

use crate::fault::Place;
use crate::opcodes::OpcodeInfo;
use crate::preshader::Preshader;
use crate::table::Constant;

#[derive(Debug)]
pub struct Program {
    pub profile: Profile,
    pub instructions: Vec<Instruction>,
    /// A shader that was written as assembly has no constant table.
    pub has_table: bool,
    pub constants: Vec<Constant>,
    pub preshader: Option<Preshader>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct Instruction {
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
pub enum Detail {
    None,
    Comparison(BinaryOp),
    Semantic(Semantic),
    Dimension(Dimension),
    Values([f64; 4]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register {
    pub kind: RegisterKind,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum RegisterKind {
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
pub struct Relative {
    pub register: Register,
    pub lane: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Destination {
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
pub struct Source {
    pub register: Register,
    pub relative: Option<Relative>,
    pub swizzle: [u8; 4],
    pub modifier: Modifier,
    /// Applied after the modifier.
    pub negate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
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

pub type Lanes = SmallVec<[u8; 4]>;

pub const XYZW: [u8; 4] = [0, 1, 2, 3];

/// By their numbers in bytecode, from 1.
pub const COMPARISONS: [(&str, BinaryOp); 6] = [
    ("gt", BinaryOp::Greater),
    ("eq", BinaryOp::Equal),
    ("ge", BinaryOp::GreaterEqual),
    ("lt", BinaryOp::Less),
    ("ne", BinaryOp::NotEqual),
    ("le", BinaryOp::LessEqual),
];

/// By their numbers in bytecode, from 2.
pub const DIMENSIONS: [(&str, Dimension); 3] = [
    ("2d", Dimension::D2),
    ("cube", Dimension::Cube),
    ("volume", Dimension::D3),
];

/// By their numbers in bytecode.
pub const USAGES: [Usage; 14] = [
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

/// Each source modifier and whether it negates, by their numbers in bytecode.
#[rustfmt::skip]
pub const MODIFIERS: [(Modifier, bool); 14] = {
    use Modifier::*;
    [
        (None, false), (None, true), (Bias, false), (Bias, true), (Signed, false), (Signed, true), (Complement, false),
        (Double, false), (Double, true), (DivideByZ, false), (DivideByW, false), (Abs, false), (Abs, true), (Not, false),
    ]
};

/// The numbers of register types in bytecode. Where two share a number, the stage or the model tells them apart.
#[rustfmt::skip]
const REGISTER_TYPES: [(u32, RegisterKind); 18] = {
    use RegisterKind::*;
    [
        (0, Temporary), (1, Input), (2, Float), (3, Address), (3, Texture), (4, Rasterizer), (5, VertexColor),
        (6, TexCoord), (6, Output), (7, Integer), (8, Color), (9, Depth), (10, Sampler), (14, Bool), (15, Counter),
        (17, Pixel), (18, Label), (19, Predicate),
    ]
};

pub const SHIFTS: [(&str, i8); 6] = [
    ("x2", 1),
    ("x4", 2),
    ("x8", 3),
    ("d2", -1),
    ("d4", -2),
    ("d8", -3),
];

/// The modifiers that follow a register's name; the usual spelling comes first.
pub const SUFFIXES: [(&str, Modifier); 8] = [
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
pub const PREFIXES: [(&str, RegisterKind); 14] = [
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
pub const NAMED: [(&str, Register); 7] = [
    ("oPos", RegisterKind::Rasterizer.at(0)),
    ("oFog", RegisterKind::Rasterizer.at(1)),
    ("oPts", RegisterKind::Rasterizer.at(2)),
    ("oDepth", RegisterKind::Depth.at(0)),
    ("aL", RegisterKind::Counter.at(0)),
    ("vPos", RegisterKind::Pixel.at(0)),
    ("vFace", RegisterKind::Pixel.at(1)),
];

/// The spelling of `value` in one of the tables above.
pub fn spelling<T: PartialEq>(table: &[(&'static str, T)], value: &T) -> Option<&'static str> {
    table
        .iter()
        .find(|(_, other)| other == value)
        .map(|&(name, _)| name)
}

/// The value that `name` spells, in any letter case.
pub fn spelt<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table
        .iter()
        .find(|(other, _)| other.eq_ignore_ascii_case(name))
        .map(|&(_, value)| value)
}

impl RegisterKind {
    pub const fn at(self, index: u32) -> Register {
        Register { kind: self, index }
    }

    pub(crate) fn numbered(number: u32) -> Option<Self> {
        REGISTER_TYPES
            .iter()
            .find(|row| row.0 == number)
            .map(|row| row.1)
    }

    pub(crate) fn number(self) -> u32 {
        REGISTER_TYPES
            .iter()
            .find(|row| row.1 == self)
            .expect("every kind has a row")
            .0
    }

    /// The type and the count of the numbers in a constant register of this kind.
    pub(crate) fn layout(self) -> (Scalar, u32) {
        match self {
            Self::Float => (Scalar::Float, 4),
            Self::Integer => (Scalar::Int, 4),
            _ => (Scalar::Bool, 1),
        }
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
            Self::Rasterizer
                | Self::VertexColor
                | Self::TexCoord
                | Self::Output
                | Self::Color
                | Self::Depth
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

pub fn lanes_of(mask: u8) -> Lanes {
    (0..4).filter(|lane| mask >> lane & 1 != 0).collect()
}

impl Source {
    pub fn whole(register: Register) -> Self {
        Self {
            register,
            relative: None,
            swizzle: XYZW,
            modifier: Modifier::None,
            negate: false,
        }
    }
}

impl Instruction {
    /// An instruction without a predicate, a detail or a place.
    pub fn new(
        info: &'static OpcodeInfo,
        destination: Option<Destination>,
        sources: &[Source],
    ) -> Self {
        let (detail, sources, place) = (Detail::None, sources.into(), Place::NONE);
        Self {
            info,
            detail,
            coissued: false,
            predicate: None,
            destination,
            sources,
            place,
        }
    }

    /// Each register that the operands name, and whether it is addressed relatively.
    pub fn registers(&self) -> impl Iterator<Item = (Register, Option<Relative>)> {
        let sources = self.sources.iter().chain(&self.predicate);
        let destination = self
            .destination
            .iter()
            .map(|destination| (destination.register, destination.relative));
        destination.chain(sources.map(|source| (source.register, source.relative)))
    }
}
