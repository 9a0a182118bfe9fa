//! Loops: kept as `rep` where the model has it and that pays, or else unrolled.

use fxport_ir::limits::{MAX_COUNTED_ROUNDS, MAX_DYNAMIC_ROUNDS, MAX_UNROLLED_ROUNDS};
use fxport_ir::{Hint, Loop, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::memory::{Address, Moment};
use super::statement::Construct;
use super::{Evaluator, Outcome};
use crate::graph::{Bank, Cell, Op, Range, Rounds, Tally, Value};

/// The rounds of one `rep`. Two inside each other go further.
pub(crate) const MAX_REPEATS: u32 = MAX_DYNAMIC_ROUNDS;
/// Unrolling may make a loop this many times longer.
const MAX_GROWTH: usize = 2;
/// Unrolling is not tried if the rounds together would take more slots than this before anything folds.
const MAX_TRIAL_SLOTS: usize = 4096;
/// How deep an expression may be for a loop's rounds to be counted by it.
const MAX_COUNTER_DEPTH: usize = 6;

/// All that an attempt at a loop changes.
#[derive(Clone, Copy)]
struct Checkpoint {
    memory: Moment,
    nodes: usize,
    kills: usize,
    tally: Tally,
}

/// A variable that a loop changes.
struct Variable {
    address: Address,
    first: Value,
    carried: Value,
    next: Value,
}

/// One symbolic round of a loop.
struct Round {
    variables: Vec<Variable>,
    condition: Value,
    /// Whether the round ends the loop by a jump.
    jumps: Value,
    /// An `Exit` for when the condition fails, for when the last round jumped, and for either.
    exits: [Value; 3],
}

impl Evaluator<'_> {
    pub(super) fn repeat(&mut self, inner: &Loop) -> Outcome<()> {
        self.block(&inner.start)?;
        self.within(Construct::Breakable, |this| {
            let can_roll = this.is_shader && this.depth < this.graph.model.loop_depth;
            if !can_roll || inner.hint == Some(Hint::Straight) && !this.graph.tactics.compact {
                return this.unroll(inner);
            }
            let start = this.checkpoint();
            let Some(rounds) = this.roll(inner)? else {
                this.return_to(start);
                return this.unroll(inner);
            };
            let rolled = this.graph.tally.slots - start.tally.slots;
            // An inner loop whose count was unknown may take it from this loop's counter.
            let may_shrink = this.graph.tally.open_loops > start.tally.open_loops;
            let is_short =
                |&rounds: &u32| may_shrink || rounds as usize * rolled <= MAX_TRIAL_SLOTS;
            if inner.hint == Some(Hint::Jump) || rounds.filter(is_short).is_none() {
                return Ok(());
            }
            this.return_to(start);
            this.unroll(inner)?;
            let growth = if this.graph.tactics.compact {
                1
            } else {
                MAX_GROWTH
            };
            if this.graph.tally.slots - start.tally.slots > rolled * growth {
                this.return_to(start);
                this.roll(inner)?;
            }
            Ok(())
        })
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            memory: self.memory.now(),
            nodes: self.graph.len(),
            kills: self.kills.len(),
            tally: self.graph.tally,
        }
    }

    fn return_to(&mut self, checkpoint: Checkpoint) {
        self.memory.return_to(checkpoint.memory);
        self.globals
            .retain(|_, address| *address < checkpoint.memory.cells);
        self.graph.work += self.globals.len() / 16;
        self.graph.truncate(checkpoint.nodes);
        self.graph.tally = checkpoint.tally;
        self.kills.truncate(checkpoint.kills);
    }

    /// Runs some code unless the innermost construct is being left.
    fn unless_left(&mut self, run: impl FnOnce(&mut Self) -> Outcome<()>) -> Outcome<()> {
        self.fork(
            self.known(self.flag()),
            (None, self.graph.tally),
            |_| Ok(()),
            run,
        )
    }

    fn condition(&mut self, inner: &Loop) -> Outcome<Value> {
        inner
            .condition
            .map_or(Ok(Value::ONE), |condition| Ok(self.value(condition)?[0]))
    }

    /// Leaves the loop if its condition fails. Gives the condition.
    fn test(&mut self, inner: &Loop) -> Outcome<Value> {
        let holds = self.condition(inner)?;
        let fails = self.graph.not(holds);
        self.memory.store(self.flag(), fails);
        Ok(holds)
    }

    /// The body and the step, and then the condition of a `do`.
    fn round(&mut self, inner: &Loop) -> Outcome<()> {
        self.within(Construct::Round, |this| this.block(&inner.body))?;
        self.unless_left(|this| {
            this.block(&inner.step)?;
            if inner.test_first {
                Ok(())
            } else {
                this.test(inner).map(drop)
            }
        })
    }

    fn unroll(&mut self, inner: &Loop) -> Outcome<()> {
        let (outer_overrun, mut is_counted) = (self.overrun, true);
        for round in 0..MAX_COUNTED_ROUNDS {
            self.spend(1)?;
            if round >= most_rounds(inner, self.known(self.flag()) == Value::ZERO) {
                break;
            }
            if inner.test_first {
                self.unless_left(|this| {
                    let holds = this.test(inner)?;
                    is_counted &= this.graph.number(holds).is_some();
                    Ok(())
                })?;
            }
            if self.known(self.flag()) == Value::ONE {
                break;
            }
            // As with fxc, a loop whose count is unknown is taken to end with the arrays that it indexes.
            let start = self.checkpoint();
            self.overrun = None;
            self.unless_left(|this| this.round(inner))?;
            if let Some(nesting) = self.overrun.filter(|_| !is_counted) {
                if nesting == self.nesting + 1 {
                    self.return_to(start);
                }
                break;
            }
        }
        self.overrun = outer_overrun;
        self.graph.tally.open_loops += usize::from(!is_counted);
        Ok(())
    }

    /// Makes a `rep` loop, unless the model cannot run this one. Gives its rounds, if they are known.
    fn roll(&mut self, inner: &Loop) -> Outcome<Option<Option<u32>>> {
        let (before, overrun) = (self.graph.tally, self.overrun);
        let round = self.symbolic_round(inner)?;
        self.overrun = overrun;
        let jumps = round.jumps != Value::ZERO;
        let counted = self.count(
            &round,
            most_rounds(inner, !jumps).min(MAX_REPEATS * MAX_REPEATS),
        )?;
        let (rounds, needs_test) = match (counted, self.count_parameter(&round)) {
            (Some(rounds), _) => (Rounds::Fixed(rounds), rounds > MAX_REPEATS),
            (None, Some(rounds)) => (rounds, false),
            (None, None) => (
                Rounds::Fixed(most_rounds(inner, false).min(MAX_REPEATS)),
                true,
            ),
        };
        let exit = (usize::from(needs_test) + 2 * usize::from(jumps))
            .checked_sub(1)
            .map(|at| round.exits[at]);
        let (model, takes_gradients) = (
            self.graph.model,
            self.graph.tally.gradients > before.gradients,
        );
        let levels = 1 + u8::from(counted > Some(MAX_REPEATS));
        if counted == Some(0)
            || self.depth + levels > model.loop_depth
            || exit.is_some() && (!model.dynamic_flow || takes_gradients)
        {
            return Ok(None);
        }

        let op = Op::Loop(self.graph.unique(), self.depth, rounds);
        let whole = self.graph.node(op, exit.as_slice());
        self.graph.tally.loops += 1;
        for Variable {
            address,
            first,
            carried,
            next,
        } in round.variables
        {
            let last = self.graph.node(Op::Final, &[whole, carried, first, next]);
            self.memory.store(
                address,
                self.graph.narrowed(last, self.graph.range(carried)),
            );
        }
        Ok(Some(counted))
    }

    /// Runs a round on stand-ins for the variables that it changes, and again until it changes no others.
    fn symbolic_round(&mut self, inner: &Loop) -> Outcome<Round> {
        let (start, flag) = (self.checkpoint(), self.flag());
        // Each variable's range is a guess, which is widened until a round keeps to it.
        let mut guesses: Vec<(Address, Range)> = Vec::new();
        loop {
            let mut variables = self.stand_ins(&guesses);
            let (entered, has_jumped) = (self.memory.now(), self.memory.load(flag));
            self.depth += 1;
            let condition = if inner.test_first {
                self.condition(inner)?
            } else {
                Value::ONE
            };
            let goes_on = self.graph.select(has_jumped, Value::ZERO, condition);
            let exits =
                [(condition, false), (has_jumped, true), (goes_on, false)].map(|it| self.exit(it));
            // The flags are clear in any round that runs.
            self.constructs
                .iter()
                .for_each(|&(_, flag)| self.memory.store(flag, Value::ZERO));
            self.round(inner)?;
            self.depth -= 1;
            let jumps = self.memory.load(flag);
            variables
                .iter_mut()
                .for_each(|variable| variable.next = self.memory.load(variable.address));

            let changes = self.memory.undo(entered);
            self.spend(changes.len())?;
            let (known, mut is_settled) = (guesses.len(), true);
            for (address, next) in changes {
                let range = self.graph.range(next);
                match guesses[..known].binary_search_by_key(&address, |guess| guess.0) {
                    Ok(at) => is_settled &= !guesses[at].1.widen(range),
                    Err(_) => {
                        let mut guess = self.graph.range(self.memory.load(address)).rough();
                        guess.widen(range);
                        guesses.push((address, guess));
                        is_settled = false;
                    }
                }
            }
            if is_settled {
                return Ok(Round {
                    variables,
                    condition,
                    jumps,
                    exits,
                });
            }
            guesses.sort_unstable_by_key(|guess| guess.0);
            self.return_to(start);
        }
    }

    fn stand_ins(&mut self, guesses: &[(Address, Range)]) -> Vec<Variable> {
        let addresses: Vec<_> = guesses.iter().map(|guess| guess.0).collect();
        let (mut variables, depth) = (Vec::new(), self.depth + 1);
        for vector in self.memory.vectors(&addresses) {
            let carried = self.graph.lanes(vector.len(), |graph, _| {
                let op = Op::Carried(graph.unique(), depth);
                graph.node(op, &[])
            });
            for (&address, carried) in vector.iter().zip(carried) {
                self.graph.narrowed(carried, guesses[variables.len()].1);
                variables.push(Variable {
                    address,
                    first: self.known(address),
                    carried,
                    next: carried,
                });
                self.memory.store(address, carried);
            }
        }
        variables
    }

    /// A `break` for when a condition has this outcome.
    fn exit(&mut self, (condition, outcome): (Value, bool)) -> Value {
        let (sign, holds) = self.graph.sign_test(condition);
        let (test, operands) = self.comparison(sign, holds == outcome);
        self.graph.node(Op::Exit(test, self.depth), &operands)
    }

    /// A variable's next value, if no jump is taken.
    fn stepped(&mut self, round: &Round, variable: &Variable) -> Value {
        self.assuming(round.jumps, false, |this| this.settled(variable.next))
    }

    /// The rounds of a loop that counts from one literal to another, found by trying them.
    fn count(&mut self, round: &Round, most: u32) -> Outcome<Option<u32>> {
        let starts = round
            .variables
            .iter()
            .filter_map(|it| Some((it.carried, self.graph.number(it.first)?)));
        let mut counters: FxHashMap<_, _> = starts.collect();
        let mut steps: Vec<_> = round
            .variables
            .iter()
            .map(|it| (it.carried, self.stepped(round, it)))
            .collect();
        for rounds in 0..most {
            match self.trial(round.condition, &counters, MAX_COUNTER_DEPTH) {
                None => return Ok(None),
                Some(0.0) => return Ok(Some(rounds)),
                Some(_) if round.condition == Value::ONE => return Ok(None),
                Some(_) => self.spend(1 + steps.len())?,
            }
            let next = |&(carried, step): &(Value, Value)| {
                Some((carried, self.trial(step, &counters, MAX_COUNTER_DEPTH)?))
            };
            counters = steps.iter().filter_map(next).collect();
            steps.retain(|(carried, _)| counters.contains_key(carried));
        }
        Ok(Some(most))
    }

    fn trial(&self, value: Value, counters: &FxHashMap<Value, f32>, depth: usize) -> Option<f32> {
        let node = &self.graph[value];
        let number = self
            .graph
            .number(value.unsigned())
            .or_else(|| counters.get(&value.unsigned()).copied())
            .or_else(|| {
                let operands = node
                    .operands
                    .iter()
                    .map(|&operand| self.trial(operand, counters, depth.checked_sub(1)?));
                node.op
                    .fold(&operands.collect::<Option<SmallVec<[_; 4]>>>()?)
            })?;
        Some(if value.is_negated() { -number } else { number })
    }

    /// The count of `for (i = 0; i < Count; i++)`, where `Count` is an `int` parameter.
    fn count_parameter(&mut self, round: &Round) -> Option<Rounds> {
        let (sign, false) = self.graph.sign_test(round.condition) else {
            return None;
        };
        let [counter, count] = self.graph.sides(sign);
        let Op::Constant(Cell {
            bank: Bank::Parameter(parameter),
            ..
        }) = self.graph[count].op
        else {
            return None;
        };
        let variable = round
            .variables
            .iter()
            .find(|it| it.carried == counter && it.first == Value::ZERO)?;
        let next = self.stepped(round, variable);
        let steps_by_one = !next.is_negated()
            && self.graph.operands_of(Op::Add, next) == Some([counter, Value::ONE]);
        let is_int = self.effect.parameters[parameter].ty == Type::INT && !count.is_negated();
        (steps_by_one && is_int).then_some(Rounds::Parameter(parameter))
    }
}

/// A loop that counts and has no jump outlasts the usual limits, though not the count of an `[unroll(n)]`.
fn most_rounds(inner: &Loop, only_counts: bool) -> u32 {
    match inner.limit {
        Some(MAX_DYNAMIC_ROUNDS | MAX_UNROLLED_ROUNDS) if only_counts => MAX_COUNTED_ROUNDS,
        limit => limit.unwrap_or(MAX_COUNTED_ROUNDS),
    }
}
