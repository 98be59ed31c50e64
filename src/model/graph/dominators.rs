//! Lengauer and Tarjan's algorithm, with path compression: O(m log n) on any graph, and no recursion.

use super::edges::{Edges, ROOT};

const NONE: u32 = u32::MAX;

/// Each vertex that [`ROOT`] leads to, with its immediate dominator, which comes before it.
pub fn dominators(edges: &Edges) -> Vec<(u32, u32)> {
    // From here on a vertex goes by its number in depth-first order.
    let Search { order, parent, predecessors } = search(edges);
    let all = || (0..order.len() as u32).collect::<Vec<_>>();
    let mut forest =
        Forest { ancestor: vec![NONE; order.len()], best: all(), semi: all(), path: vec![] };
    // Each bucket is a list that is chained through `next`.
    let (mut dominator, [mut buckets, mut next]) =
        (all(), [(); 2].map(|()| vec![NONE; order.len()]));
    for w in (1..order.len()).rev() {
        for &v in predecessors.of(w as u32) {
            let least = forest.eval(v);
            forest.semi[w] = forest.semi[w].min(forest.semi[least]);
        }
        next[w] = std::mem::replace(&mut buckets[forest.semi[w] as usize], w as u32);
        forest.ancestor[w] = parent[w];
        let mut v = std::mem::replace(&mut buckets[parent[w] as usize], NONE);
        while v != NONE {
            let least = forest.eval(v);
            let deferred = forest.semi[least] < forest.semi[v as usize];
            dominator[v as usize] = if deferred { least as u32 } else { parent[w] };
            v = next[v as usize];
        }
    }
    let pairs = (1..order.len()).map(|w| {
        if dominator[w] != forest.semi[w] {
            dominator[w] = dominator[dominator[w] as usize];
        }
        (order[w], order[dominator[w] as usize])
    });
    pairs.collect()
}

/// Builds a tree from the bottom up. `build` gets each vertex with what it has made of those that the vertex dominates.
/// A chain that would be deeper than `levels` is laid flat there.
pub fn nest<T>(
    edges: &Edges,
    levels: usize,
    mut build: impl FnMut(u32, Vec<T>) -> Vec<T>,
) -> Vec<T> {
    let (mut pairs, mut places) = (dominators(edges), vec![(0, ROOT); edges.vertices()]);
    for (vertex, parent) in &mut pairs {
        let (depth, above) = places[*parent as usize];
        if depth == levels {
            *parent = above;
        }
        places[*vertex as usize] = (levels.min(depth + 1), *parent);
    }
    let mut below = Vec::from_iter((0..edges.vertices()).map(|_| Vec::new()));
    for (vertex, parent) in pairs.into_iter().rev() {
        let built = build(vertex, std::mem::take(&mut below[vertex as usize]));
        below[parent as usize].extend(built);
    }
    below.swap_remove(ROOT as usize)
}

struct Search {
    /// The vertex that has each number.
    order: Vec<u32>,
    parent: Vec<u32>,
    predecessors: Edges,
}

fn search(edges: &Edges) -> Search {
    let (mut order, mut parent, mut numbers) =
        (Vec::new(), Vec::new(), vec![NONE; edges.vertices()]);
    let (mut stack, mut backwards) = (vec![(ROOT, NONE)], Vec::new());
    while let Some((vertex, from)) = stack.pop() {
        let number = &mut numbers[vertex as usize];
        if *number == NONE {
            *number = order.len() as u32;
            order.push(vertex);
            parent.push(from);
            stack.extend(edges.of(vertex).iter().map(|&to| (to, *number)));
        }
        backwards.extend((from != NONE).then_some((*number, from)));
    }
    Search { predecessors: Edges::new(order.len(), backwards.iter().copied()), order, parent }
}

/// The vertices that are done, each linked to an ancestor.
struct Forest {
    ancestor: Vec<u32>,
    /// The vertex of least semidominator on the way to that ancestor.
    best: Vec<u32>,
    semi: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    fn eval(&mut self, vertex: u32) -> usize {
        let mut v = vertex as usize;
        while self.ancestor[v] != NONE && self.ancestor[self.ancestor[v] as usize] != NONE {
            self.path.push(v);
            v = self.ancestor[v] as usize;
        }
        while let Some(v) = self.path.pop() {
            let above = self.ancestor[v] as usize;
            if self.semi[self.best[above] as usize] < self.semi[self.best[v] as usize] {
                self.best[v] = self.best[above];
            }
            self.ancestor[v] = self.ancestor[above];
        }
        self.best[vertex as usize] as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::{BTreeMap, BTreeSet};

    fn reached(edges: &[Vec<u32>], without: u32) -> BTreeSet<u32> {
        let (mut seen, mut stack) = (BTreeSet::new(), vec![ROOT]);
        while let Some(vertex) = stack.pop() {
            if vertex != without && seen.insert(vertex) {
                stack.extend(&edges[vertex as usize]);
            }
        }
        seen
    }

    #[test]
    fn a_vertex_dominates_what_is_lost_without_it() {
        let mut rng = fastrand::Rng::with_seed(6);
        for _ in 0..500 {
            let count = rng.u32(2..24);
            let edges: Vec<Vec<u32>> =
                (0..count).map(|_| (0..rng.u8(..4)).map(|_| rng.u32(1..count)).collect()).collect();
            let pairs =
                (0..count).flat_map(|from| edges[from as usize].iter().map(move |&to| (from, to)));
            let above = BTreeMap::from_iter(dominators(&Edges::new(edges.len(), pairs)));
            let chain = |v: &u32| std::iter::successors(Some(*v), |v| above.get(v).copied());
            for vertex in 1..count {
                let lost = &reached(&edges, NONE) - &reached(&edges, vertex);
                let below = above.keys().filter(|v| chain(v).any(|v| v == vertex));
                assert_eq!(below.copied().collect::<BTreeSet<_>>(), lost, "{edges:?}");
            }
        }
    }
}
