//! The walk that passes share: it writes a function's body anew, and lets a pass replace any part of it.

use super::{Block, Builder, Expr, ExprKind, Id, Loop, Module, Statement, UnaryOp, with_stack};

/// A change to a function. What a method pushes runs before the statement that it was called for.
pub trait Rewrite: Sized {
    /// Gives the expression that replaces `id`.
    fn expression(&mut self, code: &Builder, id: Id<Expr>) -> Id<Expr>;

    /// Pushes what replaces a statement.
    fn statement(&mut self, code: &Builder, statement: Statement) {
        self.statement_parts(code, statement);
    }

    /// Rewrites the whole of the function that `code` writes.
    fn function(&mut self, code: &Builder) {
        let body = code.replace_block(Block::new());
        let body = self.block(code, body);
        code.replace_block(body);
    }

    fn block(&mut self, code: &Builder, block: Block) -> Block {
        if block.is_empty() {
            return block;
        }
        let outer = code.replace_block(Block::with_capacity(block.len()));
        with_stack(|| {
            block
                .into_iter()
                .for_each(|statement| self.statement(code, statement))
        });
        code.replace_block(outer)
    }

    /// The same operation on rewritten operands.
    fn operands(&mut self, code: &Builder, id: Id<Expr>) -> Id<Expr> {
        let mut operands = code.read().expressions[id].kind.operands();
        if operands.is_empty() {
            return id;
        }
        let mut has_changed = false;
        with_stack(|| {
            for operand in &mut operands {
                let new = self.expression(code, *operand);
                has_changed |= std::mem::replace(operand, new) != new;
            }
        });
        if has_changed {
            code.with_operands(id, &operands)
        } else {
            id
        }
    }

    /// Pushes the same statement with rewritten expressions and blocks.
    fn statement_parts(&mut self, code: &Builder, mut statement: Statement) {
        match &mut statement {
            Statement::Declare(_, Some(expr))
            | Statement::Evaluate(expr)
            | Statement::Return(Some(expr))
            | Statement::If {
                condition: expr, ..
            }
            | Statement::Switch { selector: expr, .. } => *expr = self.expression(code, *expr),
            Statement::Loop(inner) => {
                self.loop_parts(code, inner);
                return code.push(statement);
            }
            _ => {}
        }
        statement.for_each_block_mut(|block| *block = self.block(code, std::mem::take(block)));
        code.push(statement);
    }

    /// What is pushed for a loop's condition has to run before each test, so it moves into the loop.
    fn loop_parts(&mut self, code: &Builder, inner: &mut Loop) {
        inner.start = self.block(code, std::mem::take(&mut inner.start));
        let mut test =
            code.block(|| inner.condition = inner.condition.map(|it| self.expression(code, it)));
        inner.body = self.block(code, std::mem::take(&mut inner.body));
        inner.step = self.block(code, std::mem::take(&mut inner.step));
        if !inner.test_first {
            inner.step.append(&mut test);
        } else if let Some(condition) = inner.condition.take_if(|_| !test.is_empty()) {
            let fails = code.unary(UnaryOp::Not, condition);
            test.push(Statement::If {
                condition: fails,
                accept: vec![Statement::Break],
                reject: Block::new(),
            });
            inner.body.splice(..0, test);
            // The counter passes its bounds in the test, which is now part of the body.
            inner.counter = None;
        }
    }
}

/// Calls `change` for the expressions that `wanted` picks, after their operands have been rewritten.
struct Upward<Wanted, Change> {
    wanted: Wanted,
    change: Change,
}

impl<Wanted, Change> Rewrite for Upward<Wanted, Change>
where
    Wanted: Fn(&Module, Id<Expr>) -> bool,
    Change: FnMut(Id<Expr>, Id<Expr>) -> Id<Expr>,
{
    fn expression(&mut self, code: &Builder, id: Id<Expr>) -> Id<Expr> {
        let rebuilt = self.operands(code, id);
        let is_wanted = (self.wanted)(&code.read(), id);
        if is_wanted {
            (self.change)(id, rebuilt)
        } else {
            rebuilt
        }
    }
}

impl Builder<'_> {
    /// Replaces the expressions that `wanted` picks, operands first. `change` gets each one as it was, and as it
    /// is with its new operands.
    pub fn replace_expressions(
        &self,
        wanted: impl Fn(&Module, Id<Expr>) -> bool,
        change: impl FnMut(Id<Expr>, Id<Expr>) -> Id<Expr>,
    ) {
        Upward { wanted, change }.function(self);
    }

    /// The operation of `id` on other operands. It is not folded.
    pub fn with_operands(&self, id: Id<Expr>, operands: &[Id<Expr>]) -> Id<Expr> {
        let module = &mut **self.module();
        let Expr { ref kind, ty, span } = module.expressions[id];
        let mut kind = kind.with_operands(operands);
        // One swizzle says what two in a row do.
        if let ExprKind::Swizzle(base, picks) = &mut kind
            && let ExprKind::Swizzle(inner, first) = &module.expressions[*base].kind
        {
            picks
                .iter_mut()
                .for_each(|pick| *pick = first[usize::from(*pick)]);
            *base = *inner;
            if module.expressions[*base].ty == ty && picks.iter().copied().eq(0..picks.len() as u8)
            {
                return *base;
            }
        }
        module.expressions.add(Expr { kind, ty, span })
    }
}
