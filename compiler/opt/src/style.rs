//! How the code of a port departs from the code that only machines read.

use std::cell::RefCell;

use fxport_ir::source::Span;
use rustc_hash::FxHashMap;

/// The default departs in nothing.
#[derive(Default)]
pub(crate) struct Style {
    pub is_port: bool,
    /// A function stands once and whole, whatever constants and samplers it is given.
    pub keeps_functions: bool,
    /// An `int` is an `i32`, and not a float.
    pub keeps_integers: bool,
    /// Leaves out what new code would not have.
    pub is_modern: bool,
    /// What has been left out, and where.
    pub omitted: RefCell<Vec<(Oddity, Span)>>,
    /// By the place of each loop's condition: the bounds of its counter, if constants fix them in every program.
    pub loops: RefCell<FxHashMap<Span, Option<[f64; 2]>>>,
}

/// Something that Direct3D 9 did and WebGPU does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Oddity {
    HalfPixel,
    DivisionByZero,
    ZeroTimesInfinity,
    NegativeOrZeroOperand,
    FallingBounds,
    LargeAngle,
    ArcPastOne,
    RoundedHalf,
    IndexOutOfRange,
    LoopLimit,
    GradientsInLoop,
}

impl Style {
    /// Whether the code for an oddity is to be left out here. If so, the place is noted.
    pub fn omits(&self, oddity: Oddity, span: Span) -> bool {
        self.omitted
            .borrow_mut()
            .extend(self.is_modern.then_some((oddity, span)));
        self.is_modern
    }
}

impl Oddity {
    /// How a port without it may draw another picture.
    pub fn consequence(self) -> &'static str {
        match self {
            Self::HalfPixel => {
                "geometry lies half a pixel further up and left; remove any half-texel offset"
            }
            Self::DivisionByZero => {
                "a division by zero gives an infinity or NaN, not a huge number or 0"
            }
            Self::ZeroTimesInfinity => "zero times an overflowed value gives NaN, not 0",
            Self::NegativeOrZeroOperand => {
                "`pow`, `sqrt`, `log` and `normalize` may give NaN for a negative or zero operand"
            }
            Self::FallingBounds => "`clamp` and `smoothstep` may differ unless their bounds rise",
            Self::LargeAngle => {
                "the sine of a large angle rounds differently, which changes noise made from it"
            }
            Self::ArcPastOne => "`asin` and `acos` give NaN beyond ±1",
            Self::RoundedHalf => "`round` takes a half to the even side, not up",
            Self::IndexOutOfRange => "an index out of range reaches some element, not a zero",
            Self::LoopLimit => "a loop goes on past 255 rounds",
            Self::GradientsInLoop => {
                "a lookup may take another mip level where neighbours have left its loop"
            }
        }
    }
}
