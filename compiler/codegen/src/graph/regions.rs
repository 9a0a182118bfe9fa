//! Decides in which arm or loop each node is computed.
//!
//! A node sinks into the innermost arm that holds all its uses. It rises out of each loop in which it does not
//! change, and out of each dynamic arm if it takes gradients, which Direct3D 9 forbids there.

use fxport_ir::diagnostic::Report;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Depth, Graph, Op, TestKind, Value};

pub(crate) struct Regions {
    /// The first is the shader's top level.
    regions: Vec<Region>,
    pub structures: FxHashMap<Value, Structure>,
}

/// An `if` or a loop.
#[derive(Default)]
pub(crate) struct Structure {
    /// The region of the loop's body or of the first arm. The second arm's follows it.
    pub region: usize,
    /// Its live `Merge` or `Final` nodes.
    pub results: Vec<Value>,
}

#[derive(Default)]
struct Region {
    nodes: Vec<Value>,
    parent: usize,
    nesting: usize,
    depth: Depth,
    is_dynamic_arm: bool,
}

impl Regions {
    /// Fails if a live node is invalid.
    pub fn new(graph: &Graph, roots: &[Value]) -> Result<Self, Report> {
        let uses = graph.uses(roots);
        let live = || {
            (0..graph.len())
                .filter(|&node| uses[node] > 0)
                .map(Value::of)
        };
        let mut this = Self {
            regions: vec![Region::default()],
            structures: FxHashMap::default(),
        };
        let mut with_gradients = FxHashSet::default();
        for value in live() {
            let node = &graph[value];
            if let Op::Invalid(fault) = node.op {
                return Err(graph.faults[fault as usize].clone());
            }
            // A loop takes gradients if something that changes in it does.
            let inherits = |operand: &Value| with_gradients.contains(&operand.unsigned());
            if node.op.takes_gradients() && node.depth > 0 || node.operands.iter().any(inherits) {
                with_gradients.insert(value);
                with_gradients.extend((node.op == Op::Final).then(|| node.operands[0]));
            }
        }

        let mut homes = vec![None; graph.len()];
        roots.iter().for_each(|root| homes[root.node()] = Some(0));
        for value in live().rev().filter(|&value| !graph.is_fixed(value)) {
            let node = &graph[value];
            if let Op::Merge | Op::Final = node.op {
                this.structures
                    .entry(node.operands[0])
                    .or_default()
                    .results
                    .push(value);
                if let Some(home) = homes[value.node()] {
                    this.used(&mut homes, node.operands[0], home);
                }
                continue;
            }
            let is_loop = matches!(node.op, Op::Loop(..));
            let takes_gradients =
                node.op.takes_gradients() || is_loop && with_gradients.contains(&value);
            let home = this.risen(
                homes[value.node()].unwrap_or(0),
                node.depth,
                takes_gradients,
            );
            this.regions[home].nodes.push(value);
            let inner = this.open(graph, &mut homes, value, home);
            let operands_home = if is_loop { inner } else { home };
            node.operands
                .iter()
                .for_each(|&operand| this.used(&mut homes, operand, operands_home));
        }
        Ok(this)
    }

    pub fn take(&mut self, region: usize) -> Vec<Value> {
        std::mem::take(&mut self.regions[region].nodes)
    }

    /// Whether a region needs no instruction.
    pub fn is_empty(&self, graph: &Graph, region: usize) -> bool {
        self.regions[region]
            .nodes
            .iter()
            .all(|&node| matches!(graph[node].op, Op::Input(..) | Op::Constant(_)))
    }

    /// Makes the regions of an `if` or a loop, and gives the first.
    fn open(
        &mut self,
        graph: &Graph,
        homes: &mut [Option<usize>],
        value: Value,
        home: usize,
    ) -> usize {
        let (first, Region { nesting, depth, .. }) = (self.regions.len(), &self.regions[home]);
        let (nesting, depth) = (nesting + 1, *depth);
        let region = |depth, is_dynamic_arm| Region {
            nodes: Vec::new(),
            parent: home,
            nesting,
            depth,
            is_dynamic_arm,
        };
        // Which operands of a result are used in which region.
        let sides = match graph[value].op {
            Op::Branch(test, _) => {
                self.regions.extend(
                    [0, 1].map(|_| region(depth, matches!(test.kind, TestKind::Compare(_)))),
                );
                [(1, first), (2, first + 1)]
            }
            Op::Loop(_, outside, _) => {
                self.regions.push(region(outside + 1, false));
                [(2, home), (3, first)]
            }
            _ => return home,
        };
        let structure = self.structures.entry(value).or_default();
        structure.region = first;
        for result in structure.results.clone() {
            sides
                .iter()
                .for_each(|&(side, region)| self.used(homes, graph[result].operands[side], region));
        }
        first
    }

    fn used(&self, homes: &mut [Option<usize>], value: Value, mut region: usize) {
        let mut other = homes[value.node()].unwrap_or(region);
        while other != region {
            let is_deeper = self.regions[other].nesting > self.regions[region].nesting;
            let deeper = if is_deeper { &mut other } else { &mut region };
            *deeper = self.regions[*deeper].parent;
        }
        homes[value.node()] = Some(region);
    }

    fn risen(&self, mut home: usize, depth: Depth, takes_gradients: bool) -> usize {
        while self.regions[home].depth > depth {
            home = self.regions[home].parent;
        }
        let mut outer = home;
        while takes_gradients
            && outer != 0
            && self.regions[self.regions[outer].parent].depth == self.regions[outer].depth
        {
            let Region {
                parent,
                is_dynamic_arm,
                ..
            } = self.regions[outer];
            (home, outer) = (if is_dynamic_arm { parent } else { home }, parent);
        }
        home
    }
}
