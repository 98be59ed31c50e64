//! Finds the nodes of a tree by owner that the symbols of a graph stand for.

use super::program::Graph;
use super::references::Sort;
use super::ways::{Explain, Why};
use crate::model::Node;
use crate::model::outline::{PACKAGES, is_remark};
use foldhash::HashMap;

/// The kind and the name of a node.
pub type Label<'a> = (&'a str, &'a str);

/// A type of the graph, and the nodes around it in the tree.
pub struct Found<'a> {
    pub id: u32,
    pub library: Option<Label<'a>>,
    pub package: Option<Label<'a>>,
}

pub struct Index<'g> {
    /// By the names of its library and of itself.
    types: HashMap<(&'g str, &'g str), u32>,
    members: HashMap<(u32, Label<'g>), u32>,
}

impl<'g> Index<'g> {
    /// Where a mapping has given several symbols one name, one that is reached gets the node.
    pub fn new(graph: &'g Graph) -> Self {
        let (symbols, mut index) =
            (&graph.symbols, Index { types: HashMap::default(), members: HashMap::default() });
        for id in symbols.ids().filter(|&id| symbols[id].is_defined) {
            let Some(class) = symbols.type_of(id) else { continue };
            if symbols[id].sort == Sort::Type || !symbols[class].is_defined {
                let library = symbols[class].owner.map_or("", |it| symbols.name(it));
                index.types.insert((library, symbols.name(class)), class);
            }
            if id != class {
                let key = (class, (symbols[id].sort.kind(), symbols.name(id)));
                let known = index.members.entry(key).or_insert(id);
                *known = if graph.is_reached[*known as usize] { *known } else { id };
            }
        }
        index
    }

    /// The symbol that has the bytes of a child of a type: a member, or else that type.
    pub fn owner(&self, class: u32, child: &Node) -> u32 {
        self.members.get(&(class, (&*child.kind, &*child.name))).copied().unwrap_or(class)
    }

    pub fn each_type(&self, root: &mut Node, visit: &mut impl FnMut(Found, &mut Node)) {
        self.below(&mut root.children, None, None, visit);
    }

    fn below(
        &self,
        nodes: &mut [Node],
        library: Option<Label>,
        package: Option<Label>,
        visit: &mut impl FnMut(Found, &mut Node),
    ) {
        for node in nodes {
            if node.kind == "type" {
                let name = qualified(package, &node.name);
                if let Some(&id) = self.types.get(&(library.map_or("", |it| it.1), &*name)) {
                    visit(Found { id, library, package }, node);
                }
                continue;
            }
            let (own, children) = (Some((&*node.kind, &*node.name)), &mut node.children);
            match &*node.kind {
                "assembly" => self.below(children, own, None, visit),
                kind if PACKAGES.contains(&kind) => self.below(children, library, own, visit),
                _ => self.below(children, library, package, visit),
            }
        }
    }
}

fn qualified(package: Option<Label>, class: &str) -> String {
    match package.filter(|(_, name)| !is_remark(name)) {
        Some((_, package)) => [package, ".", class].concat(),
        None => class.into(),
    }
}

impl Graph {
    /// What keeps the symbols that `glob` has selected, with the sizes that this tree gives them.
    pub fn why(&self, glob: &str, selected: &[bool], root: &mut Node) -> Option<Why> {
        let symbols = &self.symbols;
        // A reference that was resolved to another symbol stands for nothing itself.
        let counts = |&id: &u32| {
            selected[id as usize] && (symbols[id].is_defined || self.is_reached[id as usize])
        };
        let of = |sort| {
            Vec::from_iter(symbols.ids().filter(counts).filter(|&id| symbols[id].sort == sort))
        };
        let sorts = [Sort::Type, Sort::Method, Sort::Field, Sort::Function, Sort::Library];
        let unused = || Vec::from_iter(symbols.ids().find(|&id| selected[id as usize]));
        let largest = sorts.into_iter().map(of).find(|all| !all.is_empty()).unwrap_or_else(unused);
        let name = match largest[..] {
            [] => return None,
            [only] => self.label(only),
            _ => glob.into(),
        };
        let (index, mut bytes) = (Index::new(self), vec![0; selected.len()]);
        index.each_type(root, &mut |Found { id, .. }, class| {
            bytes[id as usize] += if class.children.is_empty() { class.bytes } else { 0 };
            class.children.iter().for_each(|it| bytes[index.owner(id, it) as usize] += it.bytes);
        });
        let (kind, count) = (symbols[largest[0]].sort.kind().into(), largest.len() as u64);
        Some(Why { name, kind, count, ..Why::of(self, selected, &bytes) })
    }
}
