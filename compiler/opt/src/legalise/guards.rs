//! Gives operations their Direct3D 9 meaning where WGSL's differs, unless the operands' ranges rule that out.
//!
//! A division is guarded on its divisor alone: zero becomes a tiny number, so 0/0 is 0 and x/0 is huge but
//! finite. That costs two instructions, and none for each pixel if the divisor is uniform.

use std::cell::{OnceCell, RefCell};
use std::f64::consts::{FRAC_PI_2, PI, TAU};

use fxport_ir::source::Span;
use fxport_ir::{
    BinaryOp, Builder, Expr, ExprKind, Function, Global, Id, Math, Module, Rewrite, Scalar,
    Statement, Storage, Type, UnaryOp,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Code;
use crate::contents::{Contents, Kinds};
use crate::helpers::Helpers;
use crate::ranges::{Growth, HUGE, Range, Ranges};
use crate::style::{Oddity, Style};

pub(super) fn run(all: &mut Code) {
    let computed = all.preshading.as_ref().map(|it| it.ranges.clone());
    let ranges = Ranges::find(all.module, all.roots, computed.unwrap_or_default());
    let shared = Shared::default();
    let (style, contents) = (all.style, &all.summaries.contents);
    all.edit_holding(Kinds::GUARDABLE, |code| {
        Guards {
            code,
            style,
            contents,
            ranges: &ranges,
            shared: &shared,
        }
        .function(code)
    });
}

#[derive(Default)]
struct Shared {
    helpers: Helpers,
    tiny: OnceCell<Id<Global>>,
    huge: OnceCell<Id<Global>>,
    /// The function that reads one element of each global array.
    readers: RefCell<FxHashMap<Id<Global>, Id<Function>>>,
}

struct Guards<'a, 'm> {
    code: &'a Builder<'m>,
    style: &'a Style,
    contents: &'a Contents,
    ranges: &'a Ranges,
    shared: &'a Shared,
}

/// A guarded operand, with its range.
#[derive(Clone, Copy)]
struct Operand {
    id: Id<Expr>,
    range: Range,
}

impl Rewrite for Guards<'_, '_> {
    fn expression(&mut self, code: &Builder, id: Id<Expr>) -> Id<Expr> {
        use BinaryOp::{Divide, Multiply, Remainder};
        if !self.contents.has(&code.read(), id, Kinds::GUARDABLE) {
            return id;
        }
        let rebuilt = self.operands(code, id);
        let module = code.read();
        let kind = &module.expressions[rebuilt].kind;
        if !matches!(
            kind,
            ExprKind::Index(..)
                | ExprKind::Math(..)
                | ExprKind::Binary(Multiply | Divide | Remainder, ..)
        ) {
            return rebuilt;
        }
        // Most products cannot overflow, and this spares them the rest.
        if let ExprKind::Binary(Multiply, left, right) = module.expressions[id].kind
            && [left, right]
                .iter()
                .all(|&factor| self.ranges.of(factor).growth <= Growth::Huge)
        {
            return rebuilt;
        }
        let pairs = kind
            .operands()
            .into_iter()
            .zip(module.expressions[id].kind.operands());
        let operands: SmallVec<[_; 3]> = pairs
            .map(|(id, before)| Operand {
                id,
                range: self.ranges.of(before),
            })
            .collect();
        let kind = kind.clone();
        drop(module);
        let guard = || match kind {
            ExprKind::Index(..) => self.element(operands[1].id, operands[0]),
            ExprKind::Binary(Multiply, ..) => self.product(rebuilt, &operands),
            ExprKind::Binary(..) => {
                let divisor = self.nonzero(operands[1]);
                (divisor != operands[1].id)
                    .then(|| code.with_operands(rebuilt, &[operands[0].id, divisor]))
            }
            ExprKind::Math(Math::Dot, _) => self.product(rebuilt, &operands),
            ExprKind::Math(math, _) => self.math(math, rebuilt, &operands),
            _ => None,
        };
        if !self.style.is_port {
            return guard().unwrap_or(rebuilt);
        }
        // WGSL refuses a constant that its function is not defined for, so even a modern port guards those.
        let decisive = if matches!(kind, ExprKind::Binary(..)) {
            &operands[1..]
        } else {
            &operands[..1]
        };
        let is_constant = code.read().worked_out(decisive[0].id).is_some();
        if is_within_domain(&code.read(), rebuilt) {
            rebuilt
        } else if self.style.is_modern
            && (!is_constant || matches!(kind, ExprKind::Math(Math::Round, _)))
        {
            let mut differs = false;
            code.block(|| differs = guard().is_some_and(|guarded| guarded != rebuilt));
            let span = code.read().expressions[id].span;
            _ = differs && self.style.omits(oddity(&kind), span);
            if let ExprKind::Math(Math::Round, operands) = &kind {
                code.math(Math::Nearest, operands)
            } else {
                rebuilt
            }
        } else {
            guard().unwrap_or(rebuilt)
        }
    }

    fn statement(&mut self, code: &Builder, statement: Statement) {
        let Statement::Evaluate(root) = statement else {
            return self.statement_parts(code, statement);
        };
        let ExprKind::Assign { place, value } = code.kind(root) else {
            return self.statement_parts(code, statement);
        };
        let mut in_range = None;
        let operands = [
            self.place(place, &mut in_range),
            self.expression(code, value),
        ];
        let store = || {
            code.push(if operands == [place, value] {
                statement
            } else {
                Statement::Evaluate(code.with_operands(root, &operands))
            })
        };
        match in_range {
            Some(in_range) if code.number(in_range) == Some(0.0) => {}
            Some(in_range) => code.when(in_range, store),
            None => store(),
        }
    }
}

/// Whether an expression is a function of constants for which WGSL's own function gives the same.
fn is_within_domain(module: &Module, id: Id<Expr>) -> bool {
    let ExprKind::Math(math, ref operands) = module.expressions[id].kind else {
        return false;
    };
    let (Some(_), Some(x)) = (module.worked_out(id), module.worked_out(operands[0])) else {
        return false;
    };
    match math {
        Math::Sin | Math::Cos | Math::Tan => true,
        Math::Sqrt | Math::Rsqrt | Math::Log | Math::Log2 | Math::Pow => {
            x.iter().all(|&number| number > 0.0)
        }
        Math::Normalize => x.iter().any(|&number| number != 0.0),
        _ => false,
    }
}

/// Whether a constant keeps a vector's length from zero, as in `float3(x, 1, z)`.
fn has_length(module: &Module, vector: Operand) -> bool {
    let exceeds = |id, least: f64| {
        module
            .constant(id)
            .is_some_and(|it| it.iter().any(|number| number.abs() > least))
    };
    match &module.expressions[vector.id].kind {
        // The guard also keeps the other lanes finite.
        ExprKind::Construct(parts) if vector.range.growth < Growth::Compounded => {
            parts.iter().any(|&part| exceeds(part, HUGE.sqrt().recip()))
        }
        _ => exceeds(vector.id, 0.0),
    }
}

/// What the guard of an operation is for.
fn oddity(kind: &ExprKind) -> Oddity {
    match kind {
        ExprKind::Index(..) => Oddity::IndexOutOfRange,
        ExprKind::Binary(BinaryOp::Multiply, ..) | ExprKind::Math(Math::Dot | Math::Lerp, _) => {
            Oddity::ZeroTimesInfinity
        }
        ExprKind::Binary(..) | ExprKind::Math(Math::Atan2, _) => Oddity::DivisionByZero,
        ExprKind::Math(Math::Round, _) => Oddity::RoundedHalf,
        ExprKind::Math(Math::Clamp | Math::SmoothStep, _) => Oddity::FallingBounds,
        ExprKind::Math(Math::Sin | Math::Cos | Math::Tan, _) => Oddity::LargeAngle,
        ExprKind::Math(Math::Asin | Math::Acos, _) => Oddity::ArcPastOne,
        _ => Oddity::NegativeOrZeroOperand,
    }
}

impl Guards<'_, '_> {
    fn named(&self, global: &OnceCell<Id<Global>>, name: &str, number: f64) -> Id<Expr> {
        let storage = Storage::Constant([number][..].into());
        let define = || {
            self.code.module().globals.add(Global {
                name: name.into(),
                ty: Type::FLOAT,
                storage,
                span: Span::NONE,
            })
        };
        self.code.global(*global.get_or_init(define))
    }

    /// A named constant in the shape of `like`. The builder would fold the name away.
    fn spread_named(&self, constant: Id<Expr>, like: Id<Expr>) -> Id<Expr> {
        let (ty, width) = (self.code.type_of(like), self.code.width(like));
        let kind = ExprKind::Swizzle(constant, std::iter::repeat_n(0, width).collect());
        if width == 1 {
            constant
        } else {
            self.code.module().expressions.add(Expr {
                kind,
                ty,
                span: Span::NONE,
            })
        }
    }

    fn tiny(&self, like: Id<Expr>) -> Id<Expr> {
        self.spread_named(self.named(&self.shared.tiny, "TINY", 1.0 / HUGE), like)
    }

    fn huge(&self, like: Id<Expr>) -> Id<Expr> {
        self.spread_named(self.named(&self.shared.huge, "HUGE", HUGE), like)
    }

    fn minus_huge(&self, like: Id<Expr>) -> Id<Expr> {
        let (kind, ty) = (
            ExprKind::Unary(UnaryOp::Negate, self.huge(like)),
            self.code.type_of(like),
        );
        self.code.module().expressions.add(Expr {
            kind,
            ty,
            span: Span::NONE,
        })
    }

    fn helper<const N: usize>(
        &self,
        name: &'static str,
        arguments: [(&str, Id<Expr>); N],
        write: impl FnOnce([Id<Expr>; N]) -> Id<Expr>,
    ) -> Id<Expr> {
        self.shared.helpers.call(self.code, name, arguments, write)
    }

    /// Replaces zeros with a tiny number.
    fn nonzero(&self, value: Operand) -> Id<Expr> {
        let code = self.code;
        let is_zero = |number: f64| (number as f32).abs() < f32::MIN_POSITIVE;
        let known = code.read().worked_out(value.id);
        let is_float = code.type_of(value.id).holds(Scalar::is_float);
        match known {
            Some(numbers) if numbers.iter().any(|&number| is_zero(number)) => {
                let stand_in = if is_float { 1.0 / HUGE } else { 1.0 };
                let numbers: Vec<_> = numbers
                    .iter()
                    .map(|&number| if is_zero(number) { stand_in } else { number })
                    .collect();
                code.constant(code.type_of(value.id), &numbers)
            }
            Some(_) => value.id,
            None if !is_float || !value.range.may_be_zero() => value.id,
            None if value.range.low >= 0.0 => {
                code.math(Math::Max, &[value.id, self.tiny(value.id)])
            }
            None => self.any_nonzero(value.id),
        }
    }

    fn any_nonzero(&self, value: Id<Expr>) -> Id<Expr> {
        let code = self.code;
        self.helper("nonzero", [("x", value)], |[x]| {
            code.select(
                code.binary(BinaryOp::Equal, x, code.float(0.0)),
                self.tiny(x),
                x,
            )
        })
    }

    /// Brings a value that may have overflowed back to a finite number.
    fn finite(&self, value: Operand) -> Id<Expr> {
        let code = self.code;
        let ty = code.type_of(value.id);
        // A port does without a guard that only two divisions by zero in one product could need.
        let least = if self.style.is_port {
            Growth::Infinite
        } else {
            Growth::Compounded
        };
        if value.range.growth < least || !ty.is_scalar_or_vector() || !ty.holds(Scalar::is_float) {
            return value.id;
        }
        self.helper("finite", [("x", value.id)], |[x]| {
            code.math(Math::Clamp, &[x, self.minus_huge(x), self.huge(x)])
        })
    }

    /// Direct3D 9 made 0 × ∞ zero.
    fn product(&self, id: Id<Expr>, factors: &[Operand]) -> Option<Id<Expr>> {
        let is_square = || self.code.read().is_same(factors[0].id, factors[1].id);
        let guard = |own: Operand, other: Operand| {
            if own.range.growth > Growth::Huge && other.range.may_be_zero() && !is_square() {
                self.finite(own)
            } else {
                own.id
            }
        };
        let guarded = [guard(factors[0], factors[1]), guard(factors[1], factors[0])];
        (guarded != [factors[0].id, factors[1].id]).then(|| self.code.with_operands(id, &guarded))
    }

    fn magnitude(&self, x: Operand) -> Id<Expr> {
        if x.range.low >= 0.0 {
            x.id
        } else {
            self.code.math(Math::Abs, &[x.id])
        }
    }

    /// Absent if WGSL's function of the same name will do.
    fn math(&self, math: Math, id: Id<Expr>, operands: &[Operand]) -> Option<Id<Expr>> {
        let (code, x) = (self.code, operands[0]);
        let on = |new: &[Id<Expr>]| {
            let is_same = new.iter().eq(operands.iter().map(|operand| &operand.id));
            if is_same {
                id
            } else {
                code.with_operands(id, new)
            }
        };
        Some(match math {
            Math::Round => code.math(Math::Floor, &[code.add(x.id, code.float(0.5))]),
            Math::Clamp if !self.is_rising(operands[1], operands[2]) => code.math(
                Math::Min,
                &[
                    code.math(Math::Max, &[x.id, operands[1].id]),
                    operands[2].id,
                ],
            ),
            Math::SmoothStep if !self.is_rising(x, operands[1]) => self.smooth_step(operands),
            Math::Lerp => on(&[
                self.finite(x),
                self.finite(operands[1]),
                self.finite(operands[2]),
            ]),
            Math::Sin | Math::Cos | Math::Tan if !x.range.lies_within(-PI - 1e-4, PI + 1e-4) => {
                on(&[self.wrap_angle(self.finite(x))])
            }
            Math::Asin => code.subtract(code.float(FRAC_PI_2), self.arc_cosine(x.id)),
            Math::Acos => self.arc_cosine(x.id),
            Math::Atan2 => on(&[x.id, self.nonzero(operands[1])]),
            Math::Sqrt => on(&[self.magnitude(x)]),
            Math::Log | Math::Log2 if x.range.may_be_zero() => code.math(
                Math::Max,
                &[on(&[self.magnitude(x)]), self.minus_huge(x.id)],
            ),
            Math::Rsqrt if x.range.may_be_zero() => {
                code.math(Math::Min, &[on(&[self.magnitude(x)]), self.huge(x.id)])
            }
            Math::Log | Math::Log2 | Math::Rsqrt => on(&[self.magnitude(x)]),
            Math::Pow => self.power(x, operands[1], on),
            Math::Normalize if x.range.may_be_zero() && !has_length(&code.read(), x) => self
                .helper("safe_normalize", [("v", self.finite(x))], |[v]| {
                    let square = code.math(Math::Dot, &[v, v]);
                    code.multiply(
                        v,
                        code.math(
                            Math::Rsqrt,
                            &[code.math(Math::Max, &[square, self.tiny(square)])],
                        ),
                    )
                }),
            _ => return None,
        })
    }

    /// Whether each component of `low` is below that of `high`.
    fn is_rising(&self, low: Operand, high: Operand) -> bool {
        let module = self.code.read();
        match (module.worked_out(low.id), module.worked_out(high.id)) {
            (Some(low), Some(high)) => low
                .into_iter()
                .zip(high)
                .all(|(low, high)| (low as f32) < high as f32),
            _ => (low.range.high as f32) < high.range.low as f32,
        }
    }

    fn smooth_step(&self, operands: &[Operand]) -> Id<Expr> {
        let code = self.code;
        self.helper(
            "smooth_step",
            [
                ("low", operands[0].id),
                ("high", operands[1].id),
                ("x", operands[2].id),
            ],
            |[low, high, x]| {
                let along = code.divide(
                    code.subtract(x, low),
                    self.any_nonzero(code.subtract(high, low)),
                );
                let t = code.define("t", code.math(Math::Saturate, &[along]));
                code.multiply(
                    code.multiply(t, t),
                    code.subtract(code.float(3.0), code.multiply(code.float(2.0), t)),
                )
            },
        )
    }

    /// WGSL promises nothing of a sine beyond ±π. This is how fxc brought an angle there, and noise that is made
    /// from a sine's rounding error depends on that.
    fn wrap_angle(&self, angle: Id<Expr>) -> Id<Expr> {
        let code = self.code;
        self.helper("wrap_angle", [("angle", angle)], |[angle]| {
            let turns = code.math(
                Math::Frac,
                &[code.add(code.multiply(angle, code.float(1.0 / TAU)), code.float(0.5))],
            );
            code.subtract(code.multiply(turns, code.float(TAU)), code.float(PI))
        })
    }

    /// The polynomial 4.4.45 of Abramowitz and Stegun, as in Direct3D 9. Unlike WGSL's `acos` it goes on past ±1,
    /// where the dot product of two unit vectors often lies.
    fn arc_cosine(&self, x: Id<Expr>) -> Id<Expr> {
        let code = self.code;
        self.helper("arc_cos", [("x", x)], |[x]| {
            let size = code.define("size", code.math(Math::Abs, &[x]));
            let step =
                |sum, coefficient| code.add(code.multiply(sum, size), code.float(coefficient));
            let sum = [0.074_261, -0.212_114_4, 1.570_728_8]
                .into_iter()
                .fold(code.float(-0.018_729_3), step);
            let root = code.math(
                Math::Sqrt,
                &[code.math(Math::Abs, &[code.subtract(code.float(1.0), size)])],
            );
            let angle = code.define("angle", code.multiply(sum, root));
            code.select(
                code.binary(BinaryOp::Less, x, code.float(0.0)),
                code.subtract(code.float(PI), angle),
                angle,
            )
        })
    }

    fn power(
        &self,
        base: Operand,
        exponent: Operand,
        on: impl Fn(&[Id<Expr>]) -> Id<Expr>,
    ) -> Id<Expr> {
        let code = self.code;
        // fxc multiplies out a small exponent, which keeps the base's sign. The checker does so for literals, and
        // this is for the constants that specialisation brings to light.
        let keeps_sign = |number: f64| {
            number.abs() % 2.0 == 1.0 && Math::multiplies_out(number, code.width(base.id))
        };
        let is_signed = base.range.low < 0.0 && exponent.range.only().is_some_and(keeps_sign);
        let base = Operand {
            id: if is_signed {
                code.reuse("base", base.id)
            } else {
                base.id
            },
            ..base
        };
        let power = if !base.range.may_be_zero() || exponent.range.is_positive() {
            on(&[self.magnitude(base), exponent.id])
        } else {
            self.helper(
                "safe_pow",
                [("base", base.id), ("exponent", exponent.id)],
                |[base, exponent]| {
                    let logarithm = code.math(Math::Log2, &[code.math(Math::Abs, &[base])]);
                    let scaled = code.multiply(
                        exponent,
                        code.math(Math::Max, &[logarithm, self.minus_huge(base)]),
                    );
                    code.math(
                        Math::Min,
                        &[code.math(Math::Exp2, &[scaled]), self.huge(base)],
                    )
                },
            )
        };
        if is_signed {
            code.multiply(code.math(Math::Sign, &[base.id]), power)
        } else {
            power
        }
    }

    /// The last index of a value, unless an index is sure to be in range.
    fn last_if_exceeded(&self, whole: Id<Expr>, index: Operand) -> Option<i32> {
        let last = self.code.read().parts(self.code.type_of(whole)) as i32 - 1;
        (!index.range.lies_within(0.0, last.into())).then_some(last)
    }

    fn is_in_range(&self, index: Id<Expr>, last: i32) -> Id<Expr> {
        let code = self.code;
        let from_start = code.binary(BinaryOp::GreaterEqual, index, code.int(0));
        code.binary(
            BinaryOp::And,
            from_start,
            code.binary(BinaryOp::Less, index, code.int(last + 1)),
        )
    }

    /// An index out of range reads zero.
    fn element(&self, whole: Id<Expr>, index: Operand) -> Option<Id<Expr>> {
        let (code, last) = (self.code, self.last_if_exceeded(whole, index)?);
        let ty = code.read().part(code.type_of(whole), 0);
        if code.read().worked_out(index.id).is_some() {
            return Some(code.filled(ty, 0.0));
        }
        let index = code.convert(index.id, Scalar::Int);
        let ExprKind::Global(global) = code.kind(whole) else {
            let index = code.reuse("index", index);
            let nearest = code.math(Math::Clamp, &[index, code.int(0), code.int(last)]);
            return Some(code.choose(
                self.is_in_range(index, last),
                code.index(whole, nearest),
                code.filled(ty, 0.0),
            ));
        };
        let reader = *self
            .shared
            .readers
            .borrow_mut()
            .entry(global)
            .or_insert_with(|| {
                let name = format!("{}_at", code.read().globals[global].name);
                code.add_function(&name, &[("index", Type::INT)], |own| {
                    code.when(self.is_in_range(own[0], last), || {
                        code.push(Statement::Return(Some(code.index(whole, own[0]))))
                    });
                    code.filled(ty, 0.0)
                })
            });
        Some(code.call(reader, &[index]))
    }

    /// Guards the indices of a place, and gathers the condition under which all are in range.
    fn place(&mut self, id: Id<Expr>, in_range: &mut Option<Id<Expr>>) -> Id<Expr> {
        let code = self.code;
        let kind = code.kind(id);
        let Some(base) = kind.base() else { return id };
        let mut operands = kind.operands();
        let whole = self.place(base, in_range);
        *operands.last_mut().expect("a part has a base") = whole;
        if let ExprKind::Index(_, before) = kind {
            operands[0] = self.expression(code, before);
            if let Some(last) = self.last_if_exceeded(
                whole,
                Operand {
                    id: operands[0],
                    range: self.ranges.of(before),
                },
            ) && (code.read().worked_out(before).is_some()
                || !self
                    .style
                    .omits(Oddity::IndexOutOfRange, code.read().expressions[id].span))
            {
                operands[0] = code.reuse("index", code.convert(operands[0], Scalar::Int));
                let own = self.is_in_range(operands[0], last);
                let is_never = code.number(own) == Some(0.0);
                *in_range = Some(
                    in_range
                        .filter(|_| !is_never)
                        .map_or(own, |outer| code.binary(BinaryOp::And, outer, own)),
                );
            }
        }
        if operands == kind.operands() {
            id
        } else {
            code.with_operands(id, &operands)
        }
    }
}
