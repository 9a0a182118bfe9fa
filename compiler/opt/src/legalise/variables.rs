//! Fits variables to WGSL's rules: each is declared in a scope around all its uses, and arguments are read-only.
//!
//! An array that is indexed at run time becomes a variable too. Drivers copy any other to memory at each use.

use fxport_ir::{
    Block, Builder, Direction, Expr, ExprKind, Global, Id, Local, Module, Rewrite, Statement,
    Storage, Type, with_stack,
};

use super::Code;
use crate::dead_code;

pub(super) fn run(all: &mut Code) {
    let mut tables = Vec::new();
    all.edit(|code| {
        dead_code::remove_unreachable(code);
        let count = code.function().locals.len();
        let mut scopes = Scopes {
            visible: vec![false; count],
            declared: Vec::new(),
            escaped: Vec::new(),
            indexed: Vec::new(),
            tables: &mut tables,
        };
        code.function()
            .arguments
            .iter()
            .for_each(|argument| scopes.visible[argument.local.index()] = true);
        scopes.block(&code.read(), &code.function().body);
        let Scopes {
            mut escaped,
            indexed,
            ..
        } = scopes;
        indexed
            .into_iter()
            .for_each(|local| code.function().locals[local].written = true);
        escaped.sort();
        escaped.dedup();
        declare_at_start(code, &escaped);
        copy_written_arguments(code);
    });
    // The entry points compute the statics that are not constant.
    let module = &mut *all.module;
    for global in module.globals.values_mut() {
        if let Storage::Static(initializer) = &mut global.storage {
            initializer
                .take_if(|&mut it| !matches!(module.expressions[it].kind, ExprKind::Constant(_)));
        }
    }
    for table in tables.into_iter().filter(|_| !all.style.is_port) {
        let Global {
            ty,
            span,
            storage: Storage::Constant(value),
            ..
        } = &mut module.globals[table]
        else {
            continue;
        };
        let value = module.expressions.add(Expr {
            kind: ExprKind::Constant(std::mem::take(value)),
            ty: *ty,
            span: *span,
        });
        module.globals[table].storage = Storage::Static(Some(value));
    }
}

/// Finds the locals that are used where WGSL would not see them, and the arrays that are indexed at run time.
struct Scopes<'a> {
    visible: Vec<bool>,
    /// The visible locals, in order of declaration.
    declared: Vec<Id<Local>>,
    escaped: Vec<Id<Local>>,
    indexed: Vec<Id<Local>>,
    tables: &'a mut Vec<Id<Global>>,
}

impl Scopes<'_> {
    fn scope(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.declared.len();
        with_stack(|| inside(self));
        self.declared
            .drain(outer..)
            .for_each(|local| self.visible[local.index()] = false);
    }

    fn block(&mut self, module: &Module, block: &Block) {
        for statement in block {
            if let Statement::Loop(inner) = statement {
                self.scope(|scopes| {
                    scopes.block(module, &inner.start);
                    scopes.expression(module, inner.condition.filter(|_| inner.test_first));
                    scopes.scope(|scopes| scopes.block(module, &inner.body));
                    scopes.block(module, &inner.step);
                    scopes.expression(module, inner.condition.filter(|_| !inner.test_first));
                });
                continue;
            }
            self.expression(module, statement.expression());
            statement.for_each_block(|inner| self.scope(|scopes| scopes.block(module, inner)));
            if let Statement::Declare(local, _) = *statement
                && !std::mem::replace(&mut self.visible[local.index()], true)
            {
                self.declared.push(local);
            }
        }
    }

    fn expression(&mut self, module: &Module, root: Option<Id<Expr>>) {
        let Some(root) = root else { return };
        module.walk(root, &mut |_, expr| match expr.kind {
            ExprKind::Local(local) if !self.visible[local.index()] => self.escaped.push(local),
            ExprKind::Index(base, index)
                if matches!(module.expressions[base].ty, Type::Array(_))
                    && module.constant(index).is_none() =>
            {
                match *module.root(base) {
                    ExprKind::Local(local) => self.indexed.push(local),
                    ExprKind::Global(global) => self.tables.push(global),
                    _ => {}
                }
            }
            _ => {}
        });
    }
}

/// `locals` is sorted.
fn declare_at_start(code: &Builder, locals: &[Id<Local>]) {
    if locals.is_empty() {
        return;
    }
    locals
        .iter()
        .for_each(|&local| code.function().locals[local].written = true);
    Undeclare(locals).function(code);
    code.function().body.splice(
        ..0,
        locals.iter().map(|&local| Statement::Declare(local, None)),
    );
}

/// Turns the declarations of some locals into stores.
struct Undeclare<'a>(&'a [Id<Local>]);

impl Rewrite for Undeclare<'_> {
    fn expression(&mut self, _: &Builder, id: Id<Expr>) -> Id<Expr> {
        id
    }

    fn statement(&mut self, code: &Builder, statement: Statement) {
        match statement {
            Statement::Declare(local, value) if self.0.binary_search(&local).is_ok() => {
                value
                    .into_iter()
                    .for_each(|value| code.assign(code.local(local), value));
            }
            _ => self.statement_parts(code, statement),
        }
    }
}

fn copy_written_arguments(code: &Builder) {
    let mut arguments = std::mem::take(&mut code.function().arguments);
    let copies = code.block(|| {
        for argument in arguments
            .iter_mut()
            .filter(|argument| argument.direction == Direction::In)
        {
            if code.function().locals[argument.local].written {
                let Local { name, ty, .. } = code.function().locals[argument.local].clone();
                let given = code.add_local(&format!("{name}_in"), ty, false);
                code.push(Statement::Declare(
                    std::mem::replace(&mut argument.local, given),
                    Some(code.local(given)),
                ));
            }
        }
    });
    let function = &mut *code.function();
    function.arguments = arguments;
    function.body.splice(..0, copies);
}
