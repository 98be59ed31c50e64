//! The shortest ways from the entry points into some symbols.

use super::edges::{Edges, ROOT};
use serde::Serialize;
use std::borrow::Cow;
use std::collections::{HashSet, VecDeque};

/// The ways that are shown, and the steps of each.
const MAX_WAYS: usize = 5;
const MAX_STEPS: usize = 64;

/// A graph, and what its vertices are called.
pub trait Explain {
    fn edges(&self) -> &Edges;
    fn label(&self, vertex: u32) -> String;
    /// Why the outside world has an edge to it.
    fn entry(&self, vertex: u32) -> String;
    /// What a reader needs to know to follow this edge.
    fn note(&self, from: u32, to: u32) -> Option<String>;
    /// Whether a way through it explains little, as one through a table of functions does.
    fn is_vague(&self, vertex: u32) -> bool;
    /// A wide and a narrow group that it is in. Ways that come from one group are much alike.
    fn families(&self, vertex: u32) -> [Cow<'_, str>; 2];
}

/// What keeps a selection of symbols in the input.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Why {
    /// The file that has the selection, if that is one of several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    /// The name of the one thing that is selected, or else the glob.
    pub name: String,
    /// What the largest things in it are, and how many.
    pub kind: String,
    pub count: u64,
    pub bytes: u64,
    /// Its bytes that are reached, and those that are reached only through it.
    pub retained: u64,
    pub not_reached: u64,
    pub ways: Vec<Way>,
    /// How many further symbols refer to it from outside.
    pub more: u64,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Way {
    /// Why its first step is an entry point.
    pub start: String,
    pub steps: Vec<Step>,
}

#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "cli", derive(borsh::BorshSerialize, borsh::BorshDeserialize))]
pub struct Step {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Way {
    pub fn names(&self) -> Vec<String> {
        [&self.start].into_iter().chain(self.steps.iter().map(|step| &step.name)).cloned().collect()
    }
}

/// A shortest path to each vertex that is reached.
pub struct Paths {
    sources: Vec<Option<u32>>,
    /// The vertices, the nearest first.
    pub(super) order: Vec<u32>,
}

impl Paths {
    /// The paths that avoid the vertices for which `is_barred` holds.
    pub fn new(graph: &impl Explain, is_barred: impl Fn(u32) -> bool) -> Self {
        let edges = graph.edges();
        let mut paths = Paths { sources: vec![None; edges.vertices()], order: Vec::new() };
        let (mut plain, mut vague) = (VecDeque::from([ROOT]), VecDeque::new());
        while let Some(from) = plain.pop_front().or_else(|| vague.pop_front()) {
            paths.order.push(from);
            for &to in edges.of(from) {
                if paths.sources[to as usize].is_none() && to != ROOT && !is_barred(to) {
                    paths.sources[to as usize] = Some(from);
                    if graph.is_vague(to) { &mut vague } else { &mut plain }.push_back(to);
                }
            }
        }
        paths
    }

    pub fn to(&self, graph: &impl Explain, vertex: u32) -> Option<Way> {
        Some(self.through(graph, self.sources[vertex as usize]?, vertex))
    }

    /// The way to `last`, which is reached, and then one step more.
    fn through(&self, graph: &impl Explain, last: u32, vertex: u32) -> Way {
        let before = std::iter::successors(Some(last), |&it| self.sources[it as usize]);
        let mut chain = Vec::from_iter([vertex].into_iter().chain(before));
        chain.reverse();
        let step =
            |pair: &[u32]| Step { name: graph.label(pair[1]), note: graph.note(pair[0], pair[1]) };
        let skipped = (chain.len() - 1).saturating_sub(MAX_STEPS);
        let mut steps = Vec::from_iter(chain.windows(2).take(MAX_STEPS / 2).map(step));
        steps.extend((skipped > 0).then(|| Step { name: format!("({skipped} more)"), note: None }));
        steps.extend(chain.windows(2).skip(MAX_STEPS / 2 + skipped).map(step));
        Way { start: graph.entry(chain[1]), steps }
    }
}

impl Why {
    /// All but its name, its kind and its count. `bytes` has the size of each vertex.
    pub fn of(graph: &impl Explain, selected: &[bool], bytes: &[u64]) -> Self {
        let is_selected = |vertex: u32| selected[vertex as usize];
        let (whole, around) = (Paths::new(graph, |_| false), Paths::new(graph, is_selected));
        let sum =
            |all: &mut dyn Iterator<Item = u32>| all.map(|it| bytes[it as usize]).sum::<u64>();
        let own = sum(&mut (0..selected.len() as u32).filter(|&it| is_selected(it)));
        let reached = sum(&mut whole.order.iter().copied().filter(|&it| is_selected(it)));
        let [with, without] = [&whole, &around].map(|it| sum(&mut it.order.iter().copied()));

        let first_step = |&from: &u32| {
            Some((from, *graph.edges().of(from).iter().find(|&&to| is_selected(to))?))
        };
        let steps = Vec::from_iter(around.order.iter().filter_map(first_step));
        let chosen = distinct(graph, &steps);
        Why {
            bytes: own,
            retained: with - without,
            not_reached: own - reached,
            more: (steps.len() - chosen.len()) as u64,
            ways: chosen
                .iter()
                .map(|&at| around.through(graph, steps[at].0, steps[at].1))
                .collect(),
            ..Why::default()
        }
    }
}

/// The places of a few of these last steps, which are in the order of their ways' lengths. The first from each
/// wide family is chosen, and if that leaves room, the first from each narrow one.
fn distinct(graph: &impl Explain, steps: &[(u32, u32)]) -> Vec<usize> {
    let mut chosen = Vec::new();
    for width in 0..2 {
        let family =
            |at: usize| (steps[at].0 != ROOT).then(|| graph.families(steps[at].0)[width].clone());
        let mut seen: HashSet<_> = chosen.iter().map(|&at| family(at)).collect();
        let room = MAX_WAYS - chosen.len();
        chosen.extend((0..steps.len()).filter(|&at| seen.insert(family(at))).take(room));
    }
    chosen.sort_unstable();
    chosen
}
