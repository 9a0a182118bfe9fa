//! Expressions and calls.

use fxport_ir::diagnostic::Report;
use fxport_ir::limits::MAX_CALL_DEPTH;
use fxport_ir::{
    BinaryOp, Direction, Expr, ExprKind, Function, Id, Math, Scalar, Shape, Type, UnaryOp,
    can_finish, operate, with_stack,
};
use smallvec::{SmallVec, smallvec};

use super::statement::Construct;
use super::{Evaluator, Outcome};
use crate::graph::{Graph, Range, Value, Values};

impl Evaluator<'_> {
    pub(super) fn value(&mut self, id: Id<Expr>) -> Outcome<Values> {
        let value = with_stack(|| self.compute(id))?;
        self.spend(1 + value.len() / 4)?;
        Ok(value)
    }

    fn compute(&mut self, id: Id<Expr>) -> Outcome<Values> {
        let expr = &self.module.expressions[id];
        Ok(match &expr.kind {
            ExprKind::Constant(numbers) => self.literals(numbers),
            ExprKind::Local(local) if local.index() >= self.frame.len() => {
                return Err(Report::error("a local variable has no value here")
                    .at(expr.span)
                    .into());
            }
            ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Member(..)
            | ExprKind::Index(..) => {
                let place = self.place(id)?;
                self.load(&place)
            }
            ExprKind::Target => self
                .targets
                .last()
                .cloned()
                .map(|place| self.load(&place))
                .unwrap_or_default(),
            ExprKind::Assign { place, value } => {
                let place = self.place(*place)?;
                self.targets.push(place);
                let value = self.value(*value)?;
                let place = self.targets.pop().expect("it was pushed above");
                self.store(&place, &value);
                value
            }
            ExprKind::PostStep(place, step) => {
                let place = self.place(*place)?;
                let old = self.load(&place);
                let new = self.each(expr.ty.shape(), &[&old], |graph, lane| {
                    graph.offset(lane[0], (*step).into())
                });
                self.store(&place, &new);
                old
            }
            ExprKind::Call(function, operands) => self.call(*function, operands)?,
            ExprKind::Sample(sample) => self.sample(sample, expr)?,
            kind => {
                let values: SmallVec<[_; 3]> = kind
                    .operands()
                    .into_iter()
                    .map(|id| self.value(id))
                    .collect::<Outcome<_>>()?;
                let operands: SmallVec<[_; 3]> = values.iter().map(Values::as_slice).collect();
                self.folded(expr, &operands)
                    .unwrap_or_else(|| self.operation(expr, &operands))
            }
        })
    }

    fn folded(&mut self, expr: &Expr, operands: &[&[Value]]) -> Option<Values> {
        let numbers = |values: &&[Value]| {
            values
                .iter()
                .map(|&it| self.graph.number(it).map(f64::from))
                .collect()
        };
        let numbers: SmallVec<[fxport_ir::Value; 3]> =
            operands.iter().map(numbers).collect::<Option<_>>()?;
        let result = operate(
            self.module,
            expr,
            &numbers
                .iter()
                .map(|it| &it[..])
                .collect::<SmallVec<[_; 3]>>(),
        )?;
        Some(self.literals(&result))
    }

    fn operation(&mut self, expr: &Expr, operands: &[&[Value]]) -> Values {
        let (scalar, shape) = expr.ty.numeric().unwrap_or((Scalar::Float, Shape::Scalar));
        match expr.kind {
            ExprKind::Swizzle(_, ref picks) => picks
                .iter()
                .map(|&pick| operands[0][usize::from(pick)])
                .collect(),
            ExprKind::Convert(_) | ExprKind::Construct(_) => self.fill(expr.ty, &operands.concat()),
            ExprKind::Reinterpret(_) => operands[0]
                .iter()
                .map(|&it| self.graph.narrowed(it, Range::WHOLE))
                .collect(),
            ExprKind::Unary(UnaryOp::Negate, _) => operands[0].iter().map(|&it| -it).collect(),
            ExprKind::Unary(UnaryOp::Not, _) => {
                self.each(shape, operands, |graph, lane| graph.not(lane[0]))
            }
            ExprKind::Binary(op, ..) => {
                let missing = (!op.is_arithmetic()
                    && !op.is_comparison()
                    && !matches!(op, BinaryOp::And | BinaryOp::Or))
                .then(|| self.unsupported("bit operations", expr.span));
                self.graph.pads = self.is_worth_padding(op, operands);
                let result = self.each(shape, operands, |graph, lane| {
                    missing
                        .or_else(|| graph.binary(op, lane[0], lane[1], scalar.is_integer()))
                        .unwrap_or(Value::ZERO)
                });
                self.graph.pads = false;
                result
            }
            ExprKind::Select { .. } if expr.ty.numeric().is_some() => {
                self.each(shape, operands, |graph, lane| {
                    graph.select(lane[0], lane[1], lane[2])
                })
            }
            ExprKind::Select { .. } => {
                let (mut result, condition) = (Values::new(), operands[0]);
                self.module.for_each_leaf(expr.ty, &mut |leaf| {
                    let range = result.len()..result.len() + leaf.shape().components();
                    let sides = [condition, &operands[1][range.clone()], &operands[2][range]];
                    result.extend(self.each(leaf.shape(), &sides, |graph, it| {
                        graph.select(it[0], it[1], it[2])
                    }));
                });
                result
            }
            ExprKind::Sequence(..) => operands[1].into(),
            ExprKind::Math(Math::Clip, _) => {
                self.clip(operands[0], expr.span);
                Values::new()
            }
            ExprKind::Math(function, ref ids) => self.math(
                function,
                self.module.expressions[ids[0]].ty.shape(),
                operands,
                expr,
            ),
            _ => smallvec![self.unsupported("bit operations", expr.span); shape.components()],
        }
    }

    /// Whether one side is fixed, and does something in at least one lane.
    fn is_worth_padding(&self, op: BinaryOp, operands: &[&[Value]]) -> bool {
        let is_idle = |value: &Value| match op {
            BinaryOp::Add | BinaryOp::Subtract => self.graph.number(*value) == Some(0.0),
            BinaryOp::Multiply => matches!(self.graph.number(*value), Some(0.0 | 1.0)),
            _ => true,
        };
        operands
            .iter()
            .any(|side| side.iter().all(|&it| self.graph.is_fixed(it)) && !side.iter().all(is_idle))
    }

    /// Applies a function lane by lane; an operand of one component serves every lane.
    pub(super) fn each(
        &mut self,
        shape: Shape,
        operands: &[&[Value]],
        function: impl Fn(&mut Graph, &[Value]) -> Value,
    ) -> Values {
        let (rows, columns) = (shape.rows(), shape.columns());
        let by_column = rows > 1 && {
            let matrices = || operands.iter().filter(|operand| operand.len() > 1);
            let [in_rows, in_columns] = [false, true].map(|by_column| {
                matrices()
                    .map(|it| self.scatter(it, columns, by_column))
                    .sum::<usize>()
            });
            in_columns < in_rows
        };
        let (vectors, width, outer, inner) = if by_column {
            (columns, rows, 1, columns)
        } else {
            (rows, columns, columns, 1)
        };
        let mut result: Values = smallvec![Value::ZERO; rows * columns];
        for vector in 0..vectors {
            self.graph.lanes(width, |graph, lane| {
                let at = vector * outer + lane * inner;
                let inputs: Values = operands
                    .iter()
                    .map(|operand| operand[at.min(operand.len() - 1)])
                    .collect();
                result[at] = function(graph, &inputs);
                result[at]
            });
        }
        result
    }

    /// A value of some type from loose components, each converted.
    pub(super) fn fill(&mut self, ty: Type, components: &[Value]) -> Values {
        let (mut value, mut next) = (Values::new(), components.iter().copied().cycle());
        self.module.for_each_leaf(ty, &mut |leaf| {
            let part: Values = (0..leaf.shape().components())
                .map(|_| next.next().unwrap_or(Value::ZERO))
                .collect();
            value.extend(match leaf.numeric() {
                Some((scalar, shape)) if !scalar.is_float() => {
                    self.each(shape, &[&part], |graph, lane| {
                        graph.convert(lane[0], scalar)
                    })
                }
                _ => part,
            });
        });
        value
    }

    fn call(&mut self, id: Id<Function>, operands: &[Id<Expr>]) -> Outcome<Values> {
        let (mut arguments, mut copied_back) = (Vec::new(), Vec::new());
        for (&operand, (argument, local)) in
            operands.iter().zip(self.module.functions[id].signature())
        {
            if argument.direction == Direction::In {
                arguments.push(self.value(operand)?);
                continue;
            }
            let place = self.place(operand)?;
            let given = (argument.direction == Direction::InOut).then(|| self.load(&place));
            copied_back.push((arguments.len(), place, self.module.expressions[operand].ty));
            arguments.push(
                given
                    .map(|given| self.fill(local.ty, &given))
                    .unwrap_or_default(),
            );
        }
        let result = self.run(id, &mut arguments)?;
        for (index, place, ty) in copied_back {
            let value = self.fill(ty, &arguments[index]);
            self.store(&place, &value);
        }
        Ok(result)
    }

    /// Runs a function on one value for each argument; `out` arguments are left in `arguments`.
    pub(super) fn run(&mut self, id: Id<Function>, arguments: &mut [Values]) -> Outcome<Values> {
        let function = &self.module.functions[id];
        if self.calls == MAX_CALL_DEPTH {
            let message = format!("calls are limited to a depth of {MAX_CALL_DEPTH}");
            return Err(Report::error(message).at(function.span).into());
        }
        let types = function
            .locals
            .iter()
            .map(|(_, local)| local.ty)
            .chain([function.result]);
        let frame: Vec<_> = types.map(|ty| self.variable(ty)).collect::<Outcome<_>>()?;
        for (argument, given) in function.arguments.iter().zip(&*arguments) {
            self.memory.store_all(frame[argument.local.index()], given);
        }
        let (result, length) = (
            frame[function.locals.len()],
            self.module.components(function.result),
        );
        if !can_finish(&function.body) {
            (result..result + length).for_each(|address| self.memory.store(address, Value::ANY));
        }

        let caller = std::mem::replace(&mut self.frame, frame);
        self.calls += 1;
        self.within(Construct::Function, |this| this.block(&function.body))?;
        self.calls -= 1;
        let frame = std::mem::replace(&mut self.frame, caller);

        let read = |start: usize, ty| {
            (start..start + self.module.components(ty))
                .map(|it| self.known(it))
                .collect()
        };
        for ((argument, local), given) in function.signature().zip(arguments) {
            if argument.direction != Direction::In {
                *given = read(frame[argument.local.index()], local.ty);
            }
        }
        let result: Values = read(result, function.result);
        Ok(result
            .into_iter()
            .map(|value| {
                if value == Value::ANY {
                    Value::ZERO
                } else {
                    value
                }
            })
            .collect())
    }
}
