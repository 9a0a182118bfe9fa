//! Finds the globals that a module's outputs depend on.
//!
//! fxc gives no register to a sampler whose result is never used, and hosts bind textures by register. The
//! analysis ignores order, components and call sites, so it may call a dead sampler live, never the reverse.

use naga::{Block, Expression, Function, Module, Statement};

use super::{Handle, for_each_operand};
use crate::ir::with_stack;

/// Which nodes each node needs. A node is a global, an expression, or a function's result or argument.
struct Graph<'a> {
    module: &'a Module,
    /// For each node, its last edge.
    heads: Vec<u32>,
    /// A needed node, and the same node's edge before this one.
    edges: Vec<(u32, u32)>,
    /// The first node of each function: its result, then its arguments, then its expressions.
    starts: Vec<usize>,
}

const NO_EDGE: u32 = u32::MAX;

/// Says for each global whether it is live.
pub(super) fn live_globals(module: &Module) -> Vec<bool> {
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    let functions: Vec<_> = module.functions.iter().map(|(_, function)| function).chain(entries).collect();
    let root = module.global_variables.len();
    let mut count = root + 1;
    let starts = functions.iter().map(|function| {
        let start = count;
        count += 1 + function.arguments.len() + function.expressions.len();
        start
    });
    let starts: Vec<_> = starts.collect();
    let mut graph =
        Graph { module, heads: vec![NO_EDGE; count], edges: Vec::with_capacity(2 * count), starts };
    for (index, function) in functions.into_iter().enumerate() {
        let (start, is_entry) = (graph.starts[index], index >= module.functions.len());
        let mut walk = Walk { graph: &mut graph, function, start, root, is_entry };
        walk.expressions();
        walk.block(&function.body);
    }
    let (mut live, mut pending) = (vec![false; count], vec![root as u32]);
    while let Some(node) = pending.pop() {
        let mut edge = graph.heads[node as usize];
        while let Some(&(needed, before)) = graph.edges.get(edge as usize) {
            if !std::mem::replace(&mut live[needed as usize], true) {
                pending.push(needed);
            }
            edge = before;
        }
    }
    live.truncate(root);
    live
}

impl Graph<'_> {
    fn need(&mut self, node: usize, needed: usize) {
        self.edges.push((needed as u32, self.heads[node]));
        self.heads[node] = self.edges.len() as u32 - 1;
    }
}

struct Walk<'a, 'b> {
    graph: &'b mut Graph<'a>,
    function: &'a Function,
    start: usize,
    /// The node that is always live.
    root: usize,
    /// All that a shader puts out is live, whatever this pass and variant take from it.
    is_entry: bool,
}

impl Walk<'_, '_> {
    fn node(&self, expr: Handle) -> usize {
        match self.function.expressions[expr] {
            Expression::GlobalVariable(global) => global.index(),
            Expression::FunctionArgument(index) => self.start + 1 + index as usize,
            // Lowering gives each variable one expression, which so stands for the variable.
            _ => self.start + 1 + self.function.arguments.len() + expr.index(),
        }
    }

    fn expressions(&mut self) {
        for (handle, expression) in self.function.expressions.iter() {
            let node = self.node(handle);
            match *expression {
                Expression::CallResult(callee) => self.graph.need(node, self.graph.starts[callee.index()]),
                Expression::ImageSample { image, .. } | Expression::ImageQuery { image, .. } => {
                    self.graph.need(node, self.node(image))
                }
                _ => {}
            }
            for_each_operand(expression, |operand| self.graph.need(node, self.node(operand)));
        }
    }

    fn block(&mut self, block: &Block) {
        for statement in block {
            match *statement {
                Statement::Return { value: Some(value) } => self.graph.need(self.start, self.node(value)),
                Statement::Store { pointer, value } => {
                    let variable = self.node(self.variable(pointer));
                    self.graph.need(variable, self.node(value));
                    self.graph.need(variable, self.node(pointer));
                }
                Statement::Call { function, ref arguments, .. } => {
                    if self.is_entry {
                        self.graph.need(self.root, self.graph.starts[function.index()]);
                    }
                    let formals = &self.graph.module.functions[function].arguments;
                    for (index, (&argument, formal)) in arguments.iter().zip(formals).enumerate() {
                        let inner = self.graph.starts[function.index()] + 1 + index;
                        self.graph.need(inner, self.node(argument));
                        if self.graph.module.types[formal.ty].inner.pointer_space().is_some() {
                            self.graph
                                .need(if self.is_entry { self.root } else { self.node(argument) }, inner);
                        }
                    }
                }
                Statement::If { condition, ref accept, ref reject } => {
                    self.control(Some(condition), [accept, reject])
                }
                Statement::Loop { ref body, ref continuing, break_if } => {
                    self.control(break_if, [body, continuing])
                }
                Statement::Switch { selector, ref cases } => {
                    self.control(Some(selector), cases.iter().map(|case| &case.body));
                }
                _ => {}
            }
        }
    }

    /// Whatever steers control counts as live.
    fn control<'c>(&mut self, condition: Option<Handle>, blocks: impl IntoIterator<Item = &'c Block>) {
        if let Some(condition) = condition {
            self.graph.need(self.root, self.node(condition));
        }
        with_stack(|| blocks.into_iter().for_each(|block| self.block(block)));
    }

    fn variable(&self, mut pointer: Handle) -> Handle {
        while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } =
            self.function.expressions[pointer]
        {
            pointer = base;
        }
        pointer
    }
}
