//! Copies functions, with all that they reach, out of an effect and into the linker's module.
//!
//! The effect stays as it is for other programs, and one module can join shaders from two effects.

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::Parameter;
use fxport_ir::limits::MAX_CALL_DEPTH;
use fxport_ir::source::Span;
use fxport_ir::state::State;
use fxport_ir::{
    Block, Case, Expr, ExprKind, Function, Global, Id, Loop, Member, Module, Statement, Storage,
    Struct, Type, Value, with_stack,
};
use rustc_hash::FxHashMap;

use super::port::spelling::Spelling;
use super::work::Work;

/// What has been copied from one effect, by its ids there.
#[derive(Default)]
pub(super) struct Imported {
    structs: FxHashMap<Id<Struct>, Id<Struct>>,
    pub functions: FxHashMap<Id<Function>, Id<Function>>,
    globals: FxHashMap<Id<Global>, Id<Global>>,
    /// The copy of each parameter that holds numbers.
    pub parameters: FxHashMap<Id<Global>, Id<Parameter>>,
    /// The copy of each static whose initialiser has to run, with its place in the order of declaration.
    pub computed_statics: FxHashMap<Id<Global>, usize>,
}

/// The globals that read device states. Effects share them.
pub(super) type StateGlobals = FxHashMap<(State, u32, Type), Id<Global>>;

pub(super) struct Import<'a, 'e> {
    pub source: &'a Module,
    pub target: &'a mut Module,
    pub imported: &'a mut Imported,
    pub states: &'a mut StateGlobals,
    pub work: &'a Work,
    /// Present for a port, which keeps what the author wrote.
    pub spelling: Option<&'a mut Spelling<'e>>,
    /// How many functions are being copied inside one another.
    pub depth: usize,
}

impl Import<'_, '_> {
    pub fn function(&mut self, id: Id<Function>) -> Id<Function> {
        if let Some(&known) = self.imported.functions.get(&id) {
            return known;
        }
        let source = &self.source.functions[id];
        // The checker follows the calls of shaders, but not those of statics' initialisers or of `compile`'s arguments.
        if self.depth == MAX_CALL_DEPTH {
            self.work.fail(
                Report::error(format!("calls are limited to a depth of {MAX_CALL_DEPTH}"))
                    .at(source.span),
            );
        }
        let mut locals = source.locals.clone();
        locals
            .values_mut()
            .for_each(|local| local.ty = self.ty(local.ty));
        self.depth += 1;
        let goes_on = self.work.spend(locals.len(), source.span);
        let body = self.with_scope(true, |import| {
            import.block(if goes_on { &source.body } else { &[] })
        });
        self.depth -= 1;
        let function = Function {
            name: source.name.clone(),
            arguments: source.arguments.clone(),
            result: self.ty(source.result),
            result_binding: source.result_binding.clone(),
            locals,
            body,
            // The HLSL of an intrinsic lies in no file.
            span: if source.span.start == 0 {
                Span::NONE
            } else {
                source.span
            },
        };
        let copy = self.target.functions.add(function);
        self.imported.functions.insert(id, copy);
        copy
    }

    fn block(&mut self, block: &[Statement]) -> Block {
        let sources = self
            .spelling
            .as_ref()
            .map(|spelling| &spelling.effect.sources);
        let statements = block.iter().filter(|statement| match statement {
            Statement::Comments(span) => {
                sources.is_some_and(|sources| !sources.comments_in(*span).is_empty())
            }
            _ => true,
        });
        with_stack(|| {
            statements
                .map(|statement| self.statement(statement))
                .collect()
        })
    }

    fn statement(&mut self, statement: &Statement) -> Statement {
        let expr = statement.expression().map(|expr| self.expression(expr));
        match (statement, expr) {
            (Statement::Declare(local, _), value) => Statement::Declare(*local, value),
            (Statement::Return(_), value) => Statement::Return(value),
            (Statement::Evaluate(_), Some(expr)) => Statement::Evaluate(expr),
            (Statement::Block(block), _) => Statement::Block(self.block(block)),
            (Statement::If { accept, reject, .. }, Some(condition)) => Statement::If {
                condition,
                accept: self.block(accept),
                reject: self.block(reject),
            },
            (Statement::Loop(inner), condition) => {
                let [start, body, step] =
                    [&inner.start, &inner.body, &inner.step].map(|block| self.block(block));
                Statement::Loop(Box::new(Loop {
                    start,
                    condition,
                    body,
                    step,
                    counter: None,
                    ..**inner
                }))
            }
            (Statement::Switch { cases, .. }, Some(selector)) => {
                let case = |case: &Case| Case {
                    labels: case.labels.clone(),
                    body: self.block(&case.body),
                };
                Statement::Switch {
                    selector,
                    cases: cases.iter().map(case).collect(),
                }
            }
            _ => statement.clone(),
        }
    }

    pub fn expression(&mut self, id: Id<Expr>) -> Id<Expr> {
        let spelt = if self.spelling.is_some() && !self.work.has_failed() {
            self.as_written(id)
        } else {
            None
        };
        spelt.unwrap_or_else(|| self.copy(id))
    }

    /// The same operation on imported operands.
    pub fn copy(&mut self, id: Id<Expr>) -> Id<Expr> {
        let Expr { ref kind, ty, span } = self.source.expressions[id];
        let is_built = matches!(kind, ExprKind::Constant(_) | ExprKind::Construct(_));
        let size = if is_built {
            self.source.components(ty)
        } else {
            0
        };
        if !self.work.spend(1 + size, span) {
            return self.target.expressions.add(Expr {
                kind: ExprKind::Constant(Value::new()),
                ty: Type::Void,
                span,
            });
        }
        let mut operands = kind.operands();
        if !operands.is_empty() {
            with_stack(|| {
                operands
                    .iter_mut()
                    .for_each(|operand| *operand = self.expression(*operand))
            });
        }
        let kind = match *kind {
            ExprKind::Global(global) => ExprKind::Global(self.global(global)),
            ExprKind::Call(function, _) => ExprKind::Call(self.function(function), operands),
            _ => kind.with_operands(&operands),
        };
        let ty = self.ty(ty);
        self.target.expressions.add(Expr { kind, ty, span })
    }

    pub fn global(&mut self, id: Id<Global>) -> Id<Global> {
        if let Some(&known) = self.imported.globals.get(&id) {
            return known;
        }
        let source = &self.source.globals[id];
        let mut global = Global {
            ty: self.ty(source.ty),
            ..source.clone()
        };
        let copy = match source.storage {
            Storage::State(state, index) => *self
                .states
                .entry((state, index, global.ty))
                .or_insert_with(|| self.target.globals.add(global)),
            // The host cannot change which samplers and textures a parameter stands for.
            Storage::Uniform { ref objects, .. } if self.source.rows(source.ty) == 0 => {
                global.storage = Storage::Constant(objects.clone());
                self.target.globals.add(global)
            }
            _ => self.target.globals.add(global),
        };
        self.imported.globals.insert(id, copy);
        match self.target.globals[copy].storage {
            Storage::Uniform { parameter, .. } => {
                _ = self.imported.parameters.insert(copy, parameter)
            }
            Storage::Constant(ref value) => _ = self.work.spend(value.len(), source.span),
            Storage::Static(Some(initializer)) => {
                let initializer = self.outside_functions(|import| import.expression(initializer));
                self.target.globals[copy].storage = Storage::Static(Some(initializer));
                if !matches!(
                    self.target.expressions[initializer].kind,
                    ExprKind::Constant(_)
                ) {
                    self.imported.computed_statics.insert(copy, id.index());
                }
            }
            _ => {}
        }
        if self.spelling.is_some() {
            self.spell_global(id, copy);
        }
        copy
    }

    pub fn ty(&mut self, ty: Type) -> Type {
        match ty {
            Type::Array(id) => {
                let array = self.source.arrays[id];
                let element = self.ty(array.element);
                self.target.array_of(element, array.length)
            }
            Type::Struct(id) => {
                Type::Struct(self.imported.structs.get(&id).copied().unwrap_or_else(|| {
                    let source = &self.source.structs[id];
                    let members = source
                        .members
                        .iter()
                        .map(|it| Member {
                            ty: self.ty(it.ty),
                            ..it.clone()
                        })
                        .collect();
                    let copy = self.target.add_struct(source.name.clone(), members);
                    self.imported.structs.insert(id, copy);
                    copy
                }))
            }
            Type::Numeric(scalar, shape) => Type::Numeric(
                self.spelling
                    .as_ref()
                    .map_or(scalar, |spelling| spelling.scalar(scalar)),
                shape,
            ),
            _ => ty,
        }
    }
}
