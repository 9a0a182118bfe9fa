//! Runs the typed IR on symbols in place of numbers, which leaves a [`Graph`] of what it computes.
//!
//! Calls are inlined as they are met. Both sides of an `if` are run, and what they leave in each variable is then
//! merged. A jump only sets flags, under which the code that it skips is run. What bytecode cannot do becomes an
//! invalid node, so that it matters only if it is live.

mod branches;
mod expression;
mod interface;
mod loops;
mod math;
mod memory;
mod place;
mod statement;
mod statics;

use fxport_ir::diagnostic::Report;
use fxport_ir::effect::EffectData;
use fxport_ir::limits::MAX_GENERATOR_STEPS;
use fxport_ir::source::Span;
use fxport_ir::{Expr, Global, Id, Module};
pub(crate) use interface::{Evaluated, Port};
pub(crate) use loops::MAX_REPEATS;
use rustc_hash::FxHashMap;
pub(crate) use statics::acting_statics;

use self::branches::Facts;
use self::memory::{Address, Memory};
use self::place::Place;
use self::statement::Construct;
use crate::graph::{Depth, Graph, Value, Values};
use crate::parameters::Parameters;

type Outcome<T> = Result<T, Box<Report>>;

/// The pixel is discarded if this cell ends up negative.
const DISCARD: Address = 0;

pub(crate) struct Evaluator<'a> {
    effect: &'a EffectData,
    module: &'a Module,
    parameters: &'a Parameters<'a>,
    graph: &'a mut Graph,
    /// A state's expression may read any parameter, and a shader's preshader only those without a register.
    is_shader: bool,
    memory: Memory,
    globals: FxHashMap<Id<Global>, Address>,
    /// The locals of the call under way, and then its result.
    frame: Vec<Address>,
    calls: usize,
    /// What a jump can leave, each with the cell of its flag, the innermost last.
    constructs: Vec<(Construct, Address)>,
    /// The places of the assignments under way.
    targets: Vec<Place>,
    facts: Facts,
    /// The conditions that the code under way depends on.
    nesting: usize,
    depth: Depth,
    kills: Vec<Value>,
    /// The least nesting at which an index has run past the end of its array.
    overrun: Option<usize>,
    /// Where the limit on work is reported.
    span: Span,
}

impl<'a> Evaluator<'a> {
    pub fn new(parameters: &'a Parameters, graph: &'a mut Graph, span: Span) -> Self {
        let effect = parameters.effect;
        Self {
            effect,
            module: &effect.module,
            parameters,
            graph,
            is_shader: false,
            memory: Memory::with_cell(Value::UNSET),
            globals: FxHashMap::default(),
            frame: Vec::new(),
            calls: 0,
            constructs: Vec::new(),
            targets: Vec::new(),
            facts: Facts::default(),
            nesting: 0,
            depth: 0,
            kills: Vec::new(),
            overrun: None,
            span,
        }
    }

    /// Evaluates the expression of a state.
    pub fn formula(mut self, expr: Id<Expr>) -> Result<Values, Report> {
        self.initialize_statics(vec![expr])
            .and_then(|()| self.value(expr))
            .map_err(|report| *report)
    }

    fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.graph.work += steps;
        if self.graph.work > MAX_GENERATOR_STEPS {
            let message =
                format!("writing a shader as bytecode is limited to {MAX_GENERATOR_STEPS} steps");
            let report =
                Report::error(message).label(self.span, "its calls and loops expand to more");
            return Err(report.into());
        }
        Ok(())
    }

    /// Stands for the result of something that the model cannot do.
    fn unsupported(&mut self, what: &str, span: Span) -> Value {
        self.graph
            .invalid(Report::error(format!("{} has no {what}", self.graph.model.name)).at(span))
    }
}
