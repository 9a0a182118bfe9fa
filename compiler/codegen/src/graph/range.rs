//! What is known of each value's size, which spares clamps, truncations and tests.

use std::ops::Neg;

use super::{Graph, Op, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Range {
    pub low: f32,
    pub high: f32,
    pub is_whole: bool,
}

impl Range {
    pub const ANY: Self = Self::between(f32::MIN, f32::MAX);
    pub const WHOLE: Self = Self {
        is_whole: true,
        ..Self::ANY
    };
    pub const BOOL: Self = Self {
        is_whole: true,
        ..Self::UNIT
    };
    const UNIT: Self = Self::between(0.0, 1.0);
    const POSITIVE: Self = Self::between(0.0, f32::MAX);

    pub const fn between(low: f32, high: f32) -> Self {
        Self {
            low,
            high,
            is_whole: false,
        }
    }

    pub fn is_unit(self) -> bool {
        self.low >= 0.0 && self.high <= 1.0
    }

    pub fn is_bool(self) -> bool {
        self.is_whole && self.is_unit()
    }

    /// Only whether it is whole, at least zero, and at most one.
    pub fn rough(self) -> Self {
        let (low, high) = (
            if self.low >= 0.0 { 0.0 } else { f32::MIN },
            if self.high <= 1.0 { 1.0 } else { f32::MAX },
        );
        Self { low, high, ..self }
    }

    /// Makes a rough range hold another. Gives whether it had to grow.
    pub fn widen(&mut self, other: Self) -> bool {
        let wider = self.union(other).rough();
        std::mem::replace(self, wider) != wider
    }

    /// The range of an operation that has its extremes where its operands have theirs.
    fn corners(self, other: Self, operation: fn(f32, f32) -> f32) -> Self {
        let [a, b] =
            [self.low, self.high].map(|x| [other.low, other.high].map(|y| operation(x, y)));
        let [low, high] = [f32::min, f32::max]
            .map(|pick| pick(pick(a[0], a[1]), pick(b[0], b[1])).clamp(f32::MIN, f32::MAX));
        Self {
            low,
            high,
            is_whole: self.is_whole && other.is_whole,
        }
    }

    fn union(self, other: Self) -> Self {
        let is_whole = self.is_whole && other.is_whole;
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            is_whole,
        }
    }

    fn abs(self) -> Self {
        Self {
            low: self.low.max(-self.high).max(0.0),
            high: self.high.max(-self.low),
            ..self
        }
    }
}

impl Neg for Range {
    type Output = Self;

    fn neg(self) -> Self {
        Self {
            low: -self.high,
            high: -self.low,
            ..self
        }
    }
}

impl Graph {
    pub fn range(&self, value: Value) -> Range {
        if value.is_negated() {
            -self[value].range
        } else {
            self[value].range
        }
    }

    /// Records more of a value's range than its operation shows.
    pub fn narrowed(&mut self, value: Value, range: Range) -> Value {
        let range = if value.is_negated() { -range } else { range };
        let own = &mut self.nodes[value.node()].range;
        *own = Range {
            low: own.low.max(range.low),
            high: own.high.min(range.high),
            is_whole: own.is_whole || range.is_whole,
        };
        value
    }

    pub(super) fn range_of(&self, op: Op, operands: &[Value]) -> Range {
        let of = |index: usize| self.range(operands[index]);
        match op {
            Op::Literal(bits) => {
                let number = f32::from_bits(bits);
                Range {
                    low: number,
                    high: number,
                    is_whole: number.fract() == 0.0,
                }
            }
            Op::Abs => of(0).abs(),
            Op::Saturate => Range {
                is_whole: of(0).is_whole,
                ..Range::UNIT
            },
            Op::Frac => Range::UNIT,
            Op::Add => of(0).corners(of(1), |x, y| x + y),
            Op::Mul if operands[0] == operands[1] => of(0).abs().corners(of(0).abs(), |x, y| x * y),
            Op::Mul => of(0).corners(of(1), |x, y| x * y),
            Op::Min => of(0).corners(of(1), f32::min),
            Op::Max => of(0).corners(of(1), f32::max),
            Op::Choose | Op::Merge => of(1).union(of(2)),
            Op::AtLeast | Op::Below => Range::BOOL,
            Op::Rsq | Op::Exp2 | Op::Pow => Range::POSITIVE,
            Op::Rcp if of(0).low >= 0.0 => Range::POSITIVE,
            _ => Range::ANY,
        }
    }
}
