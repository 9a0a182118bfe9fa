//! Picks the instructions that stand for several nodes, or for a node that the model lacks.
//!
//! Each step copies the live part of a graph, since only then is it known who uses each value.

use rustc_hash::FxHashSet;

use super::{Class, Graph, Op, Origin, Pack, Value, Values, packs};

/// Rewrites `roots` to name the same values in the new graph.
pub(crate) fn combine(mut graph: Graph, roots: &mut [Value]) -> Graph {
    let uses = graph.uses(roots);
    let needed = groups(&graph, &uses, |value| {
        matches!(graph[value].op, Op::Add | Op::Mul) && !is_padding(&graph, value)
    });
    graph = rebuild(graph, roots, &uses, |old, new, value, operands| {
        match (old[value].op, operands) {
            (Op::Choose, &[test, x, y]) if !new.model.is_pixel() => Some(blend(new, test, x, y)),
            _ if !is_padding(old, value) || needed.contains(&group(old, value)) => None,
            (Op::Add, &[x, y]) => Some(new.add(x, y)),
            (_, _) => Some(new.mul(operands[0], operands[1])),
        }
    });

    let uses = graph.uses(roots);
    let mut other_uses = uses.clone();
    for sum in live(&uses).filter(|&value| graph[value].op == Op::Add) {
        graph[sum]
            .operands
            .iter()
            .for_each(|term| other_uses[term.node()] -= 1);
    }
    // The lanes of a product are fused together or not at all.
    let products = live(&uses)
        .filter(|&value| graph[value].op == Op::Mul)
        .collect();
    let is_needed = |pack: &Pack| pack.iter().any(|product| other_uses[product.node()] > 0);
    let kept: FxHashSet<_> = packs(&graph, products, |_| true)
        .into_iter()
        .filter(is_needed)
        .flatten()
        .collect();
    rebuild(graph, roots, &uses, |old, new, value, operands| {
        let [first, second] = old.operands_of(Op::Add, value)?;
        [
            (first, operands[0], operands[1]),
            (second, operands[1], operands[0]),
        ]
        .into_iter()
        .find_map(
            |(written, term, other)| match (new[term].op, &new[term].operands[..]) {
                _ if new.is_fixed(term) || old[written].depth != old[value].depth => None,
                (Op::Mul, &[x, y]) if !kept.contains(&written.unsigned()) => {
                    Some(new.node(Op::Mad, &[x.negated_if(term.is_negated()), y, other]))
                }
                (Op::DotAdd, &[x0, x1, y0, y1, Value::ZERO]) if uses[written.node()] == 1 => {
                    let [x0, x1] = [x0, x1].map(|x| x.negated_if(term.is_negated()));
                    Some(new.node(Op::DotAdd, &[x0, x1, y0, y1, other]))
                }
                _ => None,
            },
        )
    })
}

fn live(uses: &[u32]) -> impl Iterator<Item = Value> {
    (0..uses.len())
        .filter(|&node| uses[node] > 0)
        .map(Value::of)
}

fn group(graph: &Graph, value: Value) -> Origin {
    Origin {
        lane: 0,
        ..graph[value].origin
    }
}

/// The groups of lanes in which some live node passes a test.
fn groups(graph: &Graph, uses: &[u32], test: impl Fn(Value) -> bool) -> FxHashSet<Origin> {
    live(uses)
        .filter(|&value| test(value))
        .map(|value| group(graph, value))
        .collect()
}

fn is_padding(graph: &Graph, value: Value) -> bool {
    match (graph[value].op, &graph[value].operands[..]) {
        (Op::Add, &[_, term]) => graph.number(term) == Some(0.0),
        (Op::Mul, &[_, factor]) => matches!(graph.number(factor), Some(0.0 | 1.0 | -1.0)),
        _ => false,
    }
}

/// A choice in a vertex shader, which has no `cmp`.
fn blend(graph: &mut Graph, test: Value, x: Value, y: Value) -> Value {
    if graph.range(-test).is_bool() {
        return graph.lerp(x, y, -test);
    }
    if graph.is_fixed(test) {
        let weight = graph.choose(test, Value::ONE, Value::ZERO);
        return graph.lerp(y, x, weight);
    }
    let (op, from, to) = if x == Value::ZERO {
        (Op::Below, x, y)
    } else {
        (Op::AtLeast, y, x)
    };
    let weight = graph.node(op, &graph.sides(test));
    graph.lerp(from, to, weight)
}

/// Copies the live nodes. `rule` may give another value for a varying one, from the copies of its operands.
fn rebuild(
    mut old: Graph,
    roots: &mut [Value],
    uses: &[u32],
    rule: impl Fn(&Graph, &mut Graph, Value, &[Value]) -> Option<Value>,
) -> Graph {
    let mut new = Graph::new(old.model, old.tactics);
    (new.tables, new.faults) = (
        std::mem::take(&mut old.tables),
        std::mem::take(&mut old.faults),
    );
    new.work = old.work;
    let mut copies: Vec<_> = (0..old.len()).map(Value::of).collect();
    let copy_of =
        |copies: &[Value], value: Value| copies[value.node()].negated_if(value.is_negated());
    for value in live(uses).filter(|&value| value > Value::ANY) {
        let node = &old[value];
        let operands: Values = node
            .operands
            .iter()
            .map(|&operand| copy_of(&copies, operand))
            .collect();
        (new.serial, new.lane) = (node.origin.serial, Some(node.origin.lane));
        let replaced = if node.class == Class::Varying {
            rule(&old, &mut new, value, &operands)
        } else {
            None
        };
        let copy = replaced.unwrap_or_else(|| new.classed(node.op, &operands, node.class));
        copies[value.node()] = new.narrowed(copy, node.range);
    }
    roots
        .iter_mut()
        .for_each(|root| *root = copy_of(&copies, *root));
    new
}
