//! Removes statements that never run, and values that nothing reads.

use fxport_ir::{Block, Builder, Expr, ExprKind, Id, Module, Statement, Type, can_finish};

use super::summary::Summaries;

/// Drops what follows a jump. A function that could run off its end then returns zero there.
pub(super) fn remove_unreachable(code: &Builder) {
    if !cut_after_jumps(&mut code.function().body) {
        return;
    }
    let result = code.function().result;
    if result != Type::Void {
        code.push(Statement::Return(Some(code.filled(result, 0.0))));
    }
}

/// Says whether control can reach the block's end.
fn cut_after_jumps(block: &mut Block) -> bool {
    let mut is_reached = true;
    block.retain_mut(|statement| {
        if !is_reached {
            return matches!(statement, Statement::Comments(_));
        }
        let mut some_block_finishes = false;
        statement.for_each_block_mut(|inner| some_block_finishes |= cut_after_jumps(inner));
        is_reached = match statement {
            Statement::Block(_) | Statement::If { .. } => some_block_finishes,
            _ => can_finish(std::slice::from_ref(statement)),
        };
        true
    });
    is_reached
}

/// Drops the locals that nothing reads, with the work that only they need.
pub(super) fn remove_unread(code: &Builder, summaries: &Summaries) {
    remove(code, summaries, false);
}

/// The same for locals that hold samplers and textures, whose lookups now name what is bound.
pub(super) fn remove_unread_objects(code: &Builder, summaries: &Summaries) {
    remove(code, summaries, true);
}

fn remove(code: &Builder, summaries: &Summaries, keeps_numbers: bool) {
    let (module, function) = (&*code.read(), &mut *code.function());
    let is_kept = |ty| keeps_numbers && !matches!(ty, Type::Object(_)) && module.rows(ty) > 0;
    let reads = function
        .locals
        .iter()
        .map(|(_, local)| is_kept(local.ty).into())
        .collect();
    let mut sweep = Sweep {
        module,
        summaries,
        reads,
    };
    // The caller reads the outputs.
    function
        .arguments
        .iter()
        .for_each(|argument| sweep.reads[argument.local.index()] = 1);
    fxport_ir::for_each_statement(&function.body, &mut |statement| sweep.count(statement, 1));
    sweep.block(&mut function.body);
}

struct Sweep<'a> {
    module: &'a Module,
    summaries: &'a Summaries,
    /// How often each local is read.
    reads: Vec<isize>,
}

impl Sweep<'_> {
    fn count(&mut self, statement: &Statement, change: isize) {
        let Some(root) = statement.expression() else {
            return;
        };
        self.module.walk(root, &mut |_, expr| {
            if let ExprKind::Local(local) = expr.kind {
                self.reads[local.index()] += change;
            }
        });
        // A statement's own store names its variable without reading it.
        if let (Statement::Evaluate(_), Some(local)) = (statement, self.stored(root)) {
            self.reads[local] -= change;
        }
    }

    /// The index of the local that an expression stores to.
    fn stored(&self, expr: Id<Expr>) -> Option<usize> {
        let (ExprKind::Assign { place, .. } | ExprKind::PostStep(place, _)) =
            self.module.expressions[expr].kind
        else {
            return None;
        };
        if let ExprKind::Local(local) = self.module.root(place) {
            Some(local.index())
        } else {
            None
        }
    }

    /// It goes backwards, so that one removal makes way for the next.
    fn block(&mut self, block: &mut Block) {
        block.reverse();
        block.retain_mut(|statement| {
            statement.for_each_block_mut(|inner| self.block(inner));
            let is_dead = self.is_dead(statement);
            if is_dead {
                self.count(statement, -1);
            }
            !is_dead
        });
        block.reverse();
    }

    fn is_dead(&self, statement: &Statement) -> bool {
        let is_pure = |expr| !self.summaries.has_effects(self.module, expr);
        match *statement {
            Statement::Declare(local, value) => {
                self.reads[local.index()] == 0 && value.is_none_or(is_pure)
            }
            Statement::Evaluate(expr) => match self.stored(expr) {
                Some(local) => {
                    self.reads[local] == 0
                        && self.module.expressions[expr]
                            .kind
                            .operands()
                            .into_iter()
                            .all(is_pure)
                }
                None => is_pure(expr),
            },
            Statement::Block(ref inner) => inner.is_empty(),
            Statement::If {
                condition,
                ref accept,
                ref reject,
            } => accept.is_empty() && reject.is_empty() && is_pure(condition),
            _ => false,
        }
    }
}
