//! Writes expressions, with only the parentheses that WGSL's grammar needs.

use naga::common::wgsl::TryToWgsl;
use naga::proc::TypeResolution;
use naga::{
    BinaryOperator, DerivativeAxis, Expression, Handle, ImageQuery, Literal, RelationalFunction, SampleLevel,
    Statement, TypeInner, UnaryOperator,
};
use smallvec::SmallVec;

use super::Printer;
use super::plan::is_pointer;
use crate::lower::level_operands;

type Value = Handle<Expression>;

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tightness {
    /// Bit operations, `&&` and `||`: each chains only with itself.
    Chain,
    Comparison,
    Shift,
    Sum,
    Product,
    Prefix,
    Atom,
}

const LANES: [&str; 4] = ["x", "y", "z", "w"];

/// An operator's symbol, its tightness, and the least tightness of its operands.
fn operator(op: BinaryOperator) -> (&'static str, Tightness, Tightness) {
    use Tightness::{Chain, Comparison, Prefix, Product, Shift, Sum};
    match op {
        BinaryOperator::Multiply => ("*", Product, Prefix),
        BinaryOperator::Divide => ("/", Product, Prefix),
        BinaryOperator::Modulo => ("%", Product, Prefix),
        BinaryOperator::Add => ("+", Sum, Product),
        BinaryOperator::Subtract => ("-", Sum, Product),
        BinaryOperator::ShiftLeft => ("<<", Shift, Prefix),
        BinaryOperator::ShiftRight => (">>", Shift, Prefix),
        BinaryOperator::Equal => ("==", Comparison, Sum),
        BinaryOperator::NotEqual => ("!=", Comparison, Sum),
        BinaryOperator::Less => ("<", Comparison, Sum),
        BinaryOperator::LessEqual => ("<=", Comparison, Sum),
        BinaryOperator::Greater => (">", Comparison, Sum),
        BinaryOperator::GreaterEqual => (">=", Comparison, Sum),
        BinaryOperator::And => ("&", Chain, Prefix),
        BinaryOperator::ExclusiveOr => ("^", Chain, Prefix),
        BinaryOperator::InclusiveOr => ("|", Chain, Prefix),
        BinaryOperator::LogicalAnd => ("&&", Chain, Comparison),
        BinaryOperator::LogicalOr => ("||", Chain, Comparison),
    }
}

impl<'a> Printer<'a> {
    pub(super) fn expression(&self, value: Value) -> &'a Expression {
        &self.function.map_or(&self.module.global_expressions, |(function, _)| &function.expressions)[value]
    }

    /// The expression, unless it goes by a name.
    pub(super) fn inlined(&self, value: Value) -> Option<&'a Expression> {
        (self.function.is_none() || !self.plan.is_named(value)).then(|| self.expression(value))
    }

    fn resolution(&self, value: Value) -> &'a TypeResolution {
        &self.function.expect("a constant is made of literals and constructors").1[value].ty
    }

    fn type_of(&self, value: Value) -> &'a TypeInner {
        self.resolution(value).inner_with(&self.module.types)
    }

    fn is_pointer(&self, value: Value) -> bool {
        self.function.is_some_and(|(_, info)| is_pointer(self.module, info, value))
    }

    fn tightness(&self, value: Value) -> Tightness {
        match self.inlined(value) {
            Some(&Expression::Binary { op, .. }) => operator(op).1,
            Some(&Expression::Load { pointer }) => self.tightness(pointer),
            Some(Expression::FunctionArgument(_)) if self.is_pointer(value) => Tightness::Prefix,
            Some(Expression::Unary { .. } | Expression::Literal(Literal::I32(..0))) => Tightness::Prefix,
            Some(Expression::Literal(Literal::F32(number))) if number.is_sign_negative() => Tightness::Prefix,
            _ => Tightness::Atom,
        }
    }

    /// Writes a value by its name if it has one, and a pointer as the place that it points to.
    pub(super) fn value(&mut self, value: Value) {
        match self.inlined(value) {
            Some(_) => self.definition(value),
            None => self.put(self.names.values[value.index()]),
        }
    }

    fn enclosed(&mut self, value: Value, parentheses: bool) {
        if parentheses {
            self.put("(");
            self.value(value);
            self.put(")");
        } else {
            self.value(value);
        }
    }

    fn operand(&mut self, value: Value, least: Tightness) {
        self.enclosed(value, self.tightness(value) < least);
    }

    pub(super) fn negation(&mut self, condition: Value) {
        if let Some(&Expression::Unary { op: UnaryOperator::LogicalNot, expr }) = self.inlined(condition) {
            return self.value(expr);
        }
        self.put("!");
        self.operand(condition, Tightness::Atom);
    }

    pub(super) fn definition(&mut self, value: Value) {
        match *self.expression(value) {
            Expression::Literal(literal) => self.literal(literal),
            Expression::Constant(constant) => self.put(self.names.constants[constant.index()]),
            Expression::GlobalVariable(global) => self.put(self.names.globals[global.index()]),
            Expression::LocalVariable(local) => self.put(self.names.locals[local.index()]),
            Expression::FunctionArgument(index) => {
                self.put_all([
                    if self.is_pointer(value) { "*" } else { "" },
                    self.names.arguments[index as usize],
                ]);
            }
            Expression::Load { pointer } => self.value(pointer),
            Expression::ZeroValue(ty) => match self.module.types[ty].inner.scalar().and_then(Literal::zero) {
                Some(zero) if matches!(self.module.types[ty].inner, TypeInner::Scalar(_)) => {
                    self.literal(zero)
                }
                _ => {
                    self.type_name(ty);
                    self.put("()");
                }
            },
            Expression::Compose { ty, ref components } => {
                self.type_name(ty);
                self.call("", components);
            }
            Expression::Splat { size, value: part } => {
                let scalar = match *self.expression(part) {
                    Expression::Literal(literal) => Some(literal.scalar()),
                    _ => self.function.and_then(|_| self.type_of(part).scalar()),
                };
                match scalar {
                    Some(scalar) => self.unnamed_type(&TypeInner::Vector { size, scalar }),
                    None => self.put_all(["vec", naga::common::vector_size_str(size)]),
                }
                self.call("", &[part]);
            }
            Expression::Access { base, index } => {
                self.operand(base, Tightness::Atom);
                self.put("[");
                self.value(index);
                self.put("]");
            }
            Expression::AccessIndex { base, index } => self.part(base, index),
            Expression::Swizzle { size, vector, pattern } => {
                self.operand(vector, Tightness::Atom);
                self.put(".");
                pattern[..size as usize].iter().for_each(|&lane| self.put(LANES[lane as usize]));
            }
            Expression::Unary { op, expr } => {
                self.put(match op {
                    UnaryOperator::Negate => "-",
                    UnaryOperator::LogicalNot => "!",
                    UnaryOperator::BitwiseNot => "~",
                });
                self.operand(expr, Tightness::Atom);
            }
            Expression::Binary { op, left, right } => self.binary(op, left, right),
            Expression::As { expr, .. } => {
                self.unnamed_type(self.type_of(value));
                self.call("", &[expr]);
            }
            Expression::Bitcast { expr, ty } => {
                self.put("bitcast<");
                self.type_name(ty);
                self.call(">", &[expr]);
            }
            Expression::CallResult(_) => {
                self.statement_call(self.outline.steps[self.plan.call_of(value)].statement)
            }
            ref other => self.built_in(other),
        }
    }

    fn built_in(&mut self, expression: &Expression) {
        let mut call = |name, operands: &[Option<Value>]| {
            self.call(name, &operands.iter().flatten().copied().collect::<SmallVec<[_; 8]>>());
        };
        match *expression {
            Expression::Select { condition, accept, reject } => {
                call("select", &[reject, accept, condition].map(Some))
            }
            Expression::Derivative { axis: DerivativeAxis::X, expr, .. } => call("dpdx", &[Some(expr)]),
            Expression::Derivative { axis: DerivativeAxis::Y, expr, .. } => call("dpdy", &[Some(expr)]),
            Expression::Derivative { axis: DerivativeAxis::Width, expr, .. } => call("fwidth", &[Some(expr)]),
            Expression::Relational { fun: RelationalFunction::All, argument } => {
                call("all", &[Some(argument)])
            }
            Expression::Relational { fun: RelationalFunction::Any, argument } => {
                call("any", &[Some(argument)])
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } if let Some(name) = fun.try_to_wgsl() => {
                call(name, &[Some(arg), arg1, arg2, arg3]);
            }
            Expression::ImageQuery { image, query: ImageQuery::Size { level } } => {
                call("textureDimensions", &[Some(image), level]);
            }
            Expression::ImageQuery { image, query: ImageQuery::NumLevels } => {
                call("textureNumLevels", &[Some(image)])
            }
            Expression::ImageLoad { image, coordinate, array_index: None, sample: None, level } => {
                call("textureLoad", &[Some(image), Some(coordinate), level]);
            }
            Expression::ImageSample {
                image,
                sampler,
                gather: None,
                coordinate,
                array_index: None,
                offset,
                level,
                depth_ref,
                clamp_to_edge: false,
            } => {
                let name = match (level, depth_ref) {
                    (SampleLevel::Auto, None) => "textureSample",
                    (SampleLevel::Auto, Some(_)) => "textureSampleCompare",
                    (_, Some(_)) => "textureSampleCompareLevel",
                    (SampleLevel::Zero | SampleLevel::Exact(_), None) => "textureSampleLevel",
                    (SampleLevel::Bias(_), None) => "textureSampleBias",
                    (SampleLevel::Gradient { .. }, None) => "textureSampleGrad",
                };
                let [first, second] = level_operands(level);
                call(name, &[Some(image), Some(sampler), Some(coordinate), depth_ref, first, second]);
                self.text.pop();
                if level == SampleLevel::Zero && depth_ref.is_none() {
                    self.put(", 0");
                }
                if let Some(offset) = offset {
                    self.put(", ");
                    self.definition(offset);
                }
                self.put(")");
            }
            _ => self.refuse(expression),
        }
    }

    pub(super) fn statement_call(&mut self, statement: &Statement) {
        if let Statement::Call { function, arguments, .. } = statement {
            self.call(self.names.functions[function.index()], arguments);
        }
    }

    fn call(&mut self, name: &str, arguments: &[Value]) {
        self.put_all([name, "("]);
        for (index, &argument) in arguments.iter().enumerate() {
            if index > 0 {
                self.put(", ");
            }
            match *self.expression(argument) {
                Expression::FunctionArgument(own) => self.put(self.names.arguments[own as usize]),
                _ if self.is_pointer(argument) => {
                    self.put("&");
                    self.value(argument);
                }
                _ => self.enclosed(argument, index + 1 < arguments.len() && self.opens_template(argument)),
            }
        }
        self.put(")");
    }

    /// In `f(a < b, c > d)`, WGSL reads `a<b, c>` as a type.
    fn opens_template(&self, value: Value) -> bool {
        match self.inlined(value) {
            Some(Expression::Binary { op: BinaryOperator::Less, .. }) => true,
            Some(&Expression::Binary {
                op: BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr,
                right,
                ..
            }) => self.opens_template(right),
            _ => false,
        }
    }

    fn binary(&mut self, op: BinaryOperator, left: Value, right: Value) {
        let (symbol, own, least) = operator(op);
        let chained = match own {
            Tightness::Sum | Tightness::Product => self.tightness(left) == own,
            Tightness::Chain => {
                matches!(self.inlined(left), Some(Expression::Binary { op: inner, .. }) if *inner == op)
            }
            _ => false,
        };
        self.operand(left, if chained { own } else { least });
        self.put_all([" ", symbol, " "]);
        self.operand(right, least);
    }

    /// Writes ` = value`, or ` += other` and the like.
    pub(super) fn assignment(&mut self, place: Value, value: Value) {
        if let Some(&Expression::Binary { op, left, right }) = self.inlined(value)
            && let (symbol, Tightness::Sum | Tightness::Product, _) = operator(op)
            && matches!(self.inlined(left), Some(&Expression::Load { pointer }) if self.is_same(pointer, place))
        {
            self.put_all([" ", symbol, "= "]);
            return self.value(right);
        }
        self.put(" = ");
        self.value(value);
    }

    /// Whether two places or indices have the same text.
    fn is_same(&self, one: Value, other: Value) -> bool {
        use Expression::{Access, AccessIndex, As, Load};
        one == other
            || match self.inlined(one).zip(self.inlined(other)) {
                Some((&AccessIndex { base: a, index: i }, &AccessIndex { base: b, index: j })) => {
                    i == j && self.is_same(a, b)
                }
                Some((&Access { base: a, index: i }, &Access { base: b, index: j })) => {
                    self.is_same(i, j) && self.is_same(a, b)
                }
                Some((&Load { pointer: a }, &Load { pointer: b })) => self.is_same(a, b),
                Some((&As { expr: a, target: s }, &As { expr: b, target: t })) => {
                    s == t && self.is_same(a, b)
                }
                Some((a, b)) => a.needs_pre_emit() && a == b,
                None => false,
            }
    }

    fn part(&mut self, base: Value, index: u32) {
        self.operand(base, Tightness::Atom);
        let (ty, inner) = match *self.type_of(base) {
            TypeInner::Pointer { base, .. } => (Some(base), &self.module.types[base].inner),
            ref inner => (self.resolution(base).handle(), inner),
        };
        match (inner, ty) {
            (TypeInner::Vector { .. } | TypeInner::ValuePointer { .. }, _) => {
                self.put_all([".", LANES[index as usize]])
            }
            (TypeInner::Struct { .. }, Some(ty)) => {
                self.put_all([".", self.names.members[self.names.types[ty.index()].1 + index as usize]]);
            }
            _ => {
                self.put("[");
                self.whole_number(index);
                self.put("]");
            }
        }
    }

    fn literal(&mut self, literal: Literal) {
        match literal {
            Literal::F32(number) => self.float(number),
            Literal::I32(number) => self.display(number),
            Literal::U32(number) => self.display(format_args!("{number}u")),
            Literal::Bool(truth) => self.display(truth),
            other => self.refuse(other),
        }
    }

    fn float(&mut self, number: f32) {
        if number.is_sign_negative() {
            self.put("-");
        }
        match number.abs() {
            // Its shortest digits lie just above it, which Tint takes for an overflow.
            f32::MAX => self.put("3.4028234e38"),
            small if small < 1e6 && small == small as u32 as f32 => {
                self.whole_number(small as u32);
                self.put(".0");
            }
            other => self.display(format_args!("{other:?}")),
        }
    }

    /// Most numbers are one digit, for which the formatting machinery is far too slow.
    pub(super) fn whole_number(&mut self, number: u32) {
        match char::from_digit(number, 10) {
            Some(digit) => self.text.push(digit),
            None => self.display(number),
        }
    }
}
