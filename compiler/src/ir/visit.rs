//! Walks over expressions and statements.

use rustc_hash::FxHashSet;

use super::{Expr, ExprKind, Id, Level, Module, Statement, Storage, with_stack};

impl ExprKind {
    /// Visits the direct operands, in the order in which they are evaluated.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Id<Expr>)) {
        match *self {
            Self::Constant(_) | Self::Local(_) | Self::Global(_) | Self::Target => {}
            Self::Member(operand, _)
            | Self::Swizzle(operand, _)
            | Self::Convert(operand)
            | Self::Unary(_, operand)
            | Self::PostStep(operand, _) => visit(operand),
            Self::Index(first, second)
            | Self::Binary(_, first, second)
            | Self::Sequence(first, second)
            | Self::Assign { place: first, value: second } => [first, second].into_iter().for_each(visit),
            Self::Select { condition, accept, reject } => {
                [condition, accept, reject].into_iter().for_each(visit)
            }
            Self::Construct(ref operands) | Self::Math(_, ref operands) | Self::Call(_, ref operands) => {
                operands.iter().copied().for_each(visit);
            }
            Self::Sample(ref sample) => {
                sample.texture.into_iter().chain([sample.sampler, sample.coordinates]).for_each(&mut visit);
                match sample.level {
                    Level::Auto | Level::BiasInW | Level::ExactInW => {}
                    Level::Bias(level) | Level::Exact(level) => visit(level),
                    Level::Gradient(x, y) => [x, y].into_iter().for_each(visit),
                }
            }
        }
    }
}

impl Statement {
    /// Visits the outermost expressions of this statement and of those inside it.
    pub fn for_each_expression(&self, visit: &mut impl FnMut(Id<Expr>)) {
        let mut nested = |first: &[Option<Id<Expr>>], blocks: &mut dyn Iterator<Item = &Statement>| {
            first.iter().flatten().for_each(|&expr| visit(expr));
            with_stack(|| blocks.for_each(|statement| statement.for_each_expression(visit)));
        };
        match self {
            Self::Declare(_, expr) | Self::Evaluate(expr) | Self::Return(Some(expr)) => visit(*expr),
            Self::If { condition, accept, reject } => {
                nested(&[Some(*condition)], &mut accept.iter().chain(reject))
            }
            Self::Loop(inner) => nested(&[inner.condition, inner.step], &mut inner.body.iter()),
            Self::Switch { selector, cases } => {
                nested(&[Some(*selector)], &mut cases.iter().flat_map(|case| &case.body))
            }
            Self::Break | Self::Continue | Self::Return(None) | Self::Discard(_) => {}
        }
    }
}

impl Module {
    /// Visits `roots` and every expression that they can run, through calls and the initialisers of statics.
    pub fn for_each_reachable(&self, mut roots: Vec<Id<Expr>>, mut visit: impl FnMut(&Expr)) {
        let (mut functions, mut globals) = (FxHashSet::default(), FxHashSet::default());
        while let Some(id) = roots.pop() {
            let expr = &self.expressions[id];
            visit(expr);
            expr.kind.for_each_operand(|operand| roots.push(operand));
            match expr.kind {
                ExprKind::Call(function, _) if functions.insert(function) => {
                    for statement in &self.functions[function].body {
                        statement.for_each_expression(&mut |expr| roots.push(expr));
                    }
                }
                ExprKind::Global(global) => {
                    if let Storage::Static(Some(initializer)) = self.globals[global].storage
                        && globals.insert(global)
                    {
                        roots.push(initializer);
                    }
                }
                _ => {}
            }
        }
    }
}
