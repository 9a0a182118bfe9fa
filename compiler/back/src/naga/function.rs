//! Translates a function and its statements.

use fxport_ir::{
    self as ir, Case, Direction, ExprKind, Function, Id, Local, Loop, Statement, Type, with_stack,
};
use naga::{
    AddressSpace, Block, Expression, GlobalVariable, Handle, SwitchCase, SwitchValue, TypeInner,
};
use smallvec::SmallVec;

use super::{Lowering, NO_SPAN, types};

/// They are searched one by one.
const SHARED_VARIABLES: usize = 16;

pub(super) fn lower<'a>(lowering: &mut Lowering<'a>, source: &'a Function) -> naga::Function {
    let result = (source.result != Type::Void).then(|| naga::FunctionResult {
        ty: lowering.ty(source.result),
        binding: types::binding(&source.result_binding, source.result, true),
    });
    let function = naga::Function {
        name: lowering.name(&source.name),
        arguments: Vec::with_capacity(source.arguments.len()),
        result,
        // A statement becomes two or three.
        body: Block::with_capacity(3 * source.body.len()),
        ..Default::default()
    };
    let mut body = Body {
        lowering,
        source,
        function,
        pending: 0,
        locals: vec![None; source.locals.len()],
        loops: 0,
        variables: SmallVec::new(),
    };
    for ((argument, local), index) in source.signature().zip(0..) {
        let mut ty = body.lowering.ty(local.ty);
        if argument.direction != Direction::In {
            let inner = TypeInner::Pointer {
                base: ty,
                space: AddressSpace::Function,
            };
            ty = body
                .lowering
                .module
                .types
                .insert(naga::Type { name: None, inner }, NO_SPAN);
        }
        let binding = types::binding(&argument.binding, local.ty, false);
        body.function.arguments.push(naga::FunctionArgument {
            name: body.lowering.name(&local.name),
            ty,
            binding,
        });
        body.locals[argument.local.index()] = Some(body.emit(Expression::FunctionArgument(index)));
    }
    body.statements(&source.body);
    body.flush();
    body.function
}

pub(super) struct Body<'l, 'a> {
    pub lowering: &'l mut Lowering<'a>,
    pub source: &'a Function,
    /// Its body is the block being written.
    pub function: naga::Function,
    /// The first expression that no `Emit` covers yet.
    pub pending: usize,
    /// The pointer to each written local, and the value of each other one.
    pub locals: Vec<Option<Handle<Expression>>>,
    loops: u32,
    /// The first few global variables that it has named.
    variables: SmallVec<[(Handle<GlobalVariable>, Handle<Expression>); SHARED_VARIABLES]>,
}

/// Adds an expression. naga wants those that compute something covered by an `Emit`, and no others.
pub(super) fn emit(
    function: &mut naga::Function,
    pending: &mut usize,
    expression: Expression,
) -> Handle<Expression> {
    if expression.needs_pre_emit() || matches!(expression, Expression::CallResult(_)) {
        flush(function, pending);
        *pending += 1;
    }
    function.expressions.append(expression, NO_SPAN)
}

fn flush(function: &mut naga::Function, pending: &mut usize) {
    let first = std::mem::replace(pending, function.expressions.len());
    if first < *pending {
        function.body.push(
            naga::Statement::Emit(function.expressions.range_from(first)),
            NO_SPAN,
        );
    }
}

impl Body<'_, '_> {
    pub fn emit(&mut self, expression: Expression) -> Handle<Expression> {
        emit(&mut self.function, &mut self.pending, expression)
    }

    /// One expression serves all uses of a variable, which leaves naga less to validate and to write.
    pub fn variable(&mut self, variable: Handle<GlobalVariable>) -> Handle<Expression> {
        if let Some(&(_, known)) = self.variables.iter().find(|(own, _)| *own == variable) {
            return known;
        }
        let expression = self.emit(Expression::GlobalVariable(variable));
        if self.variables.len() < SHARED_VARIABLES {
            self.variables.push((variable, expression));
        }
        expression
    }

    fn flush(&mut self) {
        flush(&mut self.function, &mut self.pending);
    }

    pub fn push(&mut self, statement: naga::Statement) {
        self.flush();
        self.function.body.push(statement, NO_SPAN);
    }

    /// Collects what `write` writes in a block of its own.
    fn block(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        self.flush();
        let outer = std::mem::take(&mut self.function.body);
        write(self);
        self.flush();
        std::mem::replace(&mut self.function.body, outer)
    }

    fn statements(&mut self, statements: &[Statement]) {
        with_stack(|| {
            statements
                .iter()
                .for_each(|statement| self.statement(statement))
        });
    }

    fn statement(&mut self, statement: &Statement) {
        let lowered = match *statement {
            Statement::Comments(_) => return,
            Statement::Declare(local, value) => return self.declare(local, value),
            Statement::Block(ref inner) => return self.statements(inner),
            Statement::Evaluate(expr) => match self.lowering.source.expressions[expr].kind {
                ExprKind::Assign { place, value } => {
                    let pointer = self.pointer(place).expect("a place lies in a variable");
                    naga::Statement::Store {
                        pointer,
                        value: self.value(value),
                    }
                }
                ExprKind::Call(function, ref operands) => {
                    self.call(function, operands);
                    return;
                }
                _ => return,
            },
            Statement::If {
                condition,
                ref accept,
                ref reject,
            } => naga::Statement::If {
                condition: self.value(condition),
                accept: self.block(|body| body.statements(accept)),
                reject: self.block(|body| body.statements(reject)),
            },
            Statement::Loop(ref inner) => self.repeat(inner),
            Statement::Switch {
                selector,
                ref cases,
            } => naga::Statement::Switch {
                selector: self.value(selector),
                cases: self.cases(cases),
            },
            Statement::Break => naga::Statement::Break,
            Statement::Continue => naga::Statement::Continue,
            Statement::Return(value) => naga::Statement::Return {
                value: value.map(|value| self.value(value)),
            },
            Statement::Discard(_) => naga::Statement::Kill,
        };
        self.push(lowered);
    }

    fn declare(&mut self, id: Id<Local>, value: Option<Id<ir::Expr>>) {
        let local = &self.source.locals[id];
        let (mut value, ty) = (
            value.map(|value| self.value(value)),
            self.lowering.ty(local.ty),
        );
        // naga zeroes a variable once, when its function starts.
        if value.is_none() && (self.loops > 0 || !local.written) {
            value = Some(self.emit(Expression::ZeroValue(ty)));
        }
        if let Some(value) = value.filter(|_| !local.written) {
            if self.lowering.keeps_names && !self.function.expressions[value].needs_pre_emit() {
                self.function
                    .named_expressions
                    .entry(value)
                    .or_insert_with(|| local.name.as_str().into());
            }
            return self.locals[id.index()] = Some(value);
        }
        let variable = naga::LocalVariable {
            name: self.lowering.name(&local.name),
            ty,
            init: None,
        };
        let variable = self.function.local_variables.append(variable, NO_SPAN);
        let pointer = self.emit(Expression::LocalVariable(variable));
        self.locals[id.index()] = Some(pointer);
        value
            .into_iter()
            .for_each(|value| self.push(naga::Statement::Store { pointer, value }));
    }

    fn repeat(&mut self, inner: &Loop) -> naga::Statement {
        self.statements(&inner.start);
        self.loops += 1;
        let body = self.block(|body| {
            if let Some(condition) = inner.condition.filter(|_| inner.test_first) {
                let (condition, reject) = (
                    body.value(condition),
                    Block::from_vec(vec![naga::Statement::Break]),
                );
                body.push(naga::Statement::If {
                    condition,
                    accept: Block::new(),
                    reject,
                });
            }
            body.statements(&inner.body);
        });
        let mut break_if = None;
        let continuing = self.block(|body| {
            body.statements(&inner.step);
            if let Some(condition) = inner.condition.filter(|_| !inner.test_first) {
                let expr = body.value(condition);
                break_if = Some(body.emit(Expression::Unary {
                    op: naga::UnaryOperator::LogicalNot,
                    expr,
                }));
            }
        });
        self.loops -= 1;
        naga::Statement::Loop {
            body,
            continuing,
            break_if,
        }
    }

    fn cases(&mut self, cases: &[Case]) -> Vec<SwitchCase> {
        let mut lowered = Vec::new();
        for case in cases {
            for (index, label) in case.labels.iter().enumerate() {
                let fall_through = index + 1 < case.labels.len();
                let body =
                    self.block(|body| body.statements(if fall_through { &[] } else { &case.body }));
                lowered.push(SwitchCase {
                    value: label.map_or(SwitchValue::Default, SwitchValue::I32),
                    body,
                    fall_through,
                });
            }
        }
        if !cases.iter().any(|case| case.labels.contains(&None)) {
            lowered.push(SwitchCase {
                value: SwitchValue::Default,
                body: Block::new(),
                fall_through: false,
            });
        }
        lowered
    }
}
