//! HLSL's functions of single numbers, and of short vectors, in terms of the primitive operations.

use std::f32::consts::{FRAC_PI_2, LN_2, LOG2_E, PI, TAU};

use fxport_ir::{BinaryOp, Math, Scalar};

use super::{Bank, Class, Graph, Op, Range, Value, Values};

/// Each polynomial's coefficients, from the highest power. The cosine is in x², from -π to π, as fxc has it.
const COSINE: [f32; 6] = [
    -2.523_985e-7,
    2.476_09e-5,
    -0.001_388_839_7,
    0.041_666_64,
    -0.5,
    1.0,
];
/// Abramowitz and Stegun's 4.4.45: `acos(x) / sqrt(1 - x)`, from 0 to 1.
const ARC_COSINE: [f32; 4] = [-0.018_729_3, 0.074_261, -0.212_114_4, 1.570_728_8];
/// Their 4.4.47: `atan(x) / x` in x², from 0 to 1.
const ARC_TANGENT: [f32; 5] = [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866];

/// Keeps a quotient of integers from falling just short of a whole number.
const QUOTIENT_MARGIN: f32 = 1.0 + 4.0 * f32::EPSILON;

/// Where a value is likely to lie. An instruction reads the lanes of an operand from one such place.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    Preshader,
    Constant(Bank, u32),
    Input(fxport_bytecode::program::Register),
    Operation(u32),
}

impl Graph {
    pub fn convert(&mut self, x: Value, scalar: Scalar) -> Value {
        match scalar {
            Scalar::Bool => self.is_nonzero(x),
            Scalar::Int | Scalar::Uint => self.trunc(x),
            _ => x,
        }
    }

    /// Absent for the bit operations.
    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value, is_integer: bool) -> Option<Value> {
        Some(match op {
            BinaryOp::Add => self.add(x, y),
            BinaryOp::Subtract => self.add(x, -y),
            BinaryOp::Multiply => self.mul(x, y),
            BinaryOp::Divide if is_integer => self.quotient(x, y),
            BinaryOp::Divide => self.divide(x, y),
            BinaryOp::Remainder if is_integer => {
                let quotient = self.quotient(x, y);
                self.mad(quotient, -y, x)
            }
            BinaryOp::Remainder => self.remainder(x, y),
            BinaryOp::Less => self.below(x, y),
            BinaryOp::Greater => self.below(y, x),
            BinaryOp::GreaterEqual => self.at_least(x, y),
            BinaryOp::LessEqual => self.at_least(y, x),
            BinaryOp::Equal | BinaryOp::NotEqual => {
                let difference = self.add(x, -y);
                let differs = self.is_nonzero(difference);
                if op == BinaryOp::Equal {
                    self.not(differs)
                } else {
                    differs
                }
            }
            BinaryOp::And => self.select(x, y, Value::ZERO),
            BinaryOp::Or => self.select(x, Value::ONE, y),
            _ => return None,
        })
    }

    /// One lane of a component-wise function, of so many lanes in all.
    pub fn function(&mut self, function: Math, operands: &[Value], width: usize) -> Value {
        let (x, second) = (operands[0], || operands[1]);
        match function {
            Math::Abs => self.abs(x),
            Math::Sign => {
                let is_positive = self.choose(-x, Value::ZERO, Value::ONE);
                self.choose(x, is_positive, -Value::ONE)
            }
            Math::Floor => self.floor(x),
            Math::Ceil => -self.floor(-x),
            Math::Trunc => self.trunc(x),
            Math::Round | Math::Nearest if self.range(x).is_whole => x,
            Math::Round | Math::Nearest => {
                let raised = self.offset(x, 0.5);
                self.floor(raised)
            }
            Math::Frac => self.frac(x),
            Math::Saturate => self.saturate(x),
            Math::Min => self.min(x, second()),
            Math::Max => self.max(x, second()),
            Math::Clamp => {
                let raised = self.max(x, second());
                self.min(raised, operands[2])
            }
            Math::Lerp => self.lerp(x, second(), operands[2]),
            Math::Step => self.at_least(second(), x),
            Math::SmoothStep => self.smooth_step(x, second(), operands[2]),
            Math::Sin | Math::Cos => self.wave(x, function == Math::Sin, width),
            Math::Tan => {
                let [sine, cosine] = [true, false].map(|is_sine| self.wave(x, is_sine, width));
                self.divide(sine, cosine)
            }
            Math::Acos => self.acos(x),
            Math::Asin => {
                let complement = self.acos(x);
                self.offset(-complement, FRAC_PI_2)
            }
            Math::Atan => self.atan2(x, Value::ONE),
            Math::Atan2 => self.atan2(x, second()),
            Math::Sinh | Math::Cosh => {
                let [rising, falling] = [x, -x].map(|power| self.exp(power));
                let sum = self.add(rising, falling.negated_if(function == Math::Sinh));
                self.scale(sum, 0.5)
            }
            Math::Tanh => {
                let double = self.scale(x, 2.0);
                let power = self.exp(double);
                let sum = self.offset(power, 1.0);
                let inverse = self.rcp(sum);
                self.polynomial(inverse, &[-2.0, 1.0])
            }
            Math::Radians => self.scale(x, PI / 180.0),
            Math::Degrees => self.scale(x, 180.0 / PI),
            Math::Exp => self.exp(x),
            Math::Exp2 => self.apply(Op::Exp2, &[x]),
            Math::Log2 => self.apply(Op::Log2, &[x]),
            Math::Log => {
                let binary = self.apply(Op::Log2, &[x]);
                self.scale(binary, LN_2)
            }
            Math::Sqrt => self.sqrt(x),
            Math::Rsqrt => self.apply(Op::Rsq, &[x]),
            Math::Pow => self.pow(x, second(), width),
            _ if !self.model.is_pixel() || self.is_fixed(x) => Value::ZERO,
            Math::Ddx => self.node(Op::Ddx, &[x]),
            Math::Ddy => self.node(Op::Ddy, &[x]),
            Math::Fwidth => {
                let slopes = [Op::Ddx, Op::Ddy].map(|op| self.node(op, &[x]));
                let [across, down] = slopes.map(|slope| self.abs(slope));
                self.add(across, down)
            }
            _ => unreachable!("{function:?} is not component-wise"),
        }
    }

    pub fn divide(&mut self, x: Value, y: Value) -> Value {
        let inverse = self.rcp(y);
        self.mul(x, inverse)
    }

    fn quotient(&mut self, x: Value, y: Value) -> Value {
        let inverse = self.rcp(y);
        let inverse = self.scale(inverse, QUOTIENT_MARGIN);
        let quotient = self.mul(x, inverse);
        self.trunc(quotient)
    }

    fn remainder(&mut self, x: Value, y: Value) -> Value {
        let (size, turns) = (self.abs(y), self.divide(x, y));
        let turns = self.abs(turns);
        let fraction = self.frac(turns);
        let signed = self.choose(x, fraction, -fraction);
        self.mul(signed, size)
    }

    pub fn floor(&mut self, x: Value) -> Value {
        let (fraction, Range { low, high, .. }) = (self.frac(x), self.range(x));
        let floor = self.add(x, -fraction);
        self.narrowed(
            floor,
            Range {
                low: low.floor(),
                high: high.floor(),
                is_whole: true,
            },
        )
    }

    fn trunc(&mut self, x: Value) -> Value {
        if self.range(x).is_whole {
            return x;
        }
        let size = self.abs(x);
        let whole = self.floor(size);
        self.choose(x, whole, -whole)
    }

    pub fn sqrt(&mut self, x: Value) -> Value {
        match self.number(x) {
            Some(number) => self.literal(number.abs().sqrt()),
            None => {
                let inverse = self.node(Op::Rsq, &[x]);
                self.rcp(inverse)
            }
        }
    }

    fn exp(&mut self, x: Value) -> Value {
        let binary = self.scale(x, LOG2_E);
        self.apply(Op::Exp2, &[binary])
    }

    fn pow(&mut self, base: Value, exponent: Value, width: usize) -> Value {
        match self.number(exponent) {
            Some(0.0) => Value::ONE,
            Some(0.5) => self.sqrt(base),
            Some(power) if Math::multiplies_out(power.into(), width) => {
                let product = self.whole_power(base, power.abs() as u32);
                if power < 0.0 {
                    self.rcp(product)
                } else {
                    product
                }
            }
            // In vs_1_1, `log` and `exp` take ten slots each.
            Some(power @ 1.0..=1024.0) if power.fract() == 0.0 && self.model.is_model_1() => {
                let size = self.abs(base);
                self.whole_power(size, power as u32)
            }
            // Several lanes share the multiplication that `pow` would do for each.
            _ if width > 1 || self.is_fixed(base) || self.model.is_model_1() => {
                let logarithm = self.apply(Op::Log2, &[base]);
                let product = self.mul(logarithm, exponent);
                self.apply(Op::Exp2, &[product])
            }
            _ => self.node(
                Op::Pow,
                &[
                    self.operands_of(Op::Abs, base).map_or(base, |[it]| it),
                    exponent,
                ],
            ),
        }
    }

    fn whole_power(&mut self, base: Value, power: u32) -> Value {
        (0..power.ilog2()).rev().fold(base, |product, bit| {
            let square = self.mul(product, product);
            if power >> bit & 1 == 1 {
                self.mul(square, base)
            } else {
                square
            }
        })
    }

    pub fn lerp(&mut self, from: Value, to: Value, weight: Value) -> Value {
        let [from_is_fixed, to_is_fixed] = [from, to].map(|end| self.is_fixed(end));
        if from == to {
            from
        } else if self.is_fixed(weight)
            && (from_is_fixed != to_is_fixed
                || self.number(weight).is_some_and(|it| it.fract() == 0.0))
        {
            let (rest, part) = (self.offset(-weight, 1.0), self.mul(to, weight));
            self.mad(from, rest, part)
        } else if self.number(to) == Some(0.0) {
            self.mad(from, -weight, from)
        } else if from_is_fixed && to_is_fixed
            || self.number(from) == Some(0.0)
            || self.model.is_model_1()
            || self.tactics.compact
        {
            let span = self.add(to, -from);
            self.mad(weight, span, from)
        } else {
            self.node(Op::Lerp, &[weight, to, from])
        }
    }

    fn smooth_step(&mut self, low: Value, high: Value, x: Value) -> Value {
        let (above, span) = (self.add(x, -low), self.add(high, -low));
        let ratio = self.divide(above, span);
        let t = self.saturate(ratio);
        let (square, slope) = (self.mul(t, t), self.polynomial(t, &[-2.0, 3.0]));
        let step = self.mul(square, slope);
        self.narrowed(step, Range::between(0.0, 1.0))
    }

    fn polynomial(&mut self, x: Value, coefficients: &[f32]) -> Value {
        let highest = self.literal(coefficients[0]);
        coefficients[1..].iter().fold(highest, |sum, &coefficient| {
            let product = self.mul(sum, x);
            self.offset(product, coefficient)
        })
    }

    /// `sincos` takes eight slots for one lane, and the polynomial six for four.
    fn wave(&mut self, x: Value, is_sine: bool, width: usize) -> Value {
        if self.is_fixed(x) {
            return self.apply(if is_sine { Op::Sin } else { Op::Cos }, &[x]);
        }
        let is_native = width == 1 && !self.model.is_model_1() && !self.tactics.compact;
        let phase = if is_sine && !is_native { 0.25 } else { 0.5 };
        let turns = self.polynomial(x, &[1.0 / TAU, phase]);
        let turn = self.frac(turns);
        let angle = self.polynomial(turn, &[TAU, -PI]);
        if is_native {
            let both = self.node(Op::SinCos, &[angle]);
            return self.node(Op::Part(is_sine.into()), &[both]);
        }
        let square = self.mul(angle, angle);
        self.polynomial(square, &COSINE)
    }

    fn acos(&mut self, x: Value) -> Value {
        let size = self.abs(x);
        let rest = self.offset(-size, 1.0);
        let (root, factor) = (self.sqrt(rest), self.polynomial(size, &ARC_COSINE));
        let acute = self.mul(root, factor);
        self.reflected(x, acute, PI)
    }

    fn atan2(&mut self, y: Value, x: Value) -> Value {
        let [across, up] = [x, y].map(|side| self.abs(side));
        let (shorter, longer) = (self.min(across, up), self.max(across, up));
        let slope = self.divide(shorter, longer);
        let square = self.mul(slope, slope);
        let factor = self.polynomial(square, &ARC_TANGENT);
        let (in_octant, lead) = (self.mul(factor, slope), self.add(across, -up));
        let in_quadrant = self.reflected(lead, in_octant, FRAC_PI_2);
        let in_half = self.reflected(x, in_quadrant, PI);
        self.choose(y, in_half, -in_half)
    }

    /// The angle if `test` is at least zero, or else `whole` less the angle.
    fn reflected(&mut self, test: Value, angle: Value, whole: f32) -> Value {
        let rest = self.offset(-angle, whole);
        self.choose(test, angle, rest)
    }

    pub fn dot(&mut self, left: &[Value], right: &[Value]) -> Value {
        let pairs = || std::iter::zip(left, right).map(|(&x, &y)| (x, y));
        let counts =
            |&(x, y): &(Value, Value)| self.number(x) != Some(0.0) && self.number(y) != Some(0.0);
        let terms: smallvec::SmallVec<[_; 4]> = pairs().filter(counts).collect();
        let length = pairs()
            .rposition(|pair| counts(&pair))
            .map_or(0, |last| last + 1);
        let (left, right) = (&left[..length], &right[..length]);
        let is_whole_register = |side: &[Value]| self.homes(side) == 1 && !self.is_fixed(side[0]);
        let operands = [left, right].concat();
        let dot = if terms.len() > 2 {
            self.apply(Op::Dot, &operands)
        } else if length == 2
            && self.model.has_gradients()
            && is_whole_register(left)
            && is_whole_register(right)
        {
            self.node(Op::DotAdd, &[&operands[..], &[Value::ZERO]].concat())
        } else {
            terms
                .iter()
                .fold(Value::ZERO, |sum, &(x, y)| self.mad(x, y, sum))
        };
        let is_whole = operands.iter().all(|&it| self.range(it).is_whole);
        let low = if left == right { 0.0 } else { f32::MIN };
        self.narrowed(
            dot,
            Range {
                low,
                high: f32::MAX,
                is_whole,
            },
        )
    }

    pub fn normalize(&mut self, vector: &[Value]) -> Values {
        if vector.len() == 3
            && !self.model.is_model_1()
            && !vector.iter().all(|&it| self.is_fixed(it))
        {
            let unit = self.node(Op::Normalize, vector);
            return self.lanes(3, |graph, lane| graph.node(Op::Part(lane as u8), &[unit]));
        }
        let square = self.dot(vector, vector);
        let factor = self.apply(Op::Rsq, &[square]);
        self.lanes(vector.len(), |graph, lane| graph.mul(vector[lane], factor))
    }

    /// From how many registers an instruction would have to gather some values.
    pub fn homes(&self, values: &[Value]) -> usize {
        let home = |value: Value| match self[value].op {
            Op::Constant(cell) => Home::Constant(cell.bank, cell.register),
            Op::Input(register, _) => Home::Input(register),
            _ if self[value].class < Class::Varying => Home::Preshader,
            _ => Home::Operation(self[value].origin.serial),
        };
        (0..values.len())
            .filter(|&at| values[..at].iter().all(|&it| home(it) != home(values[at])))
            .count()
    }
}
