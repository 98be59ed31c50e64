//! Gives an item of `list` the owners that it has in a size tree, so that a glob selects the same in both.

use super::brackets::outside_brackets;
use super::{Glob, Owners};
use crate::model::items::Listed;
use crate::model::outline::Reached;
use crate::model::{Alias, Attribute, Items, Value};

/// Keeps the items of one file that the glob selects, and takes their aliases off.
pub fn keep_selected(items: &mut Items, glob: &Glob) {
    let functions = items.iter().filter(|item| item.kind == "function");
    let functions = Vec::from_iter(functions.map(|item| item.name));
    let mut owners = Owners::new(functions.iter().copied());
    let kept = items.iter().map(|it| selects_item(glob, it, &mut |name| owners.of(name).to_vec()));
    let mut kept = Vec::from_iter(kept).into_iter();
    items.retain(|_| kept.next() == Some(true));
    items.drop_last(Alias::KEY);
}

/// `owners_of` gives those of a function, whose name only its toolchain can take apart.
fn selects_item(glob: &Glob, item: Listed, owners_of: &mut impl FnMut(&str) -> Vec<Alias>) -> bool {
    let label = |key| if let Some(Attribute::Label(text)) = item.get(key) { text } else { "" };
    let selects = |kind, name: &str, aliases: &[Alias]| {
        glob.selects(&Reached { kind, name, parent: "", aliases })
    };
    let member = |kind, owner: &str, own: &str| {
        let mut aliases = package_of(owner);
        aliases.push(Alias::new("type", owner));
        selects(kind, &[owner, ".", own].concat(), &aliases)
    };
    match (item.kind, split_member(item.name)) {
        _ if item.kind != "function" && glob.matches(item.name) => true,
        ("function", _) => {
            let mut aliases = owners_of(item.name);
            if let Some(Value::Path(others)) = item.value(Alias::KEY) {
                aliases.extend(others.iter().map(|name| Alias::new(Alias::EXPORT, name)));
            }
            selects("function", item.name, &aliases)
        }
        ("class" | "type", _) => selects("type", item.name, &package_of(item.name)),
        ("method" | "instance", Some((owner, own))) => {
            // A reader may give the parameters apart from the name, as `(int): void`.
            let signature = label("signature");
            let parameters = signature.rfind("):").filter(|_| !own.ends_with(')'));
            member("method", owner, &[own, parameters.map_or("", |at| &signature[..=at])].concat())
        }
        ("field" | "property" | "event", Some((owner, own))) => member("field", owner, own),
        ("asset", _) => member("asset", label("class"), item.name),
        (kind, _) => selects(kind, item.name, &[]),
    }
}

/// The places of the dots that no bracket encloses.
fn dots(name: &str) -> impl Iterator<Item = usize> {
    outside_brackets(name).filter(|&at| name[at..].starts_with('.'))
}

pub(super) fn package_of(type_name: &str) -> Vec<Alias> {
    dots(type_name).last().map(|at| Alias::new("package", &type_name[..at])).into_iter().collect()
}

/// The type and the member's own name, which may start with a dot, as `.ctor` does.
fn split_member(name: &str) -> Option<(&str, &str)> {
    name.split_once("::").or_else(|| {
        let at = dots(name).filter(|&at| !name[..at].ends_with('.')).last()?;
        Some((&name[..at], &name[at + 1..]))
    })
}
