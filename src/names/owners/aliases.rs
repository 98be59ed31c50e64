//! The owners of functions as their aliases, so that a glob for a crate selects the same with or without a tree by owner.

use super::owner::Owner;
use super::{Toolchain, linked};
use crate::model::outline::{PACKAGES, Scope};
use crate::model::{Alias, Aliases, Node};
use std::collections::BTreeMap;

/// Finds the owners of the functions of one file.
pub struct Owners<'a> {
    toolchain: Toolchain<'a>,
    known: BTreeMap<Owner, Aliases>,
}

impl<'a> Owners<'a> {
    /// The names are those of all its functions, which tell the toolchain.
    pub fn new(names: impl Iterator<Item = &'a str> + Clone) -> Self {
        Owners { toolchain: Toolchain::of(names), known: BTreeMap::new() }
    }

    /// The package of a function and then any type, as a tree by owner names them.
    pub fn of(&mut self, function: &str) -> &Aliases {
        let owner = match function.starts_with("func[") {
            true => Owner::remark("(unnamed functions)"),
            false => {
                linked::objective_c(function).unwrap_or_else(|| self.toolchain.owner(function))
            }
        };
        self.known.entry(owner).or_insert_with_key(|Owner { kind, outer, inner }| {
            let scope = Scope::of(&Node::leaf(kind, "", 0), outer);
            let inner = inner.iter().map(|it| scope.name(&Node::leaf("type", it, 0)).qualified());
            let inner = inner.map(|name| Alias::new("type", name));
            Vec::from_iter([Alias::new(kind, outer)].into_iter().chain(inner)).into()
        })
    }
}

/// Gives each function of a tree its owners, unless it is below them already.
pub fn alias_owners(file: &mut Node) {
    fn gather<'a>(parent: &'a mut [Node], found: &mut Vec<(&'a str, &'a mut Aliases)>) {
        for node in parent.iter_mut().filter(|node| !PACKAGES.contains(&&*node.kind)) {
            if node.kind == "file" {
                alias_owners(node);
                continue;
            }
            if node.kind == "function" {
                found.push((&node.name, &mut node.aliases));
            }
            gather(&mut node.children, found);
        }
    }
    let mut functions = Vec::new();
    gather(&mut file.children, &mut functions);
    let names = Vec::from_iter(functions.iter().map(|(name, _)| *name));
    let mut owners = Owners::new(names.iter().copied());
    functions.into_iter().for_each(|(name, aliases)| aliases.add(owners.of(name)));
}
