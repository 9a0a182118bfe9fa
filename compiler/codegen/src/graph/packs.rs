//! Groups single-number nodes back into vector operations.

use super::{Graph, Op, Value, Values};

/// Nodes of one operation that do not depend on each other, and come from different lanes of the source.
pub(crate) type Pack = Values;

/// Sorts nodes into packs, each after those that it reads.
pub(crate) fn packs(
    graph: &Graph,
    mut nodes: Vec<Value>,
    is_lanewise: impl Fn(Op) -> bool,
) -> Vec<Pack> {
    nodes.sort_unstable_by_key(|&node| (graph[node].origin, node));
    let step = |node: Value| (graph[node].origin.serial, graph[node].origin.step);
    let mut packs: Vec<Pack> = Vec::new();
    for run in nodes.chunk_by(|&one, &next| step(one) == step(next)) {
        let first = packs.len();
        for &node in run {
            let suits = |&other: &Value| {
                graph[other].op == graph[node].op
                    && graph[other].origin.lane != graph[node].origin.lane
            };
            match packs[first..]
                .iter_mut()
                .find(|pack| is_lanewise(graph[node].op) && pack.iter().all(suits))
            {
                Some(pack) => pack.push(node),
                None => packs.push([node][..].into()),
            }
        }
    }
    packs
}
