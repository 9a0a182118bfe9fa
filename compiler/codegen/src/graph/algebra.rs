//! Builds the primitive operations, folding and simplifying each as it is made.
//!
//! Invariant: a truth value is 0 or 1, and where one operand of a sum or a product is fixed, it is the second.

use super::{Graph, Op, Value};

impl Op {
    /// The result for literal operands, in single precision as a shader would compute it.
    pub fn fold(self, operands: &[f32]) -> Option<f32> {
        let number = match (self, operands) {
            (Self::Abs, [x]) => x.abs(),
            (Self::Saturate, [x]) => x.clamp(0.0, 1.0),
            (Self::Frac, [x]) => x - x.floor(),
            (Self::Rcp, [x]) => x.recip(),
            (Self::Rsq, [x]) => x.abs().sqrt().recip(),
            (Self::Exp2, [x]) => x.exp2(),
            (Self::Log2, [x]) => x.abs().log2(),
            (Self::Sin, [x]) => x.sin(),
            (Self::Cos, [x]) => x.cos(),
            (Self::Ddx | Self::Ddy, [_]) => 0.0,
            (Self::Add, [x, y]) => x + y,
            (Self::Mul, [x, y]) => x * y,
            (Self::Min, [x, y]) => x.min(*y),
            (Self::Max, [x, y]) => x.max(*y),
            (Self::Choose, [test, x, y]) => *if *test >= 0.0 { x } else { y },
            (Self::Dot, _) => std::iter::zip(operands, &operands[operands.len() / 2..])
                .map(|(x, y)| x * y)
                .sum(),
            _ => return None,
        };
        Some(number)
    }
}

impl Graph {
    /// Bytecode has no use for an infinity or a NaN.
    pub fn literal(&mut self, number: f32) -> Value {
        let size = if number.is_nan() {
            0.0
        } else {
            number.abs().min(f32::MAX)
        };
        self.node(Op::Literal(size.to_bits()), &[])
            .negated_if(number < 0.0)
    }

    /// An operation that has no simplification but folding.
    pub fn apply(&mut self, op: Op, operands: &[Value]) -> Value {
        self.folded(op, operands)
            .unwrap_or_else(|| self.node(op, operands))
    }

    fn folded(&mut self, op: Op, operands: &[Value]) -> Option<Value> {
        let numbers: smallvec::SmallVec<[_; 8]> = operands
            .iter()
            .map(|&it| self.number(it))
            .collect::<Option<_>>()?;
        Some(self.literal(op.fold(&numbers)?))
    }

    /// The order of the source is kept where it can be, so that the lanes of a vector match.
    fn commutative(&mut self, op: Op, x: Value, y: Value) -> Value {
        let is_known_swapped = self.known.contains_key(&(op, [y, x][..].into()));
        self.apply(op, &if is_known_swapped { [y, x] } else { [x, y] })
    }

    fn fixed_last(&self, x: Value, y: Value) -> (Value, Value) {
        if self[x].class < self[y].class {
            (y, x)
        } else {
            (x, y)
        }
    }

    /// The operands of a varying `x + k` or `x * k`, where `k` and another operand can be computed beforehand.
    fn with_fixed(&self, op: Op, value: Value, other: Value) -> Option<[Value; 2]> {
        let operands = self.operands_of(op, value)?;
        (!self.is_fixed(value) && self.is_fixed(operands[1]) && self.is_fixed(other))
            .then_some(operands)
    }

    /// The operands of a choice, with the value's sign on both sides.
    pub fn as_choice(&self, value: Value) -> Option<[Value; 3]> {
        let [test, x, y] = self.operands_of(Op::Choose, value)?;
        Some([
            test,
            x.negated_if(value.is_negated()),
            y.negated_if(value.is_negated()),
        ])
    }

    fn choice_of_literals(&self, value: Value) -> Option<(Value, [f32; 2])> {
        let [test, x, y] = self.as_choice(value)?;
        Some((test, [self.number(x)?, self.number(y)?]))
    }

    /// Does arithmetic with a literal on both sides of a choice between literals.
    fn within_choice(&mut self, op: Op, choice: Value, other: Value) -> Option<Value> {
        let ((test, sides), other) = self.choice_of_literals(choice).zip(self.number(other))?;
        let [x, y] =
            [op.fold(&[sides[0], other])?, op.fold(&[sides[1], other])?].map(|it| self.literal(it));
        Some(self.choose(test, x, y))
    }

    pub fn add(&mut self, x: Value, y: Value) -> Value {
        let (x, y) = self.fixed_last(x, y);
        if let Some([inner, term]) = self.with_fixed(Op::Add, x, y) {
            let sum = self.add(term.negated_if(x.is_negated()), y);
            return self.add(inner.negated_if(x.is_negated()), sum);
        }
        let pads = self.pads && !self.is_fixed(x);
        match self.number(y) {
            Some(0.0) if !pads => x,
            _ if x == -y => Value::ZERO,
            _ => self
                .within_choice(Op::Add, x, y)
                .unwrap_or_else(|| self.commutative(Op::Add, x, y)),
        }
    }

    pub fn mul(&mut self, x: Value, y: Value) -> Value {
        let (x, y) = self.fixed_last(x, y);
        if let Some([inner, factor]) = self.with_fixed(Op::Mul, x, y) {
            let product = self.mul(factor.negated_if(x.is_negated()), y);
            return self.mul(inner, product);
        }
        let pads = self.pads && !self.is_fixed(x);
        match self.number(y) {
            Some(0.0) if !pads => Value::ZERO,
            Some(1.0) if !pads => x,
            Some(-1.0) if !pads => -x,
            _ => self
                .within_choice(Op::Mul, x, y)
                .unwrap_or_else(|| self.commutative(Op::Mul, x, y)),
        }
    }

    pub fn offset(&mut self, x: Value, term: f32) -> Value {
        let term = self.literal(term);
        self.add(x, term)
    }

    pub fn scale(&mut self, x: Value, factor: f32) -> Value {
        let factor = self.literal(factor);
        self.mul(x, factor)
    }

    pub fn mad(&mut self, x: Value, y: Value, term: Value) -> Value {
        let product = self.mul(x, y);
        self.add(product, term)
    }

    pub fn rcp(&mut self, x: Value) -> Value {
        let inverse = self
            .operands_of(Op::Rcp, x)
            .map(|[inner]| inner.negated_if(x.is_negated()));
        inverse.unwrap_or_else(|| self.apply(Op::Rcp, &[x]))
    }

    pub fn abs(&mut self, x: Value) -> Value {
        match self.range(x) {
            range if range.low >= 0.0 => x,
            range if range.high <= 0.0 => -x,
            _ if self.model.is_model_1() => self.node(Op::Max, &[x.unsigned(), -x.unsigned()]),
            _ => self.node(Op::Abs, &[x.unsigned()]),
        }
    }

    pub fn frac(&mut self, x: Value) -> Value {
        if self.range(x).is_whole {
            Value::ZERO
        } else {
            self.apply(Op::Frac, &[x])
        }
    }

    pub fn saturate(&mut self, x: Value) -> Value {
        if self.range(x).is_unit() {
            return x;
        }
        if !self.model.can_saturate() {
            let positive = self.max(x, Value::ZERO);
            return self.min(positive, Value::ONE);
        }
        match (self[x].op, &self[x].operands[..]) {
            (Op::Max, &[inner, Value::ZERO]) | (Op::Min, &[inner, Value::ONE])
                if !x.is_negated() =>
            {
                self.saturate(inner)
            }
            _ => self.apply(Op::Saturate, &[x]),
        }
    }

    pub fn min(&mut self, x: Value, y: Value) -> Value {
        let (x, y) = self.fixed_last(x, y);
        match (self.range(x), self.range(y)) {
            (own, other) if x == y || own.high <= other.low => x,
            (own, other) if other.high <= own.low => y,
            (own, _) if y == Value::ONE && own.low >= 0.0 && self.model.can_saturate() => {
                self.saturate(x)
            }
            _ => self.commutative(Op::Min, x, y),
        }
    }

    pub fn max(&mut self, x: Value, y: Value) -> Value {
        let (x, y) = self.fixed_last(x, y);
        match (self.range(x), self.range(y)) {
            (own, other) if x == y || own.low >= other.high => x,
            (own, other) if other.low >= own.high => y,
            (own, _) if y == Value::ZERO && own.high <= 1.0 && self.model.can_saturate() => {
                self.saturate(x)
            }
            _ => self.commutative(Op::Max, x, y),
        }
    }

    /// `x` if `test` is at least zero, or else `y`.
    pub fn choose(&mut self, test: Value, x: Value, y: Value) -> Value {
        if x == y || y == Value::ANY || self.range(test).low >= 0.0 {
            return x;
        }
        if x == Value::ANY || self.range(test).high < 0.0 {
            return y;
        }
        if let Some((inner, sides)) = self.choice_of_literals(test) {
            let [first, second] = sides.map(|side| if side >= 0.0 { x } else { y });
            return self.choose(inner, first, second);
        }
        // Each side is taken only when the test has a certain outcome, which may settle the side itself.
        let settled = |side: Value, outcome: usize| match self.as_choice(side) {
            Some([inner, first, second]) if inner == test => [first, second][outcome],
            _ if side == -test && self.range(side).is_bool() => [Value::ZERO, Value::ONE][outcome],
            _ if side == Value::UNSET => Value::ZERO,
            _ => side,
        };
        match [settled(x, 0), settled(y, 1)] {
            [x, y] if x == y => x,
            [Value::ZERO, Value::ONE] if self.range(-test).is_bool() => -test,
            [x, y] => self.node(Op::Choose, &[test, x, y]),
        }
    }

    /// `x` if a truth value holds, or else `y`.
    pub fn select(&mut self, condition: Value, x: Value, y: Value) -> Value {
        self.choose(-condition, y, x)
    }

    pub fn not(&mut self, condition: Value) -> Value {
        self.select(condition, Value::ZERO, Value::ONE)
    }

    pub fn is_nonzero(&mut self, x: Value) -> Value {
        let size = self.abs(x);
        self.choose(-size, Value::ZERO, Value::ONE)
    }

    pub fn at_least(&mut self, x: Value, y: Value) -> Value {
        let difference = self.add(x, -y);
        self.choose(difference, Value::ONE, Value::ZERO)
    }

    pub fn below(&mut self, x: Value, y: Value) -> Value {
        let difference = self.add(x, -y);
        self.choose(difference, Value::ZERO, Value::ONE)
    }

    /// The number whose sign decides a truth value, and the truth value when that number is at least zero.
    pub fn sign_test(&self, condition: Value) -> (Value, bool) {
        self.choice_of_literals(condition)
            .map_or((-condition, false), |(test, sides)| (test, sides[0] != 0.0))
    }

    /// The two sides of a test for `difference >= 0`.
    pub fn sides(&self, difference: Value) -> [Value; 2] {
        match self
            .operands_of(Op::Add, difference)
            .filter(|_| !self.is_fixed(difference))
        {
            Some([x, y]) if difference.is_negated() => [-x, y],
            Some([x, y]) => [x, -y],
            // An instruction reads only one constant register.
            None if self.is_fixed(difference) => [difference, -difference],
            None => [difference, Value::ZERO],
        }
    }
}
