//! Rearranges a tree by owner, so that each package, type and member holds what would go with it.
//!
//! The dominator tree of the symbols has only what a single one keeps. So the symbols of one type that have the same
//! dominator get a *gate*: a new vertex that all edges to them go through. The gate then dominates what they keep
//! between them. The gates of types get gates for their packages in turn, and those get gates for their libraries.

use super::dominators::{dominators, nest};
use super::edges::Edges;
use super::program::Graph;
use super::sizes::{Found, Index};
use crate::model::outline::Scope;
use crate::model::{Alias, Node};
use foldhash::HashMap;
use std::mem::take;

/// Gates and remarks make the tree up to twice as deep, and it is walked by recursion.
const MAX_DEPTH: usize = 24;

/// A type, a package and a library.
const LEVELS: usize = 3;

#[derive(Clone, Copy, Default)]
struct Vertex {
    /// 0 for a symbol. For a gate, one more than its level.
    rank: usize,
    /// For each level, the group that all of it is in.
    groups: [Option<u32>; LEVELS],
}

struct Builder<'g> {
    graph: &'g Graph,
    vertices: Vec<Vertex>,
    /// An empty node for each group.
    groups: Vec<Node>,
    /// The nodes that have the bytes of each symbol.
    leaves: Vec<Vec<Node>>,
}

impl Graph {
    /// What the graph does not know stays where it is.
    pub fn arrange(&self, root: &mut Node) {
        let count = self.symbols.list.len();
        let (vertices, leaves) = (vec![Vertex::default(); count], vec![Vec::new(); count]);
        let mut builder = Builder { graph: self, vertices, groups: Vec::new(), leaves };
        let unreached = builder.take_leaves(root);
        let edges = builder.add_gates();
        let top = nest(&edges, MAX_DEPTH, |vertex, below| builder.build(vertex, below));
        root.children.extend(top.into_iter().map(|child| builder.standing_alone(child)));
        if !unreached.is_empty() {
            root.children.push(Node::branch("other", "(not reached)", unreached));
        }
        root.children = Node::merge(take(&mut root.children));
        root.sort();
    }
}

fn like(group: &Node, children: Vec<Node>) -> Node {
    Node { kind: group.kind.clone(), ..Node::branch("", &group.name, children) }
}

impl Builder<'_> {
    /// Empties the types of the tree, and gives back those of their nodes that are not reached.
    fn take_leaves(&mut self, root: &mut Node) -> Vec<Node> {
        let Builder { graph, vertices, groups, leaves } = self;
        let (index, mut known, mut unreached) = (Index::new(graph), HashMap::default(), Vec::new());
        index.each_type(root, &mut |Found { id, library, package }, class| {
            let (mut outer, mut own) = (None, [None; LEVELS]);
            for (level, label) in
                [library, package, Some(("type", &*class.name))].into_iter().enumerate()
            {
                let Some((kind, name)) = label else { continue };
                let group = *known.entry((outer, level, name.to_owned())).or_insert_with(|| {
                    groups.push(Node { kind: kind.to_owned().into(), ..Node::leaf("", name, 0) });
                    groups.len() as u32 - 1
                });
                (outer, own[LEVELS - 1 - level]) = (Some(group), Some(group));
            }
            let mut class = std::mem::replace(class, Node::leaf("type", "", 0));
            if class.children.is_empty() {
                class.children.push(class.rest("other", "(other)"));
            }
            vertices[id as usize].groups = own;
            let mut rest = Vec::new();
            for child in class.children {
                let owner = index.owner(id, &child) as usize;
                vertices[owner].groups = own;
                if graph.is_reached[owner] { &mut leaves[owner] } else { &mut rest }.push(child);
            }
            if !rest.is_empty() {
                let wrap = |nodes, &group: &u32| vec![like(&groups[group as usize], nodes)];
                unreached.extend(own.iter().flatten().fold(rest, wrap));
            }
        });
        root.children.retain_mut(|child| child.retain_leaves(&mut |leaf| !leaf.is_nothing()));
        unreached
    }

    fn add_gates(&mut self) -> Edges {
        let Graph { symbols, edges, is_reached, .. } = self.graph;
        let mut pairs = Vec::new();
        for from in symbols.ids().filter(|&id| is_reached[id as usize]) {
            let mut last = symbols.type_of(from);
            for &to in edges.of(from) {
                pairs.push((from, to));
                // With this edge a type stands beside its members, and not below the first that is called.
                let class = symbols.type_of(to).filter(|&class| class != to && Some(class) != last);
                pairs.extend(class.map(|class| (from, class)));
                last = class.or(last);
            }
        }
        for level in 0..LEVELS {
            let (vertices, mut known) = (&mut self.vertices, HashMap::default());
            if vertices.iter().all(|vertex| vertex.groups[level].is_none()) {
                continue;
            }
            let (mut gates, mut inner) = (Vec::from_iter(0..vertices.len() as u32), Vec::new());
            for (vertex, above) in dominators(&Edges::new(vertices.len(), pairs.iter().copied())) {
                let Vertex { rank, mut groups } = vertices[vertex as usize];
                let is_inside = vertices[above as usize].groups[level] == groups[level];
                let Some(group) = groups[level].filter(|_| rank == level && !is_inside) else {
                    continue;
                };
                groups[..level].fill(None);
                gates[vertex as usize] = *known.entry((above, group)).or_insert_with(|| {
                    vertices.push(Vertex { rank: level + 1, groups });
                    vertices.len() as u32 - 1
                });
                inner.push((gates[vertex as usize], vertex));
            }
            pairs.iter_mut().for_each(|(_, to)| *to = gates[*to as usize]);
            pairs.extend(inner);
        }
        Edges::new(self.vertices.len(), pairs.iter().copied())
    }

    /// The nodes for a vertex and for all below it, each with the vertex that it is of.
    fn build(&mut self, vertex: u32, mut below: Vec<(u32, Node)>) -> Vec<(u32, Node)> {
        let Vertex { rank, groups } = self.vertices[vertex as usize];
        let Some(level) = rank.checked_sub(1) else {
            // A type has no node of its own, so what it keeps goes into its gate.
            let mut own = Node::merge(take(&mut self.leaves[vertex as usize]));
            if let [leaf] = &mut own[..]
                && self.graph.symbols[vertex].sort.is_member()
                && !below.is_empty()
            {
                let mut children =
                    Vec::from_iter(below.drain(..).map(|it| self.standing_alone(it)));
                children.push(Node {
                    kind: "other".into(),
                    name: "(own code)".into(),
                    ..leaf.clone()
                });
                *leaf = like(leaf, children);
            }
            below.extend(own.into_iter().map(|node| (vertex, node)));
            return below;
        };
        let is_own = |(child, _): &(u32, Node)| {
            let child = self.vertices[*child as usize];
            child.rank == level && child.groups[level] == groups[level]
        };
        let (own, others): (Vec<_>, Vec<_>) = below.into_iter().partition(is_own);
        let mut children = Vec::from_iter(own.into_iter().map(|(_, node)| node));
        if !others.is_empty() {
            let others = others.into_iter().map(|child| self.standing_alone(child)).collect();
            children.push(Node::branch("other", "(only through it)", others));
        }
        let group = groups[level].filter(|_| !children.is_empty());
        Vec::from_iter(group.map(|group| (vertex, like(&self.groups[group as usize], children))))
    }

    /// Away from its owners, a node needs its whole name, and has theirs as aliases.
    fn standing_alone(&self, (vertex, node): (u32, Node)) -> Node {
        let Vertex { rank, groups } = self.vertices[vertex as usize];
        let (mut scope, mut aliases) = (Scope::ROOT, Vec::new());
        for group in groups[rank..].iter().rev().flatten().map(|&it| &self.groups[it as usize]) {
            let name = scope.name(group).qualified();
            scope = Scope::of(group, &name);
            aliases.push(Alias { kind: group.kind.clone(), name });
        }
        Node { name: scope.name(&node).qualified(), aliases: aliases.into(), ..node }
    }
}
