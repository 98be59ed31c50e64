//! Puts the original names into what a decoder said of Java's classes.

use super::file::Mapping;
use super::members::{Fit, Stored};
use super::short::has_short_name;
use crate::model::{Facts, Item, Model, Node, Pairs, Problem, Signal, Value};
use std::mem::take;

/// The key of the facts that say how well the mapping fits.
const FACTS: &str = "mapping";
const DEFAULT_PACKAGE: &str = "(default package)";

struct Restorer<'a> {
    mapping: &'a Mapping,
    classes: u64,
    fit: Fit,
}

impl Mapping {
    /// Renames the nodes and the items of one file, and gives the facts of that. The decoder must
    /// have had the option `descriptors`.
    pub fn restore(&self, entry: Option<&str>, model: &mut Model) -> Facts {
        let id = model.facts.get("map_id").filter(|_| !self.ids.is_empty()).map(Value::to_string);
        let (nothing, mut mapping) = (Mapping::default(), self);
        match &id {
            Some(id) if !self.ids.contains(id) => {
                model.problems.push(self.mismatch(id, entry));
                mapping = &nothing;
            }
            _ => {}
        }
        let is_same_build = id.is_some_and(|id| self.ids.contains(&id));
        let fit = Fit { is_same_build, ..Fit::default() };
        let mut restorer = Restorer { mapping, classes: 0, fit };
        restorer.nodes(&mut model.nodes);
        let mut items = Vec::from_iter(take(&mut model.items).unpack());
        restorer.items(&mut items);
        model.items.extend(items);
        let Restorer { classes, fit, .. } = restorer;
        let (missing, lacking) = (if is_same_build { 0 } else { fit.missing }, fit.unlisted);
        if classes > 0 || is_same_build || lacking > 0 {
            model.facts.0.retain(|(key, _)| key != Signal::Obfuscated.key());
            let doubt = self.flaw(missing, lacking).map(|flaw| format!("the mapping {flaw}"));
            doubt
                .into_iter()
                .for_each(|it| model.facts.push(Signal::Misnamed.key(), Value::Label(it)));
        }
        let mut facts = Pairs::default();
        // A tree by structure has no class to restore.
        if !model.items.is_empty() || model.nodes.iter().any(|node| node.kind == "package") {
            facts.push("classes", Value::Count(classes));
            facts.push("members", Value::Count(fit.restored));
            facts.push("missing_members", Value::Count(missing));
            if lacking > 0 {
                facts.push("unlisted", Value::Count(lacking));
            }
        }
        Facts([(FACTS.into(), facts)].into())
    }

    /// Why the names that it gives cannot be trusted, if it lists `missing` members that the classes
    /// do not have, and is `lacking` some of their names.
    fn flaw(&self, missing: u64, lacking: u64) -> Option<&'static str> {
        match (self.is_whole, missing, lacking) {
            (Some(false), ..) => Some("is cut off or was edited"),
            (_, 1.., _) => Some("may be of another build"),
            (.., 1..) => Some("may be cut off or of another build"),
            _ => None,
        }
    }

    /// An app may carry another's dex file among its assets, which the mapping is not meant for.
    fn mismatch(&self, id: &str, entry: Option<&str>) -> Problem {
        let is_asset = entry.is_some_and(|path| path.split('/').any(|folder| folder == "assets"));
        let problem = if is_asset { Problem::warning } else { Problem::error };
        problem(format!(
            "its names stay obfuscated: the mapping is of the build {}, and it is of {id}",
            self.ids.join(" and ")
        ))
    }

    /// Whether an input with these facts has none of the classes.
    pub fn went_unused(facts: &Facts) -> bool {
        facts.0.get(FACTS).is_none_or(|own| own.count("classes") == Some(0))
    }

    /// The warning for an input with these facts, if the mapping does not fit it.
    pub fn doubt(&self, facts: &Facts) -> Option<Problem> {
        let own = facts.0.get(FACTS)?;
        let (missing, lacking) =
            (own.count("missing_members")?, own.count("unlisted").unwrap_or(0));
        let flaw = self.flaw(missing, lacking)?;
        let evidence = match (self.is_whole, missing) {
            (Some(false), _) => "its lines do not have the `pg_map_hash` of its header".into(),
            (_, 0) => format!("it lacks {lacking} of the classes and members"),
            _ => format!(
                "its classes lack {missing} of the {} members that it lists",
                missing + own.count("members")?
            ),
        };
        Some(Problem::warning(format!("the mapping {flaw}: {evidence}")))
    }
}

/// The name of a class, from those of its nodes.
pub fn qualified(package: &str, class: &str) -> String {
    match package {
        DEFAULT_PACKAGE => class.into(),
        _ => format!("{package}.{class}"),
    }
}

/// A package with one type in it. `count` is the number of classes that this stands for.
fn class_node(name: &str, members: Vec<Node>, count: u64) -> Node {
    let (package, name) = name.rsplit_once('.').unwrap_or((DEFAULT_PACKAGE, name));
    let class = Node { count, ..Node::branch("type", name, members) };
    Node { count, ..Node::branch("package", package, vec![class]) }
}

fn is_member(kind: &str) -> bool {
    matches!(kind, "field" | "method")
}

impl Restorer<'_> {
    fn class(&mut self, name: &str) -> String {
        let original = self.mapping.original(name);
        self.classes += u64::from(original.is_some());
        // A class of another package may be a library's, of which the mapping says nothing.
        let is_settled = self.fit.is_same_build && self.mapping.is_whole.is_some();
        let is_due = self.mapping.lists_all && !name.ends_with("-info")
            || !is_settled && has_short_name(name);
        self.fit.unlisted +=
            u64::from(original.is_none() && is_due && self.mapping.has_neighbour(name));
        original.unwrap_or(name).into()
    }

    fn nodes(&mut self, top: &mut Vec<Node>) {
        for node in take(top) {
            if node.kind != "package" {
                top.push(node);
                continue;
            }
            for class in node.children {
                self.class_nodes(&qualified(&node.name, &class.name), class.children, top);
            }
        }
    }

    /// A member that was moved goes back to its own class, since where it lands differs from build to build.
    fn class_nodes(&mut self, class: &str, children: Vec<Node>, top: &mut Vec<Node>) {
        let (members, mut own): (Vec<_>, Vec<_>) =
            children.into_iter().partition(|node| is_member(&node.kind));
        let stored = Vec::from_iter(members.iter().map(|node| Stored::of_node(&node.name)));
        let restored = self.mapping.members(class, &stored, &mut self.fit);
        for (node, restored) in members.into_iter().zip(restored) {
            let node = Node { name: restored.spelled, ..node };
            match restored.origin {
                Some(origin) => top.push(class_node(origin, vec![node], 0)),
                None => own.push(node),
            }
        }
        top.push(class_node(&self.class(class), own, 1));
    }

    /// Each class is followed by its members.
    fn items(&mut self, items: &mut [Item]) {
        for group in items.chunk_by_mut(|_, next| is_member(&next.kind)) {
            let [class, members @ ..] = group else { continue };
            let owner = self.class(&class.name);
            let stored = Vec::from_iter(members.iter().map(|item| Stored {
                spelled: item.name.get(class.name.len() + 1..).unwrap_or(&item.name),
                descriptor: label(item, "descriptor").unwrap_or_default(),
            }));
            let restored = self.mapping.members(&class.name, &stored, &mut self.fit);
            for (item, restored) in members.iter_mut().zip(restored) {
                relabel(item, "descriptor", restored.descriptor);
                rename(item, format!("{}.{}", restored.origin.unwrap_or(&owner), restored.spelled));
            }
            if let Some(superclass) = label(class, "extends") {
                relabel(class, "extends", self.mapping.type_name(superclass));
            }
            rename(class, owner);
        }
    }
}

fn label<'a>(item: &'a Item, key: &str) -> Option<&'a str> {
    match item.attributes.get(key)? {
        Value::Label(label) => Some(label),
        _ => None,
    }
}

fn relabel(item: &mut Item, key: &str, label: String) {
    if let Some((_, value)) = item.attributes.0.iter_mut().find(|(own, _)| own == key) {
        *value = Value::Label(label);
    }
}

fn rename(item: &mut Item, name: String) {
    if item.name != name {
        let stored = std::mem::replace(&mut item.name, name);
        item.attributes.push("obfuscated", Value::Label(stored));
    }
}
