//! Checks the IR's invariants, so that a faulty pass is caught at once and not by a wrong picture.

use super::{
    BinaryOp, Direction, Expr, ExprKind, Function, Id, Level, Math, Module, Object, Scalar, Shape,
    Statement, Storage, Type, UnaryOp, can_finish, for_each_statement, with_stack,
};

/// Which rules a function is held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Those that every function keeps.
    Any,
    /// Also that it says only what WGSL can.
    Legal,
}

/// Says what is wrong with a function, if anything is.
pub fn validate(module: &Module, function: &Function, form: Form) -> Result<(), String> {
    let validator = Validator {
        module,
        function,
        form,
    };
    let mut fault = None;
    for_each_statement(&function.body, &mut |statement| {
        if let Err(rule) = validator.statement(statement) {
            fault.get_or_insert_with(|| rule.to_string());
        }
        let Some(root) = statement.expression() else {
            return;
        };
        if has_stray_target(module, root) {
            fault
                .get_or_insert_with(|| "a place's old value is read outside any assignment".into());
        }
        module.walk(root, &mut |id, expr| {
            let is_statement = id == root && matches!(statement, Statement::Evaluate(_));
            if let Err(rule) = validator
                .expression(id, expr)
                .and_then(|()| validator.legal(expr, is_statement))
            {
                let types: Vec<_> = expr
                    .kind
                    .operands()
                    .iter()
                    .map(|&it| module.type_name(validator.ty(it)))
                    .collect();
                let ty = module.type_name(expr.ty);
                fault.get_or_insert_with(|| {
                    format!(
                        "{rule}: {:?} of ({}) gives {ty}",
                        expr.kind,
                        types.join(", ")
                    )
                });
            }
        });
    });
    if has_stray_jump(&function.body, false) {
        fault.get_or_insert_with(|| "a jump has nothing to leave".into());
    }
    if form == Form::Legal && function.result != Type::Void && can_finish(&function.body) {
        fault.get_or_insert_with(|| "control can run off the end".into());
    }
    fault.map_or(Ok(()), |fault| {
        Err(format!("in `{}`, {fault}", function.name))
    })
}

fn has_stray_target(module: &Module, id: Id<Expr>) -> bool {
    with_stack(|| match module.expressions[id].kind {
        ExprKind::Target => true,
        ExprKind::Assign { place, .. } => has_stray_target(module, place),
        ref kind => kind
            .operands()
            .iter()
            .any(|&operand| has_stray_target(module, operand)),
    })
}

fn has_stray_jump(block: &[Statement], in_switch: bool) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Break => !in_switch,
        Statement::Continue => true,
        Statement::Loop(_) => false,
        _ => {
            let (in_switch, mut found) = (
                in_switch || matches!(statement, Statement::Switch { .. }),
                false,
            );
            statement
                .for_each_block(|inner| found |= with_stack(|| has_stray_jump(inner, in_switch)));
            found
        }
    })
}

struct Validator<'a> {
    module: &'a Module,
    function: &'a Function,
    form: Form,
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

impl Validator<'_> {
    fn ty(&self, id: Id<Expr>) -> Type {
        self.module.expressions[id].ty
    }

    /// A handle is the same whatever kind of object it is declared as.
    fn fits(&self, id: Id<Expr>, wanted: Type) -> bool {
        self.ty(id) == wanted || matches!((self.ty(id), wanted), (Type::Object(_), Type::Object(_)))
    }

    fn statement(&self, statement: &Statement) -> Verdict {
        match *statement {
            Statement::Declare(local, Some(value)) => require(
                self.fits(value, self.function.locals[local].ty),
                "an initialiser has the wrong type",
            ),
            Statement::If { condition, .. } => {
                require(self.ty(condition) == Type::BOOL, "a condition is no `bool`")
            }
            Statement::Loop(ref inner) => {
                require(
                    inner.condition.is_none_or(|it| self.ty(it) == Type::BOOL),
                    "a condition is no `bool`",
                )?;
                require(
                    self.form == Form::Any || inner.limit.is_none(),
                    "a loop's limit is not written out",
                )
            }
            Statement::Return(Some(value)) => require(
                self.fits(value, self.function.result),
                "a result has the wrong type",
            ),
            _ => Ok(()),
        }
    }

    fn is_place(&self, id: Id<Expr>) -> bool {
        match *self.module.root(id) {
            ExprKind::Local(local) => self.function.locals[local].written,
            ExprKind::Global(global) => {
                matches!(self.module.globals[global].storage, Storage::Static(_))
            }
            _ => false,
        }
    }

    fn expression(&self, id: Id<Expr>, expr: &Expr) -> Verdict {
        let (module, ty) = (self.module, expr.ty);
        require(
            expr.kind.operands().iter().all(|&operand| operand < id),
            "an operand comes after its operation",
        )?;
        let scalar_of = |ty: Type| ty.numeric().map(|(scalar, _)| scalar);
        let is_or_spreads = |operand| {
            self.ty(operand) == ty || Some(self.ty(operand)) == scalar_of(ty).map(Type::scalar)
        };
        let holds = match expr.kind {
            ExprKind::Constant(ref value) => value.len() == module.components(ty),
            ExprKind::Local(local) => self.fits(id, self.function.locals[local].ty),
            ExprKind::Global(global) => self.fits(id, module.globals[global].ty),
            ExprKind::Member(base, member) => {
                self.fits(id, module.part(self.ty(base), member as usize))
            }
            ExprKind::Index(base, index) => {
                self.fits(id, module.part(self.ty(base), 0))
                    && self.ty(index).holds(Scalar::is_integer)
            }
            ExprKind::Swizzle(base, ref picks) => {
                scalar_of(self.ty(base)) == scalar_of(ty)
                    && picks.len() == module.components(ty)
                    && picks
                        .iter()
                        .all(|&pick| usize::from(pick) < module.components(self.ty(base)))
            }
            ExprKind::Convert(operand) | ExprKind::Reinterpret(operand) => {
                self.ty(operand).shape() == ty.shape()
            }
            ExprKind::Unary(op, operand) => {
                self.ty(operand) == ty && (op == UnaryOp::Not) == ty.holds(|it| it == Scalar::Bool)
            }
            ExprKind::Binary(op, left, right) if op.is_arithmetic() => {
                is_or_spreads(left) && is_or_spreads(right)
            }
            ExprKind::Binary(op, left, right) if op.is_comparison() => {
                self.ty(left) == self.ty(right)
                    && ty == Type::Numeric(Scalar::Bool, self.ty(left).shape())
            }
            ExprKind::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, left, right) => {
                self.ty(left) == ty && self.ty(right).shape() == ty.shape()
            }
            ExprKind::Binary(_, left, right) => self.ty(left) == ty && self.ty(right) == ty,
            ExprKind::Select {
                condition,
                accept,
                reject,
            } => {
                [Type::BOOL, Type::Numeric(Scalar::Bool, ty.shape())].contains(&self.ty(condition))
                    && self.fits(accept, ty)
                    && self.fits(reject, ty)
            }
            ExprKind::Math(Math::Lerp, ref operands) => {
                self.ty(operands[0]) == ty && operands.iter().all(|&it| is_or_spreads(it))
            }
            ExprKind::Math(math, ref operands) => {
                !math.is_component_wise() || operands.iter().all(|&it| self.ty(it) == ty)
            }
            ExprKind::Call(callee, ref operands) => {
                let callee = &module.functions[callee];
                let is_given =
                    |((argument, local), &operand): ((&super::Argument, &super::Local), _)| {
                        match argument.direction {
                            Direction::In => self.fits(operand, local.ty),
                            _ => self.is_place(operand),
                        }
                    };
                self.fits(id, callee.result)
                    && operands.len() == callee.arguments.len()
                    && callee.signature().zip(operands).all(is_given)
            }
            ExprKind::Assign { place, value } => {
                self.is_place(place) && self.fits(value, self.ty(place))
            }
            ExprKind::PostStep(place, _) => self.is_place(place),
            ExprKind::Construct(_)
            | ExprKind::Sample(_)
            | ExprKind::Target
            | ExprKind::Sequence(..) => true,
        };
        require(holds, "an operation does not fit its operands")
    }

    fn legal(&self, expr: &Expr, is_statement: bool) -> Verdict {
        if self.form == Form::Any {
            return Ok(());
        }
        let (module, ty) = (self.module, expr.ty);
        let has_type = match ty {
            Type::Numeric(Scalar::Half | Scalar::Double, _)
            | Type::Numeric(_, Shape::Vector(1)) => false,
            Type::Numeric(scalar, Shape::Matrix(rows, columns)) => {
                !scalar.is_integer() && rows > 1 && columns > 1
            }
            Type::Object(object) => matches!(object, Object::Bound { .. }),
            _ => true,
        };
        require(has_type, "WGSL has no such type")?;
        let on_vectors = || {
            ty.is_scalar_or_vector()
                && expr
                    .kind
                    .operands()
                    .iter()
                    .all(|&it| self.ty(it).is_scalar_or_vector())
        };
        let has_operation = match expr.kind {
            ExprKind::Target
            | ExprKind::PostStep(..)
            | ExprKind::Sequence(..)
            | ExprKind::Reinterpret(_) => false,
            ExprKind::Math(Math::Clip | Math::Noise | Math::Round, _) => false,
            ExprKind::Assign { mut place, .. } => {
                let mut is_storable = is_statement;
                while let Some(base) = module.expressions[place].kind.base() {
                    is_storable &= !matches!(&module.expressions[place].kind, ExprKind::Swizzle(_, picks) if picks.len() > 1);
                    place = base;
                }
                is_storable
            }
            ExprKind::Call(callee, ref operands) => module.functions[callee]
                .signature()
                .zip(operands)
                .all(|((argument, local), &operand)| {
                    argument.direction == Direction::In
                        || matches!(module.expressions[operand].kind, ExprKind::Local(_))
                            && self.ty(operand) == local.ty
                }),
            ExprKind::Construct(ref parts) if ty.is_scalar_or_vector() => {
                on_vectors()
                    && parts
                        .iter()
                        .map(|&it| module.components(self.ty(it)))
                        .sum::<usize>()
                        == module.components(ty)
            }
            ExprKind::Construct(ref parts) => {
                parts.len() == module.parts(ty)
                    && parts
                        .iter()
                        .enumerate()
                        .all(|(at, &it)| self.ty(it) == module.part(ty, at))
            }
            ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, right) => {
                on_vectors() || self.ty(left) == self.ty(right)
            }
            ExprKind::Binary(BinaryOp::Multiply, left, right) => {
                !(self.ty(left).is_matrix() && self.ty(right).is_matrix())
            }
            ExprKind::Math(
                Math::Mul | Math::Transpose | Math::Determinant | Math::TextureSize,
                _,
            ) => true,
            ExprKind::Swizzle(base, _) => {
                on_vectors() && (ty != self.ty(base) || ty.shape() != Shape::Scalar)
            }
            ExprKind::Convert(_) | ExprKind::Unary(..) | ExprKind::Binary(..) => on_vectors(),
            ExprKind::Select { .. } | ExprKind::Math(..) => on_vectors(),
            ExprKind::Sample(ref sample) => {
                matches!(self.ty(sample.sampler), Type::Object(Object::Bound { .. }))
                    && !sample.projective
                    && !matches!(sample.level, Level::BiasInW | Level::ExactInW)
            }
            _ => true,
        };
        require(has_operation, "WGSL has no such operation")
    }
}
