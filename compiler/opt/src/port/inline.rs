//! Moves code between an entry point and the functions around it.

use fxport_ir::source::Span;
use fxport_ir::{
    Builder, Direction, Expr, ExprKind, Function, Id, Local, Rewrite, Statement, Type,
    any_statement,
};
use rustc_hash::FxHashMap;

/// A longer fixed-function stage stays a function, which entry points can share.
const MOST_STATEMENTS: usize = 4;

/// Replaces locals. One that is declared must be replaced by another local.
struct Replace(FxHashMap<Id<Local>, Id<Expr>>);

impl Rewrite for Replace {
    fn expression(&mut self, code: &Builder, id: Id<Expr>) -> Id<Expr> {
        match code.kind(id) {
            ExprKind::Local(local) => self.0.get(&local).copied().unwrap_or(id),
            _ => self.operands(code, id),
        }
    }

    fn statement(&mut self, code: &Builder, mut statement: Statement) {
        if let Statement::Declare(local, _) = &mut statement
            && let Some(ExprKind::Local(new)) = self.0.get(local).map(|&new| code.kind(new))
        {
            *local = new;
        }
        self.statement_parts(code, statement);
    }
}

/// Writes a short fixed-function stage out in the entry point that calls it.
pub(super) fn fixed_stage(code: &Builder) {
    let is_short = |function: &Function| {
        function.span == Span::NONE
            && function.body.len() <= MOST_STATEMENTS
            && function
                .signature()
                .all(|(argument, local)| argument.direction != Direction::In || !local.written)
            && !any_statement(&function.body, &mut |it| {
                matches!(it, Statement::Return(_) | Statement::Loop(_))
            })
    };
    let call = |(position, statement): (usize, &Statement)| {
        let Statement::Evaluate(value) = *statement else {
            return None;
        };
        let ExprKind::Call(id, operands) = code.kind(value) else {
            return None;
        };
        let module = code.read();
        is_short(&module.functions[id]).then(|| (position, module.functions[id].clone(), operands))
    };
    let Some((position, stage, operands)) = code.function().body.iter().enumerate().find_map(call)
    else {
        return;
    };
    let mut locals: FxHashMap<_, _> = stage
        .arguments
        .iter()
        .map(|it| it.local)
        .zip(operands)
        .collect();
    for (id, local) in stage.locals.iter() {
        locals
            .entry(id)
            .or_insert_with(|| code.local(code.add_local(&local.name, local.ty, local.written)));
    }
    let body = Replace(locals).block(code, stage.body);
    code.function().body.splice(position..=position, body);
    remove_copies(code);
}

/// Drops each variable that only holds an input, and joins a copy with the one store that replaces it.
fn remove_copies(code: &Builder) {
    let mut stores = FxHashMap::<_, u32>::default();
    code.read()
        .walk_block(&code.function().body, &mut |_, expr| {
            code.read().for_each_written(expr, |root| {
                if let ExprKind::Local(local) = *root {
                    *stores.entry(local).or_default() += 1;
                }
            });
        });
    let mut copies = Replace(FxHashMap::default());
    for statement in code.replace_block(Vec::new()) {
        let stored = statement
            .expression()
            .and_then(|root| match code.kind(root) {
                ExprKind::Assign { place, value } => Some((code.kind(place), value)),
                _ => None,
            });
        let is_input = |value| {
            let mut names_variable = |_, it: &Expr| matches!(it.kind, ExprKind::Local(own) if code.function().locals[own].written);
            !code.read().any(value, &mut names_variable) && code.read().is_access(value)
        };
        match (statement, stored) {
            (Statement::Declare(local, Some(value)), _)
                if is_input(value) && !stores.contains_key(&local) =>
            {
                code.function().locals[local].written = false;
                copies.0.insert(local, value);
            }
            (statement, Some((ExprKind::Local(local), value))) if stores[&local] == 1 => {
                let is_copy = |last: &mut Statement| matches!(*last, Statement::Declare(own, _) if own == local);
                let last = code.function().body.pop_if(is_copy);
                match last
                    .as_ref()
                    .and_then(Statement::expression)
                    .filter(|&first| is_input(first))
                {
                    Some(first) => {
                        let value =
                            Replace([(local, first)].into_iter().collect()).expression(code, value);
                        code.function().locals[local].written = false;
                        copies.statement(code, Statement::Declare(local, Some(value)));
                    }
                    None => last
                        .into_iter()
                        .chain([statement])
                        .for_each(|it| copies.statement(code, it)),
                }
            }
            (statement, _) => copies.statement(code, statement),
        }
    }
}

/// Makes a function that takes a struct, stores to its members what an entry point would store to those of `result`,
/// and returns it.
pub(super) fn finisher(
    code: &Builder,
    result: Id<Local>,
    stores: &[[Id<Expr>; 2]],
) -> Id<Function> {
    let ty @ Type::Struct(id) = code.function().locals[result].ty else {
        unreachable!("the result is a struct")
    };
    let name = format!("finish_{}", code.read().structs[id].name);
    code.add_function(&name, &[("given", ty)], |own| {
        let output = code.declare("output", ty, Some(own[0]));
        let mut replace = Replace([(result, output)].into_iter().collect());
        for [place, value] in stores
            .iter()
            .map(|store| store.map(|side| replace.expression(code, side)))
        {
            code.assign(place, value);
        }
        output
    })
}

/// Passes each value that a function returns through another function.
pub(super) struct Finish(pub Id<Function>);

impl Rewrite for Finish {
    fn expression(&mut self, _: &Builder, id: Id<Expr>) -> Id<Expr> {
        id
    }

    fn statement(&mut self, code: &Builder, statement: Statement) {
        match statement {
            Statement::Return(Some(value)) => {
                code.push(Statement::Return(Some(code.call(self.0, &[value]))))
            }
            _ => self.statement_parts(code, statement),
        }
    }
}
