//! Walks over expressions and statements, and the questions that they answer.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{
    Block, Direction, Expr, ExprKind, Function, Id, Level, Local, Module, Operands, Sample,
    Statement, Storage, with_stack,
};

impl ExprKind {
    /// The direct operands, in the order in which they are evaluated.
    #[inline]
    pub fn operands(&self) -> Operands {
        self.read_operands(|operands| match *operands {
            [] => Operands::new(),
            [only] => Operands::from_buf_and_len([only; 4], 1),
            [first, second] => Operands::from_buf_and_len([first, second, first, first], 2),
            _ => Operands::from_slice(operands),
        })
    }

    /// Looks at [`Self::operands`] without making a list of them.
    #[inline(always)]
    pub fn read_operands<T>(&self, read: impl FnOnce(&[Id<Expr>]) -> T) -> T {
        let (two, three, sampled);
        read(match *self {
            Self::Constant(_) | Self::Local(_) | Self::Global(_) | Self::Target => &[],
            Self::Member(ref operand, _)
            | Self::Swizzle(ref operand, _)
            | Self::Convert(ref operand)
            | Self::Reinterpret(ref operand)
            | Self::Unary(_, ref operand)
            | Self::PostStep(ref operand, _) => std::slice::from_ref(operand),
            // fxc evaluates an index before what it indexes.
            Self::Index(second, first)
            | Self::Binary(_, first, second)
            | Self::Sequence(first, second)
            | Self::Assign {
                place: first,
                value: second,
            } => {
                two = [first, second];
                &two
            }
            Self::Select {
                condition,
                accept,
                reject,
            } => {
                three = [condition, accept, reject];
                &three
            }
            Self::Construct(ref operands)
            | Self::Math(_, ref operands)
            | Self::Call(_, ref operands) => operands,
            Self::Sample(ref sample) => {
                sampled = sample.operands();
                &sampled.0[..sampled.1]
            }
        })
    }

    /// Visits [`Self::operands`].
    #[inline]
    pub fn for_each_operand(&self, visit: impl FnMut(Id<Expr>)) {
        self.read_operands(|operands| operands.iter().copied().for_each(visit));
    }

    /// Whether there are operands, and all pass a test.
    #[inline]
    pub fn has_only(&self, test: impl FnMut(Id<Expr>) -> bool) -> bool {
        self.read_operands(|operands| !operands.is_empty() && operands.iter().copied().all(test))
    }

    /// The same operation on other operands, which are given in the order of [`Self::operands`].
    pub fn with_operands(&self, operands: &[Id<Expr>]) -> Self {
        let (mut kind, mut rest) = (self.clone(), operands.iter());
        let mut set = |operand: &mut Id<Expr>| {
            *operand = *rest.next().expect("there is one for each operand")
        };
        match &mut kind {
            Self::Constant(_) | Self::Local(_) | Self::Global(_) | Self::Target => {}
            Self::Member(operand, _)
            | Self::Swizzle(operand, _)
            | Self::Convert(operand)
            | Self::Reinterpret(operand)
            | Self::Unary(_, operand)
            | Self::PostStep(operand, _) => set(operand),
            Self::Index(second, first)
            | Self::Binary(_, first, second)
            | Self::Sequence(first, second)
            | Self::Assign {
                place: first,
                value: second,
            } => [first, second].into_iter().for_each(set),
            Self::Select {
                condition,
                accept,
                reject,
            } => [condition, accept, reject].into_iter().for_each(set),
            Self::Construct(own) | Self::Math(_, own) | Self::Call(_, own) => {
                own.iter_mut().for_each(set)
            }
            Self::Sample(sample) => {
                sample
                    .texture
                    .iter_mut()
                    .chain([&mut sample.sampler, &mut sample.coordinates])
                    .for_each(&mut set);
                sample.level.for_each_operand(set);
            }
        }
        kind
    }

    /// The value that a `Member`, an `Index` or a `Swizzle` is a part of.
    pub fn base(&self) -> Option<Id<Expr>> {
        match *self {
            Self::Member(base, _) | Self::Index(base, _) | Self::Swizzle(base, _) => Some(base),
            _ => None,
        }
    }
}

impl Sample {
    /// Room for the most operands that a lookup has, and how many this one has.
    fn operands(&self) -> ([Id<Expr>; 5], usize) {
        let (mut operands, mut count, mut level) = ([self.sampler; 5], 0, self.level);
        let mut add = |operand| {
            operands[count] = operand;
            count += 1;
        };
        self.texture.into_iter().for_each(&mut add);
        [self.sampler, self.coordinates]
            .into_iter()
            .for_each(&mut add);
        level.for_each_operand(|operand| add(*operand));
        (operands, count)
    }
}

impl Level {
    fn for_each_operand(&mut self, mut visit: impl FnMut(&mut Id<Expr>)) {
        match self {
            Self::Auto | Self::BiasInW | Self::ExactInW => {}
            Self::Bias(only)
            | Self::Exact(only)
            | Self::Compare(only)
            | Self::CompareAtZero(only) => visit(only),
            Self::Gradient(x, y) => [x, y].into_iter().for_each(visit),
        }
    }
}

impl Statement {
    /// The expression that this statement holds outside its blocks.
    pub fn expression(&self) -> Option<Id<Expr>> {
        match *self {
            Self::Declare(_, value) | Self::Return(value) => value,
            Self::Evaluate(expr)
            | Self::If {
                condition: expr, ..
            }
            | Self::Switch { selector: expr, .. } => Some(expr),
            Self::Loop(ref inner) => inner.condition,
            Self::Comments(_)
            | Self::Block(_)
            | Self::Break
            | Self::Continue
            | Self::Discard(_) => None,
        }
    }

    /// Visits the blocks directly inside this statement.
    pub fn for_each_block<'a>(&'a self, mut visit: impl FnMut(&'a Block)) {
        match self {
            Self::Block(block) => with_stack(|| visit(block)),
            Self::If { accept, reject, .. } => {
                with_stack(|| [accept, reject].into_iter().for_each(visit))
            }
            Self::Loop(inner) => with_stack(|| {
                [&inner.start, &inner.body, &inner.step]
                    .into_iter()
                    .for_each(visit)
            }),
            Self::Switch { cases, .. } => {
                with_stack(|| cases.iter().for_each(|case| visit(&case.body)))
            }
            _ => {}
        }
    }

    /// Like [`Self::for_each_block`], to change them.
    pub fn for_each_block_mut(&mut self, mut visit: impl FnMut(&mut Block)) {
        match self {
            Self::Block(block) => with_stack(|| visit(block)),
            Self::If { accept, reject, .. } => {
                with_stack(|| [accept, reject].into_iter().for_each(visit))
            }
            Self::Loop(inner) => {
                with_stack(|| {
                    [&mut inner.start, &mut inner.body, &mut inner.step]
                        .into_iter()
                        .for_each(visit)
                });
            }
            Self::Switch { cases, .. } => {
                with_stack(|| cases.iter_mut().for_each(|case| visit(&mut case.body)))
            }
            _ => {}
        }
    }
}

/// Visits the statements of a block and of the blocks inside it.
pub fn for_each_statement<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        statement.for_each_block(|inner| for_each_statement(inner, visit));
    }
}

/// Whether any statement of a block, or of the blocks inside it, passes a test.
pub fn any_statement(block: &[Statement], test: &mut impl FnMut(&Statement) -> bool) -> bool {
    block.iter().any(|statement| {
        let mut found = test(statement);
        statement.for_each_block(|inner| found = found || any_statement(inner, test));
        found
    })
}

/// Whether code that recurses over a block needs [`with_deep_stack`](super::with_deep_stack).
pub fn nests_deeply(block: &[Statement]) -> bool {
    fn nests_beyond(block: &[Statement], levels: u32) -> bool {
        let mut is_deep = false;
        for statement in block {
            statement.for_each_block(|inner| {
                is_deep = is_deep || levels == 0 || nests_beyond(inner, levels - 1)
            });
        }
        is_deep
    }
    nests_beyond(block, 8)
}

/// Whether control may run off the end of a block, whatever its conditions are.
pub fn can_finish(block: &[Statement]) -> bool {
    block.iter().all(|statement| match statement {
        Statement::Return(_) | Statement::Break | Statement::Continue => false,
        Statement::Block(inner) => with_stack(|| can_finish(inner)),
        Statement::If { accept, reject, .. } => {
            with_stack(|| can_finish(accept) || can_finish(reject))
        }
        _ => true,
    })
}

impl Module {
    /// Visits an expression and all that it is made of.
    pub fn walk(&self, id: Id<Expr>, visit: &mut impl FnMut(Id<Expr>, &Expr)) {
        self.any(id, &mut |id, expr| {
            visit(id, expr);
            false
        });
    }

    /// Visits every expression of a block.
    pub fn walk_block(&self, block: &[Statement], visit: &mut impl FnMut(Id<Expr>, &Expr)) {
        for_each_statement(block, &mut |statement| {
            statement
                .expression()
                .into_iter()
                .for_each(|id| self.walk(id, visit))
        });
    }

    /// Whether an expression, or any that it is made of, passes a test.
    pub fn any(&self, root: Id<Expr>, test: &mut impl FnMut(Id<Expr>, &Expr) -> bool) -> bool {
        let (mut next, mut pending) = (Some(root), SmallVec::<[Id<Expr>; 32]>::new());
        while let Some(id) = next {
            let expr = &self.expressions[id];
            if test(id, expr) {
                return true;
            }
            next = expr.kind.read_operands(|operands| match operands {
                [] => pending.pop(),
                [first, rest @ ..] => {
                    rest.iter().rev().for_each(|&operand| pending.push(operand));
                    Some(*first)
                }
            });
        }
        false
    }

    /// The variable, or other value, that a chain of members, indices and swizzles starts from.
    pub fn root(&self, mut part: Id<Expr>) -> &ExprKind {
        while let Some(base) = self.expressions[part].kind.base() {
            part = base;
        }
        &self.expressions[part].kind
    }

    /// Whether an expression does no more than name a constant, a variable or a part of one.
    pub fn is_access(&self, id: Id<Expr>) -> bool {
        use ExprKind::{Constant, Global, Index, Local, Member, Swizzle};
        let mut size = 0;
        !self.any(id, &mut |_, expr| {
            size += 1;
            size > 8
                || !matches!(
                    expr.kind,
                    Constant(_) | Local(_) | Global(_) | Member(..) | Index(..) | Swizzle(..)
                )
        })
    }

    /// Whether two expressions name the same variable, or the same part of one.
    pub fn is_same(&self, first: Id<Expr>, second: Id<Expr>) -> bool {
        use ExprKind::{Constant, Convert, Global, Index, Local, Member, Swizzle};
        let same = |a, b| with_stack(|| self.is_same(a, b));
        first == second
            || match (
                &self.expressions[first].kind,
                &self.expressions[second].kind,
            ) {
                (Constant(a), Constant(b)) => a == b,
                (Local(a), Local(b)) => a == b,
                (Global(a), Global(b)) => a == b,
                (Convert(a), Convert(b)) => {
                    self.expressions[first].ty == self.expressions[second].ty && same(*a, *b)
                }
                (Member(a, own), Member(b, other)) => own == other && same(*a, *b),
                (Swizzle(a, own), Swizzle(b, other)) => own == other && same(*a, *b),
                (Index(a, own), Index(b, other)) => same(*own, *other) && same(*a, *b),
                _ => false,
            }
    }

    /// Visits the variables that this one operation writes, as the [roots](Self::root) of its places.
    pub fn for_each_written(&self, expr: &Expr, mut visit: impl FnMut(&ExprKind)) {
        match expr.kind {
            ExprKind::Assign { place, .. } | ExprKind::PostStep(place, _) => {
                visit(self.root(place))
            }
            ExprKind::Call(function, ref operands) => {
                let pairs = self.functions[function].arguments.iter().zip(operands);
                let outputs = pairs.filter(|(argument, _)| argument.direction != Direction::In);
                outputs.for_each(|(_, &operand)| visit(self.root(operand)));
            }
            _ => {}
        }
    }

    /// The locals that a block declares or writes.
    pub fn locals_written(&self, block: &[Statement]) -> FxHashSet<Id<Local>> {
        let mut written = FxHashSet::default();
        self.walk_block(block, &mut |_, expr| {
            self.for_each_written(expr, |root| {
                if let ExprKind::Local(local) = *root {
                    written.insert(local);
                }
            });
        });
        for_each_statement(block, &mut |statement| {
            if let Statement::Declare(local, _) = *statement {
                written.insert(local);
            }
        });
        written
    }

    /// Adds the expressions of a function's statements, from which all its others are reached.
    pub fn add_roots(&self, function: Id<Function>, roots: &mut Vec<Id<Expr>>) {
        for_each_statement(&self.functions[function].body, &mut |statement| {
            roots.extend(statement.expression())
        });
    }

    /// Visits `roots` and every expression that they can run, through calls and the initialisers of statics.
    pub fn for_each_reachable(&self, mut roots: Vec<Id<Expr>>, mut visit: impl FnMut(&Expr)) {
        let (mut functions, mut globals) = (FxHashSet::default(), FxHashSet::default());
        while let Some(id) = roots.pop() {
            let expr = &self.expressions[id];
            visit(expr);
            expr.kind.for_each_operand(|operand| roots.push(operand));
            match expr.kind {
                ExprKind::Call(function, _) if functions.insert(function) => {
                    self.add_roots(function, &mut roots)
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
