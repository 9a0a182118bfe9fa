//! Finds each loop's counter and rounds, and writes out the limit on the rounds of those that need one.
//!
//! fxc unrolled a loop that counts from one constant to another. Direct3D 9 ended any other after 255 rounds.

use fxport_ir::limits::{MAX_COUNTED_ROUNDS, MAX_DYNAMIC_ROUNDS, MAX_UNROLLED_ROUNDS};
use fxport_ir::source::Span;
use fxport_ir::{
    BinaryOp, Builder, Counter, Expr, ExprKind, Global, Id, Local, Loop, Module, Rewrite, Shape,
    Statement, Storage, Type, Value, operate,
};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::style::{Oddity, Style};
use super::work::Work;

/// From a start up to this size, and by steps up to it, a float counter never stalls before its limit.
const MAX_COUNTER_START: f64 = 65536.0;

/// How many statements before a loop are searched for its counter's first value.
const NEARBY_STATEMENTS: usize = 32;

pub(super) fn count_loops(code: &Builder, style: &Style, work: &Work) {
    Counting {
        style,
        work,
        known: FxHashMap::default(),
    }
    .function(code);
}

struct Counting<'a> {
    style: &'a Style,
    work: &'a Work,
    /// The initialiser of each local that never changes.
    known: FxHashMap<Id<Local>, Id<Expr>>,
}

/// A local that starts as a constant, and that one expression changes once a round.
#[derive(Clone, Copy)]
struct Stepped {
    local: Id<Local>,
    start: f64,
    step: Id<Expr>,
}

impl Rewrite for Counting<'_> {
    fn expression(&mut self, _: &Builder, id: Id<Expr>) -> Id<Expr> {
        id
    }

    fn statement(&mut self, code: &Builder, statement: Statement) {
        match statement {
            Statement::Loop(mut inner) => {
                self.loop_parts(code, &mut inner);
                self.count(code, inner);
            }
            Statement::Declare(local, Some(value)) if !code.function().locals[local].written => {
                self.known.insert(local, value);
                code.push(statement);
            }
            _ => self.statement_parts(code, statement),
        }
    }
}

impl Counting<'_> {
    fn count(&self, code: &Builder, mut inner: Box<Loop>) {
        let stepped = self.stepped(&code.read(), &code.function().body, &inner);
        let values = stepped.and_then(|stepped| self.try_out(&code.read(), &inner, stepped));
        let never_runs = inner.test_first
            && inner
                .condition
                .is_some_and(|it| code.number(it) == Some(0.0));
        if never_runs || values.as_ref().is_some_and(|values| values.len() == 1) {
            return code.function().body.append(&mut inner.start);
        }
        let Some(mut limit) = inner.limit.take() else {
            return code.push(Statement::Loop(inner));
        };
        let span = inner
            .condition
            .map(|condition| code.read().expressions[condition].span)
            .unwrap_or_default();
        if let (Some(stepped), Some(values)) = (stepped, values) {
            // `[unroll(n)]` means its count, and fxc does not unroll a long loop that can end early unless told to.
            let ends_early = has_jump(&inner.body, |jump| !matches!(jump, Statement::Continue));
            let runs_on =
                limit == MAX_UNROLLED_ROUNDS || limit == MAX_DYNAMIC_ROUNDS && !ends_early;
            let rounds = values.len() as u32 - 1;
            if rounds <= MAX_UNROLLED_ROUNDS && (rounds <= limit || runs_on) {
                return self.write_known_rounds(code, inner, stepped.local, values, span);
            }
            limit = if runs_on { MAX_COUNTED_ROUNDS } else { limit };
        }
        if self.is_fixed_by_callers(code, &mut inner, span) {
            return code.push(Statement::Loop(inner));
        }
        match stepped.and_then(|stepped| Some((stepped, self.stride(&code.read(), stepped)?))) {
            Some(_) if limit == MAX_DYNAMIC_ROUNDS && self.style.omits(Oddity::LoopLimit, span) => {
            }
            // The counter itself tells how many rounds have run.
            Some((Stepped { local, start, .. }, stride)) => {
                let (counter, last) = (code.local(local), start + stride * f64::from(limit - 1));
                let mut end = code.filled(code.type_of(counter), last + stride);
                if self.style.is_port && last + stride == f64::from(MAX_DYNAMIC_ROUNDS) {
                    end = code.convert(most_rounds(code), code.numeric(counter).0);
                }
                require(
                    code,
                    &mut inner,
                    code.binary(
                        if stride > 0.0 {
                            BinaryOp::Less
                        } else {
                            BinaryOp::Greater
                        },
                        counter,
                        end,
                    ),
                );
                inner.counter = Some(Counter {
                    local,
                    bounds: [start.min(last), start.max(last)],
                    is_fixed: false,
                    values: None,
                });
            }
            None if self.style.is_port && limit == MAX_DYNAMIC_ROUNDS => {
                count_rounds(code, &mut inner, most_rounds(code))
            }
            None => count_rounds(code, &mut inner, code.int(limit.cast_signed())),
        }
        code.push(Statement::Loop(inner));
    }

    /// A port's function serves all its callers. Its loop needs no limit if each of them fixes the rounds.
    fn is_fixed_by_callers(&self, code: &Builder, inner: &mut Loop, span: Span) -> bool {
        let mut loops = self.style.loops.borrow_mut();
        if !self.style.is_port {
            loops.insert(span, None);
        }
        let Some(&Some(bounds)) = loops.get(&span).filter(|_| span != Span::NONE) else {
            return false;
        };
        let local = step_of(&code.read(), inner).and_then(|step| assigned(&code.read(), step));
        inner.counter = local.map(|local| Counter {
            local,
            bounds,
            is_fixed: !inner.step.is_empty(),
            values: None,
        });
        true
    }

    fn write_known_rounds(
        &self,
        code: &Builder,
        mut inner: Box<Loop>,
        local: Id<Local>,
        values: Vec<f64>,
        span: Span,
    ) {
        let inside = &values[..values.len() - 1];
        let bounds = [f64::min, f64::max].map(|pick| inside.iter().copied().fold(inside[0], pick));
        if let Some([low, high]) = self
            .style
            .loops
            .borrow_mut()
            .entry(span)
            .or_insert(Some(bounds))
        {
            (*low, *high) = (low.min(bounds[0]), high.max(bounds[1]));
        }
        // Mesa unrolls `for (x = 0; x < 1; x += 1.0 / 12)` wrongly, so such a loop counts its rounds.
        if values
            .iter()
            .any(|value| value.fract() != 0.0 && (value * 256.0).fract() != 0.0)
        {
            inner.condition = None;
            count_rounds(code, &mut inner, code.int(inside.len() as i32));
        }
        let is_fixed = !inner.step.is_empty();
        inner.counter = Some(Counter {
            local,
            bounds,
            is_fixed,
            values: is_fixed.then_some(values),
        });
        code.push(Statement::Loop(inner));
    }

    fn stepped(&self, module: &Module, before: &[Statement], inner: &Loop) -> Option<Stepped> {
        let condition = inner.condition.filter(|_| inner.test_first)?;
        let step = step_of(module, inner)?;
        let local = assigned(module, step)?;
        let writes = [
            &inner.body[..],
            &inner.step,
            &[Statement::Evaluate(condition)],
        ]
        .map(|it| self.writes(module, it, local));
        if writes.iter().sum::<usize>() != 1 {
            return None;
        }
        let sets = |statement: &&Statement| {
            matches!(statement, Statement::Declare(declared, _) if *declared == local)
                || self.writes(module, std::slice::from_ref(statement), local) > 0
        };
        let start = match *before
            .iter()
            .chain(&inner.start)
            .rev()
            .take(NEARBY_STATEMENTS)
            .find(sets)?
        {
            Statement::Declare(declared, value) if declared == local => value?,
            Statement::Evaluate(expr) if assigned(module, expr) == Some(local) => {
                match module.expressions[expr].kind {
                    ExprKind::Assign { value, .. } => value,
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(Stepped {
            local,
            start: self.value(module, start, None, 0)?[0],
            step,
        })
    }

    /// How many operations of a block write a local.
    fn writes(&self, module: &Module, block: &[Statement], local: Id<Local>) -> usize {
        let (mut count, mut size) = (0, 0);
        module.walk_block(block, &mut |_, expr| {
            size += 1;
            module.for_each_written(expr, |root| {
                count += usize::from(matches!(*root, ExprKind::Local(it) if it == local))
            });
        });
        self.work.spend(size / 64, Span::NONE);
        count
    }

    /// The counter's values, found by trying the condition and the step, but no further than fxc would unroll.
    fn try_out(&self, module: &Module, inner: &Loop, stepped: Stepped) -> Option<Vec<f64>> {
        let (mut values, mut current) = (vec![stepped.start], stepped.start);
        while values.len() <= MAX_UNROLLED_ROUNDS as usize + 1
            && self.value(module, inner.condition?, Some((stepped.local, current)), 0)?[0] != 0.0
        {
            current = self.next(module, stepped, current)?;
            values.push(current);
        }
        self.work
            .spend(values.len() / 4, module.expressions[stepped.step].span)
            .then_some(values)
    }

    fn next(&self, module: &Module, stepped: Stepped, current: f64) -> Option<f64> {
        match module.expressions[stepped.step].kind {
            ExprKind::PostStep(_, step) => Some(f64::from(current as f32 + f32::from(step))),
            ExprKind::Assign { value, .. } => {
                Some(self.value(module, value, Some((stepped.local, current)), 0)?[0])
            }
            _ => None,
        }
    }

    /// The whole number that each round adds to a counter that starts whole.
    fn stride(&self, module: &Module, stepped: Stepped) -> Option<f64> {
        let is_counter = |id: Id<Expr>| match module.expressions[id].kind {
            ExprKind::Local(local) => local == stepped.local,
            ref kind => matches!(kind, ExprKind::Target),
        };
        let stride = match module.expressions[stepped.step].kind {
            ExprKind::PostStep(_, step) => step.into(),
            ExprKind::Assign { value, .. } => match module.expressions[value].kind {
                ExprKind::Binary(BinaryOp::Add, old, step) if is_counter(old) => {
                    self.value(module, step, None, 0)?[0]
                }
                ExprKind::Binary(BinaryOp::Subtract, old, step) if is_counter(old) => {
                    -self.value(module, step, None, 0)?[0]
                }
                _ => return None,
            },
            _ => return None,
        };
        let is_exact = |number: f64| number.fract() == 0.0 && number.abs() <= MAX_COUNTER_START;
        let is_signed = module.expressions[stepped.step]
            .ty
            .holds(|scalar| scalar != fxport_ir::Scalar::Uint);
        (is_exact(stepped.start) && is_exact(stride) && (stride > 0.0 || stride < 0.0 && is_signed))
            .then_some(stride)
    }

    /// The value of a small expression of constants and the counter. fxc counts in single precision, literals
    /// included, which decides whether `x < 0.05` has one more round.
    fn value(
        &self,
        module: &Module,
        id: Id<Expr>,
        counter: Option<(Id<Local>, f64)>,
        depth: usize,
    ) -> Option<Value> {
        const DEEPEST: usize = 8;
        let expr = &module.expressions[id];
        let value = match expr.kind {
            _ if depth > DEEPEST || expr.ty.numeric().is_none() => return None,
            ExprKind::Target => smallvec![counter?.1],
            ExprKind::Local(local) => match counter {
                Some((own, current)) if own == local => smallvec![current],
                _ => self.value(module, *self.known.get(&local)?, None, depth + 1)?,
            },
            ExprKind::Global(_) => module.constant(id)?.into(),
            ref kind => {
                let operand = |operand| self.value(module, operand, counter, depth + 1);
                let values: SmallVec<[Value; 3]> = kind
                    .operands()
                    .into_iter()
                    .map(operand)
                    .collect::<Option<_>>()?;
                operate(
                    module,
                    expr,
                    &values
                        .iter()
                        .map(Value::as_slice)
                        .collect::<SmallVec<[_; 3]>>(),
                )?
            }
        };
        Some(
            value
                .iter()
                .map(|&number| f64::from(number as f32))
                .collect(),
        )
    }
}

/// The expression that ends each round of a loop.
fn step_of(module: &Module, inner: &Loop) -> Option<Id<Expr>> {
    let mut step = match inner.step[..] {
        [Statement::Evaluate(step)] => step,
        [] if !has_jump(&inner.body, |jump| matches!(jump, Statement::Continue)) => match inner
            .body
            .iter()
            .rfind(|statement| !matches!(statement, Statement::Comments(_)))?
        {
            Statement::Evaluate(step) => *step,
            _ => return None,
        },
        _ => return None,
    };
    // The first of `i++, x += dx` counts.
    while let ExprKind::Sequence(first, _) = module.expressions[step].kind {
        step = first;
    }
    Some(step)
}

/// The named constant at which a port's loops end.
fn most_rounds(code: &Builder) -> Id<Expr> {
    const NAME: &str = "MAX_LOOP_ROUNDS";
    let is_it = |global: &Global| global.span == Span::NONE && global.name == NAME;
    let known = code
        .read()
        .globals
        .iter()
        .find(|(_, global)| is_it(global))
        .map(|(id, _)| id);
    code.global(known.unwrap_or_else(|| {
        let storage = Storage::Constant(smallvec![MAX_DYNAMIC_ROUNDS.into()]);
        code.module().globals.add(Global {
            name: NAME.into(),
            ty: Type::INT,
            storage,
            span: Span::NONE,
        })
    }))
}

/// The scalar local that an expression sets as a whole.
fn assigned(module: &Module, expr: Id<Expr>) -> Option<Id<Local>> {
    let (ExprKind::Assign { place, .. } | ExprKind::PostStep(place, _)) =
        module.expressions[expr].kind
    else {
        return None;
    };
    match module.expressions[place] {
        Expr {
            kind: ExprKind::Local(local),
            ty: Type::Numeric(_, Shape::Scalar),
            ..
        } => Some(local),
        _ => None,
    }
}

/// Ends a loop after so many rounds, with a counter of its own.
fn count_rounds(code: &Builder, inner: &mut Loop, limit: Id<Expr>) {
    let mut rounds = None;
    let start = code.block(|| rounds = Some(code.declare("rounds", Type::INT, Some(code.int(0)))));
    let rounds = rounds.expect("the block has been written");
    let step = code.block(|| code.assign(rounds, code.add(rounds, code.int(1))));
    if inner.test_first && inner.start.is_empty() && inner.step.is_empty() {
        (inner.start, inner.step) = (start, step);
    } else {
        code.function().body.extend(start);
        let comments = inner
            .body
            .iter()
            .take_while(|it| matches!(it, Statement::Comments(_)))
            .count();
        inner.body.splice(comments..comments, step);
    }
    require(code, inner, code.binary(BinaryOp::Less, rounds, limit));
}

fn require(code: &Builder, inner: &mut Loop, also: Id<Expr>) {
    let own = inner
        .condition
        .filter(|&condition| code.number(condition) != Some(1.0));
    inner.condition = Some(own.map_or(also, |own| code.binary(BinaryOp::And, own, also)));
}

/// Whether a loop's body has a `break`, `continue` or `return` of the kind wanted, outside inner loops.
fn has_jump(block: &[Statement], wanted: fn(&Statement) -> bool) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Break | Statement::Continue | Statement::Return(_) => wanted(statement),
        Statement::Loop(_) => false,
        _ => {
            let mut found = false;
            statement.for_each_block(|inner| found = found || has_jump(inner, wanted));
            found
        }
    })
}
