//! Groups functions by the crate, namespace or package that their names give.

mod aliases;
mod dotted;
mod go;
mod linked;
pub(super) mod native;
pub(super) mod owner;
mod swift;
#[cfg(test)]
mod tests;

pub use aliases::{Owners, alias_owners};

use crate::model::Node;
use crate::names::tags;
use go::Go;
use owner::Owner;
use std::collections::BTreeMap;

/// Takes the functions out of the sections of a module, and puts them under their owners.
/// The `names` are those that its toolchain wrote.
pub fn regroup<'a>(names: impl Iterator<Item = &'a str> + Clone, sections: Vec<Node>) -> Vec<Node> {
    let toolchain = Toolchain::of(names);
    group(sections, |node| match node.index {
        _ if node.kind != "function" => None,
        Some(index) if node.name == format!("func[{index}]") => {
            Some(Owner::remark("(unnamed functions)"))
        }
        _ => Some(toolchain.owner(&node.name)),
    })
}

/// The same for the functions and the data of a native file, which get the names that `demangle` gives.
/// That is called once for each child of a section, in order.
pub fn regroup_symbols(
    sections: Vec<Node>,
    mut demangle: impl FnMut(&str) -> Option<String>,
) -> Vec<Node> {
    // Only names with dots need a toolchain, and they are copied because the nodes will move.
    let symbols = sections.iter().flat_map(|section| &section.children);
    let dotted = symbols.filter(|node| node.kind == "function" && !node.name.starts_with('_'));
    let dotted: Vec<String> =
        dotted.filter(|node| node.name.contains('.')).map(|node| node.name.clone()).collect();
    let toolchain = Toolchain::of(dotted.iter().map(String::as_str));
    group(sections, |node| {
        let demangled = demangle(&node.name);
        if node.kind == "other" {
            return None;
        }
        let is_of_cpp = linked::is_of_cpp(&node.name);
        let owner = match demangled {
            Some(name) => {
                node.name = name;
                if is_of_cpp { linked::cpp(&node.name) } else { native::owner(&node.name) }
            }
            None => toolchain.symbol_owner(&node.name, node.kind == "function"),
        };
        Some(owner.unwrap_or_else(|| Owner::remark("(no namespace)")))
    })
}

/// Moves each child of a section to its owner, if it has one.
fn group(sections: Vec<Node>, mut owner_of: impl FnMut(&mut Node) -> Option<Owner>) -> Vec<Node> {
    let (mut nodes, mut owners) = (Vec::new(), BTreeMap::<_, Vec<Node>>::new());
    for mut section in sections {
        for mut child in std::mem::take(&mut section.children) {
            match owner_of(&mut child) {
                Some(owner) => {
                    section.bytes -= child.bytes;
                    owners.entry(owner).or_default().push(child);
                }
                None => section.children.push(child),
            }
        }
        if section.kind == "section" {
            section.name = format!("({} section)", section.name);
        }
        if let [only] = &section.children[..]
            && only.kind == "other"
        {
            section.ranges = section.children.remove(0).ranges;
        }
        nodes.extend((section.bytes > 0).then_some(section));
    }
    // The caller joins the nodes of one crate, and sorts.
    nodes.extend(owners.into_iter().map(|(owner, children)| owner.node(children)));
    nodes
}

/// What decides how a name with dots or slashes reads. Rust, C++ and Swift are known by the name alone.
enum Toolchain<'a> {
    Go(Go<'a>),
    Dart,
    AssemblyScript,
    Other,
}

impl<'a> Toolchain<'a> {
    /// Tells it by the functions of its runtime, since a symbol map or an optimizer leaves nothing else.
    fn of(names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let any = |test: fn(&str) -> bool| names.clone().any(test);
        let is_go = |name: &str| {
            let pointer = memchr::memchr(b'.', name.as_bytes()).is_some()
                && name.split_once(".__").is_some_and(|(_, rest)| rest.contains("_."));
            pointer || ["runtime.", "(*"].iter().any(|start| name.starts_with(start))
        };
        if any(|name| name.starts_with("~lib/") || name == "~start") {
            Toolchain::AssemblyScript
        } else if any(|name| name.trim_start_matches(['_', '$']) == "invokeMain") {
            Toolchain::Dart
        } else if any(is_go) && !any(|name| name.starts_with("kotlin.")) {
            Toolchain::Go(Go::new(names))
        } else {
            Toolchain::Other
        }
    }

    /// The owner of a symbol of a native file that is not mangled as those of Rust and C++ are.
    fn symbol_owner(&self, name: &str, is_function: bool) -> Option<Owner> {
        linked::objective_c(name).or_else(|| match self {
            _ if name.starts_with('$') => swift::owner(name),
            Toolchain::Go(go) => go.owner(name),
            // Compilers of C put dots in the names of local data and of their own helpers.
            _ if !is_function || name.starts_with(['_', '?', '.']) => None,
            _ => dotted::owner(name),
        })
    }

    fn owner(&self, name: &str) -> Owner {
        let name = tags::strip(name);
        let owner = match self {
            Toolchain::Go(go) => go.owner(name),
            Toolchain::Dart => dotted::dart(name),
            Toolchain::AssemblyScript => dotted::assembly_script(name),
            Toolchain::Other if name.starts_with('$') => swift::owner(name),
            Toolchain::Other if native::is_cpp(name) => None,
            Toolchain::Other => native::owner(name).or_else(|| dotted::owner(name)),
        };
        owner.or_else(|| native::owner(name)).unwrap_or_else(|| Owner::remark("(no namespace)"))
    }
}
